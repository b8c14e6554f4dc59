//! Releases that come from a registry.

use crate::sandbox::on_each_tool;
use crate::sandbox::projects::{PET, requiring};

const RANDOM: &str = "registry.example.test/acme/random";

#[test]
fn a_provider_and_a_module_from_a_registry_are_installed_and_pinned() {
    on_each_tool(|sandbox| {
        let registry = sandbox.start_registry();
        let module = requiring(&[(RANDOM, "")]) + PET;
        registry
            .publish_provider("acme/random", "3.6.3", ("random", "3.6.3"))
            .publish_module("acme/pet/any", "1.0.0", &[("main.tf", &module)]);
        let call = "module \"pet\" {\n  source  = \"registry.example.test/acme/pet/any\"\n  version = \"1.0.0\"\n}\n";
        sandbox.write("main.tf", call);
        sandbox.tfguard("init").passes().says("\"~> 3.6\"");
        sandbox.terraform("validate").passes();
        assert_eq!(registry.take_downloads().len(), 2);
    });
}
