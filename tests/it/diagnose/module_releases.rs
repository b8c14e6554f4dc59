//! A module's new release breaks the code, and `heal` finds one that fits.

use crate::sandbox::projects::{KEY, TLS, TLS_3_CODE, requiring};
use crate::sandbox::registry::Registry;
use crate::sandbox::{LOCK, Sandbox, Tool, on_each_tool};

const NAME: &str = "acme/net/any";
pub const SOURCE: &str = "registry.example.test/acme/net/any";
pub const OLD: &str = "variable \"subnets\" {}\n\noutput \"id\" {\n  value = \"a\"\n}\n";
pub const NEW: &str = "variable \"ranges\" {}\n\noutput \"id\" {\n  value = \"a\"\n}\n";
pub const SUBNETS: &str = "  subnets = 1\n";

/// An empty version is left out.
pub fn calling(source: &str, version: &str, arguments: &str) -> String {
    let mut call = format!("module \"net\" {{\n  source  = \"{source}\"\n");
    if !version.is_empty() {
        call += &format!("  version = \"{version}\"\n");
    }
    call + arguments + "}\n"
}

pub fn publish(registry: &Registry, releases: &[(&str, &str)]) {
    for (version, code) in releases {
        registry.publish_module(NAME, version, &[("main.tf", code)]);
    }
}

pub fn commit(sandbox: &Sandbox) {
    let git = "git -c user.name=test -c user.email=test@example.invalid";
    let script = format!("git init -q && git add *.tf && {git} commit -qm step");
    sandbox.shell(&script).passes();
}

/// Terraform 1.15 sees a call's arguments in `init`, and the others in `validate`.
const INIT_AND_VALIDATE: &str = "tfguard init && tfguard validate";

#[test]
fn a_module_that_dropped_a_variable_goes_back_to_its_last_release_with_it() {
    on_each_tool(|sandbox| {
        let registry = sandbox.start_registry();
        publish(&registry, &[("1.0.0", OLD), ("1.4.0", OLD), ("2.0.0", NEW)]);
        sandbox.write("main.tf", calling(SOURCE, "", SUBNETS));
        let run = sandbox.shell(INIT_AND_VALIDATE).fails();
        let run = run.says("acme/net/any 2.0.0) has no variable `subnets`");
        sandbox.follow_with("--yes", &run.says("has no version"));
        assert_eq!(sandbox.read("main.tf"), calling(SOURCE, "~> 1.4", SUBNETS));
        sandbox.terraform("plan").passes();
    });
}

#[test]
fn a_typo_in_a_call_gets_no_advice_and_no_change() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish(&registry, &[("1.0.0", OLD), ("2.0.0", OLD)]);
    sandbox.write("main.tf", calling(SOURCE, "~> 2.0", "  subnet = 1\n"));
    let files = sandbox.files();
    sandbox.tfguard("init").fails().says_nothing();
    let heal = sandbox.tfguard("heal --yes").fails();
    heal.says("look for a mistake");
    assert_eq!(sandbox.files(), files);
}

#[test]
fn an_upgrade_that_fails_names_both_releases_and_the_way_back() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish(&registry, &[("1.4.0", OLD)]);
    let code = calling(SOURCE, ">= 1.0", SUBNETS);
    sandbox.write("main.tf", code).init();
    publish(&registry, &[("2.0.0", NEW)]);
    let init = sandbox.tfguard("init -upgrade").fails();
    let init = init
        .says("moved from 1.4.0 to 2.0.0 in this init")
        .says("write version = \"1.4.0\"");
    sandbox.replace("main.tf", ">= 1.0", "1.4.0").follow(&init);
    sandbox.terraform("plan").passes();
}

#[test]
fn a_tag_that_was_bumped_names_the_one_before_and_goes_back_to_it() {
    let sandbox = Sandbox::default();
    let module = sandbox.git_module("net");
    for (tag, code) in [("v1.0.0", OLD), ("v1.1.0", OLD), ("v2.0.0", NEW)] {
        module.release(tag, &[("main.tf", code)]);
    }
    let at = |tag| calling(&module.source(tag), "", SUBNETS);
    commit(sandbox.write("main.tf", at("v1.0.0")));
    commit(sandbox.write("main.tf", at("v2.0.0")));
    let init = sandbox.tfguard("init").fails();
    init.says("moved from 1.0.0 to 2.0.0 in commit");
    sandbox.tfguard("heal --yes").passes();
    assert_eq!(sandbox.read("main.tf"), at("v1.0.0"));
}

