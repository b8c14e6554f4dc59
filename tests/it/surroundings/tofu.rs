//! OpenTofu, in projects that Terraform ran and with what only it can do.

use std::os::unix::fs::symlink;

use super::{ENCRYPTION, PASSPHRASE, SECRET, TEMPLATE};
use crate::sandbox::backend::HttpBackend;
use crate::sandbox::projects::{KEY, PET, RANDOM, TLS, TLS_3_CODE, call, requiring};
use crate::sandbox::{LOCK, Sandbox, Tool};

impl Sandbox {
    /// Runs Terraform in a project that OpenTofu is about to take over.
    fn before_the_switch(&self, arguments: &str) -> &Self {
        self.run(Tool::Terraform1_15.path(), arguments).passes();
        self
    }

    fn locked_by_terraform(&self, provider: &str, version: &str) -> &Self {
        self.write("then_override.tf", requiring(&[(provider, version)]))
            .before_the_switch("init")
            .remove("then_override.tf")
            .remove(".terraform")
    }
}

#[test]
fn it_is_known_behind_a_link_a_copy_and_a_script() {
    let tofu = Tool::Tofu.path();
    for disguise in ["link", "copy", "script"] {
        let sandbox = Sandbox::with(Tool::Tofu);
        let program = sandbox.remove("../bin/tofu").path("../bin/terraform");
        match disguise {
            "link" => symlink(&tofu, program).unwrap(),
            "copy" => drop(std::fs::copy(&tofu, program).unwrap()),
            _ => drop(sandbox.write_script("../bin/terraform", &format!("exec {tofu:?} \"$@\""))),
        }
        let init = sandbox.write("main.tf", PET).tfguard("init").passes();
        init.says("pinned hashicorp/random").never_says("warning");
        sandbox.tfguard("about").prints("which is OpenTofu");

        // The advice uses the name that this user types.
        let plan = sandbox.write("key.tf", KEY).tfguard("plan").fails();
        sandbox.follow(&plan.says("run: terraform init").never_says("tofu init"));
    }
}

#[test]
fn its_first_init_keeps_the_version_that_terraform_locked() {
    let sandbox = Sandbox::with(Tool::Tofu);
    sandbox.write("main.tf", PET);
    sandbox.locked_by_terraform(RANDOM, "2.3.0");
    let init = sandbox.tfguard("init").passes();
    init.says("\"~> 2.3\"").never_says("warning");
    assert!(sandbox.read(LOCK).contains("registry.opentofu.org"));
    assert_eq!(sandbox.locked(RANDOM), "2.3.0");
}

#[test]
fn a_plan_before_that_init_is_cured_by_it() {
    for is_healed in [false, true] {
        let sandbox = Sandbox::with(Tool::Tofu);
        sandbox.write("main.tf", [PET, &requiring(&[(RANDOM, "~> 3.6")])].concat());
        sandbox.locked_by_terraform(RANDOM, "3.6.3");
        if is_healed {
            sandbox.tfguard("heal --yes -- plan").passes();
        } else {
            let plan = sandbox.tfguard("plan").fails();
            insta::assert_snapshot!(sandbox.messages(&plan));
            sandbox.follow(&plan);
        }
        sandbox.terraform("plan").passes();
        assert_eq!(sandbox.locked(RANDOM), "3.6.3");
    }
}

#[test]
fn an_entry_of_another_namespace_is_carried_over_by_heal() {
    let sandbox = Sandbox::with(Tool::Tofu);
    sandbox.offer("acme/random", "3.6.3", ("random", "3.6.3"));
    sandbox.write(
        "main.tf",
        [PET, &requiring(&[("acme/random", "~> 3.6")])].concat(),
    );
    sandbox.locked_by_terraform("acme/random", "3.6.3");
    sandbox.offer("acme/random", "3.7.2", ("random", "3.7.2"));
    let heal = sandbox.tfguard("heal --yes").passes();
    heal.says("does not read its entries");
    assert_eq!(sandbox.locked("acme/random"), "3.6.3");
}

#[test]
fn a_state_that_terraform_wrote_is_read_as_its_own() {
    let sandbox = Sandbox::with(Tool::Tofu);
    sandbox.write("main.tf", KEY).write("motd.tf", TEMPLATE);
    sandbox.before_the_switch("init");
    sandbox.before_the_switch("apply -auto-approve");
    sandbox.lose_template();
    let init = sandbox.tfguard("init").fails();
    init.says("data.template_file.motd");
    sandbox.tfguard("heal --yes").passes();

    sandbox.write("site.tf", TLS_3_CODE);
    let plan = sandbox.tfguard("plan").fails();
    plan.says("tls 3 cannot read the state");
    assert_eq!(sandbox.locked(TLS), "4.1.0");
}

#[test]
fn a_moved_provider_is_replaced_under_the_address_that_terraform_stored() {
    let sandbox = Sandbox::with(Tool::Tofu);
    sandbox.offer("oldcorp/random", "3.7.2", ("random", "3.7.2"));
    sandbox.write(
        "main.tf",
        [PET, &requiring(&[("oldcorp/random", "~> 3.7")])].concat(),
    );
    sandbox.before_the_switch("init");
    sandbox.before_the_switch("apply -auto-approve");
    sandbox.replace("main.tf", "oldcorp", "hashicorp");
    sandbox.remove(LOCK).withdraw("oldcorp/random", "");
    sandbox.tfguard("heal --yes").passes();
    sandbox.terraform("plan -detailed-exitcode").passes();
}

