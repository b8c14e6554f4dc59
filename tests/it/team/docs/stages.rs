//! The projects that the manual's examples run in.

use super::blocks;
use crate::review::{commit, stage_a_bump_of_tls, start_branch};
use crate::sandbox::Sandbox;
use crate::sandbox::projects::{KEY, PET, RANDOM, TLS, TLS_3_CODE, call, requiring};
use crate::sandbox::registry::{HOST, Registry};

const HELM: &str = "hashicorp/helm";

const HELM_2_ROOT: &str = r#"provider "helm" {
  kubernetes {
    config_path = "~/.kube/config"
  }
}

resource "helm_release" "web" {
  name  = "web"
  chart = "./chart"

  set {
    name  = "replicas"
    value = "2"
  }
}
"#;

const NAME_MODULE: &str = "resource \"random_pet\" \"this\" {\n  prefix = var.prefix\n}\n";

pub struct Stage {
    pub sandbox: Sandbox,
    /// It serves for as long as it is kept.
    _registry: Option<Registry>,
}

impl Stage {
    pub fn named(name: &str, page: &str) -> Self {
        let sandbox = match name {
            "tls-moved" => crate::cures::certificate_after_a_move(),
            _ => Sandbox::default(),
        };
        let mut registry = None;
        match name {
            "tls-moved" => {}
            "login-applied" => registry = Some(login_applied(&sandbox)),
            "helm-3-locked" => _ = sandbox.write_helm_story().init(),
            "template-in-state" => _ = sandbox.write_template_story(),
            "new-pet" => _ = sandbox.write("main.tf", PET),
            "unpinned-pet" => _ = sandbox.write("main.tf", PET).init(),
            "unpinned-repository" => unpinned_repository(&sandbox),
            "two-roots-behind" => two_roots_behind(&sandbox),
            "two-roots-on-tls-3" => two_roots_on_tls_3(&sandbox),
            "tls-bumped" => _ = stage_a_bump_of_tls(&sandbox),
            "tls-applied" => tls_applied(&sandbox),
            "helm-2-root" => helm_2_root(&sandbox),
            "helm-bumped-on-a-branch" => helm_bumped_on_a_branch(&sandbox),
            "helm-3-against-policy" => helm_3_against_policy(&sandbox, page),
            "new-module" => new_module(&sandbox),
            "module-with-example" => module_with_example(&sandbox),
            "old-terraform" => old_terraform(&sandbox),
            "terragrunt-unit" => terragrunt_unit(&sandbox, page),
            _ => panic!("there is no stage named {name}"),
        }
        Self {
            sandbox,
            _registry: registry,
        }
    }
}

/// A module whose 2.0.0 renames its password and makes it longer, and a root that has applied 1.0.0.
fn login_applied(sandbox: &Sandbox) -> Registry {
    let registry = sandbox.start_registry();
    for (version, name, length) in [("1.0.0", "this", 20), ("2.0.0", "admin", 32)] {
        let code = format!(
            "variable \"length\" {{\n  default = {length}\n}}\n\
             resource \"random_password\" \"{name}\" {{\n  length = var.length\n}}\n"
        );
        registry.publish_module("acme/login/random", version, &[("main.tf", &code)]);
    }
    let call = format!(
        "module \"login\" {{\n  source  = \"{HOST}/acme/login/random\"\n  version = \"1.0.0\"\n}}\n"
    );
    sandbox.write("main.tf", call).apply();
    registry
}

fn unpinned_repository(sandbox: &Sandbox) {
    sandbox
        .offer_for("darwin_arm64", RANDOM, "3.7.2", ("random", "3.7.2"))
        .write("live/app/main.tf", call("name", "../../modules/name"))
        .write("modules/name/main.tf", PET)
        .terraform("-chdir=live/app init")
        .passes();
    start_branch(sandbox);
}

/// A root that pins tls 3, after `init`.
fn root_on_tls_3(sandbox: &Sandbox, dir: &str, code: &str) {
    sandbox
        .write(&format!("{dir}/versions.tf"), requiring(&[(TLS, "~> 3.1")]))
        .write(&format!("{dir}/main.tf"), code)
        .terraform(&format!("-chdir={dir} init"))
        .passes();
}

/// `web` is a major behind, and `names` a minor. `names` also calls a remote module.
fn two_roots_behind(sandbox: &Sandbox) {
    let source = sandbox.write("../pet/main.tf", PET).publish("../pet");
    root_on_tls_3(sandbox, "web", KEY);
    sandbox
        .write("names/versions.tf", requiring(&[(RANDOM, "3.6.3")]))
        .write("names/main.tf", call("pet", &source))
        .terraform("-chdir=names init")
        .passes();
    start_branch(sandbox);
}

fn two_roots_on_tls_3(sandbox: &Sandbox) {
    root_on_tls_3(sandbox, "web", KEY);
    root_on_tls_3(sandbox, "legacy", TLS_3_CODE);
}

/// A certificate that tls 4.1.0 made, with 4.2.0 on offer.
fn tls_applied(sandbox: &Sandbox) {
    stage_a_bump_of_tls(sandbox);
    sandbox.shell("git checkout .").passes();
    sandbox.init();
}

fn helm_2_root(sandbox: &Sandbox) {
    sandbox
        .write("versions.tf", requiring(&[(HELM, "~> 2.17")]))
        .write("main.tf", HELM_2_ROOT)
        .write_chart("chart", "");
}

fn helm_bumped_on_a_branch(sandbox: &Sandbox) {
    helm_2_root(sandbox);
    start_branch(sandbox.init());
    commit(sandbox.replace("versions.tf", "~> 2.17", "~> 3.0"));
}

fn helm_3_against_policy(sandbox: &Sandbox, page: &str) {
    sandbox
        .write(".tfguard.hcl", blocks(page, "hcl")[0])
        .write("versions.tf", requiring(&[(HELM, "~> 3.0")]));
}

fn new_module(sandbox: &Sandbox) {
    let variables = "variable \"prefix\" {\n  default = null\n}\n";
    sandbox
        .write("main.tf", NAME_MODULE)
        .write("variables.tf", variables);
}

/// The example still sets a variable by its old name.
fn module_with_example(sandbox: &Sandbox) {
    let example = "module \"name\" {\n  source = \"../..\"\n  team   = \"web\"\n}\n";
    new_module(sandbox);
    sandbox
        .write("versions.tf", requiring(&[(RANDOM, ">= 2.1")]))
        .write("examples/basic/main.tf", example)
        .write(
            "examples/basic/versions.tf",
            requiring(&[(RANDOM, "~> 3.7")]),
        );
    start_branch(sandbox);
}

fn old_terraform(sandbox: &Sandbox) {
    sandbox
        .write(
            "main.tf",
            "terraform {\n  required_version = \"~> 1.5.7\"\n}\n",
        )
        .write(".terraform-version", "1.5.7\n");
}

/// The page's `root.hcl`, with a repository on disk in the place of its host.
fn terragrunt_unit(sandbox: &Sandbox, page: &str) {
    let modules = sandbox.git_module("modules.git");
    for tag in ["v1.4.0", "v1.5.0"] {
        modules.release(tag, &[("vpc/main.tf", "output \"id\" {\n  value = 1\n}\n")]);
    }
    let address = modules.source("");
    let root = blocks(page, "hcl")[0].replace("git::https://git.example.com/modules.git", &address);
    let unit = "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n";
    sandbox
        .write("root.hcl", root)
        .write("versions.yaml", "vpc: v1.4.0\n")
        .write("prod/terragrunt.hcl", unit);
    start_branch(sandbox);
}
