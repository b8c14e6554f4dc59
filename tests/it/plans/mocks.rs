//! With no state, mocks compare the old code and the new, whatever the root reads.

use super::proof_of;
use crate::sandbox::backend::HttpBackend;
use crate::sandbox::projects::{call, requiring};
use crate::sandbox::{Sandbox, Tool};

const RELEASE: &str = r#"resource "helm_release" "web" {
  count     = COUNT
  name      = "web"
  chart     = "web"
  namespace = data.terraform_remote_state.base.outputs.namespace

  set {
    name  = "banner"
    value = data.local_file.banner.content
  }
}

data "local_file" "banner" { filename = "missing.txt" }

provider "local" {}
"#;

#[test]
fn a_remote_state_is_stood_in_for_and_never_read() {
    let backend = HttpBackend::start();
    let reader = format!(
        "data \"terraform_remote_state\" \"base\" {{\n  backend = \"http\"\n  config  = {{ address = \"{}\" }}\n}}\n",
        backend.address
    );
    let counted = "length(data.terraform_remote_state.base.outputs.subnet_ids)";
    for (tool, count) in [
        (Tool::Terraform1_15, "1"),
        (Tool::Terraform1_15, counted),
        (Tool::Tofu, "1"),
    ] {
        let sandbox = Sandbox::with(tool);
        sandbox
            .write(
                "main.tf",
                requiring(&[("hashicorp/helm", "~> 2.17")]) + &call("web", "./web"),
            )
            .write("web/main.tf", RELEASE.replace("COUNT", count) + &reader)
            .init();
        let run = sandbox
            .tfguard("upgrade helm --to 3 --yes --format json")
            .passes();
        assert_eq!(proof_of(&run), "equal-plans", "{tool:?} {count}\n{run}");
    }
    assert!(backend.stored.lock().unwrap().methods.is_empty());
}
