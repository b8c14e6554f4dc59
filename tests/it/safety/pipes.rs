//! What can be read only once reaches the user's command whole.

use crate::sandbox::Sandbox;
use crate::sandbox::projects::TLS_3_CODE;

/// tfguard wants to read the state before it pins tls 3, so it has a use for the backend's settings.
fn root_for_an_older_major() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("main.tf", TLS_3_CODE);
    sandbox.write("backend.tf", "terraform {\n  backend \"local\" {}\n}\n");
    sandbox.write("../settings", "path = \"production.tfstate\"\n");
    sandbox
}

#[test]
fn init_sets_up_the_backend_that_a_pipe_names() {
    for script in [
        "tfguard init -backend-config=<(cat ../settings)",
        "cat ../settings | tfguard init -backend-config /dev/stdin",
        "cat ../settings | TF_CLI_ARGS_init=-backend-config=/dev/fd/0 tfguard init",
    ] {
        let sandbox = root_for_an_older_major();
        sandbox.shell(script).passes().says("pinned hashicorp/tls");
        let record = sandbox.read(".terraform/terraform.tfstate");
        assert!(record.contains("production.tfstate"), "{script}");
    }
}

#[test]
fn the_state_that_is_read_is_the_one_on_standard_input() {
    let sandbox = root_for_an_older_major();
    sandbox.write("production.tfstate", "not a state");
    let run = sandbox.shell("tfguard init -backend-config=/dev/stdin <../settings");
    run.says("did not read the state")
        .never_says("pinned hashicorp/tls");
}

#[test]
fn a_named_pipe_is_left_to_the_users_command() {
    let sandbox = root_for_an_older_major();
    let feed = "mkfifo ../fifo && { cat ../settings >../fifo & }";
    let init = sandbox.shell(&format!(
        "{feed} && timeout 60 tfguard init -backend-config=../fifo"
    ));
    init.passes().says("-backend-config names a pipe");
    assert!(
        sandbox
            .read(".terraform/terraform.tfstate")
            .contains("production.tfstate")
    );

    let heal = sandbox.shell("timeout 60 tfguard heal --yes -- init -backend-config=../fifo");
    heal.exits(2).says("<(cat ../fifo)");
}

#[test]
fn heal_saves_a_plan_with_the_piped_values() {
    let sandbox = Sandbox::default();
    let code = "variable \"stage\" {\n  type    = \"string\"\n  default = \"dev\"\n}\noutput \"stage\" {\n  value = var.stage\n}\n";
    sandbox.write("main.tf", code);
    let heal = "tfguard heal --yes -- plan -out=saved -var-file=<(echo 'stage = \"prod\"')";
    sandbox.shell(heal).passes();
    sandbox.terraform("show -no-color saved").prints("\"prod\"");
}

#[test]
fn a_piped_cli_config_holds_for_every_run() {
    let sandbox = root_for_an_older_major();
    // Without its mirror, Terraform would ask the registry, so there is no network to ask it on.
    let init = "TF_CLI_CONFIG_FILE=<(cat ../terraformrc) unshare --map-root-user --net tfguard init -backend-config=../settings";
    sandbox.shell(init).passes().says("pinned hashicorp/tls");
}
