//! Which release each call gets, and when the lock moves.

use super::{MODULE_LOCK, call, publish, saying, with_a_locked_note};
use crate::sandbox::registry::HOST;
use crate::sandbox::{Sandbox, Tool, on_each_tool, projects};

#[test]
fn a_fresh_checkout_gets_every_locked_release_with_one_download_each() {
    on_each_tool(|sandbox| {
        let registry = sandbox.start_registry();
        let inner = call("inner", "inner", ">= 1.0");
        publish(&registry, "inner", "1.0.0", "");
        publish(&registry, "outer", "1.0.0", &inner);
        // A local module that is called twice has two downloads of what it calls.
        sandbox.write("wrap/main.tf", call("outer", "outer", "~> 1.0"));
        let root = projects::call("a", "./wrap") + &projects::call("b", "./wrap");
        sandbox.write("main.tf", root).tfguard("lock").passes();
        let locked = sandbox.files();
        assert!(!sandbox.has(".terraform"));

        publish(&registry, "inner", "2.0.0", "");
        publish(&registry, "outer", "1.1.0", &inner);
        registry.take_requests();
        let init = sandbox.tfguard("init").passes().says_nothing();
        assert!(init.stdout.contains("1.0.0 for b.outer.inner..."), "{init}");
        assert_eq!(registry.take_downloads().len(), 2);
        assert_eq!(sandbox.files(), locked);

        let plan = sandbox.terraform("plan -no-color").passes();
        assert_eq!(plan.stdout.matches("\"outer 1.0.0\"").count(), 2, "{plan}");
        assert_eq!(plan.stdout.matches("\"inner 1.0.0\"").count(), 2, "{plan}");
        sandbox.tfguard("plan").passes().says_nothing();
        sandbox.tfguard("init").passes().says_nothing();
        assert_eq!(registry.take_requests(), [""; 0]);

        sandbox
            .tfguard("init -upgrade")
            .passes()
            .says("moved module.a.module.outer.module.inner from 1.0.0 to 2.0.0");
        sandbox.tfguard("plan").passes().prints("outer 1.1.0");
    });
}

#[test]
fn lock_takes_the_release_in_use_and_the_shim_makes_no_lock() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish(&registry, "note", "1.0.0", "");
    sandbox.write("main.tf", call("note", "note", "~> 1.0"));
    sandbox.tfguard("init").passes();
    assert!(!sandbox.has(MODULE_LOCK));
    sandbox.tfguard("lock --check").passes();

    publish(&registry, "note", "1.1.0", "");
    sandbox
        .tfguard("lock")
        .passes()
        .says("locked module.note at 1.0.0");
}

#[test]
fn a_plan_stops_at_what_bare_terraform_downloaded() {
    let sandbox = Sandbox::default();
    let registry = with_a_locked_note(&sandbox);
    publish(&registry, "note", "1.1.0", "");
    sandbox.init().terraform("plan -out=saved").passes();
    for command in [
        "apply -auto-approve",
        "apply saved",
        "destroy -auto-approve",
    ] {
        sandbox.tfguard(command).fails().says("found:  1.1.0");
    }
    assert!(!sandbox.has("terraform.tfstate"));
    sandbox.follow(&sandbox.tfguard("plan").fails());
    sandbox.tfguard("plan").passes().prints("note 1.0.0");
}

#[test]
fn a_new_call_is_locked_only_by_a_run_that_may_write() {
    let sandbox = Sandbox::default();
    let registry = with_a_locked_note(&sandbox);
    publish(&registry, "other", "1.0.0", "");
    sandbox.write("other.tf", call("other", "other", "1.0.0"));
    let before = sandbox.files();
    let message = "module.other is not in .tfguard.lock.hcl";

    sandbox
        .tfguard("init -lockfile=readonly")
        .fails()
        .says(message);
    sandbox
        .shell("TFGUARD_MODE=enforce tfguard init")
        .fails()
        .says(message);
    assert!(!sandbox.has(".terraform/modules/other"));
    sandbox
        .shell("TFGUARD_MODE=warn tfguard init")
        .passes()
        .says(message);
    assert_eq!(sandbox.files(), before);

    sandbox
        .tfguard("init")
        .passes()
        .says("locked module.other at 1.0.0");
    sandbox
        .remove("other.tf")
        .tfguard("init")
        .passes()
        .says("took module.other out");
}

#[test]
fn enforce_mode_does_not_let_upgrade_move_the_lock() {
    let sandbox = Sandbox::default();
    let registry = with_a_locked_note(&sandbox);
    let upgrade = "TFGUARD_MODE=enforce tfguard init -upgrade";
    sandbox.shell(upgrade).passes().says_nothing();
    publish(&registry, "note", "1.1.0", "");
    sandbox.shell(upgrade).fails().says("from 1.0.0 to 1.1.0");
    assert!(!sandbox.read(MODULE_LOCK).contains("1.1.0"));
}

