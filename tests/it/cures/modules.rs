//! A module's release destroys or breaks something, or its source is miswritten.

use super::{ARCHIVE, archive_call, commit, publish_archive};
use crate::sandbox::Sandbox;
use crate::sandbox::backend::HttpBackend;
use crate::sandbox::projects::{KEY, TLS, call, requiring};

const TWO: &str = "  shelves = 2\n";

#[test]
fn a_bump_that_renames_a_resource_is_named_and_taken_back() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish_archive(&registry, "1.4.0", "shelves", "store");
    publish_archive(&registry, "1.5.0", "shelves", "shelf");
    commit(sandbox.write("main.tf", archive_call("1.4.0", TWO)).apply());
    commit(sandbox.replace("main.tf", "1.4.0", "1.5.0").init());
    let plan = sandbox.tfguard("plan").passes();
    sandbox.follow_with(
        "--yes",
        &plan.says("module.archive moved from 1.4.0 to 1.5.0"),
    );
    assert_eq!(sandbox.read("main.tf"), archive_call("1.4.0", TWO));
    sandbox.terraform("plan -detailed-exitcode").passes();
}

#[test]
fn a_locked_range_shuts_out_only_the_release_that_destroys() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish_archive(&registry, "1.4.0", "shelves", "store");
    sandbox.write("main.tf", archive_call("~> 1.4", TWO));
    sandbox.tfguard("lock").passes();
    commit(sandbox.apply());
    publish_archive(&registry, "1.5.0", "shelves", "shelf");
    sandbox.tfguard("init -upgrade").passes();
    commit(&sandbox).tfguard("heal --yes -- plan").passes();
    let excluding = archive_call("~> 1.4, != 1.5.0", TWO);
    assert_eq!(sandbox.read("main.tf"), excluding);

    publish_archive(&registry, "1.5.1", "shelves", "store");
    sandbox.tfguard("init -upgrade").passes().prints("1.5.1");
    sandbox.tfguard("plan -detailed-exitcode").passes();
}

#[test]
fn without_a_lock_no_later_release_may_destroy_again() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish_archive(&registry, "1.4.0", "shelves", "store");
    commit(sandbox.write("main.tf", archive_call("1.4.0", TWO)).apply());
    publish_archive(&registry, "1.5.0", "shelves", "shelf");
    sandbox.replace("main.tf", "1.4.0", "~> 1.4");
    sandbox.terraform("init -upgrade").passes();
    commit(&sandbox).tfguard("heal --yes -- plan").passes();

    publish_archive(&registry, "1.5.1", "shelves", "shelf");
    sandbox.terraform("init -upgrade").passes();
    sandbox.terraform("plan -detailed-exitcode").passes();
}

#[test]
fn fewer_instances_beside_a_harmless_bump_are_not_laid_to_it() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish_archive(&registry, "1.4.0", "shelves", "store");
    publish_archive(&registry, "1.5.0", "shelves", "store");
    commit(sandbox.write("main.tf", archive_call("1.4.0", TWO)).apply());
    sandbox
        .write("main.tf", archive_call("1.5.0", "  shelves = 1\n"))
        .init();
    sandbox
        .tfguard("plan")
        .passes()
        .prints("1 to destroy")
        .says_nothing();
}

#[test]
fn no_release_is_taken_that_drops_what_the_state_holds() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish_archive(&registry, "1.2.0", "shelves", "store");
    commit(
        sandbox
            .write("main.tf", archive_call(">= 1.0", TWO))
            .apply(),
    );
    publish_archive(&registry, "2.0.0", "shelves", "shelf");
    publish_archive(&registry, "3.0.0", "size", "shelf");
    let heal = sandbox.remove(".terraform").tfguard("heal --yes").passes();
    heal.says("2.0.0 fails too: the plan would destroy module.archive.terraform_data.store[0]");
    assert_eq!(sandbox.read("main.tf"), archive_call(">= 1.0, < 2.0", TWO));
}

#[test]
fn a_deletion_that_the_user_has_written_does_not_stop_a_cure() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish_archive(&registry, "1.2.0", "shelves", "store");
    sandbox
        .write("main.tf", archive_call(">= 1.0", TWO))
        .apply();
    publish_archive(&registry, "2.0.0", "size", "store");
    sandbox
        .replace("main.tf", "= 2", "= 1")
        .remove(".terraform");
    let heal = sandbox.tfguard("heal --yes").passes();
    heal.says("destroys module.archive.terraform_data.store[1] on every release that works");
}

