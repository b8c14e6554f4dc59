//! Releases that come from a registry.

use crate::sandbox::projects::{PET, TLS_3_CODE, requiring};
use crate::sandbox::{Sandbox, on_each_tool};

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

#[test]
fn a_release_whose_files_are_gone_is_excluded() {
    on_each_tool(|sandbox| {
        let registry = sandbox.start_registry();
        registry
            .publish_provider("acme/random", "3.6.3", ("random", "3.6.3"))
            .list_without_files("acme/random", "3.7.1")
            .list_without_files("acme/random", "3.7.2");
        sandbox
            .write("versions.tf", requiring(&[(RANDOM, "~> 3.0")]))
            .write("main.tf", PET);
        let init = sandbox.tfguard("init").fails();
        init.says("acme/random 3.7.2, but its files are gone")
            .says("write version = \"~> 3.0, != 3.7.2\"");
        sandbox.explained_elsewhere("init").prints("\"!= 3.7.2\"");
        sandbox.tfguard("heal --yes").passes();
        assert_eq!(sandbox.locked("acme/random"), "3.6.3");
    });
}

#[test]
fn a_provider_that_the_registry_lacks_is_not_a_release_without_files() {
    let sandbox = Sandbox::default();
    let _registry = sandbox.start_registry();
    sandbox
        .write("versions.tf", requiring(&[(RANDOM, "~> 3.0")]))
        .write("main.tf", PET);
    sandbox.tfguard("init").fails().never_says("files are gone");
}

#[test]
fn trials_pass_over_a_release_without_files_and_keep_it_out() {
    let sandbox = Sandbox::default();
    let tls = "registry.example.test/acme/tls";
    let registry = sandbox.start_registry();
    registry
        .publish_provider("acme/tls", "3.1.0", ("tls", "3.1.0"))
        .list_without_files("acme/tls", "3.2.0")
        .publish_provider("acme/tls", "4.1.0", ("tls", "4.1.0"));
    sandbox
        .write("versions.tf", requiring(&[(tls, "~> 4.0")]))
        .write("main.tf", TLS_3_CODE)
        .init();
    sandbox.tfguard("heal --yes").passes();
    assert_eq!(
        sandbox.read("versions.tf"),
        requiring(&[(tls, "~> 3.1, < 3.2")])
    );
}
