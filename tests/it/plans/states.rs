//! The plans find the state wherever it is, and only read it.

use super::{REPLACED, UPGRADE, proof_of};
use crate::sandbox::backend::HttpBackend;
use crate::sandbox::{Sandbox, Tool};
use crate::surroundings::servers::{PASSWORD, Server};
use crate::surroundings::{ENCRYPTION, PASSPHRASE};

fn methods_during(backend: &HttpBackend, work: impl FnOnce()) -> Vec<String> {
    backend.stored.lock().unwrap().methods.clear();
    work();
    let mut methods = backend.stored.lock().unwrap().methods.clone();
    methods.dedup();
    methods
}

#[test]
fn a_backend_is_read_only_where_the_user_means_it() {
    let sandbox = Sandbox::default();
    let backend = HttpBackend::start();
    sandbox
        .write_certificate(".")
        .write("backend.tf", backend.block())
        .apply()
        .release_tls_4_2();
    let methods_of = |flags: &str, said: &str| {
        methods_during(&backend, || {
            _ = sandbox
                .tfguard(&format!("{UPGRADE} --diff {flags}"))
                .prints(said)
        })
    };
    assert_eq!(methods_of("", REPLACED), ["GET"]);
    assert!(methods_of("--no-plan", "--no-plan").is_empty());

    sandbox
        .shell("git init -q && git add -f .terraform/terraform.tfstate")
        .passes();
    assert!(methods_of("", "add --plan").is_empty());
    sandbox.remove(".terraform");
    assert!(methods_of("", "add --plan").is_empty());
    assert_eq!(methods_of("--plan", REPLACED), ["GET"]);
    assert!(!sandbox.has(".terraform"));
}

#[test]
fn each_workspace_is_planned_unless_one_is_named() {
    let sandbox = Sandbox::default();
    let code = r#"{"terraform": [{"backend": {"local": {"path": "../kept.tfstate"}}}]}"#;
    sandbox
        .write_certificate(".")
        .write("backend.tf.json", code)
        .apply();
    sandbox.terraform("workspace new prod").passes();
    sandbox.apply().terraform("workspace new empty").passes();
    sandbox.release_tls_4_2();
    let upgrade = sandbox.tfguard(UPGRADE).fails();
    let upgrade = upgrade.prints("in the workspace default");
    upgrade.prints("in the workspace prod");
    sandbox
        .shell(&format!("TF_WORKSPACE=empty tfguard {UPGRADE} --diff"))
        .passes()
        .prints("to plan prod, set TF_WORKSPACE");
    for workspace in ["prod", "default"] {
        sandbox
            .shell(&format!("TF_WORKSPACE={workspace} tfguard {UPGRADE}"))
            .fails()
            .prints(REPLACED);
    }
}

#[test]
fn a_workspace_that_needs_other_variables_is_named_and_blocks_nothing() {
    let sandbox = Sandbox::default();
    let code = r#"
variable "stage" {
  default = "default"
}

resource "terraform_data" "it" {
  lifecycle {
    precondition {
      condition     = var.stage == terraform.workspace
      error_message = "These are the variables of another workspace."
    }
  }
}
"#;
    sandbox
        .write_certificate(".")
        .write("stage.tf", code)
        .apply();
    sandbox.terraform("workspace new prod").passes();
    sandbox
        .terraform("apply -auto-approve -var stage=prod")
        .passes();
    sandbox.terraform("workspace select default").passes();
    sandbox.release_tls_4_2();
    let upgrade = sandbox.tfguard(&format!("{UPGRADE} --accept tls_self_signed_cert.*"));
    upgrade.passes().prints("for prod, set TF_WORKSPACE");
}

