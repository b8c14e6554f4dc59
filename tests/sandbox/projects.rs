//! Pieces of configuration that several tests share.

use super::Sandbox;

pub const PET: &str = "resource \"random_pet\" \"this\" {}\n";

/// Valid in tls 3. tls 4 made `key_algorithm` read-only.
pub const TLS_3_CODE: &str = r#"resource "tls_private_key" "site" {
  algorithm = "ECDSA"
}

resource "tls_cert_request" "site" {
  key_algorithm   = "ECDSA"
  private_key_pem = tls_private_key.site.private_key_pem

  subject {
    common_name = "site.example.test"
  }
}
"#;

/// Valid in helm 3 only.
pub const HELM_3_CODE: &str = "provider \"helm\" {\n  kubernetes = {\n    host = \"https://127.0.0.1:1\"\n  }\n}\n";

const HELM_2_CODE: &str = r#"resource "time_static" "installed" {}

resource "helm_release" "this" {
  name  = "addon"
  chart = "${path.module}/chart"

  dynamic "set" {
    for_each = { replicas = "2" }
    content {
      name  = set.key
      value = set.value
    }
  }
}
"#;

/// A formatted `required_providers` block. The first version is on line 5. An empty one is left out.
pub fn requiring(providers: &[(&str, &str)]) -> String {
    let entry = |&(source, version): &(&str, &str)| {
        let body = match version {
            "" => format!("      source = \"{source}\"\n"),
            _ => format!("      source  = \"{source}\"\n      version = \"{version}\"\n"),
        };
        format!("    {} = {{\n{body}    }}\n", source.rsplit('/').next().unwrap())
    };
    format!("terraform {{\n  required_providers {{\n{}  }}\n}}\n", providers.iter().map(entry).collect::<String>())
}

pub fn call(name: &str, source: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"{source}\"\n}}\n")
}

impl Sandbox {
    pub fn write_chart(&self, dir: &str, data: &str) -> &Self {
        self.write(&format!("{dir}/Chart.yaml"), "apiVersion: v2\nname: addon\nversion: 0.1.0\n");
        self.write(
            &format!("{dir}/templates/map.yaml"),
            format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: addon\n{data}"),
        )
    }

    /// A module in helm 2 syntax that asks for helm `>= 2.6.0` and also uses time.
    pub fn write_helm_2_module(&self, dir: &str) -> &Self {
        self.write(&format!("{dir}/versions.tf"), requiring(&[("hashicorp/helm", ">= 2.6.0")]));
        self.write(&format!("{dir}/main.tf"), HELM_2_CODE).write_chart(&format!("{dir}/chart"), "")
    }

    /// A root that calls that module from a git repository.
    pub fn write_helm_story(&self) -> &Self {
        self.write_helm_2_module("../addon").write("main.tf", call("addon", &self.publish("../addon")))
    }

    /// Runs a real `init` that locks these exact versions, and leaves no trace of the asking.
    pub fn init_at(&self, providers: &[(&str, &str)]) -> &Self {
        self.write("then_override.tf", requiring(providers)).terraform("init").passes();
        self.remove("then_override.tf")
    }
}
