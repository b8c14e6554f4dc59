//! Pieces of configuration that several tests share.

use rustix::fs::{Mode, OFlags};

use super::running::wait_until;
use super::{LOCK, Sandbox};

pub const RANDOM: &str = "hashicorp/random";

pub const TLS: &str = "hashicorp/tls";

pub const KEY: &str = "resource \"tls_private_key\" \"this\" {\n  algorithm = \"ECDSA\"\n}\n";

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
pub const HELM_3_CODE: &str =
    "provider \"helm\" {\n  kubernetes = {\n    host = \"https://127.0.0.1:1\"\n  }\n}\n";

pub const TEMPLATE_CODE: &str = r#"data "template_file" "motd" {
  template = file("${path.module}/motd.tpl")
  vars     = { team = "platform" }
}

output "motd" {
  value = data.template_file.motd.rendered
}
"#;

/// Its state has a newer format in random 3 than in random 2.
pub const PASSWORD: &str = "resource \"random_password\" \"this\" {\n  length = 24\n}\n";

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
        format!(
            "    {} = {{\n{body}    }}\n",
            source.rsplit('/').next().unwrap()
        )
    };
    format!(
        "terraform {{\n  required_providers {{\n{}  }}\n}}\n",
        providers.iter().map(entry).collect::<String>()
    )
}

pub fn call(name: &str, source: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"{source}\"\n}}\n")
}

impl Sandbox {
    pub fn write_chart(&self, dir: &str, data: &str) -> &Self {
        self.write(
            &format!("{dir}/Chart.yaml"),
            "apiVersion: v2\nname: addon\nversion: 0.1.0\n",
        );
        self.write(
            &format!("{dir}/templates/map.yaml"),
            format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: addon\n{data}"),
        )
    }

    /// A module in helm 2 syntax that asks for helm `>= 2.6.0` and also uses time.
    pub fn write_helm_2_module(&self, dir: &str) -> &Self {
        self.write(
            &format!("{dir}/versions.tf"),
            requiring(&[("hashicorp/helm", ">= 2.6.0")]),
        );
        self.write(&format!("{dir}/main.tf"), HELM_2_CODE)
            .write_chart(&format!("{dir}/chart"), "")
    }

    /// A root that calls that module from a git repository.
    pub fn write_helm_story(&self) -> &Self {
        self.write_helm_2_module("../addon")
            .write("main.tf", call("addon", &self.publish("../addon")))
    }

    /// Template data sources are in the state under these keys and nowhere in the code, on a platform without a build.
    pub fn write_template_leftovers(&self, keys: &str) -> &Self {
        let call = format!(
            "module \"greeting\" {{\n  source   = \"./greeting\"\n  for_each = toset({keys})\n}}\n"
        );
        self.write("main.tf", call + PET)
            .write("versions.tf", requiring(&[("hashicorp/random", "~> 3.7")]));
        self.write(
            "greeting/main.tf",
            "data \"template_file\" \"text\" {\n  template = \"hello\"\n}\n",
        )
        .apply();
        self.write("greeting/main.tf", "locals {\n  text = \"hello\"\n}\n");
        self.remove(".terraform").drop_build("template", "2.2.0")
    }

    pub fn write_template_story(&self) -> &Self {
        self.write_template_leftovers(r#"["plain", "two words"]"#)
    }

    /// A root that pins random and has one pet, after `init`.
    pub fn write_pinned_pet(&self) -> &Self {
        self.write("main.tf", PET)
            .write("versions.tf", requiring(&[("hashicorp/random", "~> 3.6")]))
            .init()
    }

    /// The lock holds random 3.6.3 and tls 3.1.0, and a module has since raised its floor for random.
    pub fn write_lock_behind(&self) -> &Self {
        self.write(
            "versions.tf",
            requiring(&[
                ("hashicorp/random", "~> 3.6"),
                ("hashicorp/tls", ">= 3.1, < 5.0"),
            ]),
        );
        self.write("main.tf", call("pet", "./pet") + "provider \"tls\" {}\n")
            .write("pet/main.tf", PET);
        self.init_at(&[("hashicorp/random", "3.6.3"), ("hashicorp/tls", "3.1.0")]);
        self.write(
            "pet/versions.tf",
            requiring(&[("hashicorp/random", ">= 3.7")]),
        )
    }

    /// Code for major 3 of a provider that no catalog knows, with major 4 locked.
    pub fn write_unknown_major(&self) -> &Self {
        self.offer("examplecorp/tls", "3.1.0", ("tls", "3.1.0"))
            .offer("examplecorp/tls", "4.1.0", ("tls", "4.1.0"));
        self.write("versions.tf", requiring(&[("examplecorp/tls", "~> 4.1")]))
            .write("main.tf", TLS_3_CODE)
            .init()
    }

    /// A data source that keeps a `plan` open until the FIFO is written.
    pub fn write_held_plan(&self) -> &Self {
        self.shell("mkfifo ../gate").passes();
        self.write(
            "gate.tf",
            "data \"local_file\" \"gate\" {\n  filename = \"../gate\"\n}\n",
        )
    }

    /// Returns once Terraform reads the FIFO. Dropping the result lets it go on.
    pub fn hold_gate(&self) -> std::fs::File {
        let mut gate = None;
        let flags = OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        wait_until(
            || "a reader of the FIFO".into(),
            || {
                gate = rustix::fs::open(self.path("../gate"), flags, Mode::empty()).ok();
                gate.is_some()
            },
        );
        gate.unwrap().into()
    }

    pub fn init(&self) -> &Self {
        self.terraform("init").passes();
        self
    }

    pub fn apply(&self) -> &Self {
        self.init().terraform("apply -auto-approve").passes();
        self
    }

    /// Deletes a provider's block from the lock file, as a person would.
    pub fn unlock(&self, provider: &str) -> &Self {
        let lock = self.read(LOCK);
        let blocks = lock
            .split_inclusive("\n}\n")
            .filter(|block| !block.contains(&format!("/{provider}\" {{")));
        self.write(LOCK, blocks.collect::<String>())
    }

    /// Runs a real `init` that locks these exact versions, and leaves no trace of the asking.
    pub fn init_at(&self, providers: &[(&str, &str)]) -> &Self {
        self.write("then_override.tf", requiring(providers))
            .terraform("init")
            .passes();
        self.remove("then_override.tf")
    }
}
