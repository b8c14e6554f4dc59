//! What a killed run leaves, and what the next one makes of it.

use super::{QUOTED_TYPE, before_first_validate, checkout, commit_all, write_lock};
use crate::sandbox::Sandbox;
use crate::sandbox::projects::{PET, RANDOM, requiring};

const UPGRADE: &str = "upgrade random --to 3 --yes";

fn root_with_a_secret() -> Sandbox {
    let sandbox = checkout();
    sandbox.write("main.tf", format!("{PET}variable \"password\" {{}}\n"));
    sandbox.write("versions.tf", requiring(&[(RANDOM, "~> 2.3")]));
    sandbox.write("terraform.tfvars", "password = \"made-up\"\n");
    write_lock(&sandbox, ".", RANDOM, "2.3.0");
    sandbox
}

#[test]
fn the_next_run_removes_the_copies_of_a_dead_one_and_nothing_else() {
    let mut sandbox = root_with_a_secret();
    sandbox.write(
        "../tmp/tfguard-scratch-of-mine/notes",
        "not private, so not tfguard's",
    );
    before_first_validate(&mut sandbox, "kill -9 $PPID; exit 1");
    assert_eq!(sandbox.tfguard(UPGRADE).status.code(), None);
    let find_secret = "grep -rq made-up ../tmp";
    sandbox.shell(find_secret).passes();

    sandbox.tfguard("fix").passes();
    sandbox.shell(find_secret).fails();
    assert!(sandbox.has("../tmp/tfguard-scratch-of-mine/notes"));
}

#[test]
fn the_copies_of_a_live_run_stay() {
    let mut sandbox = root_with_a_secret();
    sandbox.write("../other/main.tf", "locals {}\n");
    let other_run = format!("tfguard fix {:?} >/dev/null", sandbox.path("../other"));
    before_first_validate(&mut sandbox, &other_run);
    sandbox.tfguard(UPGRADE).passes();
    assert_eq!(sandbox.locked(RANDOM), "3.7.2");
}

#[test]
fn a_temporary_folder_that_runs_no_program_is_avoided_or_named() {
    let sandbox = root_with_a_secret();
    let with_noexec = |folders: &str| {
        sandbox.shell(&format!(
            "unshare --map-root-user --mount sh -c \
             'for it in {folders}; do mount -t tmpfs -o noexec none $it || exit 99; done; tfguard {UPGRADE}'"
        ))
    };
    let run = with_noexec("../tmp ../home");
    assert!(!run.status.success(), "{run}");
    run.prints("mounted noexec; set TMPDIR");
    with_noexec("../tmp").passes();
}

/// As release 0.1.0 left it, killed between its two files.
fn write_old_journal(sandbox: &Sandbox) {
    let journal = r#"{"entries":[{"path":"main.tf","original":13727915846684685500,"written":[16814225680831609378]},{"path":"versions.tf","original":null,"written":[16814225680831609378]}],"is_midway":true}"#;
    sandbox
        .write("main.tf", "# written\n")
        .write(".tfguard-transaction/.gitignore", "*\n")
        .write(".tfguard-transaction/0.original", "# original\n")
        .write(".tfguard-transaction/journal.json", journal);
}

#[test]
fn a_journal_of_the_last_release_still_opens() {
    let sandbox = Sandbox::default();
    write_old_journal(&sandbox);
    sandbox.tfguard("fix").passes().says("undid the edits");
    assert_eq!(sandbox.read("main.tf"), "# original\n");
}

#[test]
fn a_journal_that_came_with_the_checkout_is_not_followed() {
    let sandbox = checkout();
    write_old_journal(&sandbox);
    sandbox.write("main.tf", QUOTED_TYPE);
    commit_all(&sandbox);
    sandbox.write("main.tf", "# written\n");
    sandbox.tfguard("fix").passes().says_nothing();
    assert_eq!(sandbox.read("main.tf"), "# written\n");
}
