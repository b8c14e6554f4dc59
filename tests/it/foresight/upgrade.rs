//! `upgrade terraform` moves all that names the release, and proves it with that release.

use std::os::unix::fs::symlink;

use super::requiring_terraform;
use crate::sandbox::projects::call;
use crate::sandbox::{Sandbox, Tool};

const UPGRADE: &str = "upgrade terraform --to 1.15.5 --yes";
const DATA: &str = "resource \"terraform_data\" \"a\" {\n  input = 1\n}\n";

/// The team runs 1.5.7, and tfenv has 1.15.5.
fn repository() -> Sandbox {
    let sandbox = Sandbox::with(Tool::Terraform1_5);
    let shelf = sandbox.root.join("home/.tfenv/versions/1.15.5");
    std::fs::create_dir_all(&shelf).unwrap();
    symlink(Tool::Terraform1_15.path(), shelf.join("terraform")).unwrap();
    sandbox.shell("git init -q").passes();
    sandbox
        .write(".terraform-version", "1.5.7\r\n")
        .write("network/main.tf", requiring_terraform("~> 1.5.0") + DATA)
        .write("billing/main.tf", requiring_terraform("= 1.5.7") + DATA);
    sandbox
}

#[test]
fn each_file_moves_in_its_style_and_a_pending_edit_is_not_the_moves() {
    let sandbox = repository();
    let unit =
        "terraform_version_constraint = \">= 1.5, < ${local.end}\"\nlocals {\n  end = \"1.6\"\n}\n";
    sandbox
        .write(
            "mise.toml",
            "[tools]\nterraform = \"1.5\" # CI\nnode = \"1.5\"\n",
        )
        .write(
            ".github/workflows/ci.yml",
            "with:\n  terraform_version: 1.5.7\n",
        )
        .write("unit/main.tf", requiring_terraform(">= 1.4") + DATA)
        .write("unit/terragrunt.hcl", unit);
    sandbox
        .terraform("-chdir=network apply -auto-approve")
        .passes();
    sandbox.replace("network/main.tf", "input = 1", "input = 2");

    let run = sandbox
        .tfguard("upgrade terraform --to 1.15 --format json")
        .passes();
    run.prints("same-plan").prints(".github/workflows/ci.yml");
    assert_eq!(sandbox.read(".terraform-version"), "1.15.5\r\n");
    assert!(
        sandbox
            .read("mise.toml")
            .contains("\"1.15\" # CI\nnode = \"1.5\"")
    );
    assert!(sandbox.read("network/main.tf").contains("\"~> 1.15.0\""));
    assert!(sandbox.read("billing/main.tf").contains("\"= 1.15.5\""));
    assert!(sandbox.read("unit/main.tf").contains("\">= 1.4\""));
    assert_eq!(
        sandbox.read("unit/terragrunt.hcl"),
        unit.replace("1.6", "1.16")
    );
    sandbox
        .run(Tool::Terraform1_15.path(), "-chdir=network plan")
        .passes();
}

#[test]
fn a_download_that_shuts_the_release_out_holds_back_all_that_share_a_file() {
    let sandbox = repository();
    sandbox.write("../old/main.tf", requiring_terraform("< 1.6"));
    sandbox.write("billing/call.tf", call("old", &sandbox.publish("../old")));
    let before = sandbox.files();
    let run = sandbox.tfguard(UPGRADE).fails();
    run.prints("module.old").prints(".terraform-version");
    assert_eq!(sandbox.files(), before);

    sandbox
        .tfguard(&format!("{UPGRADE} network"))
        .fails()
        .prints("billing");
    assert_eq!(sandbox.files(), before);
}

#[test]
fn what_the_release_removed_is_rewritten_with_consent() {
    let sandbox = repository();
    let backend = "terraform {\n  required_version = \">= 1.4\"\n  backend \"s3\" {\n    role_arn = \"r\"\n  }\n}\n";
    sandbox.write("billing/main.tf", backend);
    let before = sandbox.files();
    sandbox.tfguard("upgrade terraform --to 1.15.5").fails();
    assert_eq!(sandbox.files(), before);

    sandbox
        .tfguard(UPGRADE)
        .passes()
        .prints("init -reconfigure");
    let code = sandbox.read("billing/main.tf");
    assert!(
        code.contains("assume_role = {") && code.contains("\">= 1.6\""),
        "{code}"
    );
}

#[test]
fn without_the_binary_the_move_says_that_nothing_proves_it() {
    let sandbox = repository();
    let run = sandbox.tfguard("upgrade terraform --to 1.12.2").passes();
    run.prints("not installed");
    assert_eq!(sandbox.read(".terraform-version"), "1.12.2\r\n");
}

#[test]
fn opentofu_moves_its_own_files() {
    let sandbox = Sandbox::with(Tool::Tofu);
    sandbox
        .write(".tool-versions", "terraform 1.9.1\nopentofu 1.9.1 1.8.0\n")
        .write("main.tf", requiring_terraform("~> 1.9.1") + DATA);
    sandbox.tfguard("upgrade opentofu --to 1.11.5").passes();
    assert_eq!(
        sandbox.read(".tool-versions"),
        "terraform 1.9.1\nopentofu 1.11.5 1.8.0\n"
    );
    sandbox.terraform("validate").passes();
}