#[test]
fn a_release_that_is_gone_stops_init_until_another_is_accepted() {
    let sandbox = Sandbox::default();
    let registry = with_a_locked_note(&sandbox);
    registry.list_module_without_files("acme/note/null", "1.0.0");
    publish(&registry, "note", "1.1.0", "");
    let init = sandbox.tfguard("init").fails().says("cannot get");
    sandbox.follow(&init.never_prints("tfguard-fetches-only"));
    sandbox.tfguard("init").passes();
    sandbox.tfguard("plan").passes().prints("note 1.1.0");
}

#[test]
fn a_branch_stays_on_its_commit_until_upgrade_or_a_pin() {
    let sandbox = Sandbox::default();
    let module = sandbox.git_module("store");
    module.commit(&[("main.tf", &saying("first"))]);
    let source = module.source("main") + "&depth=1";
    sandbox.write("main.tf", projects::call("store", &source));
    sandbox.tfguard("lock").passes();
    let second = module.commit(&[("main.tf", &saying("second"))]);

    sandbox.tfguard("init").passes().says_nothing();
    sandbox
        .tfguard("plan")
        .passes()
        .prints("first")
        .says_nothing();
    sandbox
        .tfguard("check")
        .prints("bare Terraform takes the newest");
    sandbox.tfguard("init -upgrade").passes();
    sandbox.tfguard("plan").passes().prints("second");

    sandbox.tfguard("fix --unsafe").passes();
    assert!(sandbox.read("main.tf").contains(&second));
    sandbox.tfguard("lock --check").passes();
    sandbox
        .tfguard("init -lockfile=readonly")
        .passes()
        .says_nothing();
}

#[test]
fn a_source_that_is_an_expression_is_locked_too() {
    let sandbox = Sandbox::with(Tool::Tofu);
    let registry = sandbox.start_registry();
    publish(&registry, "note", "1.0.0", "");
    let code = format!(
        "variable \"range\" {{\n  default = \"~> 1.0\"\n}}\nlocals {{\n  source = \"{HOST}/acme/note/null\"\n}}\nmodule \"note\" {{\n  source  = local.source\n  version = var.range\n}}\n"
    );
    sandbox.write("main.tf", code).tfguard("lock").passes();
    publish(&registry, "note", "1.1.0", "");
    sandbox.tfguard("init").passes();
    sandbox.tfguard("plan").passes().prints("note 1.0.0");

    sandbox.replace("main.tf", "~> 1.0", "1.1.0");
    sandbox.tfguard("init").passes().says("from 1.0.0 to 1.1.0");
}

#[test]
fn check_sees_a_stale_or_missing_lock_without_a_download() {
    let sandbox = Sandbox::default();
    let registry = with_a_locked_note(&sandbox);
    publish(&registry, "note", "2.0.0", "");
    sandbox.replace("main.tf", "~> 1.0", "~> 2.0");
    registry.take_requests();
    assert_eq!(sandbox.rules_found(), ["stale-module-lock"]);
    sandbox
        .tfguard("lock --check")
        .fails()
        .says("no longer asks for");
    assert_eq!(registry.take_requests(), [""; 0]);
    sandbox.tfguard("lock").passes().says("from 1.0.0 to 2.0.0");
    sandbox.tfguard("check").passes();

    sandbox.remove(MODULE_LOCK).tfguard("check").passes();
    sandbox.write(".tfguard.hcl", "lock_modules = true\n");
    assert_eq!(sandbox.rules_found(), ["missing-module-lock"]);
    sandbox.tfguard("lock --check").fails();
    sandbox.tfguard("lock").passes();
    sandbox.tfguard("check").passes();
}

#[test]
fn roots_that_lock_one_release_share_its_download() {
    let sandbox = Sandbox::default();
    let registry = with_a_locked_note(&sandbox);
    for dir in ["a", "b"] {
        for file in ["main.tf", MODULE_LOCK] {
            sandbox.write(&format!("{dir}/{file}"), sandbox.read(file));
        }
    }
    registry.take_requests();
    sandbox
        .tfguard("lock")
        .passes()
        .says("0 errors in 3 lock files");
    assert_eq!(registry.take_downloads().len(), 1);
}

#[test]
fn a_first_lock_does_not_download_for_each_root() {
    const ROOTS: usize = 9;
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish(&registry, "note", "1.0.0", "");
    for number in 0..ROOTS {
        sandbox.write(&format!("{number}/main.tf"), call("note", "note", "~> 1.0"));
    }
    sandbox.tfguard("lock").passes();
    // Each of at most six workers has Terraform select a release, and the other roots share those downloads.
    assert!(registry.take_downloads().len() <= 6);
    let lock_in = |number: usize| sandbox.read(&format!("{number}/{MODULE_LOCK}"));
    assert!((1..ROOTS).all(|number| lock_in(number) == lock_in(0)));
}

