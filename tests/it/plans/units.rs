//! A Terragrunt unit is planned with its inputs, its generated code and its state.

use super::{REPLACED, UPGRADE};
use crate::review::start_branch;
use crate::sandbox::projects::{TLS, requiring};
use crate::sandbox::{Sandbox, installed};

const SHARED: &str = r#"remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_parent_terragrunt_dir()}/../../states/${path_relative_to_include()}" }
}

generate "host" {
  path      = "host.tf"
  if_exists = "overwrite"
  contents  = "locals {\n  host = \"${run_cmd("--terragrunt-quiet", "printf", "example.com")}\"\n}\n"
}

terraform {
  extra_arguments "hours" {
    commands           = ["plan", "apply"]
    required_var_files = ["${get_parent_terragrunt_dir()}/hours.tfvars"]
  }
  before_hook "trace" {
    commands = ["plan"]
    execute  = ["touch", "${get_parent_terragrunt_dir()}/hook-ran"]
  }
}
"#;

const UNIT: &str = r#"include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../site"
}
"#;

const READS_PRIVATE: &str = r#"dependency "private" {
  config_path = "../private"
}

inputs = { signed = !dependency.private.outputs.signed }
"#;

const INTERFACE: &str = r#"variable "signed" { type = bool }
variable "hours" {}
output "signed" { value = var.signed }
"#;

#[test]
fn each_unit_is_judged_on_its_own_inputs_and_state() {
    let mut sandbox = Sandbox::default();
    let terraform = sandbox.tool.path();
    std::os::unix::fs::symlink(
        installed("bin/terragrunt"),
        sandbox.root.join("bin/terragrunt"),
    )
    .unwrap();
    sandbox
        .set("TG_TF_PATH", terraform)
        .set("TG_NON_INTERACTIVE", "true");
    sandbox
        .write_certificate("site")
        .replace(
            "site/certificate.tf",
            "8760",
            "var.hours\n  count = var.signed ? 1 : 0",
        )
        .replace(
            "site/certificate.tf",
            "auth\"]",
            "auth\"]\n  dns_names = [local.host]",
        )
        .write("site/interface.tf", INTERFACE)
        .write("live/root.hcl", SHARED)
        .write("live/hours.tfvars", "hours = 8760\n")
        .write(
            "live/private/terragrunt.hcl",
            format!("{UNIT}inputs = {{ signed = false }}\n"),
        )
        .write(
            "live/public/terragrunt.hcl",
            format!("{UNIT}{READS_PRIVATE}"),
        );
    for unit in ["private", "public"] {
        sandbox
            .shell(&format!("cd live/{unit} && terragrunt apply -auto-approve"))
            .passes();
    }
    sandbox.release_tls_4_2();
    sandbox
        .tfguard(&format!("{UPGRADE} --diff live/public"))
        .fails()
        .prints(REPLACED);

    sandbox.shell("rm -r live/*/.terragrunt-cache").passes();
    let files = sandbox.files();
    sandbox
        .tfguard(&format!("{UPGRADE} --diff live/public"))
        .passes()
        .prints("add --plan");
    sandbox
        .tfguard(&format!("{UPGRADE} --diff --plan live/public"))
        .fails()
        .prints(REPLACED);
    assert_eq!(sandbox.files(), files);

    sandbox
        .tfguard("upgrade tls --plan live")
        .prints("same plan");
    assert_eq!(sandbox.locked_in("live/private", TLS).unwrap(), "4.2.0");
    assert_eq!(sandbox.locked_in("live/public", TLS).unwrap(), "4.1.0");
    assert!(!sandbox.has("live/hook-ran"));
}

#[test]
fn a_bump_in_a_file_that_a_unit_generates_from_is_reviewed_on_its_state() {
    let sandbox = Sandbox::default();
    let terragrunt = sandbox.root.join("bin/terragrunt");
    std::os::unix::fs::symlink(installed("bin/terragrunt"), terragrunt).unwrap();
    let unit = r#"generate "pins" {
  path      = "pins.tf"
  if_exists = "overwrite"
  contents  = file("../pins.txt")
}

terraform {
  source = "../site"
}
"#;
    let run = |command: &str| {
        let terraform = sandbox.tool.path();
        let flags = format!("--tf-path {} --non-interactive", terraform.display());
        let script = format!("cd live && terragrunt {command} {flags}");
        sandbox.shell(&script).passes();
    };
    sandbox
        .write_certificate("site")
        .write("pins.txt", requiring(&[(TLS, "4.1.0")]))
        .write("live/terragrunt.hcl", unit)
        .remove("site/versions.tf");
    run("apply -auto-approve");
    sandbox.write("live/.gitignore", ".terragrunt-cache/\n");
    start_branch(&sandbox);

    sandbox.release_tls_4_2();
    sandbox.replace("pins.txt", "4.1.0", "4.2.0");
    run("init -upgrade");
    let review = sandbox.tfguard("review").fails().prints(REPLACED);
    review.never_prints("does not plan as it is");
}
