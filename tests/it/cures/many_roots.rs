//! `heal --all`, roots that share a file, and Terragrunt's units.

use super::{archive_call, commit, publish_archive};
use crate::sandbox::projects::{TLS, call, requiring};
use crate::sandbox::{Sandbox, installed};

const TWO: &str = "  shelves = 2\n";

#[test]
fn roots_with_one_cause_share_a_search_and_the_others_stay_untouched() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    for minor in 0..6 {
        let variable = if minor < 2 { "shelves" } else { "size" };
        publish_archive(&registry, &format!("1.{minor}.0"), variable, "store");
    }
    for (root, arguments) in [("billing", TWO), ("mail", ""), ("search", TWO)] {
        sandbox.write(
            &format!("{root}/main.tf"),
            archive_call("~> 1.0", arguments),
        );
    }
    let heal = commit(&sandbox).tfguard("heal --all --yes").passes();
    let heal = heal.says("2 of 3 roots failed, and 2 of those pass now");
    let own = heal.own();
    let (_, second) = own.split_once("healing search").unwrap();
    assert_eq!(second.matches("trying").count(), 1, "{heal}");
    for root in ["billing", "search"] {
        assert_eq!(
            sandbox.read(&format!("{root}/main.tf")),
            archive_call("~> 1.0, < 1.2", TWO)
        );
    }
    assert_eq!(sandbox.path("mail").read_dir().unwrap().count(), 1);
    sandbox
        .tfguard("heal --all")
        .passes()
        .says("nothing to heal");
}

#[test]
fn a_root_without_a_cure_fails_the_run_and_does_not_stop_the_others() {
    let sandbox = Sandbox::default();
    sandbox.write(
        "broken/main.tf",
        "terraform {\n  backend \"local\" {}\n}\n\noutput \"a\" {\n  value = var.none\n}\n",
    );
    sandbox.write(
        "old/main.tf",
        "terraform {\n  backend \"local\" {}\n}\n\nvariable \"a\" {\n  type = \"map\"\n}\n",
    );
    let heal = commit(&sandbox).tfguard("heal --all --yes").fails();
    heal.says("still fails: tfguard -chdir=broken heal");
    assert!(!sandbox.read("old/main.tf").contains("\"map\""));
}

#[test]
fn a_call_that_two_roots_share_moves_only_if_neither_works() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    for (version, tls) in [("1.0.0", ">= 3.0"), ("2.0.0", ">= 4.0")] {
        let code = requiring(&[(TLS, tls)]);
        registry.publish_module("acme/archive/any", version, &[("main.tf", &code)]);
    }
    let root =
        |tls| requiring(&[(TLS, tls)]) + "provider \"tls\" {}\n" + &call("shared", "../shared");
    sandbox
        .write("prod/main.tf", root("~> 3.0"))
        .write("dev/main.tf", root("~> 4.0"));
    let files = commit(sandbox.write("shared/main.tf", archive_call("2.0.0", ""))).files();
    sandbox
        .tfguard("-chdir=prod heal --yes")
        .fails()
        .says("which works as it is");
    assert_eq!(sandbox.files(), files);

    let heal = sandbox
        .write("dev/main.tf", root("~> 3.0"))
        .tfguard("-chdir=prod heal --yes");
    heal.passes().says("shares the edit, and passes with it");
    assert_eq!(sandbox.read("shared/main.tf"), archive_call("1.0.0", ""));
}

#[test]
fn a_units_source_moves_and_no_advice_edits_the_cache() {
    let mut sandbox = Sandbox::default();
    std::os::unix::fs::symlink(
        installed("bin/terragrunt"),
        sandbox.root.join("bin/terragrunt"),
    )
    .unwrap();
    let tfguard = sandbox.root.join("bin/tfguard");
    sandbox
        .set("TG_TF_PATH", tfguard)
        .set("TG_NON_INTERACTIVE", "true");
    let module = sandbox.git_module("catalog");
    for (tag, core) in [("v1.2.0", "< 1.0"), ("v1.3.0", ">= 1.0")] {
        let code = format!("terraform {{\n  required_version = \"{core}\"\n}}\n");
        module.release(tag, &[("main.tf", &code)]);
    }
    let unit = |tag| format!("terraform {{\n  source = \"{}\"\n}}\n", module.source(tag));
    commit(sandbox.write("terragrunt.hcl", unit("v1.2.0")));
    let init = sandbox.shell("terragrunt init").fails();
    init.prints("take another release of the unit's source")
        .never_prints("allow it at");
    sandbox.tfguard("heal --yes").passes();
    assert_eq!(sandbox.read("terragrunt.hcl"), unit("v1.3.0"));
}
