//! Requiring `check` before the old errors are fixed, and letting the list shrink.

use crate::sandbox::Sandbox;
use crate::sandbox::projects::{PET, call, requiring};

const POLICY: &str = ".tfguard.hcl";
const WAIVE: &str = "policy waive --until 2999-01-31";
const CLOCK: &str = "resource \"time_static\" \"this\" {}\n";
const MODULES_MUST_BE_PINNED: &str = "rule \"unpinned-module\" { level = \"error\" }\n";

fn pinned() -> String {
    requiring(&[("hashicorp/random", "~> 3.7")])
}

fn waiver(lists: &str) -> String {
    format!(
        "waiver \"unpinned-provider\" {{\n  until = \"2999-01-31\"\n  reason = \"Old.\"\n{lists}\n}}\n"
    )
}

#[test]
fn old_errors_become_a_few_waivers() {
    let sandbox = Sandbox::default();
    for number in 1..=12 {
        sandbox.write(
            &format!("stacks/service-{number}/main.tf"),
            format!("{PET}{CLOCK}"),
        );
    }
    sandbox
        .write("main.tf", "resource \"null_resource\" \"this\" {}\n")
        .write(
            "network/main.tf",
            call("a", "acme/vpc/aws") + &call("b", "acme/dns/aws"),
        )
        .write(POLICY, format!("# Ours.\n{MODULES_MUST_BE_PINNED}"));
    let before = sandbox.files();
    let run = sandbox.tfguard(&format!(
        "{WAIVE} --reason 'Before the \"gate\" of ${{year}}.'"
    ));
    run.passes()
        .says("waived 27 errors until 2999-01-31 in .tfguard.hcl");
    insta::assert_snapshot!(sandbox.changes_since(&before));
    sandbox
        .tfguard("check")
        .passes()
        .prints("0 errors and 0 warnings in 14 modules, and 27 findings waived");
    assert_eq!(sandbox.tfguard("check --format json").json()["waived"], 27);
    let is_formatted = format!("{:?} fmt -check - <{POLICY}", sandbox.tool.path());
    sandbox.shell(&is_formatted).passes();

    let waived = sandbox.files();
    sandbox.tfguard(WAIVE).passes().says("no error to waive");
    assert_eq!(sandbox.files(), waived);
}

#[test]
fn a_waiver_covers_nothing_new() {
    let sandbox = Sandbox::default();
    sandbox
        .write("a/main.tf", PET)
        .write("b/main.tf", CLOCK)
        .write("[c]*/main.tf", PET)
        .write("shared/main.tf", PET)
        .write(
            "d/main.tf",
            call("shared", "../shared") + &call("old", "acme/vpc/aws"),
        )
        .write(POLICY, MODULES_MUST_BE_PINNED);
    sandbox.tfguard(WAIVE).passes();
    sandbox.tfguard("check").passes();

    let second_call = sandbox.read("d/main.tf") + &call("new", "acme/dns/aws");
    for (path, code) in [
        ("a/more.tf", CLOCK.to_owned()),
        ("a/below/main.tf", PET.to_owned()),
        ("cd/main.tf", PET.to_owned()),
        ("e/main.tf", call("shared", "../shared")),
        ("d/main.tf", second_call),
    ] {
        sandbox.write(path, code);
        sandbox.tfguard("check").fails().prints("1 error ");
        sandbox.remove(path);
    }
}

#[test]
fn the_policys_own_bytes_stay() {
    for own in [
        "\u{feff}# Größe\r\nversion = 1\r\n",
        "version = 1 # no last newline",
    ] {
        let sandbox = Sandbox::default();
        sandbox.write("main.tf", PET).write(POLICY, own);
        sandbox.tfguard(WAIVE).passes();
        let policy = sandbox.read(POLICY);
        assert!(policy.starts_with(own), "{policy}");
        let is_all_crlf = policy.matches("\r\n").count() == policy.lines().count();
        assert_eq!(is_all_crlf, own.contains('\r'));
        sandbox.tfguard("check").passes();
    }
}

