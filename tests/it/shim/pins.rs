//! Which pin a root gets, and when it gets none.

use crate::sandbox::projects::{HELM_3_CODE, PET, TLS_3_CODE, call, requiring};
use crate::sandbox::{Sandbox, on_each_tool};

fn policy_pin(provider: &str, pin: &str) -> String {
    format!("provider \"{provider}\" {{\n  pin = \"{pin}\"\n}}\n")
}

#[test]
fn what_terraform_selects_is_pinned_and_a_second_run_says_nothing() {
    on_each_tool(|sandbox| {
        sandbox
            .write("main.tf", PET)
            .tfguard("init")
            .passes()
            .says("pinned hashicorp/random to \"~> 3.7\"");
        assert_eq!(
            sandbox.read("versions.tf"),
            requiring(&[("hashicorp/random", "~> 3.7")])
        );
        let files = sandbox.files();
        for command in ["init", "plan", "validate", "fmt -check"] {
            sandbox.tfguard(command).passes().says_nothing();
        }
        assert_eq!(sandbox.files(), files);
    });
}

#[test]
fn the_locked_version_is_kept() {
    let sandbox = Sandbox::default();
    sandbox.write(
        "main.tf",
        format!("{PET}resource \"time_static\" \"now\" {{}}\n"),
    );
    sandbox
        .init_at(&[("hashicorp/random", "2.3.0"), ("hashicorp/time", "0.9.2")])
        .tfguard("plan")
        .passes();
    assert_eq!(
        sandbox.read("versions.tf"),
        requiring(&[
            ("hashicorp/random", "~> 2.3"),
            ("hashicorp/time", "~> 0.9.2")
        ])
    );
}

#[test]
fn under_upgrade_the_lock_is_not_the_measure() {
    let sandbox = Sandbox::default();
    sandbox
        .write("main.tf", PET)
        .init_at(&[("hashicorp/random", "2.3.0")])
        .tfguard("init -upgrade")
        .passes();
    assert_eq!(
        sandbox.read("versions.tf"),
        requiring(&[("hashicorp/random", "~> 3.7")])
    );
}

#[test]
fn a_pre_release_is_pinned_exactly() {
    let sandbox = Sandbox::default();
    sandbox.offer("hashicorp/random", "4.0.0-rc1", ("random", "3.7.2"));
    sandbox.write("main.tf", call("pet", "./pet")).write(
        "pet/main.tf",
        requiring(&[("hashicorp/random", "4.0.0-rc1")]),
    );
    sandbox.tfguard("init").passes();
    assert_eq!(
        sandbox.read("versions.tf"),
        requiring(&[("hashicorp/random", "4.0.0-rc1")])
    );
    sandbox.tfguard("plan").passes().says_nothing();
}

#[test]
fn the_policys_pin_comes_first() {
    let sandbox = Sandbox::default();
    sandbox
        .write(".tfguard.hcl", policy_pin("hashicorp/random", "~> 2.3"))
        .write("main.tf", PET);
    sandbox
        .tfguard("init")
        .passes()
        .says("the policy says so (.tfguard.hcl:2)");
    assert_eq!(sandbox.locked("hashicorp/random"), "2.3.0");
}

#[test]
fn a_policys_pin_that_would_break_the_root_is_a_finding() {
    let working_lock = Sandbox::default();
    working_lock
        .write("main.tf", PET)
        .init()
        .write(".tfguard.hcl", policy_pin("hashicorp/random", "~> 2.3"));
    working_lock
        .tfguard("plan")
        .passes()
        .says("the lock file holds 3.7.2, which works");
    let newer_code = Sandbox::default();
    let release = "resource \"helm_release\" \"a\" {\n  name  = \"a\"\n  chart = \"a\"\n}\n";
    newer_code
        .write("main.tf", format!("{HELM_3_CODE}{release}"))
        .write(".tfguard.hcl", policy_pin("hashicorp/helm", "~> 2.12"));
    newer_code
        .tfguard("init")
        .passes()
        .says("does not fit")
        .says("main.tf:2");
    assert!(!working_lock.has("versions.tf") && !newer_code.has("versions.tf"));
}

