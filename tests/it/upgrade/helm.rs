//! The rewrite for helm 3, and what it leaves to a person.

use super::{HELM, RELEASE, table, write_helm_root};
use crate::sandbox::projects::requiring;
use crate::sandbox::{Sandbox, Tool, on_each_tool};

const UPGRADE: &str = "upgrade helm --to 3 --yes";

fn root(code: &str) -> Sandbox {
    let sandbox = Sandbox::default();
    write_helm_root(&sandbox, ".", code);
    sandbox
}

#[test]
fn blocks_references_json_and_overrides_are_rewritten() {
    let sandbox = root(include_str!("fixtures/helm_2.tf.txt"));
    sandbox
        .write("more.tf.json", include_str!("fixtures/helm_2.tf.json.txt"))
        .write("a_override.tf", RELEASE.replacen("app", "one", 1));
    let before = sandbox.files();
    let run = sandbox.tfguard(UPGRADE).passes();
    insta::assert_snapshot!(sandbox.transcript(&run) + &sandbox.changes_since(&before));
    sandbox.terraform("fmt -check").passes();

    let after = sandbox.files();
    assert!(table(&sandbox.tfguard(UPGRADE).passes())[0].starts_with(". already there"));
    assert_eq!(sandbox.files(), after);
}

#[test]
fn each_tool_reaches_the_proof_that_it_can() {
    on_each_tool(|sandbox| {
        write_helm_root(&sandbox, ".", RELEASE);
        let proof = match sandbox.tool {
            Tool::Terraform1_5 => "as this Terraform has no mock providers",
            _ => "both releases plan the same for 1 resource",
        };
        sandbox.tfguard(UPGRADE).passes().prints(proof);
        sandbox.terraform("init -lockfile=readonly").passes();
        sandbox.terraform("validate").passes();
    });
}

#[test]
fn a_provider_with_no_table_and_no_recipe_moves_by_its_schemas() {
    let sandbox = Sandbox::default();
    let output =
        "output \"revision\" {\n  value = try(helm_release.app.metadata[0].revision, 0)\n}\n";
    sandbox
        .offer("acme/helm", "7.2.0", ("helm", "2.17.0"))
        .offer("acme/helm", "8.1.0", ("helm", "3.0.2"))
        .write("versions.tf", requiring(&[("acme/helm", "~> 7.0")]))
        .write("main.tf", [RELEASE, output].concat())
        .init();
    let run = sandbox.tfguard("upgrade acme/helm --to 8 --yes").passes();
    assert_eq!(table(&run), [". moved 7.2.0 -> 8.1.0"]);
    assert!(sandbox.read("main.tf").contains("app.metadata.revision"));
    sandbox.init().terraform("validate").passes();
}

#[test]
fn code_follows_a_pin_and_a_lock_file_that_moved_ahead_of_it() {
    let sandbox = root(RELEASE);
    sandbox
        .replace("versions.tf", "2.12", "3.0")
        .terraform("init -upgrade")
        .passes();
    sandbox.terraform("validate").fails();
    let lock = sandbox.read(".terraform.lock.hcl");
    sandbox
        .tfguard(UPGRADE)
        .passes()
        .prints("both releases plan the same");
    sandbox.terraform("validate").passes();
    assert_eq!(sandbox.read(".terraform.lock.hcl"), lock);
}

#[test]
fn a_module_is_rewritten_though_the_old_major_is_no_longer_offered() {
    let sandbox = Sandbox::default();
    sandbox.withdraw(HELM, "2.17.0").withdraw(HELM, "2.12.1");
    sandbox
        .write("versions.tf", requiring(&[(HELM, ">= 2.9")]))
        .write("main.tf", format!("variable \"unused\" {{}}\n{RELEASE}"));
    sandbox
        .tfguard(UPGRADE)
        .passes()
        .prints("the old release cannot be installed");
    assert_eq!(sandbox.read("versions.tf"), requiring(&[(HELM, ">= 3.0")]));
    sandbox.init().terraform("validate").passes();
}

#[test]
fn a_module_that_expects_provider_aliases_moves() {
    let versions = requiring(&[(HELM, ">= 2.9")])
        .replace("2.9\"", "2.9\"\nconfiguration_aliases = [helm.west]");
    let code = RELEASE.replace("\n\n", "\n  provider = helm.west\n") + "variable \"unused\" {}\n";
    let sandbox = Sandbox::default();
    sandbox
        .write("versions.tf", versions)
        .write("main.tf", code);
    sandbox
        .tfguard(UPGRADE)
        .passes()
        .prints("both releases plan the same");
    assert_eq!(sandbox.files().len(), 2);
}

#[test]
fn a_modules_variables_get_made_up_values() {
    let variables = r#"variable "name" { type = string }
variable "settings" { type = list(object({ key = string, size = number, note = optional(string) })) }
"#;
    let code = RELEASE.replace("= 2", "= \"${var.name}${var.settings[0].size}\"");
    let sandbox = Sandbox::default();
    sandbox.write("main.tf", variables.to_owned() + &code);
    sandbox
        .tfguard(UPGRADE)
        .passes()
        .prints("1 resource, given the variables' own values, and made-up ones");
    assert_eq!(sandbox.read("versions.tf"), requiring(&[(HELM, ">= 3.0")]));
    assert!(!sandbox.has(".terraform.lock.hcl"));
}

#[test]
fn all_that_needs_a_person_is_named_at_once_and_nothing_changes() {
    let sandbox = root(
        r#"resource "helm_release" "app" {
  name            = "app"
  chart           = "./chart"
  upgrade_install = true

  set {
    name  = "tag"
    value = "first"
  }
  set {
    name  = "tag"
    value = "second"
  }
  dynamic "set_sensitive" {
    for_each = {}
    content {
      name  = set_sensitive.key
      value = itemm.value
      tipe  = "string"
    }
  }
}

output "hidden" {
  value = lookup(helm_release.app, "metadata", null)
}
"#,
    );
    let before = sandbox.files();
    insta::assert_snapshot!(sandbox.transcript(&sandbox.tfguard(UPGRADE).fails()));
    assert_eq!(sandbox.files(), before);
}

#[test]
fn a_plan_that_fails_prints_no_value() {
    let secret = "s3cret".repeat(10);
    let code = RELEASE.replace("= \"app\"", "= var.name") + "variable \"name\" {}\n";
    let sandbox = root(&code);
    sandbox.write("terraform.tfvars", format!("name = \"{secret}\"\n"));
    let run = sandbox.tfguard(UPGRADE).passes();
    run.prints("a plan with mock providers fails at main.tf:2")
        .never_prints("s3cret");
}

#[test]
fn a_state_that_holds_a_type_which_is_gone_blocks_its_root() {
    let sandbox = root(RELEASE);
    let resource = serde_json::json!({
        "mode": "managed", "type": "helm_repository", "name": "old",
        "provider": "provider[\"registry.terraform.io/hashicorp/helm\"]",
        "instances": [{ "attributes": {} }],
    });
    let state = serde_json::json!({ "version": 4, "resources": [resource] });
    sandbox.write("terraform.tfstate", state.to_string());
    sandbox
        .tfguard(UPGRADE)
        .fails()
        .prints("the state holds helm_repository.old");
}
