//! Consent, and the result in each format.

use super::{HELM, RELEASE, write_helm_root};
use crate::sandbox::running::Running;
use crate::sandbox::{Sandbox, TFGUARD};
use crate::team::released::assert_keeps;

#[test]
fn a_rewrite_needs_consent_and_a_plain_move_does_not() {
    let sandbox = Sandbox::default();
    write_helm_root(&sandbox, "plain", "");
    write_helm_root(&sandbox, "rewritten", RELEASE);
    let locked = |dir| sandbox.locked_in(dir, HELM).unwrap();
    sandbox
        .tfguard("upgrade helm --to 3")
        .fails()
        .prints("run again with --yes");
    assert_eq!([locked("plain"), locked("rewritten")], ["3.0.2", "2.17.0"]);

    for (answer, code, version) in [("n\n", 1, "2.17.0"), ("y\n", 0, "3.0.2")] {
        let command = sandbox.command_line(TFGUARD, "upgrade helm rewritten --to 3");
        let mut upgrade = Running::on_terminal(command, 100);
        upgrade
            .shows("+  set = [")
            .shows("Make these changes? [y/N]")
            .press(answer);
        assert_eq!(upgrade.finish().code(), Some(code));
        assert_eq!(locked("rewritten"), version);
    }
}

#[test]
fn a_bot_gets_json_and_markdown() {
    let sandbox = Sandbox::default();
    write_helm_root(&sandbox, "app", RELEASE);
    write_helm_root(
        &sandbox,
        "a_|b",
        &RELEASE.replace("\n\n", "\n  upgrade_install = true\n"),
    );
    let before = sandbox.files();
    let preview = sandbox
        .tfguard("upgrade helm --to 3 --diff --format markdown")
        .fails();
    insta::assert_snapshot!("markdown", sandbox.scrub(&preview.stdout));
    assert_eq!(sandbox.files(), before);

    let report = sandbox
        .tfguard("upgrade helm --to 3 --yes --format json")
        .fails()
        .json();
    assert_keeps(&report, include_str!("../team/released/upgrade.json"));
    insta::assert_snapshot!("json", format!("{report:#}"));
}