#[test]
fn s3_is_read_and_gets_no_new_workspace() {
    let server = Server::s3();
    let sandbox = Sandbox::default();
    server.attach(&sandbox);
    sandbox
        .write_certificate(".")
        .switch_to("prod")
        .terraform("workspace new blue")
        .passes();
    sandbox.terraform("apply -auto-approve").passes();
    let state = sandbox.remote_state("prod", "blue");
    sandbox.release_tls_4_2();

    let fresh = "--plan -- -backend-config=prod.tfbackend";
    for flags in ["", fresh] {
        let in_workspace = |name: &str| {
            sandbox.shell(&format!(
                "TF_WORKSPACE={name} tfguard {UPGRADE} --diff {flags}"
            ))
        };
        in_workspace("blue")
            .fails()
            .prints(REPLACED)
            .never_prints(PASSWORD);
        in_workspace("misspelt")
            .passes()
            .prints("holds no resource");
        sandbox.shell("rm -rf .terraform").passes();
    }
    sandbox
        .switch_to("prod")
        .terraform("workspace list")
        .passes()
        .never_prints("misspelt");
    assert_eq!(sandbox.remote_state("prod", "blue"), state);
}

#[test]
fn an_encrypted_state_is_planned() {
    let backend = HttpBackend::start();
    for block in [String::new(), backend.block()] {
        let sandbox = Sandbox::with(Tool::Tofu);
        sandbox
            .write_certificate(".")
            .write("backend.tf", block + ENCRYPTION);
        sandbox
            .write("terraform.tfvars", PASSPHRASE)
            .apply()
            .release_tls_4_2();
        sandbox.tfguard(UPGRADE).fails().prints(REPLACED);
    }
}

#[test]
fn a_root_is_planned_with_the_local_state_that_it_reads() {
    let sandbox = Sandbox::default();
    sandbox.write("base/main.tf", "output \"hours\" {\n  value = 8760\n}\n");
    sandbox
        .terraform("-chdir=base apply -auto-approve")
        .passes();
    let reader = r#"data "terraform_remote_state" "base" {
  backend = "local"
  config  = { path = "${path.module}/../base/terraform.tfstate" }
}
"#;
    sandbox
        .write_certificate("site")
        .write("site/base.tf", reader);
    sandbox.replace(
        "site/certificate.tf",
        "8760",
        "data.terraform_remote_state.base.outputs.hours",
    );
    sandbox
        .shell("cd site && terraform init && terraform apply -auto-approve")
        .passes();
    sandbox
        .release_tls_4_2()
        .tfguard(&format!("{UPGRADE} site"))
        .fails()
        .prints(REPLACED);
}

#[test]
fn no_remote_run_is_started() {
    let sandbox = Sandbox::default();
    let backend = HttpBackend::start();
    let host = backend.address.split('/').nth(2).unwrap();
    let cloud = format!(
        "terraform {{\n  cloud {{\n    hostname     = \"{host}\"\n    organization = \"acme\"\n    workspaces {{\n      name = \"site\"\n    }}\n  }}\n}}\n"
    );
    sandbox
        .write_key(".")
        .init()
        .write("cloud.tf", cloud)
        .release_tls_4_2();
    sandbox
        .tfguard(&format!("{UPGRADE} --plan"))
        .fails()
        .prints("runs are remote");
    let run = sandbox
        .upgrade_as_json("")
        .passes()
        .prints("runs are remote");
    assert_eq!(proof_of(&run), "validated");
}

#[test]
fn a_dead_backend_is_not_asked_for_every_root() {
    let sandbox = Sandbox::default();
    let backend = HttpBackend::start();
    sandbox
        .write_key("0")
        .write("0/backend.tf", backend.block());
    sandbox.terraform("-chdir=0 init").passes();
    // Nothing listens on a port that was bound and given up.
    let closed = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    sandbox.remove("0/.terraform/terraform.tfstate");
    for number in 1..=8 {
        sandbox.shell(&format!("cp -a 0 {number}")).passes();
        let block = backend
            .block()
            .replace(&backend.address, &format!("http://{closed}/{number}"));
        sandbox.write(&format!("{number}/backend.tf"), block);
    }
    let run = sandbox
        .remove("0")
        .release_tls_4_2()
        .tfguard(&format!("{UPGRADE} --plan"));
    run.fails().prints("failed for another root");
}
