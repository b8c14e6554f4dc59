//! Terraform Stacks. `terraform stacks` is a plugin that is downloaded, so no test runs it.

use super::{listed, lock, repository};
use crate::sandbox::Sandbox;
use crate::sandbox::projects::{PET, RANDOM, requiring};

const FILE: &str = "stack/main.tfcomponent.hcl";
const STACK: &str = r#"required_providers {
  helm = {
    source  = "hashicorp/helm"
    version = "~> 2.12"
  }
}

variable "hosts" {
  type = map(string)
}

provider "helm" "cluster" {
  for_each = var.hosts

  config {
    kubernetes {
      host = each.value
    }
  }
}

component "web" {
  for_each = var.hosts
  source   = "./modules/web"

  inputs    = { name = "web-${each.key}" }
  providers = { helm = provider.helm.cluster[each.key] }
}
"#;
const RELEASE: &str = r#"variable "name" {}

resource "helm_release" "web" {
  name  = var.name
  chart = "web"

  set {
    name  = "replicas"
    value = 2
  }
}
"#;

fn with_a_stack() -> Sandbox {
    let sandbox = repository();
    let module = requiring(&[("hashicorp/helm", ">= 2.12")]) + RELEASE;
    sandbox
        .write(FILE, STACK)
        .write("stack/main.tfdeploy.hcl", "deployment \"prod\" {}\n")
        .write("stack/modules/web/main.tf", module);
    lock(&sandbox, "stack", "helm", "2.17.0");
    sandbox
}

#[test]
fn list_and_check_cover_a_stack() {
    let sandbox = with_a_stack();
    let stack = listed(&sandbox, "stack");
    assert_eq!(stack["why"], "it is a Terraform Stack");
    assert_eq!(stack["providers"][0]["locked"], "2.17.0");
    assert_eq!(stack["providers"][0]["written_at"], format!("{FILE}:4"));
    assert_eq!(
        listed(&sandbox, "stack/modules/web")["why"],
        "stack calls it"
    );
    sandbox
        .tfguard("check")
        .passes()
        .prints("in 2 modules")
        .never_prints(FILE);

    sandbox.replace(FILE, "~> 2.12", "~> 2.12.0");
    let check = sandbox.tfguard("check").fails();
    check.prints("lock-mismatch").prints(&format!("{FILE}:4"));
}

#[test]
fn a_stack_in_json_is_read_too() {
    let sandbox = repository();
    let stack = serde_json::json!({
        "required_providers": { "random": { "source": RANDOM, "version": "~> 3.6.0" } },
        "provider": { "random": { "main": {} } },
        "component": { "pet": { "source": "./pet", "providers": { "random": "${provider.random.main}" } } },
    });
    sandbox
        .write("main.tfcomponent.json", format!("{stack:#}"))
        .write("pet/main.tf", requiring(&[(RANDOM, ">= 3.0")]) + PET);
    lock(&sandbox, ".", "random", "3.6.3");
    sandbox.tfguard("upgrade --all --yes").passes();
    assert_eq!(
        sandbox.read("main.tfcomponent.json"),
        format!("{stack:#}").replace("3.6.0", "3.7.2")
    );
    assert_eq!(sandbox.locked(RANDOM), "3.7.2");
}

#[test]
fn a_stack_moves_with_its_modules_or_both_stay() {
    let sandbox = with_a_stack();
    let before = sandbox.files();
    sandbox
        .tfguard("upgrade helm stack/modules --to 3 --yes")
        .fails();
    assert_eq!(sandbox.files(), before);

    sandbox.tfguard("upgrade helm --to 3 --yes").passes();
    let moved = STACK
        .replace("~> 2.12", "~> 3.0")
        .replace("kubernetes {", "kubernetes = {");
    assert_eq!(sandbox.read(FILE), moved);
    assert_eq!(
        sandbox.locked_in("stack", "hashicorp/helm").unwrap(),
        "3.0.2"
    );
    assert!(
        sandbox
            .read("stack/modules/web/main.tf")
            .contains("set = [")
    );
    assert_eq!(sandbox.files().len(), before.len());
}
