//! Real Terragrunt runs tfguard in a copy, and the lock lies beside the unit.

use super::{MODULE_LOCK, call, publish, saying};
use crate::sandbox::{Run, Sandbox, TFGUARD, installed};

fn terragrunt(sandbox: &Sandbox, command: &str) -> Run {
    let flags = "--working-dir live --no-color --non-interactive --log-format bare";
    let program = installed("bin/terragrunt");
    sandbox.shell(&format!(
        "{} {command} --tf-path {TFGUARD} {flags}",
        program.display()
    ))
}

fn write_unit(sandbox: &Sandbox, source: &str) {
    let unit = format!("terraform {{\n  source = \"{source}\"\n}}\n");
    sandbox.write("live/terragrunt.hcl", unit);
}

#[test]
fn a_unit_gets_the_locked_release_of_what_its_source_calls() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish(&registry, "note", "1.0.0", "");
    sandbox.write("app/main.tf", call("note", "note", "~> 1.0"));
    write_unit(&sandbox, "../app");
    sandbox.tfguard("lock").passes();
    assert!(!sandbox.has(&format!("app/{MODULE_LOCK}")));

    publish(&registry, "note", "1.1.0", "");
    terragrunt(&sandbox, "plan").passes().prints("note 1.0.0");
    terragrunt(&sandbox, "init -upgrade").passes();
    assert!(
        sandbox
            .read(&format!("live/{MODULE_LOCK}"))
            .contains("1.1.0")
    );
}

#[test]
fn a_units_own_source_is_held_to_its_contents() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish(&registry, "note", "1.0.0", "");
    let module = sandbox.git_module("app");
    let code = call("note", "note", "~> 1.0");
    module.release("v1.0.0", &[("app/main.tf", &code)]);
    write_unit(&sandbox, &module.source("v1.0.0").replace('?', "//app?"));
    sandbox.write("live/own.tf", "# laid over the source\n");
    sandbox
        .tfguard("lock")
        .passes()
        .says("the unit's source at v1.0.0");
    publish(&registry, "note", "1.1.0", "");
    terragrunt(&sandbox, "plan").passes().prints("note 1.0.0");

    module.commit(&[("app/main.tf", &(code + &saying("slipped in")))]);
    module.git("tag -f v1.0.0");
    sandbox.remove("live/.terragrunt-cache");
    let plan = terragrunt(&sandbox, "plan").passes();
    plan.prints("has moved to commit")
        .never_prints("slipped in");

    module.git("switch -q --orphan rewritten");
    module.commit(&[("app/main.tf", &saying("slipped in"))]);
    module.git("tag -f v1.0.0");
    module.git("branch -D main");
    sandbox.remove("live/.terragrunt-cache");
    let plan = terragrunt(&sandbox, "plan")
        .fails()
        .never_prints("slipped in");
    plan.prints("tfguard lock --accept unit live");
    sandbox.tfguard("lock --accept unit live").passes();
    terragrunt(&sandbox, "plan").passes().prints("slipped in");

    module.release("v1.1.0", &[("app/main.tf", &saying("next"))]);
    sandbox.replace("live/terragrunt.hcl", "v1.0.0", "v1.1.0");
    sandbox
        .tfguard("lock --check")
        .fails()
        .says("the unit's source no longer asks");
    terragrunt(&sandbox, "init").passes();
    sandbox.tfguard("lock --check").passes();
}

#[test]
fn a_unit_on_a_branch_gets_the_locked_commit_until_it_upgrades() {
    let sandbox = Sandbox::default();
    let module = sandbox.git_module("app");
    let listing = "output \"files\" {\n  value = fileset(path.module, \"data/*\")\n}\n";
    let first = saying("first") + listing;
    module.commit(&[("main.tf", &first), ("data/old.txt", "")]);
    write_unit(&sandbox, &module.source("main").replace('?', "//.?"));
    sandbox.tfguard("lock").passes();
    let second = saying("second") + listing;
    module.commit(&[("other.tf", &second), ("data/new.txt", "")]);

    let apply = terragrunt(&sandbox, "apply -auto-approve").passes();
    let apply = apply.prints("first").prints("old.txt");
    apply.never_prints("second").never_prints("new.txt");
    terragrunt(&sandbox, "init -upgrade").passes();
    let plan = terragrunt(&sandbox, "plan").passes();
    plan.prints("\"first\" -> \"second\"").prints("new.txt");
}

#[test]
fn heal_runs_a_unit_on_its_locked_releases() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish(&registry, "note", "1.0.0", "");
    sandbox.write("app/main.tf", call("note", "note", "~> 1.0"));
    write_unit(&sandbox, "../app");
    sandbox.tfguard("lock").passes();
    publish(&registry, "note", "1.1.0", "");

    let tools = installed("bin/terragrunt");
    let tools = tools.parent().unwrap().display();
    let heal = format!("cd live && PATH=$PATH:{tools} {TFGUARD} heal --yes -- plan");
    let healed = sandbox.shell(&heal).passes();
    healed.prints("note 1.0.0").never_prints("1.1.0");
}
