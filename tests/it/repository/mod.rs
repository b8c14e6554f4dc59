//! Many folders at once.

mod check;
mod finding_providers;
mod gate;
mod generated;
mod harm;
mod list;
mod paths;
mod roles;
mod terragrunt_files;
mod terragrunt_runs;

use serde_json::Value;

use crate::sandbox::{LOCK, Run, Sandbox, TFGUARD, installed};

const DENY_RANDOM: &str = "provider \"hashicorp/random\" {\n  deny = true\n}\n";

/// A `terragrunt.hcl` that runs the code in another folder.
fn unit(source: &str) -> String {
    format!("terraform {{\n  source = \"{source}\"\n}}\n")
}

fn generating(name: &str, contents: &str) -> String {
    format!(
        "generate \"{name}\" {{\n  path      = \"{name}.tf\"\n  if_exists = \"overwrite\"\n  contents  = <<EOT\n{contents}EOT\n}}\n"
    )
}

/// A sandbox whose project is a git repository, with Terragrunt set to run tfguard.
fn repository() -> Sandbox {
    let mut sandbox = Sandbox::default();
    std::os::unix::fs::symlink(
        installed("bin/terragrunt"),
        sandbox.root.join("bin/terragrunt"),
    )
    .unwrap();
    sandbox.set("TG_TF_PATH", TFGUARD);
    sandbox.set("TG_NON_INTERACTIVE", "true");
    sandbox.set("TG_NO_COLOR", "true");
    sandbox.set("TG_LOG_FORMAT", "bare");
    sandbox.write(".gitignore", ".terraform/\n.terragrunt-cache/\n");
    sandbox.shell("git init -q").passes();
    sandbox
}

impl Sandbox {
    fn commit_everything(&self) -> &Self {
        let git = "git -c user.name=test -c user.email=test@example.invalid";
        self.shell(&format!("git add -A && {git} commit -qm work"))
            .passes();
        self
    }

    /// An entry without checksums, which a real `init` accepts and completes.
    fn lock_random_in(&self, dir: &str, version: &str) -> &Self {
        let host = self.tool.host();
        let entry =
            format!("provider \"{host}/hashicorp/random\" {{\n  version = \"{version}\"\n}}\n");
        self.write(&format!("{dir}/{LOCK}"), entry)
    }

    /// Terragrunt with the real binary, where tfguard has no say.
    fn bare_terragrunt_in(&self, dir: &str, arguments: &str) -> Run {
        let binary = self.tool.name();
        self.shell(&format!(
            "cd {dir} && TG_TF_PATH={binary} terragrunt {arguments}"
        ))
    }

    #[track_caller]
    fn listed_folders(&self) -> Vec<Value> {
        let list = self.tfguard("list --format json").passes().json();
        list["folders"].as_array().unwrap().clone()
    }

    #[track_caller]
    fn listed_folder(&self, path: &str) -> Value {
        let folders = self.listed_folders();
        let found = folders.iter().find(|folder| folder["path"] == path);
        found
            .unwrap_or_else(|| panic!("{path} is not among {folders:#?}"))
            .clone()
    }

    /// Each finding of `check` with some arguments, as `path:line rule`.
    #[track_caller]
    fn found_by_check(&self, arguments: &str) -> Vec<String> {
        let report = self
            .tfguard(&format!("check --format json {arguments}"))
            .json();
        let describe = |finding: &Value| {
            let path = finding["path"].as_str().unwrap();
            let rule = finding["rule"].as_str().unwrap();
            format!("{path}:{} {rule}", finding["line"])
        };
        report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(describe)
            .collect()
    }
}