#[test]
fn bad_input_writes_nothing() {
    let mut sandbox = Sandbox::default();
    sandbox
        .write("main.tf", PET)
        .write("../org.hcl", "final = true\n");
    for (arguments, cause) in [
        ("policy waive", "--until"),
        ("policy waive --until soon", "invalid value 'soon'"),
        ("policy waive --until 2020-01-01", "in the past"),
        (
            "policy waive --until 2999-01-01 --reason ' '",
            "--reason is empty",
        ),
    ] {
        sandbox.tfguard(arguments).exits(2).prints(cause);
    }
    sandbox.set("TFGUARD_POLICY", "../org.hcl");
    sandbox
        .tfguard(WAIVE)
        .exits(2)
        .says("would be ignored, as ../org.hcl is final");
    assert!(!sandbox.has(POLICY));
}

#[test]
fn a_final_policy_takes_waivers_itself() {
    let sandbox = Sandbox::default();
    sandbox
        .write("app/main.tf", PET)
        .write(POLICY, "final = true\n");
    sandbox.tfguard(WAIVE).passes();
    sandbox.tfguard("check").passes().prints("1 finding waived");
}

#[test]
fn check_names_what_can_be_deleted() {
    let sandbox = Sandbox::default();
    sandbox.write("a/main.tf", PET).write("b/main.tf", PET);
    sandbox.tfguard(WAIVE).passes();
    assert_eq!(sandbox.rules_found(), [""; 0]);

    sandbox.write("a/versions.tf", pinned());
    insta::assert_snapshot!(sandbox.transcript(&sandbox.tfguard("check")));
    sandbox.write("b/versions.tf", pinned());
    sandbox
        .tfguard("check")
        .passes()
        .prints("this waiver matches no finding\n");

    let providers = "providers = [\"hashicorp/random\", \"acme/*\"]";
    sandbox
        .remove("b/versions.tf")
        .write(POLICY, waiver(providers));
    sandbox
        .tfguard("check")
        .prints("matches no finding for \"acme/*\"\n");
}

#[test]
fn a_waiver_is_not_called_unused_for_what_was_not_read() {
    let sandbox = Sandbox::default();
    sandbox
        .write("fine/main.tf", pinned() + PET)
        .write("old/main.tf", PET)
        .write(
            "remote/main.tf",
            "module \"m\" {\n  source = \"acme/vpc/aws\"\n  version = \"1.0.0\"\n}\n",
        );
    for lists in ["", "paths = [\"old\"]", "paths = [\"*\"]"] {
        sandbox.write(POLICY, waiver(lists));
        for path in ["fine", "fine/main.tf"] {
            sandbox
                .tfguard(&format!("check {path}"))
                .passes()
                .never_prints("unused-waiver");
        }
    }
    // The module, once it is downloaded, may need a provider.
    sandbox.write(POLICY, waiver("paths = [\"old\", \"remote\"]"));
    assert_eq!(sandbox.rules_found(), [""; 0]);

    sandbox.write(POLICY, waiver("paths = [\"old\", \"fine\"]"));
    sandbox
        .tfguard("check fine")
        .prints("matches no finding for \"fine\"\n");
}

#[test]
fn a_waiver_below_a_final_policy_is_reported() {
    let sandbox = Sandbox::default();
    sandbox
        .write(POLICY, "final = true\nmode = \"enforce\"\n")
        .write("team/.tfguard.hcl", waiver(""))
        .write("team/main.tf", PET);
    insta::assert_snapshot!(sandbox.transcript(&sandbox.tfguard("check")));
    sandbox
        .tfguard("-chdir=team init")
        .fails()
        .says("the waiver at team/.tfguard.hcl:1 is ignored, as .tfguard.hcl is final");
}
