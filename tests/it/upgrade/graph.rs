//! Roots, units and the modules that they share move together.

use super::{HELM, RELEASE, table, write_helm_root};
use crate::sandbox::projects::{call, requiring};
use crate::sandbox::registry::HOST;
use crate::sandbox::{Run, Sandbox, installed};

const UPGRADE: &str = "upgrade helm --to 3 --yes";
const NEEDS_A_PERSON: &str = "resource \"helm_release\" \"own\" {\n  name = \"own\"\n  chart = \"c\"\n  upgrade_install = true\n}\n";

fn with_module(constraint: &str) -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox
        .write("modules/app/versions.tf", requiring(&[(HELM, constraint)]))
        .write("modules/app/main.tf", RELEASE);
    sandbox
}

#[test]
fn a_shared_module_moves_only_with_all_its_callers() {
    let sandbox = with_module(">= 2.9, < 3.0");
    for dir in ["live", "stage"] {
        write_helm_root(&sandbox, dir, &call("app", "../modules/app"));
    }
    let before = sandbox.write("live/own.tf", NEEDS_A_PERSON).files();
    sandbox
        .tfguard(UPGRADE)
        .fails()
        .prints("live, which also runs it, is blocked");
    let one_root = sandbox.tfguard("upgrade helm stage --to 3 --yes").fails();
    one_root.prints("live, which also runs it, is not among the paths");
    let only_module = sandbox.tfguard("upgrade helm modules --to 3 --yes").fails();
    only_module.prints("stage, which also runs it, is not among the paths");
    assert_eq!(sandbox.files(), before);

    sandbox
        .remove("live/own.tf")
        .write("modules/app/own.tf", NEEDS_A_PERSON);
    sandbox
        .tfguard(UPGRADE)
        .fails()
        .prints("stage is blocked\n  1 obstacle as for live\n");

    let run = sandbox
        .remove("modules/app/own.tf")
        .tfguard(UPGRADE)
        .passes();
    assert_eq!(
        table(&run),
        ["live moved 2.17.0 -> 3.0.2", "stage moved 2.17.0 -> 3.0.2"]
    );
    assert_eq!(
        sandbox.read("modules/app/versions.tf"),
        requiring(&[(HELM, ">= 3.0, < 4.0")])
    );
    for dir in ["live", "stage"] {
        sandbox
            .terraform(&format!("-chdir={dir} init -lockfile=readonly"))
            .passes();
        sandbox
            .terraform(&format!("-chdir={dir} validate"))
            .passes();
    }
}

#[test]
fn an_example_that_takes_the_new_major_anyway_holds_no_module_back() {
    let sandbox = with_module(">= 2.9");
    let example = call("app", "../modules/app") + NEEDS_A_PERSON;
    sandbox.write("example/main.tf", example);
    let before = sandbox
        .write("example/versions.tf", requiring(&[(HELM, "~> 2.9")]))
        .files();
    sandbox.tfguard(UPGRADE).fails();
    assert_eq!(sandbox.files(), before);

    let run = sandbox
        .replace("example/versions.tf", "~>", ">=")
        .tfguard(UPGRADE)
        .fails();
    assert_eq!(
        table(&run),
        [
            "example blocked your code (1)",
            "modules/app moved 2.17.0 -> 3.0.2"
        ]
    );
}

#[test]
fn roots_that_link_one_file_move_together() {
    let sandbox = with_module(">= 2.9");
    sandbox.write("shared/versions.tf", requiring(&[(HELM, "~> 2.12")]));
    for dir in ["a", "b"] {
        sandbox
            .shell(&format!(
                "mkdir {dir} && ln -s ../shared/versions.tf {dir}/versions.tf"
            ))
            .passes();
        sandbox.write(&format!("{dir}/main.tf"), call("app", "../modules/app"));
        sandbox.terraform(&format!("-chdir={dir} init")).passes();
    }
    let before = sandbox.write("b/own.tf", NEEDS_A_PERSON).files();
    sandbox.tfguard(UPGRADE).fails();
    assert_eq!(sandbox.files(), before);

    sandbox.remove("b/own.tf").tfguard(UPGRADE).passes();
    for dir in ["a", "b"] {
        assert!(sandbox.path(dir).join("versions.tf").is_symlink());
        sandbox
            .terraform(&format!("-chdir={dir} init -lockfile=readonly"))
            .passes();
        sandbox
            .terraform(&format!("-chdir={dir} validate"))
            .passes();
    }
}

fn terragrunt(sandbox: &Sandbox, dir: &str, command: &str) -> Run {
    let program = installed("bin/terragrunt");
    let mut line = sandbox.command_line(program, command);
    line.env("TG_TF_PATH", sandbox.tool.path())
        .env("TG_NON_INTERACTIVE", "true");
    Run::of(line.current_dir(sandbox.path(dir)))
}

#[test]
fn units_move_with_their_source_and_the_code_that_they_generate() {
    let sandbox = Sandbox::default();
    let shared = r#"locals {
  context = basename(get_terragrunt_dir())
}

generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite"
  contents  = <<-EOF
    terraform {
      required_providers {
        helm = { source = "hashicorp/helm", version = "~> 2.12" }
      }
    }

    provider "helm" {
      kubernetes {
        config_context = "${local.context}"
      }
    }
  EOF
}
"#;
    let unit = "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n\nterraform {\n  source = \"../../modules/app\"\n}\n";
    sandbox
        .write("live/root.hcl", shared)
        .write("modules/app/main.tf", RELEASE);
    let units = ["live/east", "live/west"];
    for dir in units {
        sandbox.write(&format!("{dir}/terragrunt.hcl"), unit);
        terragrunt(&sandbox, dir, "init").passes();
        sandbox.remove(&format!("{dir}/.terragrunt-cache"));
    }
    let before = sandbox.files();
    let run = sandbox
        .tfguard(UPGRADE)
        .passes()
        .says("run `terragrunt init`");
    insta::assert_snapshot!(table(&run).join("\n") + "\n" + &sandbox.changes_since(&before));
    for dir in units {
        terragrunt(&sandbox, dir, "validate").passes();
        assert_eq!(sandbox.locked_in(dir, HELM).unwrap(), "3.0.2");
    }
}

#[test]
fn a_downloaded_module_blocks_its_root_until_a_release_of_it_fits() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    let publish = |version, constraint, code| {
        let versions = requiring(&[(HELM, constraint)]);
        registry.publish_module(
            "acme/app/helm",
            version,
            &[("versions.tf", &versions), ("main.tf", code)],
        );
    };
    let new_code = RELEASE
        .replace("set {", "set = [{")
        .replace("  }\n}", "  }]\n}");
    publish("1.0.0", ">= 2.9", RELEASE);
    let code = format!(
        "module \"app\" {{\n  source  = \"{HOST}/acme/app/helm\"\n  version = \"1.0.0\"\n}}\n"
    );
    write_helm_root(&sandbox, ".", &code);
    publish("1.1.0", ">= 2.9", RELEASE);
    let before = sandbox.files();
    sandbox
        .tfguard(UPGRADE)
        .fails()
        .prints("module.app, main.tf:5")
        .prints("no newer release of module.app");
    assert_eq!(sandbox.files(), before);

    publish("2.3.0", ">= 3.0", &new_code);
    publish("3.0.0", ">= 4.0", &new_code);
    sandbox.tfguard(UPGRADE).passes().prints("1.0.0 -> 2.3.0");
    sandbox.init().terraform("validate").passes();
}