#[test]
fn a_branch_that_dropped_an_output_goes_to_its_last_tag_with_it() {
    on_each_tool(|sandbox| {
        let module = sandbox.git_module("net");
        module.release("v1.0.0", &[("main.tf", OLD)]);
        module.commit(&[("main.tf", "variable \"subnets\" {}\n")]);
        let read = "output \"id\" {\n  value = module.net.id\n}\n";
        sandbox
            .write("main.tf", calling(&module.source("main"), "", SUBNETS))
            .write("outputs.tf", read)
            .init();
        let plan = sandbox.tfguard("plan").fails();
        sandbox.follow_with("--yes", &plan.says("at main) has no output `id`"));
        let pinned = calling(&module.source("v1.0.0"), "", SUBNETS);
        assert_eq!(sandbox.read("main.tf"), pinned);
    });
}

#[test]
fn a_module_that_dropped_a_submodule_goes_back() {
    on_each_tool(|sandbox| {
        let registry = sandbox.start_registry();
        let files = [("main.tf", NEW), ("modules/peer/main.tf", OLD)];
        registry
            .publish_module(NAME, "5.9.0", &files)
            .publish_module(NAME, "6.0.0", &files[..1]);
        let source = format!("{SOURCE}//modules/peer");
        sandbox.write("main.tf", calling(&source, "", SUBNETS));
        let init = sandbox.tfguard("init").fails();
        sandbox.follow_with("--yes", &init.says("6.0.0) has no submodule modules/peer"));
        assert_eq!(sandbox.read("main.tf"), calling(&source, "~> 5.9", SUBNETS));
    });
}

#[test]
fn a_module_whose_own_call_drifted_moves_to_its_release_that_pins_the_call() {
    let dropped_the_submodule = [("main.tf", NEW)];
    let dropped_the_variable = [("main.tf", NEW), ("modules/peer/main.tf", NEW)];
    for new_major in [&dropped_the_submodule[..], &dropped_the_variable] {
        on_each_tool(|sandbox| {
            let registry = sandbox.start_registry();
            let inner = "registry.example.test/acme/peering/any//modules/peer";
            let floating = calling(inner, ">= 5.0", SUBNETS);
            let pinned = calling(inner, "~> 5.0", SUBNETS);
            publish(&registry, &[("1.6.9", &floating), ("1.6.10", &pinned)]);
            let old_major = [("main.tf", OLD), ("modules/peer/main.tf", OLD)];
            registry
                .publish_module("acme/peering/any", "5.9.0", &old_major)
                .publish_module("acme/peering/any", "6.0.0", new_major);
            sandbox.write("main.tf", calling(SOURCE, "1.6.9", ""));
            let run = sandbox.shell(INIT_AND_VALIDATE).fails();
            let run = run.says("acme/peering/any 6.0.0), which does not fit it");
            sandbox.follow_with("--yes", &run.says("asks for \">= 5.0\""));
            assert_eq!(sandbox.read("main.tf"), calling(SOURCE, "1.6.10", ""));
            sandbox.terraform("plan").passes();
        });
    }
}

#[test]
fn a_patch_that_needs_a_newer_terraform_is_kept_out() {
    on_each_tool(|sandbox| {
        let registry = sandbox.start_registry();
        let demanding = format!("terraform {{\n  required_version = \">= 9.0\"\n}}\n{OLD}");
        publish(&registry, &[("1.7.2", OLD), ("1.7.3", &demanding)]);
        sandbox.write("main.tf", calling(SOURCE, "~> 1.7", SUBNETS));
        let init = sandbox.tfguard("init").fails();
        let init = init
            .says("1.7.3), called at main.tf:3, does not accept")
            .never_says(".terraform/modules");
        sandbox.follow_with("--yes", &init);
        let pinned = calling(SOURCE, "~> 1.7, < 1.7.3", SUBNETS);
        assert_eq!(sandbox.read("main.tf"), pinned);
    });
}

#[test]
fn an_exact_version_that_excludes_this_terraform_stays_exact_and_within_the_policy() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    let dated = format!("terraform {{\n  required_version = \"< 0.14\"\n}}\n{OLD}");
    publish(
        &registry,
        &[("0.5.1", &dated), ("0.6.0", OLD), ("0.7.0", OLD)],
    );
    let policy = format!("module \"{SOURCE}\" {{\n  allow = \"< 0.7\"\n}}\n");
    sandbox
        .write(".tfguard.hcl", policy)
        .write("main.tf", calling(SOURCE, "0.5.1", SUBNETS));
    sandbox.tfguard("heal --yes").passes();
    assert_eq!(sandbox.read("main.tf"), calling(SOURCE, "0.6.0", SUBNETS));
}

