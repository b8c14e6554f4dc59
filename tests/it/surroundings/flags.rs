//! Flags and files that change what a command works on.

use crate::sandbox::projects::{PET, RANDOM, requiring};
use crate::sandbox::running::Running;
use crate::sandbox::{Sandbox, TFGUARD, Tool};

const DENIAL: &str = "provider \"hashicorp/random\" {\n  deny = true\n}\n";

#[test]
fn a_flags_separate_value_never_switches_the_guard_off() {
    let sandbox = Sandbox::default();
    sandbox.write_pinned_pet().write("rules.json", "{}");
    sandbox.terraform("plan -out=saved").passes();
    sandbox.write(".tfguard.hcl", DENIAL);
    for command in [
        "plan -deprecation module:none",
        "apply -invoke action.random_task.nightly",
        "plan -of-the-future value -out other",
        "apply -of-the-future rules.json",
    ] {
        sandbox.tfguard(command).fails().says("denied-provider");
    }
    sandbox.tfguard("apply -of-the-future saved").says_nothing();
    sandbox
        .tfguard("apply -no-color saved")
        .passes()
        .says_nothing();
}

#[test]
fn the_modules_of_another_test_directory_count() {
    let sandbox = Sandbox::default();
    let seeding = "run \"seed\" {\n  module {\n    source = \"./e2e/seed\"\n  }\n}\n";
    sandbox.write("main.tf", "").write(".tfguard.hcl", DENIAL);
    sandbox.write("e2e/seed/main.tf", PET);
    sandbox.write("e2e/smoke.tftest.hcl", seeding);
    sandbox.tfguard("init").passes().never_says("random");
    let init = sandbox.tfguard("init -test-directory e2e");
    init.fails().says("denied-provider");
}

#[test]
fn a_provider_that_only_a_query_uses_is_not_unused() {
    let sandbox = Sandbox::default();
    sandbox
        .write("main.tf", requiring(&[(RANDOM, "~> 3.7")]))
        .init();
    assert!(sandbox.rules_found().contains(&"unused-provider".into()));
    let query = "list \"random_pet\" \"all\" {\n  provider = random\n}\n";
    sandbox.write("find.tfquery.hcl", query);
    assert!(!sandbox.rules_found().contains(&"unused-provider".into()));
}

/// No service that runs plans can be had here, so a script prints Terraform's real error as one would.
fn with_remote_runs(tool: Tool) -> Sandbox {
    let mut sandbox = Sandbox::with(tool);
    let cloud = "terraform {\n  cloud {\n    hostname = \"runs.invalid\"\n  }\n}\n";
    let mistake =
        "variable \"words\" {}\nresource \"random_pet\" \"a\" {\n  length = \"var.words\"\n}\n";
    sandbox.write_pinned_pet().write("cloud.tf", cloud);
    sandbox.write("mistake.tf", mistake);
    let real = tool.path();
    let script = format!(
        r#"case "$1" in
  plan) [ ! -t 1 ] || echo "on a terminal"; printf 'a\0\377\r\n'; exec {real:?} validate 2>&1 ;;
  version) exec {real:?} version ;;
  *) exit 1 ;;
esac"#
    );
    let program = sandbox.write_script("../remote", &script);
    sandbox.set("TFGUARD_TERRAFORM", program);
    sandbox
}

#[test]
fn a_remote_runs_errors_are_diagnosed_and_its_stdout_is_untouched() {
    let sandbox = with_remote_runs(Tool::Terraform1_15);
    let [plain, guarded] = [sandbox.path("../remote"), TFGUARD.into()]
        .map(|program| sandbox.command_line(program, "plan").output().unwrap());
    assert_eq!(
        (&guarded.stdout, guarded.status),
        (&plain.stdout, plain.status)
    );
    crate::sandbox::Run::from(guarded).says("mistake.tf:3");

    let mut running = Running::on_terminal(sandbox.command_line(TFGUARD, "plan"), 100);
    running.shows("on a terminal").shows("tfguard: ");
    assert_eq!(running.finish().code(), Some(1));
}

#[test]
fn validate_writes_straight_to_the_users_stdout() {
    let mut sandbox = Sandbox::default();
    let program = sandbox
        .write_pinned_pet()
        .write_script("../where", "readlink /proc/$$/fd/1");
    sandbox.set("TFGUARD_TERRAFORM", program);
    sandbox.shell("tfguard validate >../out").passes();
    assert!(sandbox.read("../out").ends_with("/out\n"));
}
