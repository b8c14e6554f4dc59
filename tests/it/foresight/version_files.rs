//! `check` finds a root that no release can run.

use super::{assert_found, requiring_terraform};
use crate::sandbox::Sandbox;
use crate::sandbox::projects::call;

const RULE: &str = "conflicting-terraform";

fn repository() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.shell("git init -q").passes();
    sandbox.write("live/app/main.tf", requiring_terraform(">= 1.9"));
    sandbox
}

#[test]
fn each_managers_file_is_read_as_people_save_it() {
    for (name, text) in [
        (".terraform-version", "\u{feff}v1.5.7\r\n"),
        ("live/.tfswitchrc", "1.5.7"),
        (
            ".tool-versions",
            "# tools\nnodejs 22.1.0\nterraform\t1.5.7 1.9.8 # old\n",
        ),
        ("mise.toml", "[tools]\nterraform = \"1.5\"\n"),
        (
            ".mise.toml",
            "[tools]\n\"aqua:hashicorp/terraform\" = ['1.5.7', '1.9.8']\n",
        ),
        (
            ".config/mise/config.toml",
            "[tools.terraform]\nversion = \"1.5.7\"\n",
        ),
    ] {
        let sandbox = repository();
        sandbox.write(name, text);
        let message = format!("error live/app/main.tf:2 {name} chooses Terraform");
        assert_found(&sandbox, RULE, &[&message]);
        sandbox.write(name, text.replace("1.5", "1.9"));
        assert_found(&sandbox, RULE, &[]);
    }
}

#[test]
fn only_the_file_that_would_choose_counts() {
    let sandbox = repository();
    sandbox.write("../.terraform-version", "1.5.7\n");
    assert_found(&sandbox, RULE, &[]);
    sandbox.write(".terraform-version", "1.5.7\n");
    sandbox.write("modules/a/main.tf", requiring_terraform(">= 1.9"));
    sandbox.write("live/.terraform-version", "latest:^1.9\n");
    assert_found(&sandbox, RULE, &[]);

    sandbox.remove("live/.terraform-version");
    sandbox.write(".tool-versions", "terraform 1.9.8\n");
    assert_found(&sandbox, RULE, &["warning"]);
}

#[test]
fn constraints_that_exclude_each_other_are_named_together() {
    let sandbox = Sandbox::default();
    sandbox
        .write("main.tf", call("a", "./a") + &requiring_terraform(">= 1.9"))
        .write("a/main.tf", requiring_terraform("< 1.6"));
    sandbox.terraform("init").fails();
    assert_found(
        &sandbox,
        RULE,
        &["error main.tf:5 no release of Terraform fits"],
    );
    sandbox.tfguard("check").fails().prints("a/main.tf:2");
}

#[test]
fn terragrunts_own_constraint_counts() {
    let sandbox = repository();
    let unit = "include {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n";
    sandbox
        .write("root.hcl", "terraform_version_constraint = \"~> 1.5.0\"\n")
        .write("live/app/terragrunt.hcl", unit);
    sandbox
        .tfguard("check")
        .fails()
        .prints("Terragrunt asks for \"~> 1.5.0\"");
}