#[test]
fn a_module_that_needs_another_major_of_a_provider_goes_back_and_the_provider_stays() {
    for (tool, own_constraint) in [(Tool::Terraform1_15, "~> 3.0"), (Tool::Tofu, ">= 3.0")] {
        let sandbox = Sandbox::with(tool);
        let registry = sandbox.start_registry();
        let needing = |version| requiring(&[(TLS, version)]) + KEY;
        publish(&registry, &[("5.0.0", &needing("~> 3.0"))]);
        sandbox
            .write("versions.tf", requiring(&[(TLS, own_constraint)]))
            .write("main.tf", calling(SOURCE, "", ""))
            .init()
            .remove(".terraform");
        let lock = sandbox.read(LOCK);
        publish(&registry, &[("6.0.0", &needing(">= 4.0"))]);
        let init = sandbox.tfguard("init").fails();
        sandbox.follow_with("--yes", &init.says("acme/net/any 6.0.0)"));
        assert_eq!(sandbox.read("main.tf"), calling(SOURCE, "~> 5.0", ""));
        assert_eq!(sandbox.read(LOCK), lock);
    }
}

#[test]
fn a_module_and_its_provider_that_both_moved_are_both_taken_back() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    let old = format!("{OLD}{TLS_3_CODE}");
    publish(
        &registry,
        &[("1.0.0", &old), ("2.0.0", &format!("{NEW}{KEY}"))],
    );
    let root = "provider \"tls\" {}\n".to_owned() + &calling(SOURCE, "", SUBNETS);
    sandbox.write("main.tf", root);
    sandbox.tfguard("heal --yes").passes();
    assert!(sandbox.read("main.tf").contains("version = \"~> 1.0\""));
    assert_eq!(sandbox.locked(TLS), "3.1.0");
}

#[test]
fn a_release_that_no_provider_accepts_is_blamed_on_the_module() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    let unknown_argument = KEY.replace("}", "  colour = \"red\"\n}");
    publish(&registry, &[("3.6.0", KEY), ("3.7.0", &unknown_argument)]);
    sandbox
        .write("main.tf", calling(SOURCE, ">= 3.0", ""))
        .init();
    let validate = sandbox.tfguard("validate").fails();
    sandbox.follow_with("--yes", &validate.says("3.7.0) does not run here"));
    assert_eq!(
        sandbox.read("main.tf"),
        calling(SOURCE, ">= 3.0, < 3.7", "")
    );
}

#[test]
fn a_terraform_that_cannot_run_trials_is_told_so() {
    let sandbox = Sandbox::with(Tool::Terraform0_13);
    let module = sandbox.git_module("net");
    module.release("v2.0.0", &[("main.tf", NEW)]);
    sandbox.write("main.tf", calling(&module.source("main"), "", SUBNETS));
    let heal = sandbox.tfguard("heal --yes").fails();
    heal.says("trials need Terraform 0.14 or newer");

    sandbox.write("main.tf", requiring(&[("hashicorp/random", "~> 3.0")]));
    let upgrade = sandbox.tfguard("upgrade random --to 3.7.2").fails();
    upgrade.prints("trials need Terraform 0.14 or newer");
}

#[test]
fn only_the_calls_that_fail_are_moved_and_one_search_serves_them() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish(&registry, &[("1.0.0", OLD), ("2.0.0", NEW)]);
    let calls = |version| {
        let old = calling(SOURCE, version, SUBNETS);
        let new = calling(SOURCE, "", "  ranges  = 1\n");
        old.replace("net\" {", "a\" {") + &old.replace("net\" {", "b\" {") + &new
    };
    sandbox.write("main.tf", calls(""));
    let heal = sandbox.tfguard("heal --yes").passes();
    assert_eq!(sandbox.read("main.tf"), calls("~> 1.0"));
    assert_eq!(heal.own().matches("trying").count(), 1, "{heal}");
}

#[test]
fn a_release_without_files_is_kept_out() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish(&registry, &[("1.0.0", OLD)]);
    registry.list_module_without_files(NAME, "1.1.0");
    sandbox.write("main.tf", calling(SOURCE, "~> 1.0", SUBNETS));
    let init = sandbox.tfguard("init").fails();
    sandbox.follow_with("--yes", &init.says("its files are gone"));
    let pinned = calling(SOURCE, "~> 1.0, != 1.1.0", SUBNETS);
    assert_eq!(sandbox.read("main.tf"), pinned);
}

#[test]
fn a_registry_that_is_down_or_wants_credentials_gets_no_advice_and_no_change() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    publish(&registry, &[("1.0.0", OLD)]);
    registry.fail_with(401);
    let files = sandbox
        .write("main.tf", calling(SOURCE, "", SUBNETS))
        .files();
    sandbox.tfguard("init").fails().never_says("heal");
    sandbox.tfguard("heal --yes").fails().prints("401");
    assert_eq!(sandbox.files(), files);
}
