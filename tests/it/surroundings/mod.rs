//! Remote backends, OpenTofu, version managers and CI wrappers.

mod flags;
mod remote_pins;
mod scratch_copies;
mod secrets;
pub mod servers;
mod state_cures;
mod state_limits;
mod tofu;
mod wrappers;

use std::path::PathBuf;

use crate::sandbox::{Run, Sandbox, Tool};

/// The newest release of each tool.
const BOTH_TOOLS: [Tool; 2] = [Tool::Terraform1_15, Tool::Tofu];

/// The state holds this, and the code only in lower case.
const SECRET: &str = "MARKED-SECRET-7319";

const WITH_SECRET: &str = r#"resource "terraform_data" "secret" {
  input = sensitive(upper("marked-secret-7319"))
}
"#;

const TEMPLATE: &str = "data \"template_file\" \"motd\" {\n  template = \"hello\"\n}\n";

pub const ENCRYPTION: &str = r#"terraform {
  encryption {
    key_provider "pbkdf2" "team" {
      passphrase = var.passphrase
      iterations = 200000
    }
    method "aes_gcm" "team" {
      keys = key_provider.pbkdf2.team
    }
    state {
      method   = method.aes_gcm.team
      enforced = true
    }
  }
}

variable "passphrase" {}
"#;

pub const PASSPHRASE: &str = "passphrase = \"only for these tests\"\n";

impl Sandbox {
    /// A root that has the secret and a template data source, not yet applied.
    fn write_template_user(&self) -> &Self {
        self.write("main.tf", WITH_SECRET)
            .write("motd.tf", TEMPLATE)
    }

    /// The code leaves the template provider, which no longer installs. States still need it.
    fn lose_template(&self) -> &Self {
        self.remove("motd.tf")
            .remove(".terraform/providers")
            .remove(".terraform.lock.hcl")
            .drop_build("template", "2.2.0")
    }

    /// Every file of the sandbox that holds a text, relative to its root.
    fn files_holding(&self, text: &str) -> Vec<PathBuf> {
        let walk = ignore::WalkBuilder::new(&self.root)
            .standard_filters(false)
            .sort_by_file_path(Ord::cmp)
            .build();
        let mut paths = Vec::new();
        for entry in walk.flatten() {
            if entry.file_type().unwrap().is_file() {
                let bytes = std::fs::read(entry.path()).unwrap();
                if String::from_utf8_lossy(&bytes).contains(text) {
                    paths.push(entry.path().strip_prefix(&self.root).unwrap().into());
                }
            }
        }
        paths
    }
}

impl Run {
    /// The backup that `heal` names.
    #[track_caller]
    fn backup(&self) -> PathBuf {
        let own = self.own();
        let line = own.lines().find(|line| line.contains("saved the state"));
        let path = line.unwrap().split(" as ").nth(1).unwrap();
        path.split(';').next().unwrap().into()
    }

    /// The command that restores it.
    #[track_caller]
    fn restore_command(&self) -> String {
        let own = self.own();
        let (_, rest) = own.split_once("to restore it:\n  run: ").expect(&own);
        rest.lines().next().unwrap().into()
    }
}