#[test]
fn the_pin_style_is_the_policys() {
    for (style, pin) in [
        ("minor", "~> 3.7"),
        ("patch", "~> 3.7.2"),
        ("exact", "3.7.2"),
    ] {
        let sandbox = Sandbox::default();
        sandbox
            .write(".tfguard.hcl", format!("pin_style = \"{style}\"\n"))
            .write("main.tf", PET)
            .tfguard("init")
            .passes();
        assert_eq!(
            sandbox.read("versions.tf"),
            requiring(&[("hashicorp/random", pin)])
        );
    }
}

#[test]
fn old_code_gets_the_newest_major_that_runs_it() {
    on_each_tool(|sandbox| {
        sandbox
            .write("main.tf", TLS_3_CODE)
            .tfguard("init")
            .passes()
            .says("which tls 4 made read-only");
        assert_eq!(sandbox.locked("hashicorp/tls"), "3.1.0");
        sandbox.tfguard("plan").passes().says_nothing();
    });
}

#[test]
fn a_state_from_a_newer_major_rules_out_the_older_pin() {
    let sandbox = Sandbox::default();
    sandbox
        .write(
            "main.tf",
            "resource \"tls_private_key\" \"site\" {\n  algorithm = \"ECDSA\"\n}\n",
        )
        .apply();
    sandbox
        .write("main.tf", TLS_3_CODE)
        .tfguard("plan")
        .fails()
        .says("tls 3 cannot read the state of tls_private_key.site");
    sandbox
        .write("main.tf", TLS_3_CODE)
        .remove(".terraform.lock.hcl")
        .init_at(&[("hashicorp/tls", "3.1.0")]);
    sandbox.tfguard("plan").fails().never_says("pinned");
    assert!(!sandbox.has("versions.tf"));
}

#[test]
fn a_pin_that_the_source_cannot_meet_is_taken_back() {
    let sandbox = Sandbox::default();
    sandbox
        .withdraw("hashicorp/tls", "3.1.0")
        .write("main.tf", TLS_3_CODE);
    sandbox
        .tfguard("init")
        .passes()
        .says("took back the pin of hashicorp/tls");
    assert!(!sandbox.has("versions.tf"));
}

#[test]
fn a_written_constraint_is_narrowed_only_to_exclude_what_cannot_run() {
    let sandbox = Sandbox::default();
    sandbox.write(
        "versions.tf",
        requiring(&[("hashicorp/random", ">= 2.0"), ("hashicorp/tls", ">= 3.0")]),
    );
    sandbox
        .write("main.tf", [PET, TLS_3_CODE].concat())
        .tfguard("init")
        .passes()
        .says("narrowed hashicorp/tls");
    assert_eq!(
        sandbox.read("versions.tf"),
        requiring(&[
            ("hashicorp/random", ">= 2.0"),
            ("hashicorp/tls", ">= 3.0, < 4.0")
        ])
    );
    sandbox.tfguard("plan").passes();
}

#[test]
fn a_written_constraint_is_never_widened() {
    let sandbox = Sandbox::default();
    sandbox
        .write("versions.tf", requiring(&[("hashicorp/helm", "~> 2.12")]))
        .write("main.tf", HELM_3_CODE);
    sandbox
        .write_helm_2_module("addon")
        .write("addon.tf", call("addon", "./addon"));
    sandbox.write(
        "addon/main.tf",
        "resource \"helm_release\" \"a\" {\n  name  = \"a\"\n  chart = \"addon/chart\"\n}\n",
    );
    sandbox.tfguard("init").passes();
    sandbox
        .tfguard("plan")
        .fails()
        .says("write version = \"~> 3.0\"");
    assert_eq!(
        sandbox.read("versions.tf"),
        requiring(&[("hashicorp/helm", "~> 2.12")])
    );
}

