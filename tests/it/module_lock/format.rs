//! The stored format, and locks that cannot be read.

use super::{MODULE_LOCK, call};
use crate::sandbox::Sandbox;

/// As the first release with a module lock wrote it. It must keep working.
const SAMPLE: &str = include_str!("format_1.hcl");

fn with_the_sample_code() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("main.tf", call("note", "note", "~> 1.0"));
    sandbox
}

#[test]
fn format_1_is_written_and_read_in_any_editors_form() {
    let sandbox = with_the_sample_code();
    let registry = sandbox.start_registry();
    let files = [("main.tf", "# note\n"), (".gitignore", "*.zip\n")];
    registry.publish_module("acme/note/null", "1.0.0", &files);
    sandbox.tfguard("lock").passes();
    assert_eq!(sandbox.read(MODULE_LOCK), SAMPLE);
    sandbox.terraform("fmt -check").passes();

    let saved = format!("\u{feff}{}", SAMPLE.trim_end().replace('\n', "\r\n"));
    sandbox.write(MODULE_LOCK, &saved);
    sandbox.tfguard("init").passes().says_nothing();
    sandbox.tfguard("lock").passes();
    assert_eq!(sandbox.read(MODULE_LOCK), saved);
}

#[test]
fn a_damaged_lock_is_an_error_at_its_line_and_never_no_lock() {
    let sandbox = with_the_sample_code();
    let up_to = |text: &str| SAMPLE[..SAMPLE.find(text).unwrap()].to_owned();
    let damaged = [
        (String::new(), "1: the module lock is cut short"),
        (up_to("module \""), "4: the module lock is cut short"),
        (up_to("hashes"), "8: the module lock is cut short"),
        (
            SAMPLE.replace("  source", "<<<<<<< HEAD\n  source"),
            "6: the module lock has a merge conflict",
        ),
        (
            SAMPLE.replace("version = 1\n", "version = 2\n"),
            "3: the module lock has format version 2",
        ),
        (
            SAMPLE.replace("\"note\"", "\"../note\""),
            "5: a module lock holds only",
        ),
        (
            SAMPLE.replace("  hashes", "  folder = \"../..\"\n  hashes"),
            "8: `folder` must be",
        ),
        (SAMPLE.replace("sha256:", "md5:"), "9: a hash must be"),
    ];
    for (text, error) in damaged {
        sandbox.write(MODULE_LOCK, &text);
        let error = format!("{MODULE_LOCK}:{error}");
        for command in ["init", "plan", "lock", "lock --check"] {
            sandbox.tfguard(command).fails().says(&error);
        }
        assert_eq!(sandbox.rules_found(), ["stale-module-lock"]);
        assert_eq!(sandbox.read(MODULE_LOCK), text);
        assert!(!sandbox.has(".terraform"));
    }
}

#[test]
fn a_lock_file_that_lacks_a_provider_fails_the_check() {
    let sandbox = Sandbox::default();
    sandbox.write_pinned_pet();
    sandbox.write("key.tf", crate::sandbox::projects::KEY);
    sandbox
        .tfguard("lock --check")
        .fails()
        .says("no entry for hashicorp/tls");
}
