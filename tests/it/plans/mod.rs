//! Real plans judge a move. tls 4.2.0 replaces each certificate that 4.1.0 made, and nothing else.

mod generated;
mod heavy;
mod mocks;
mod secrets;
mod states;
mod units;
mod verdicts;

use serde_json::Value;

use crate::sandbox::projects::{TLS, requiring};
use crate::sandbox::{Run, Sandbox};

const UPGRADE: &str = "upgrade tls --to 4.2.0 --yes";
const REPLACED: &str = "tls_self_signed_cert.site";

const KEY: &str = "resource \"tls_private_key\" \"site\" {\n  algorithm = \"ED25519\"\n}\n";

const CERTIFICATE: &str = r#"resource "tls_self_signed_cert" "site" {
  private_key_pem       = tls_private_key.site.private_key_pem
  validity_period_hours = 8760
  allowed_uses          = ["server_auth"]
}
"#;

impl Sandbox {
    /// A root with a key, which the move leaves alone.
    fn write_key(&self, dir: &str) -> &Self {
        self.write(&format!("{dir}/versions.tf"), requiring(&[(TLS, "~> 4.1")]))
            .write(&format!("{dir}/key.tf"), KEY)
    }

    fn write_certificate(&self, dir: &str) -> &Self {
        self.write_key(dir)
            .write(&format!("{dir}/certificate.tf"), CERTIFICATE)
    }

    fn release_tls_4_2(&self) -> &Self {
        self.offer(TLS, "4.2.0", ("tls", "4.2.0"))
    }

    fn upgrade_as_json(&self, flags: &str) -> Run {
        self.tfguard(&format!("{UPGRADE} --format json {flags}"))
    }
}

fn proof_of(run: &Run) -> Value {
    run.json()["folders"][0]["proof"]["level"].clone()
}

/// The first folder's changes, each as its action and address.
fn changes_of(run: &Run) -> Vec<String> {
    let report = run.json();
    let changes = report["folders"][0]["changes"].as_array().unwrap().iter();
    let text = |field: &Value| field.as_str().unwrap().to_owned();
    changes
        .map(|it| text(&it["action"]) + " " + &text(&it["address"]))
        .collect()
}