#[test]
fn a_pin_fits_the_called_modules() {
    let sandbox = Sandbox::default();
    sandbox.write("main.tf", call("pet", "./pet")).write(
        "pet/main.tf",
        requiring(&[("hashicorp/random", "< 3.7")]) + PET,
    );
    sandbox.tfguard("init").passes();
    assert_eq!(
        sandbox.read("versions.tf"),
        requiring(&[("hashicorp/random", "~> 3.6")])
    );
}

#[test]
fn a_stale_download_is_no_evidence() {
    let sandbox = Sandbox::default();
    sandbox.write_helm_story().terraform("get").passes();
    sandbox
        .write("../newer/main.tf", HELM_3_CODE)
        .write("main.tf", call("addon", &sandbox.publish("../newer")));
    sandbox.tfguard("plan").fails().never_says("pinned");
    sandbox.tfguard("init").passes();
    assert_eq!(
        sandbox.read("versions.tf"),
        requiring(&[("hashicorp/helm", "~> 3.0")])
    );
}

#[test]
fn a_local_name_that_is_taken_keeps_its_meaning() {
    let sandbox = Sandbox::default();
    sandbox.offer("examplecorp/random", "1.0.0", ("random", "3.7.2"));
    sandbox.write("main.tf", call("pet", "./pet") + PET).write(
        "pet/main.tf",
        requiring(&[("examplecorp/random", "")]) + PET,
    );
    sandbox
        .apply()
        .tfguard("plan -detailed-exitcode")
        .passes()
        .says("examplecorp/random")
        .says("hashicorp/random");
    sandbox
        .tfguard("plan -detailed-exitcode")
        .passes()
        .says_nothing();
}

#[test]
fn the_pin_joins_the_block_that_is_there() {
    let sandbox = Sandbox::default();
    let head = "# Providers\nterraform {\n  required_providers {\n    random = {\n";
    sandbox.write(
        "providers.tf",
        format!("{head}      source = \"hashicorp/random\" # ours\n    }}\n  }}\n}}\n"),
    );
    sandbox
        .write(
            "main.tf",
            "resource \"null_resource\" \"a\" {}\n".to_owned() + PET,
        )
        .tfguard("init")
        .passes();
    let entries = "      source  = \"hashicorp/random\" # ours\n      version = \"~> 3.7\"\n    }\n    null = {\n";
    assert!(
        sandbox
            .read("providers.tf")
            .starts_with(&format!("{head}{entries}")),
        "{}",
        sandbox.read("providers.tf")
    );
    assert!(!sandbox.has("versions.tf"));
    sandbox.terraform("fmt -check").passes();
}

#[test]
fn a_pin_goes_into_a_block_in_json() {
    let sandbox = Sandbox::default();
    sandbox.write(
        "main.tf.json",
        r#"{"terraform": {"required_providers": {}}, "resource": {"random_pet": {"a": {}}}}"#,
    );
    sandbox
        .tfguard("init")
        .passes()
        .says("\"~> 3.7\" in main.tf.json");
    sandbox.tfguard("plan").passes().says_nothing();
}

#[test]
fn automation_is_told_to_commit_the_pin() {
    for variable in ["CI", "TF_IN_AUTOMATION"] {
        let mut sandbox = Sandbox::default();
        sandbox
            .set(variable, "true")
            .write("main.tf", PET)
            .tfguard("init")
            .passes()
            .says("until it is committed");
    }
}

#[test]
fn an_old_provider_block_that_nothing_uses_does_not_break_a_passing_plan() {
    on_each_tool(|sandbox| {
        sandbox
            .write(
                "main.tf",
                HELM_3_CODE.replace("kubernetes = ", "kubernetes "),
            )
            .init()
            .terraform("plan")
            .passes();
        sandbox
            .tfguard("plan")
            .passes()
            .says("pinned hashicorp/helm to \"~> 3.0\"");
        sandbox.terraform("plan").passes();
    });
}
