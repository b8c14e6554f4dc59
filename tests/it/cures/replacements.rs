//! tls 4.2.0 replaces each certificate that 4.1.0 made.

use super::commit;
use crate::sandbox::projects::{TLS, requiring};
use crate::sandbox::{Sandbox, Tool};

const CERTIFICATE: &str = r#"variable "hours" {
  default = 9000
}

resource "tls_private_key" "ca" {
  algorithm = "ED25519"
}

resource "tls_self_signed_cert" "ca" {
  private_key_pem       = tls_private_key.ca.private_key_pem
  validity_period_hours = var.hours
  allowed_uses          = ["cert_signing"]
}
"#;

/// Applied and committed on 4.1.0, with a newer release on offer.
fn applied(tool: Tool, newer_build: &str) -> Sandbox {
    let sandbox = Sandbox::with(tool);
    sandbox.write("versions.tf", requiring(&[(TLS, "~> 4.0")]));
    commit(sandbox.write("main.tf", CERTIFICATE).apply());
    sandbox.offer(TLS, "4.2.0", ("tls", newer_build));
    sandbox
}

fn moved(tool: Tool, newer_build: &str) -> Sandbox {
    let sandbox = applied(tool, newer_build);
    sandbox.terraform("init -upgrade").passes();
    sandbox
}

/// The lock file has moved to the release that replaces the certificate.
pub fn certificate_after_a_move() -> Sandbox {
    moved(Tool::Terraform1_15, "4.2.0")
}

#[test]
fn a_replacement_is_laid_to_the_move_and_only_that_release_is_kept_out() {
    for tool in [Tool::Terraform1_15, Tool::Tofu] {
        let sandbox = moved(tool, "4.2.0");
        let plan = sandbox.tfguard("plan").passes();
        let plan = plan
            .says("hashicorp/tls moved from 4.1.0 to 4.2.0 since the last commit")
            .says("tls_self_signed_cert.ca")
            .says("forced by `max_path_length`");
        sandbox.follow_with("--yes", &plan);
        assert_eq!(sandbox.locked(TLS), "4.1.0");
        assert_eq!(
            sandbox.read("versions.tf"),
            requiring(&[(TLS, "~> 4.0, != 4.2.0")])
        );
        sandbox
            .tfguard("plan -detailed-exitcode")
            .passes()
            .says_nothing();
    }
}

#[test]
fn a_merged_move_is_named_after_later_commits_and_in_a_saved_log() {
    let sandbox = certificate_after_a_move();
    commit(commit(&sandbox).write("README.md", "The authority.\n"));
    let plan = sandbox.terraform("plan").passes();
    sandbox.write("../plan.log", plan.stdout);
    let explained = sandbox.tfguard("explain ../plan.log").passes();
    explained.prints("moved from 4.1.0 to 4.2.0 in commit");
    let as_json = sandbox.tfguard("plan -json -detailed-exitcode").exits(2);
    as_json.says("moved from 4.1.0 to 4.2.0 in commit");
}

#[test]
fn what_the_user_asks_for_after_a_harmless_move_is_not_laid_to_it() {
    let sandbox = moved(Tool::Terraform1_15, "4.1.0");
    for flags in ["-var hours=1", "-destroy", "-replace=tls_private_key.ca"] {
        let plan = sandbox.tfguard(&format!("plan {flags}")).passes();
        plan.prints("to destroy").says_nothing();
    }
    let files = sandbox.replace("main.tf", "9000", "100").files();
    sandbox
        .tfguard("plan")
        .passes()
        .prints("1 to destroy")
        .says_nothing();
    let heal = sandbox.tfguard("heal --yes -- plan").passes();
    heal.says("destroys tls_self_signed_cert.ca on every release that works");
    assert_eq!(sandbox.files(), files);
}

#[test]
fn prevent_destroy_stays() {
    let sandbox = certificate_after_a_move();
    let protected = "signing\"]\n  lifecycle {\n    prevent_destroy = true\n  }";
    let code = sandbox
        .replace("main.tf", "signing\"]", protected)
        .read("main.tf");
    let plan = sandbox.tfguard("plan").fails().says("leave it as it is");
    sandbox.follow_with("--yes", &plan);
    assert_eq!(
        (sandbox.locked(TLS), sandbox.read("main.tf")),
        ("4.1.0".into(), code)
    );
}

#[test]
fn a_lock_that_is_behind_does_not_catch_up_with_a_release_that_replaces() {
    let sandbox = applied(Tool::Terraform1_15, "4.1.0");
    sandbox.offer(TLS, "4.3.0", ("tls", "4.2.0"));
    sandbox.replace("versions.tf", "~> 4.0", "~> 4.2");
    sandbox
        .tfguard("heal --yes")
        .passes()
        .says("would destroy tls_self_signed_cert.ca");
    assert_eq!(sandbox.locked(TLS), "4.2.0");
    sandbox.terraform("plan -detailed-exitcode").passes();
}
