//! Terragrunt, and version managers on either side of tfguard.

use std::os::unix::fs::symlink;

use crate::sandbox::projects::PET;
use crate::sandbox::{Run, Sandbox, TFGUARD, installed};

fn terragrunt(sandbox: &Sandbox, command: &str) -> Run {
    sandbox.run(
        installed("bin/terragrunt"),
        &format!("{command} --working-dir live/app --tf-path tfguard --no-color"),
    )
}

fn write_unit(sandbox: &Sandbox) -> &Sandbox {
    sandbox.shell("git init -q").passes();
    sandbox.write("modules/pet/main.tf", PET).write(
        "live/app/terragrunt.hcl",
        "terraform {\n  source = \"../../modules/pet\"\n}\n",
    )
}

#[test]
fn terragrunt_plans_through_tfguard_which_reports_and_never_edits() {
    let sandbox = Sandbox::default();
    let plan = terragrunt(write_unit(&sandbox), "plan")
        .passes()
        .prints("1 to add");
    plan.prints("pin it to \"~> 3.7\" in required_providers (not written: this folder is Terragrunt's copy)").prints("modules/pet/main.tf:1: hashicorp/random is not pinned");
    assert_eq!(
        sandbox
            .shell("find . -name '*.tf' | xargs grep -l required_providers")
            .stdout,
        ""
    );
}

#[test]
fn the_repositorys_policy_governs_terragrunts_copy() {
    let sandbox = Sandbox::default();
    let denial = "provider \"*/random\" {\n  deny   = true\n  reason = \"Ask the CMDB.\"\n}\n";
    terragrunt(write_unit(&sandbox).write(".tfguard.hcl", denial), "plan")
        .fails()
        .prints("Ask the CMDB.");
    let waiver = "waiver \"denied-provider\" {\n  paths  = [\"live/app\"]\n  until  = \"2999-01-01\"\n  reason = \"Old.\"\n}\n";
    terragrunt(
        sandbox.write(".tfguard.hcl", [denial, waiver].concat()),
        "plan",
    )
    .passes();
}

#[test]
fn terragrunts_log_is_explained() {
    let sandbox = Sandbox::default();
    write_unit(&sandbox).write("modules/pet/main.tf", crate::sandbox::projects::TLS_3_CODE);
    let plan = sandbox
        .run(
            installed("bin/terragrunt"),
            "plan --working-dir live/app --tf-path terraform",
        )
        .fails();
    sandbox
        .write("../ci.log", plan.stdout + &plan.stderr)
        .tfguard("explain ../ci.log")
        .fails()
        .says("which tls 4 made read-only");
}

/// The shims here are scripts that act as those of tfenv, tenv and asdf do. `PATH` starts with `folders`.
fn with_manager(shim: &str, folders: &[&str]) -> Sandbox {
    let mut sandbox = Sandbox::default();
    sandbox
        .write("main.tf", PET)
        .write_script("../shims/terraform", shim);
    std::fs::create_dir(sandbox.root.join("links"))
        .and_then(|()| symlink(TFGUARD, sandbox.root.join("links/terraform")))
        .unwrap();
    let folders: String = folders
        .iter()
        .map(|name| format!("{}/{name}:", sandbox.root.display()))
        .collect();
    sandbox
        .set("ROOT", sandbox.root.clone())
        .set("PATH", folders + "/usr/bin:/bin");
    sandbox
}

const OWN_VERSION: &str = r#"exec "$ROOT/bin/terraform" "$@""#;
/// asdf's `system` version: whatever is on `PATH` apart from the shims.
const SYSTEM_VERSION: &str = r#"PATH=$(echo "$PATH" | sed "s|$ROOT/shims:||") exec terraform "$@""#;

#[test]
fn in_front_of_a_version_managers_shim_or_behind_it() {
    let layouts = [
        (OWN_VERSION, &["links", "shims"][..]),
        (SYSTEM_VERSION, &["links", "shims", "bin"]),
        (SYSTEM_VERSION, &["shims", "links", "bin"]),
        (r#"exec "$ROOT/links/terraform" "$@""#, &["shims", "bin"]),
    ];
    for (shim, folders) in layouts {
        let sandbox = with_manager(shim, folders);
        assert_eq!(
            sandbox
                .shell("terraform init")
                .passes()
                .own()
                .matches("tfguard: pinned")
                .count(),
            1,
            "{folders:?}"
        );
        sandbox
            .shell("terraform apply -auto-approve")
            .passes()
            .says_nothing();
    }
}

#[test]
fn a_shim_that_only_leads_back_ends_in_a_message() {
    for shim in [
        SYSTEM_VERSION,
        r#"exec "$ROOT/links/terraform" "$@" -no-color"#,
    ] {
        with_manager(shim, &["links", "shims"])
            .shell("terraform plan")
            .exits(127)
            .says("other than tfguard");
    }
}