#[test]
fn upgrade_moves_the_lock_with_one_download_of_each_release() {
    let sandbox = Sandbox::default();
    let registry = with_a_locked_note(&sandbox);
    publish(&registry, "note", "1.1.0", "");
    registry.take_requests();
    sandbox
        .tfguard("upgrade --module acme/note/null --yes")
        .passes();
    let mut downloads = registry.take_downloads();
    downloads.sort();
    assert!(
        downloads.is_sorted_by(|first, second| first < second),
        "{downloads:?}"
    );

    publish(&registry, "note", "1.2.0", "");
    sandbox
        .tfguard("init -lockfile=readonly")
        .passes()
        .says_nothing();
    sandbox.tfguard("plan").passes().prints("note 1.1.0");
}

#[test]
fn init_prints_its_downloads_where_bare_terraform_does() {
    let timestamp = regex::Regex::new(r#""@timestamp":"[^"]*""#).unwrap();
    for tool in [Tool::Terraform1_15, Tool::Tofu] {
        let sandbox = Sandbox::with(tool);
        let _registry = with_a_locked_note(&sandbox);
        let lock = sandbox.read(MODULE_LOCK);
        let timeless = |text: &str| timestamp.replace_all(text, "").into_owned();
        for command in ["init", "init -json", "init -upgrade"] {
            let bare = sandbox.terraform(command).passes();
            for is_locked in [true, false] {
                sandbox.remove(".terraform").write(MODULE_LOCK, &lock);
                if !is_locked {
                    sandbox.remove(MODULE_LOCK);
                }
                let guarded = sandbox.tfguard(command).passes();
                assert_eq!(timeless(&guarded.stdout), timeless(&bare.stdout));
                assert_eq!(guarded.stderr, "");
            }
            sandbox.remove(".terraform");
        }
    }
}

#[test]
fn what_tests_run_is_locked_too() {
    for tool in [Tool::Terraform1_15, Tool::Tofu] {
        let sandbox = Sandbox::with(tool);
        let registry = with_a_locked_note(&sandbox);
        let run = |name: &str, arguments: &str| {
            format!("run \"{name}\" {{\n  command = plan\n  module {{\n{arguments}\n  }}\n}}\n")
        };
        let remote = format!("source = \"{HOST}/acme/note/null\"\nversion = \"~> 1.0\"");
        let runs = run("remote", &remote) + &run("local", "source = \"./tests/setup\"");
        sandbox.write(
            "tests/01_a.tftest.hcl",
            runs + &run("again", "source = \"./\""),
        );
        sandbox.write("tests/setup/main.tf", call("inner", "note", "~> 1.0"));
        let check = sandbox.tfguard("lock --check").fails();
        check.says("test.tests.01_a.remote is not in");
        sandbox.tfguard("lock").passes();
        sandbox.tfguard("lock --check").passes();

        publish(&registry, "note", "1.1.0", "");
        sandbox.tfguard("init").passes();
        let test = sandbox.tfguard("test -verbose").passes();
        test.prints("note 1.0.0").never_prints("note 1.1.0");
        sandbox.terraform("init -upgrade").passes();
        sandbox.tfguard("test").fails().says("by the module lock");
    }
}

#[test]
fn a_call_in_a_module_that_is_called_twice_is_listed_and_moves_for_both() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish(&registry, "note", "1.0.0", "");
    sandbox.write("wrap/main.tf", call("note", "note", "~> 1.0"));
    let wrapped = |name| format!("module \"{name}\" {{\n  source = \"./wrap\"\n}}\n");
    sandbox.write("main.tf", wrapped("a") + &wrapped("b"));
    sandbox.init().tfguard("lock").passes();
    publish(&registry, "note", "1.1.0", "");
    sandbox.tfguard("upgrade --all --yes").passes();

    let list = sandbox.tfguard("list --format json").json();
    let modules = list["folders"][0]["modules"].as_array().unwrap();
    for key in ["a.note", "b.note"] {
        let module = modules.iter().find(|it| it["name"] == key).unwrap();
        assert_eq!(module["locked"], "1.1.0", "{key}");
    }
}

#[test]
fn get_installs_the_locked_release_as_init_does() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish(&registry, "note", "1.0.0", "");
    sandbox.write("main.tf", call("note", "note", "~> 1.0"));
    sandbox.tfguard("lock").passes();
    publish(&registry, "note", "1.1.0", "");
    sandbox.tfguard("list").passes().prints("locked at 1.0.0");
    sandbox.tfguard("get").passes();
    sandbox.terraform("plan").passes().prints("note 1.0.0");
}
