//! A module's download is stale or cannot be made, and a state is too new for this Terraform.

use super::module_releases::{NEW, OLD, SOURCE, SUBNETS, calling, publish};
use crate::sandbox::{Sandbox, Tool, on_each_tool};

#[test]
fn a_download_that_a_failed_upgrade_replaced_is_fetched_again() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish(&registry, &[("1.4.0", OLD)]);
    let floating = calling(SOURCE, "", SUBNETS);
    let pinned = calling(SOURCE, "~> 1.4", SUBNETS);
    sandbox.write("main.tf", &floating).init();
    publish(&registry, &[("2.0.0", NEW)]);

    sandbox.terraform("init -upgrade").fails();
    let init = sandbox.write("main.tf", &pinned).tfguard("init").fails();
    sandbox.follow(&init.says("a failed init has since replaced the files"));

    sandbox.write("main.tf", &floating);
    sandbox.terraform("init -upgrade").fails();
    sandbox.tfguard("heal --yes").passes().never_says("trying");
    assert_eq!(sandbox.read("main.tf"), pinned);
}

#[test]
fn a_download_that_is_behind_its_branch_is_fetched_again() {
    let sandbox = Sandbox::default();
    let module = sandbox.git_module("net");
    module.release("v1.0.0", &[("main.tf", OLD)]);
    let code = calling(&module.source("main"), "", SUBNETS);
    sandbox.write("main.tf", code).init();
    module.commit(&[("main.tf", NEW)]);
    let files = sandbox.replace("main.tf", "subnets", "ranges").files();
    let plan = sandbox.tfguard("plan").fails();
    plan.says("terraform get -update");
    let heal = sandbox.tfguard("heal --yes -- plan").passes();
    heal.says("the download is stale");
    assert_eq!(sandbox.files(), files);
}

#[test]
fn a_default_branch_that_was_renamed_is_followed() {
    on_each_tool(|sandbox| {
        let module = sandbox.git_module("net");
        module.commit(&[("main.tf", OLD)]);
        let at = |branch| calling(&module.source(branch), "", SUBNETS);
        let init = sandbox.write("main.tf", at("master")).tfguard("init");
        init.fails().says("write ref=main");
        sandbox.explained_elsewhere("init").prints("git ls-remote");
        sandbox.tfguard("heal --yes").passes();
        assert_eq!(sandbox.read("main.tf"), at("main"));
    });
}

#[test]
fn a_tag_is_followed_to_its_new_spelling_and_no_further() {
    let sandbox = Sandbox::default();
    let module = sandbox.git_module("net");
    module.release("v1.0.0", &[("main.tf", OLD)]);
    let at = |tag| calling(&module.source(tag), "", SUBNETS);
    sandbox.write("main.tf", at("1.0.0"));
    sandbox.tfguard("heal --yes").passes();
    assert_eq!(sandbox.read("main.tf"), at("v1.0.0"));

    let files = sandbox.write("main.tf", at("v0.9.0")).files();
    let heal = sandbox.tfguard("heal --yes").fails();
    heal.says("its newest tags are v1.0.0");
    assert_eq!(sandbox.files(), files);
}

#[test]
fn a_repository_that_is_not_there_is_no_vanished_ref() {
    let sandbox = Sandbox::default();
    let source = format!("git::file://{}/nothing?ref=v1.0.0", sandbox.root.display());
    let init = sandbox
        .write("main.tf", calling(&source, "", ""))
        .tfguard("init");
    init.fails().says_nothing();
}

#[test]
fn a_token_in_the_source_of_a_vanished_ref_is_not_repeated() {
    let log = "Error: Failed to download module\n\nCould not download module \"net\" (main.tf:1) source code from\n\"git::https://ci:hunter2@git.example.invalid/net.git?ref=old\": invalid ref: \"old\"\n";
    let sandbox = Sandbox::default();
    sandbox.write("saved.log", log);
    for format in ["text", "json"] {
        let explain = sandbox.tfguard(&format!("explain --format {format} saved.log"));
        explain.prints("ls-remote").never_prints("hunter2");
    }
}

#[test]
fn heal_keeps_a_token_in_the_file_and_out_of_what_it_prints() {
    let sandbox = Sandbox::default();
    let module = sandbox.git_module("net");
    module.release("v1.0.0", &[("main.tf", OLD)]);
    module.release("v2.0.0", &[("main.tf", NEW)]);
    let address = "https://ci:hunter2@git.example.invalid/net";
    let on_disk = module.source("").replace("git::", "");
    sandbox.write(
        "../home/.gitconfig",
        format!("[url \"{on_disk}\"]\n  insteadOf = {address}\n"),
    );
    let at = |tag| calling(&format!("git::{address}?ref={tag}"), "", SUBNETS);
    let heal = sandbox
        .write("main.tf", at("v2.0.0"))
        .tfguard("heal --yes")
        .passes();
    assert_eq!(sandbox.read("main.tf"), at("v1.0.0"));
    // Only Terraform's own lines, on stdout, may show it.
    assert!(!heal.stderr.contains("hunter2"), "{heal}");
}

#[test]
fn a_state_from_a_newer_terraform_names_it() {
    let newer = Sandbox::default();
    let code = "output \"a\" {\n  value = 1\n}\n";
    let state = newer
        .write("main.tf", code)
        .apply()
        .read("terraform.tfstate");
    let older = Sandbox::with(Tool::Terraform0_13);
    older
        .write("main.tf", code)
        .write("terraform.tfstate", &state);
    for command in ["init", "plan"] {
        let run = older.tfguard(command).fails();
        run.says("switch to terraform 1.15.5 or newer");
    }
    older.explained_elsewhere("init").prints("1.15.5 or newer");
    older.tfguard("heal --yes").fails();
    assert_eq!(older.read("terraform.tfstate"), state);

    // These are the words of Terraform 1.3.9, which name no version.
    let log = "Error refreshing state: unsupported checkable object kind \"var\"\n";
    let explain = newer
        .write("../saved.log", log)
        .tfguard("explain ../saved.log");
    explain.fails().prints("1.15.5 wrote the state");
}

#[test]
fn explain_calls_no_log_of_a_failed_run_clean() {
    let sandbox = Sandbox::default();
    let logs = [
        ("Error configuring the backend \"s3\": no region\n", 1),
        ("Failed to load state: unexpected end of JSON input\n", 1),
        ("panic: runtime error: invalid memory address\n", 1),
        ("Planning failed. Terraform encountered an error.\n", 1),
        ("##[error]Process completed with exit code 1.\n", 1),
        ("Plan: 1 to add\nTerraform exited with code 2.\n", 0),
        ("  + description = \"Error handling for the queue\"\n", 0),
    ];
    for (log, code) in logs {
        sandbox.write("saved.log", log);
        sandbox.tfguard("explain saved.log").exits(code);
    }
}
