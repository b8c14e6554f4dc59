//! `upgrade --module`.

use super::{
    BUCKET, NAME, NAME_AND_ACL, bucket, bucket_source, call, limit, registry_with_buckets,
};
use crate::sandbox::projects::{KEY, PET, RANDOM, TLS, requiring};
use crate::sandbox::{Run, Sandbox, on_each_tool};

fn upgrade(sandbox: &Sandbox, arguments: &str) -> Run {
    sandbox.tfguard(&format!("upgrade --module {} {arguments}", bucket_source()))
}

fn with_acl(call: String) -> String {
    call.replace("}\n", "  acl     = \"private\"\n}\n")
}

#[test]
fn it_moves_where_the_release_fits_and_names_what_is_in_the_way() {
    on_each_tool(|sandbox| {
        let _registry = registry_with_buckets(&sandbox);
        sandbox.write("legacy/main.tf", with_acl(bucket("1.4.0")));
        sandbox.write("web/main.tf", bucket("1.4.0"));
        sandbox.terraform("-chdir=web init").passes();
        let mut expected = sandbox.files();
        let record = sandbox.read("web/.terraform/modules/modules.json");

        upgrade(&sandbox, "--to 2")
            .fails()
            .prints("legacy/main.tf:5")
            .prints("\"acl\"")
            .prints("1.4.0 -> 2.1.0");
        expected.insert(sandbox.path("web/main.tf"), bucket("2.1.0"));
        assert_eq!(sandbox.files(), expected);
        assert_eq!(sandbox.read("web/.terraform/modules/modules.json"), record);
        sandbox
            .terraform("-chdir=web init")
            .passes()
            .prints("2.1.0 for bucket");
    });
}

#[test]
fn each_call_keeps_its_style_and_none_moves_back() {
    let sandbox = Sandbox::default();
    let _registry = registry_with_buckets(&sandbox);
    let styles = [
        ("~> 1.4", "~> 2.1"),
        ("~> 1.4.0", "~> 2.1.0"),
        (">= 1.4, < 2.0", ">= 2.1, < 3.0"),
        ("~> 2.0", "~> 2.0"),
        ("3.0.0-rc1", "3.0.0-rc1"),
    ];
    for (index, (old, _)) in styles.iter().enumerate() {
        sandbox.write(&format!("{index}/main.tf"), bucket(old));
    }
    let before = sandbox.files();
    upgrade(&sandbox, "--to 2.1.0 --diff")
        .passes()
        .prints("+  version = \"~> 2.1.0\"");
    assert_eq!(sandbox.files(), before);

    upgrade(&sandbox, "--to 2.1.0")
        .passes()
        .prints("3.0.0-rc1 is ahead of 2.1.0");
    for (index, (_, new)) in styles.iter().enumerate() {
        assert_eq!(sandbox.read(&format!("{index}/main.tf")), bucket(new));
    }
    upgrade(&sandbox, "--to 2.1.0").passes().never_prints("->");
}

#[test]
fn without_a_target_it_stays_in_the_major() {
    let sandbox = Sandbox::default();
    let _registry = registry_with_buckets(&sandbox);
    sandbox.write("main.tf", bucket("1.4.0"));
    upgrade(&sandbox, "").passes();
    assert_eq!(sandbox.read("main.tf"), bucket("1.10.0"));
    upgrade(&sandbox, "")
        .passes()
        .prints("`--to 2` takes 2.1.0");
}

#[test]
fn a_range_is_narrowed_until_it_selects_the_named_release() {
    let sandbox = Sandbox::default();
    let registry = registry_with_buckets(&sandbox);
    registry.publish_module(BUCKET, "2.2.0", &[("main.tf", "")]);
    sandbox.write("main.tf", bucket("~> 1.4"));
    upgrade(&sandbox, "--to 2.1.0")
        .passes()
        .prints("\"~> 2.1\" would select a later release");
    sandbox
        .terraform("init")
        .passes()
        .prints("2.1.0 for bucket");
}

