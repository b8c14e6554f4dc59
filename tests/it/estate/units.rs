//! `check` accepts the units and stacks that Terragrunt runs, and reads nothing outside the repository.

use super::{INCLUDE, listed, repository, terragrunt, unit};
use crate::sandbox::projects::{PET, RANDOM, requiring};

#[test]
fn a_file_that_is_left_out_of_the_copy_does_not_count() {
    let sandbox = repository();
    let pins = requiring(&[(RANDOM, "~> 2.3")]);
    let config = format!(
        "terraform {{\n  source = \"../modules/pet\"\n  exclude_from_copy = [\"vers*.tf\"]\n}}\n\
         generate \"pins\" {{\n  path = \"pins.tf\"\n  if_exists = \"error\"\n  contents = <<EOT\n{pins}EOT\n}}\n"
    );
    sandbox
        .write("modules/pet/main.tf", PET)
        .write("modules/pet/versions.tf", requiring(&[(RANDOM, ">= 3.6")]))
        .write("live/terragrunt.hcl", config);
    terragrunt(&sandbox, "live", "init").passes();
    sandbox.tfguard("check live").passes();

    sandbox.replace("live/terragrunt.hcl", "vers*.tf", "other.tf");
    sandbox.tfguard("check live").fails();
}

#[test]
fn a_stack_may_copy_a_plain_folder_only_on_request() {
    let sandbox = repository();
    let block = "unit \"notes\" {\n  source = \"../notes\"\n  path = \"notes\"\n  no_validation = true\n}\n";
    sandbox
        .write("notes/readme.txt", "For all units.\n")
        .write("live/terragrunt.stack.hcl", block);
    sandbox.tfguard("check").passes();
    terragrunt(&sandbox, "live", "stack generate").passes();

    sandbox.remove("live/.terragrunt-stack");
    sandbox.replace("live/terragrunt.stack.hcl", "true", "false");
    sandbox
        .tfguard("check")
        .fails()
        .prints("holds no Terragrunt unit");
    terragrunt(&sandbox, "live", "stack generate").fails();
}

#[test]
fn a_version_beside_a_registry_source_pins_it() {
    let sandbox = repository();
    let config = "terraform {\n  source  = \"tfr:///acme/queue/null\"\n  version = \"~> 2.3\"\n}\n";
    sandbox.write("live/terragrunt.hcl", config);
    assert_eq!(sandbox.rules_found(), [""; 0]);
    let module = &listed(&sandbox, "live")["modules"][0];
    assert_eq!(module["version"], "~> 2.3");
    assert_eq!(module["written_at"], "live/terragrunt.hcl:3");
}

#[test]
fn a_catalogs_template_may_include_a_file_of_the_repository_that_uses_it() {
    let sandbox = repository();
    let source = unit("git::https://example.test/a.git?ref=${values.release}");
    sandbox.write("units/a/terragrunt.hcl", INCLUDE.to_owned() + &source);
    sandbox
        .tfguard("check")
        .passes()
        .prints("only Terragrunt can evaluate");
}

#[test]
fn units_that_share_an_expression_each_get_their_own_value_and_place() {
    let sandbox = repository();
    let locals =
        "locals {\n  env = read_terragrunt_config(find_in_parent_folders(\"env.hcl\")).locals\n}\n";
    let source = unit("git::https://example.test/a.git?ref=${local.env.release}");
    sandbox.write("root.hcl", locals.to_owned() + &source);
    let releases = [("a", "v1.0.0"), ("b", "v1.0.0"), ("c", "v2.0.0")];
    for (env, release) in releases {
        sandbox
            .write(
                &format!("{env}/env.hcl"),
                format!("locals {{\n  release = \"{release}\"\n}}\n"),
            )
            .write(&format!("{env}/app/terragrunt.hcl"), INCLUDE);
    }
    for (env, release) in releases {
        let module = &listed(&sandbox, &format!("{env}/app"))["modules"][0];
        assert_eq!(module["version"], release);
        assert_eq!(module["written_at"], format!("{env}/env.hcl:2"));
    }
}

#[test]
fn nothing_from_the_environment_or_from_outside_reaches_a_report() {
    let mut sandbox = repository();
    sandbox.set("JOB_TOKEN", "madeup");
    sandbox
        .write("../outside/text", "madeup")
        .write("../outside/values.tfvars", "a = \"madeup\"\n")
        .write("../outside/locals.hcl", "locals {\n  a = \"madeup\"\n}\n")
        .write(".git/token", "madeup")
        .shell("ln -s ../outside link")
        .passes();
    let readings = [
        r#"get_env("JOB_TOKEN")"#,
        r#"file("../../outside/text")"#,
        r#"file("../link/text")"#,
        r#"file("../.git/token")"#,
        r#"templatefile("../link/text", {})"#,
        r#"read_tfvars_file("../link/values.tfvars")"#,
        r#"read_terragrunt_config("../link/locals.hcl").locals.a"#,
        r#"file(find_in_parent_folders("link/text"))"#,
    ];
    for (index, reading) in readings.iter().enumerate() {
        let source = unit(&format!(
            "git::https://example.test/a.git?ref=${{{reading}}}"
        ));
        sandbox.write(&format!("unit{index}/terragrunt.hcl"), source);
    }
    sandbox.tfguard("check").passes().never_prints("madeup");
    let list = sandbox.tfguard("list --format json").passes();
    assert_eq!(list.stdout.matches("a.git?ref=*\"").count(), readings.len());
}