/// The passphrase comes by a flag, which every run of tfguard's own must pass on.
fn encrypted_with_template(backend: &str) -> Sandbox {
    let sandbox = Sandbox::with(Tool::Tofu);
    sandbox.write("backend.tf", backend).write_template_user();
    sandbox.write("encryption.tf", ENCRYPTION);
    sandbox.write("keys.tfvars", PASSPHRASE);
    sandbox.terraform("init -var-file=keys.tfvars").passes();
    let apply = "apply -auto-approve -var-file=keys.tfvars";
    sandbox.terraform(apply).passes();
    sandbox.lose_template().remove(".terraform");
    sandbox
}

#[test]
fn an_encrypted_file_is_backed_up_as_it_is_stored() {
    let sandbox = encrypted_with_template("");
    let stored = sandbox.read("terraform.tfstate");
    let heal = sandbox.tfguard("heal --yes -- plan -var-file=keys.tfvars");
    let heal = heal.passes();
    assert!(sandbox.files_holding(SECRET).is_empty());
    assert_ne!(sandbox.read("terraform.tfstate"), stored);
    sandbox.shell(&heal.restore_command()).passes();
    assert_eq!(sandbox.read("terraform.tfstate"), stored);
}

#[test]
fn an_encrypted_remote_state_is_backed_up_encrypted() {
    let backend = HttpBackend::start();
    let sandbox = encrypted_with_template(&backend.block());
    let heal = sandbox.tfguard("heal --yes -- init -var-file=keys.tfvars");
    let folder = heal.passes().backup().with_file_name("");
    assert!(sandbox.files_holding(SECRET).is_empty());
    assert!(!backend.state().contains(SECRET));

    // As docs/safety.md says.
    let restore = format!(
        "cp encryption.tf {folder:?} && set -o pipefail &&
         tofu -chdir={folder:?} state pull -var-file=$PWD/keys.tfvars |
         tofu state push -var-file=keys.tfvars -"
    );
    let healed = backend.state();
    sandbox.write("later.tf", "resource \"terraform_data\" \"later\" {}\n");
    let apply = sandbox.terraform("apply -auto-approve -var-file=keys.tfvars");
    apply.passes();
    sandbox.shell(&restore).fails();

    backend.stored.lock().unwrap().state = healed;
    sandbox.shell(&restore).passes();
    let list = sandbox.terraform("state list -var-file=keys.tfvars");
    list.passes().prints("data.template_file.motd");
}

#[test]
fn variables_choose_the_backend() {
    let sandbox = Sandbox::with(Tool::Tofu);
    let [dev, prod] = [HttpBackend::start(), HttpBackend::start()];
    let code = format!(
        r#"variable "stage" {{ default = "dev" }}
locals {{
  addresses = {{ dev = "{}", prod = "{}" }}
}}
terraform {{
  backend "http" {{
    address = local.addresses[var.stage]
  }}
}}
"#,
        dev.address, prod.address
    );
    sandbox.write("backend.tf", code).write_template_user();
    for stage in ["prod", "dev"] {
        let init = format!("init -reconfigure -var stage={stage}");
        sandbox.terraform(&init).passes();
        let apply = format!("apply -auto-approve -var stage={stage}");
        sandbox.terraform(&apply).passes();
    }
    let dev_state = dev.state();
    sandbox.lose_template();
    sandbox
        .tfguard("heal --yes -- init -var stage=prod")
        .fails();
    assert!(prod.state().contains("template_file"));
    let heal = sandbox.tfguard("heal --yes -- init -reconfigure -var stage=prod");
    heal.passes().says(&prod.address);
    assert!(!prod.state().contains("template_file"));
    assert_eq!(dev.state(), dev_state);
}

#[test]
fn an_import_into_a_module_requires_a_provider_under_opentofu_alone() {
    const IMPORT: &str = r#"import {
  to = module.ids["a.b"].random_uuid.site
  id = "aabbccdd-eeff-0011-2233-445566778899"
}
"#;
    for tool in [Tool::Terraform1_15, Tool::Tofu] {
        let sandbox = Sandbox::with(tool);
        sandbox.offer("acme/random", "3.7.2", ("random", "3.7.2"));
        sandbox.withdraw(RANDOM, "").write("adopt.tf", IMPORT);
        let each = call("ids", "./ids").replace('}', "  for_each = toset([\"a.b\"])\n}");
        sandbox.write("main.tf", each);
        sandbox.write("ids/main.tf", "resource \"random_uuid\" \"site\" {}\n");
        sandbox.write("ids/versions.tf", requiring(&[("acme/random", "~> 3.7")]));
        let init = sandbox.tfguard("init");
        if tool == Tool::Tofu {
            init.fails().says("adopt.tf:1");
            sandbox.tfguard("heal --yes").passes();
        } else {
            init.passes().never_says("hashicorp/random");
        }
        sandbox.terraform("plan").passes();
    }
}

#[test]
fn its_own_test_file_hides_terraforms() {
    for tool in [Tool::Terraform1_15, Tool::Tofu] {
        let sandbox = Sandbox::with(tool);
        let seeding = "run \"seed\" {\n  module {\n    source = \"./tests/seed\"\n  }\n}\n";
        sandbox
            .write("main.tf", "")
            .write("tests/seed/main.tf", PET);
        sandbox.write("tests/smoke.tftest.hcl", seeding);
        sandbox.write("tests/smoke.tofutest.hcl", "run \"plain\" {}\n");
        sandbox.write(
            ".tfguard.hcl",
            "provider \"hashicorp/random\" {\n  deny = true\n}\n",
        );
        let init = sandbox.tfguard("init");
        assert_eq!(init.status.success(), tool == Tool::Tofu, "{init}");
    }
}