#[test]
fn a_tag_stays_a_tag_and_a_commit_a_commit() {
    on_each_tool(|sandbox| {
        let module = sandbox.git_module("bucket");
        let old = module.release("v1.0.0", &[("main.tf", NAME_AND_ACL)]);
        let new = module.release("v2.0.0", &[("main.tf", NAME)]);
        let at_commit = |hash: &str, tag: &str| {
            call(&module.source(hash), "")
                .replace(&format!("{hash}\""), &format!("{hash}\" # {tag}"))
        };
        sandbox.write("branch/main.tf", call(&module.source("main"), ""));
        sandbox.write("commit/main.tf", at_commit(&old, "v1.0.0"));
        sandbox.write("tag/main.tf", call(&module.source("v1.0.0&depth=1"), ""));

        let run = sandbox.tfguard(&format!(
            "upgrade --module {} --to v2.0.0",
            module.source("")
        ));
        run.fails().prints("follows a branch");
        assert_eq!(
            sandbox.read("branch/main.tf"),
            call(&module.source("main"), "")
        );
        assert_eq!(sandbox.read("commit/main.tf"), at_commit(&new, "v2.0.0"));
        assert_eq!(
            sandbox.read("tag/main.tf"),
            call(&module.source("v2.0.0&depth=1"), "")
        );
    });
}

#[test]
fn a_call_in_a_shared_module_moves_only_with_every_caller() {
    let sandbox = Sandbox::default();
    let registry = registry_with_buckets(&sandbox);
    let needs_tls_4 = NAME.to_owned() + &requiring(&[(TLS, ">= 4.0")]);
    registry.publish_module(BUCKET, "2.2.0", &[("main.tf", &needs_tls_4)]);
    sandbox.write("modules/site/main.tf", bucket("1.4.0"));
    let site = "module \"site\" {\n  source = \"../modules/site\"\n}\n";
    sandbox.write("new/main.tf", site);
    sandbox.write("old/main.tf", requiring(&[(TLS, "~> 3.0")]) + site);
    let before = sandbox.files();

    upgrade(&sandbox, "--to 2")
        .fails()
        .prints("hashicorp/tls 3.1.0 -> 4.1.0")
        .prints("old, which also runs it");
    upgrade(&sandbox, "--to 2 new")
        .fails()
        .prints("is not among the paths");
    assert_eq!(sandbox.files(), before);
    upgrade(&sandbox, "--to 2.1.0").passes();
    assert_eq!(sandbox.read("modules/site/main.tf"), bucket("2.1.0"));
}

#[test]
fn a_locked_provider_that_is_too_old_moves_along() {
    on_each_tool(|sandbox| {
        let registry = registry_with_buckets(&sandbox);
        let needs_tls_4 = NAME.to_owned() + &requiring(&[(TLS, ">= 4.0")]);
        registry.publish_module(BUCKET, "2.2.0", &[("main.tf", &needs_tls_4)]);
        sandbox
            .write(
                "main.tf",
                bucket("1.4.0") + &requiring(&[(TLS, "~> 3.0")]) + KEY,
            )
            .init();

        upgrade(&sandbox, "--to 2 --yes").passes();
        assert_eq!(sandbox.locked(TLS), "4.1.0");
        sandbox.init().terraform("validate").passes();
    });
}

#[test]
fn the_policy_holds_for_the_release_and_for_what_it_brings() {
    let sandbox = Sandbox::default();
    let registry = registry_with_buckets(&sandbox);
    registry.publish_module(BUCKET, "2.2.0", &[("main.tf", &(NAME.to_owned() + PET))]);
    sandbox.write("main.tf", bucket("~> 1.4"));

    sandbox.write(
        ".tfguard.hcl",
        limit(BUCKET, "allow = \"< 2.0\"\n  reason = \"Wait.\""),
    );
    upgrade(&sandbox, "--to 2")
        .fails()
        .prints("the policy allows only \"< 2.0\" (.tfguard.hcl:2): Wait.");
    sandbox.write(
        ".tfguard.hcl",
        format!("provider \"{RANDOM}\" {{ deny = true }}\n"),
    );
    upgrade(&sandbox, "--to 2")
        .fails()
        .prints("needs hashicorp/random, which the policy denies");
    sandbox.write(".tfguard.hcl", limit(BUCKET, "allow = \"< 2.2\""));
    upgrade(&sandbox, "--to 2").passes();
    assert_eq!(sandbox.read("main.tf"), bucket("~> 2.1, < 2.2"));
}