#[test]
fn of_two_modules_in_conflict_the_one_that_has_not_run_moves() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    let releases = [
        ("archive", "5.0.0", "< 5.0"),
        ("archive", "6.0.0", "~> 4.0"),
        ("gate", "2.3.0", "< 4.0"),
        ("gate", "2.4.0", "< 5.0"),
    ];
    for (name, version, tls) in releases {
        let code = requiring(&[(TLS, tls)]) + KEY;
        registry.publish_module(&format!("acme/{name}/any"), version, &[("main.tf", &code)]);
    }
    let gate = |version| archive_call(version, "").replace("archive", "gate");
    sandbox
        .write("archive.tf", archive_call("6.0.0", ""))
        .init();
    sandbox
        .write("gate.tf", gate("2.3.0"))
        .tfguard("heal --yes")
        .passes();
    assert_eq!(sandbox.read("archive.tf"), archive_call("6.0.0", ""));
    assert_eq!(
        (sandbox.read("gate.tf"), sandbox.locked(TLS)),
        (gate("2.4.0"), "4.1.0".into())
    );
}

#[test]
fn a_module_that_a_download_calls_is_named_when_it_has_moved() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish_archive(&registry, "4.0.0", "shelves", "store");
    let outer =
        archive_call(">= 3.0", "") + "output \"size\" {\n  value = module.archive.size\n}\n";
    registry.publish_module("acme/gallery/any", "1.0.0", &[("main.tf", &outer)]);
    sandbox
        .write(
            "main.tf",
            archive_call("1.0.0", "").replace("archive", "gallery"),
        )
        .init();
    sandbox
        .tfguard("validate")
        .fails()
        .says("acme/archive/any 4.0.0), which does not fit it");
    let heal = sandbox.tfguard("heal --yes").fails();
    heal.says("acme/archive/any 4.0.0").never_says("mistake");
}

#[test]
fn a_checkout_that_still_works_locks_what_a_download_calls() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish_archive(&registry, "3.0.0", "shelves", "store");
    let outer = archive_call(">= 3.0", TWO);
    registry.publish_module("acme/gallery/any", "1.0.0", &[("main.tf", &outer)]);
    let code = archive_call("1.0.0", "").replace("archive", "gallery");
    sandbox.write("old/main.tf", &code).write("main.tf", &code);
    sandbox.terraform("-chdir=old init").passes();
    publish_archive(&registry, "4.0.0", "racks", "store");
    let advice = "in a checkout that still works, run `tfguard lock`";
    sandbox.tfguard("init").fails().says(advice);
    sandbox.tfguard("heal --yes").fails().says(advice);

    sandbox.tfguard("lock old").passes();
    sandbox.write(".tfguard.lock.hcl", sandbox.read("old/.tfguard.lock.hcl"));
    sandbox.tfguard("init").passes();
    sandbox.tfguard("plan").passes();
}

#[test]
fn a_subfolder_after_the_ref_is_put_before_it() {
    let sandbox = Sandbox::default();
    let module = sandbox.git_module("catalog");
    module.release("v1.2.0", &[("mailbox/main.tf", "locals {}\n")]);
    sandbox.write("main.tf", call("inbox", &module.source("v1.2.0//mailbox")));
    let init = sandbox.tfguard("init").fails();
    init.says("//mailbox?ref=v1.2.0").never_says("set ref to");
    sandbox.tfguard("heal --yes").passes();
    let right = module.source("") + "//mailbox?ref=v1.2.0";
    assert_eq!(sandbox.read("main.tf"), call("inbox", &right));
}

#[test]
fn a_backend_that_init_has_not_reached_yet_still_protects_its_resources() {
    let (sandbox, backend) = (Sandbox::default(), HttpBackend::start());
    let registry = sandbox.start_registry();
    publish_archive(&registry, "1.2.0", "shelves", "store");
    let code = archive_call(">= 1.0", TWO);
    commit(
        sandbox
            .write("backend.tf", backend.block())
            .write("main.tf", &code)
            .apply(),
    );
    publish_archive(&registry, "2.0.0", "shelves", "shelf");
    publish_archive(&registry, "3.0.0", "size", "shelf");
    for command in ["heal --yes", "heal --all --yes"] {
        sandbox
            .remove(".terraform")
            .write("main.tf", &code)
            .tfguard(command)
            .passes();
        assert_eq!(sandbox.read("main.tf"), archive_call(">= 1.0, < 2.0", TWO));
    }
}

#[test]
fn a_bump_that_cannot_go_back_gets_its_moved_block() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish_archive(&registry, "1.4.0", "shelves", "store");
    publish_archive(&registry, "2.0.0", "shelves", "shelf");
    commit(sandbox.write("main.tf", archive_call("1.4.0", TWO)).apply());
    sandbox.write(
        ".tfguard.hcl",
        format!("module \"{ARCHIVE}\" {{\n  allow = \">= 2.0\"\n}}\n"),
    );
    sandbox.replace("main.tf", "1.4.0", "2.0.0").init();
    sandbox.tfguard("heal --yes -- plan").passes();
    assert!(sandbox.read("main.tf").contains("2.0.0"));
    sandbox.terraform("plan").passes().prints("0 to destroy");
}
