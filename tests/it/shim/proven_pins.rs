//! A pin to the release that is installed is written only if `validate` does not reject it.

use crate::sandbox::projects::{KEY, PET, RANDOM, TLS_3_CODE, requiring};
use crate::sandbox::{Sandbox, Tool, on_each_tool};

const TLS: &str = "examplecorp/tls";
const MODULE: &str = "acme/net/any";
const CALL: &str = "module \"net\" {\n  source = \"registry.example.test/acme/net/any\"\n}\n";
const OUTPUT: &str = "output \"id\" {\n  value = \"a\"\n}\n";
const READ: &str = "output \"id\" {\n  value = module.net.id\n}\n";

/// Has tfguard run the binary through a script that notes each command in `../calls`.
fn note_calls(sandbox: &mut Sandbox) {
    let log = sandbox.root.join("calls");
    let body = format!(
        "echo \"$1\" >>{}\nexec {} \"$@\"",
        log.display(),
        sandbox.tool.path().display()
    );
    let script = sandbox.write_script("../noting/terraform", &body);
    sandbox.set("TFGUARD_TERRAFORM", script);
}

fn take_calls(sandbox: &Sandbox) -> Vec<String> {
    let calls = sandbox.read("../calls");
    sandbox.remove("../calls");
    // Only a script is asked which tool it is.
    let commands = calls.lines().filter(|command| !command.contains("version"));
    commands.map(String::from).collect()
}

#[test]
fn a_release_that_the_code_fails_on_is_never_pinned() {
    on_each_tool(|sandbox| {
        let versions = requiring(&[(RANDOM, ""), (TLS, "")]);
        sandbox
            .offer(TLS, "3.1.0", ("tls", "3.1.0"))
            .offer(TLS, "4.1.0", ("tls", "4.1.0"))
            .write("versions.tf", versions)
            .write("main.tf", format!("{TLS_3_CODE}{PET}"));
        let init = sandbox.tfguard("init").passes();
        init.says("validate fails on 4.1.0")
            .says("`tfguard heal`")
            .never_says("pin it to");
        sandbox.tfguard("plan").fails();
        let only_random = requiring(&[(RANDOM, "~> 3.7"), (TLS, "")]);
        assert_eq!(sandbox.read("versions.tf"), only_random);
    });
}

#[test]
fn one_validate_proves_all_pins_and_later_runs_start_nothing_more() {
    let mut sandbox = Sandbox::default();
    note_calls(&mut sandbox);
    sandbox.write("main.tf", format!("{KEY}{PET}"));
    sandbox
        .tfguard("init")
        .passes()
        .says("pinned hashicorp/tls");
    assert_eq!(take_calls(&sandbox), ["init", "validate"]);
    for command in ["init", "plan"] {
        sandbox.tfguard(command).passes().says_nothing();
        assert_eq!(take_calls(&sandbox), [command]);
    }
}

#[test]
fn an_error_that_is_no_providers_does_not_hold_a_pin_back() {
    let sandbox = Sandbox::default();
    let mistake = "output \"a\" {\n  value = var.undeclared\n}\n";
    sandbox.write("main.tf", format!("{PET}{mistake}"));
    sandbox.tfguard("init").passes().says("\"~> 3.7\"");
}

#[test]
fn a_registry_module_is_pinned_to_its_download() {
    on_each_tool(|sandbox| {
        let registry = sandbox.start_registry();
        registry.publish_module(MODULE, "1.4.2", &[("main.tf", OUTPUT)]);
        sandbox.write("main.tf", format!("{CALL}\n{READ}"));
        let init = sandbox.tfguard("init").passes();
        init.says("pinned module.net to \"~> 1.4\"");
        sandbox.terraform("fmt -check").passes();
        sandbox.tfguard("plan").passes().says_nothing();
    });
}

#[test]
fn a_module_that_the_code_fails_on_is_not_pinned() {
    let sandbox = Sandbox::with(Tool::Tofu);
    let registry = sandbox.start_registry();
    registry.publish_module(MODULE, "2.0.0", &[("main.tf", "")]);
    let files = sandbox.write("main.tf", format!("{CALL}\n{READ}")).files();
    let init = sandbox.tfguard("init").passes();
    init.says("validate fails on 2.0.0").says("`tfguard heal`");
    assert_eq!(sandbox.files(), files);
}

#[test]
fn a_branch_and_a_reusable_modules_call_get_no_pin_from_the_shim() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    registry.publish_module(MODULE, "1.4.2", &[("main.tf", OUTPUT)]);
    let module = sandbox.git_module("dns");
    module.release("v1.0.0", &[("main.tf", OUTPUT)]);
    let on_branch = format!(
        "module \"dns\" {{\n  source = \"{}\"\n}}\n",
        module.source("main")
    );
    sandbox
        .write("main.tf", on_branch)
        .write("modules/edge/main.tf", CALL);
    let files = sandbox.files();
    sandbox.tfguard("init").passes().says("looks like a branch");
    sandbox.tfguard("-chdir=modules/edge init").passes();
    assert_eq!(sandbox.files(), files);
}
