//! The archived template provider cannot be installed, and something still asks for it.

use crate::sandbox::backend::HttpBackend;
use crate::sandbox::projects::{PET, TEMPLATE_CODE, requiring};
use crate::sandbox::{LOCK, Run, Sandbox, on_each_tool};

/// Follows the steps by hand as well as the commands.
fn follow(sandbox: &Sandbox, advice: &Run) {
    if advice
        .own()
        .contains("hashicorp/template from .terraform.lock.hcl")
    {
        sandbox.unlock("hashicorp/template");
    }
    sandbox.follow(advice);
    sandbox
        .tfguard("plan -detailed-exitcode")
        .passes()
        .says_nothing();
    assert_eq!(
        sandbox.terraform("state list").passes().stdout,
        "random_pet.this\n"
    );
}

#[test]
fn data_sources_in_a_local_state_are_removed_by_their_real_addresses() {
    on_each_tool(|sandbox| {
        let init = sandbox.write_template_story().tfguard("init").fails();
        let init = init
            .says("hashicorp/template is archived and has no build")
            .says("2 data sources");
        follow(
            &sandbox,
            &init
                .says(r#" 'module.greeting["two words"].data.template_file.text'"#)
                .never_says("random_pet"),
        );
    });
}

#[test]
fn the_steps_work_for_a_remote_state_on_a_fresh_clone() {
    on_each_tool(|sandbox| {
        let backend = HttpBackend::start();
        sandbox
            .write("backend.tf", backend.block())
            .write_template_story();
        sandbox.write("terraform.tfstate", "");
        let (state, requests) = (
            backend.state(),
            backend.stored.lock().unwrap().methods.len(),
        );
        let init = sandbox
            .tfguard("init")
            .fails()
            .says("state rm")
            .says("two words");
        assert!(
            backend.stored.lock().unwrap().methods[requests..]
                .iter()
                .all(|method| method == "GET")
        );
        assert_eq!(backend.state(), state);
        follow(&sandbox, &init);
    });
}

#[test]
fn a_leftover_entry_goes_first() {
    on_each_tool(|sandbox| {
        let backend = HttpBackend::start();
        sandbox
            .write("backend.tf", backend.block())
            .write_template_story();
        sandbox.write(
            "versions.tf",
            requiring(&[
                ("hashicorp/random", "~> 3.7"),
                ("hashicorp/template", "~> 2.2"),
            ]),
        );
        let init = sandbox
            .tfguard("init")
            .fails()
            .says("do:  delete template from required_providers at versions.tf:7");
        sandbox.write("versions.tf", requiring(&[("hashicorp/random", "~> 3.7")]));
        follow(&sandbox, &init);
    });
}

#[test]
fn the_current_workspace_is_the_one_that_counts() {
    on_each_tool(|mut sandbox| {
        sandbox.terraform("workspace new staging").passes();
        sandbox
            .set("TF_WORKSPACE", "staging")
            .write_template_story();
        assert!(!sandbox.has("terraform.tfstate"));
        follow(&sandbox, &sandbox.tfguard("init").fails().says("two words"));
    });
}

#[test]
fn the_checksum_error_has_the_same_cure() {
    on_each_tool(|sandbox| {
        sandbox
            .write_template_story()
            .offer("hashicorp/template", "2.2.0", ("null", "3.2.4"));
        let init = sandbox
            .tfguard("init")
            .fails()
            .prints("checksums")
            .says("state rm")
            .never_says("providers lock");
        follow(&sandbox, &init);
    });
}

#[test]
fn a_managed_resource_is_never_to_be_removed() {
    on_each_tool(|sandbox| {
        let rendered = "resource \"template_dir\" \"site\" {\n  source_dir = \"in\"\n  destination_dir = \"out\"\n}\n";
        sandbox
            .write("in/index.txt", "hello")
            .write("motd.tpl", "hello");
        sandbox
            .write("main.tf", [PET, TEMPLATE_CODE, rendered].concat())
            .apply();
        sandbox
            .write("main.tf", PET)
            .remove(".terraform")
            .remove(LOCK)
            .drop_build("template", "2.2.0");
        sandbox
            .tfguard("init")
            .fails()
            .says("managed template_dir.site")
            .never_says("state rm");
        let state = sandbox.read("terraform.tfstate");
        sandbox
            .tfguard("heal --yes")
            .fails()
            .says("heal cannot do this for you");
        assert_eq!(sandbox.read("terraform.tfstate"), state);
    });
}

#[test]
fn code_that_still_uses_it_is_named_and_gets_no_pin() {
    on_each_tool(|sandbox| {
        sandbox
            .write("main.tf", TEMPLATE_CODE)
            .write("motd.tpl", "Run by ${team}")
            .drop_build("template", "2.2.0");
        sandbox
            .tfguard("init")
            .fails()
            .says("replace data.template_file.motd at main.tf:1")
            .never_says("state rm");
        assert!(!sandbox.has("versions.tf"));
        sandbox.tfguard("heal --yes").passes();
        sandbox
            .apply()
            .terraform("output -raw motd")
            .prints("Run by platform");
    });
}

#[test]
fn a_backend_that_does_not_answer_costs_only_the_addresses() {
    let (sandbox, backend) = (Sandbox::default(), HttpBackend::start());
    sandbox
        .write("backend.tf", backend.block())
        .write_template_story();
    let log = sandbox.terraform("init").fails().stderr;
    backend.stored.lock().unwrap().is_hanging = true;
    sandbox
        .write("../init.log", log)
        .tfguard("explain ../init.log")
        .fails()
        .says("could not read the state");
}