#[test]
fn a_registry_that_fails_changes_nothing() {
    on_each_tool(|sandbox| {
        let registry = registry_with_buckets(&sandbox);
        registry.list_module_without_files(BUCKET, "2.2.0");
        sandbox.write("main.tf", bucket("1.4.0"));
        upgrade(&sandbox, "--to 2.2").fails().prints("404");
        upgrade(&sandbox, "--to 9")
            .fails()
            .prints("offers no release that fits");
        registry.fail_with(401);
        upgrade(&sandbox, "--to 2")
            .fails()
            .prints("401 Unauthorized");
        assert_eq!(sandbox.read("main.tf"), bucket("1.4.0"));
    });
}

#[test]
fn a_source_must_name_one_module_that_is_called() {
    let sandbox = Sandbox::default();
    sandbox
        .write("a/main.tf", bucket("1.4.0"))
        .write("b/main.tf", call("acme/dns/null", "1.0.0"));
    sandbox
        .tfguard("upgrade --module acme/vpc/aws")
        .exits(2)
        .says("no module or unit here calls acme/vpc/aws");
    sandbox
        .tfguard("upgrade --module 'acme/*'")
        .exits(2)
        .says("name one of them");
    sandbox
        .tfguard("upgrade --module bucket")
        .exits(2)
        .says("is not a remote module");
}

#[test]
fn an_error_in_the_new_release_is_not_laid_at_the_users_code() {
    on_each_tool(|sandbox| {
        let registry = registry_with_buckets(&sandbox);
        let code = format!("{NAME}terraform {{ required_version = \">= 9.0\" }}\n");
        registry.publish_module(BUCKET, "2.2.0", &[("main.tf", &code)]);
        sandbox.write("main.tf", bucket("1.4.0"));
        upgrade(&sandbox, "--to 2")
            .fails()
            .prints("module.bucket, main.tf:2: Unsupported")
            .never_prints("your code");
    });
}

#[test]
fn a_module_that_gets_its_providers_from_callers_moves() {
    on_each_tool(|sandbox| {
        let _registry = registry_with_buckets(&sandbox);
        let entry =
            "random = { source = \"hashicorp/random\", configuration_aliases = [random.west] }";
        let code = format!(
            "terraform {{\nrequired_providers {{\n{entry}\n}}\n}}\nresource \"random_pet\" \"a\" {{ provider = random.west }}\n"
        );
        sandbox
            .write("modules/site/pet.tf", code)
            .write("modules/site/main.tf", bucket("1.4.0"));
        let mut expected = sandbox.files();
        upgrade(&sandbox, "--to 2").passes();
        expected.insert(sandbox.path("modules/site/main.tf"), bucket("2.1.0"));
        assert_eq!(sandbox.files(), expected);
    });
}

#[test]
fn without_a_debug_log_the_releases_are_found_by_plain_runs() {
    let mut sandbox = Sandbox::default();
    let _registry = registry_with_buckets(&sandbox);
    let script = format!("unset TF_LOG\nexec {:?} \"$@\"", sandbox.tool.path());
    let silent = sandbox.write_script("../silent/terraform", &script);
    sandbox
        .set("TFGUARD_TERRAFORM", silent)
        .write("main.tf", bucket("1.4.0"));
    upgrade(&sandbox, "").passes();
    assert_eq!(sandbox.read("main.tf"), bucket("1.10.0"));
    upgrade(&sandbox, "--to 9")
        .fails()
        .prints("offers no release that fits");
}
