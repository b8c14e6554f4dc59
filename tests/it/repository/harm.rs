//! No edit breaks another root or unit, or moves its versions.

use super::{generating, repository, unit};
use crate::sandbox::Sandbox;
use crate::sandbox::projects::{PET, call, requiring};

#[track_caller]
fn still_plans_on(sandbox: &Sandbox, dir: &str, version: &str) {
    sandbox.terraform(&format!("-chdir={dir} init")).passes();
    sandbox.terraform(&format!("-chdir={dir} plan")).passes();
    assert_eq!(sandbox.locked_in(dir, "hashicorp/random").unwrap(), version);
}

#[test]
fn a_floor_fits_the_oldest_caller_whichever_paths_are_given() {
    for paths in ["", "--resolve", "modules/pet", "modules/pet new"] {
        let sandbox = repository();
        sandbox.write("modules/pet/main.tf", PET);
        for (dir, version) in [("old", "2.3.0"), ("new", "3.7.2")] {
            sandbox.write(&format!("{dir}/main.tf"), call("pet", "../modules/pet"));
            sandbox.lock_random_in(dir, version);
        }
        sandbox
            .tfguard(&format!("fix {paths}"))
            .passes()
            .never_says("asking");
        assert_eq!(
            sandbox.read("modules/pet/versions.tf"),
            requiring(&[("hashicorp/random", ">= 2.1")])
        );
        still_plans_on(&sandbox, "old", "2.3.0");
    }
}

#[test]
fn a_lower_bound_spares_those_whose_source_may_lead_back_here() {
    let sources = [
        ("main.tf", "TOP/modules/pet"),
        ("main.tf", "git::file://TOP//modules/pet?ref=main"),
        ("main.tf", "${local.modules}/pet"),
        ("terragrunt.hcl", "file://${get_repo_root()}/modules//pet"),
        (
            "terragrunt.hcl",
            "git::https://example.test/infra.git//modules/pet",
        ),
    ];
    let look_alikes = [
        ("main.tf", "git::file://TOP//modules/pet?ref=v1.0.0"),
        ("main.tf", "${local.modules}/other"),
        (
            "terragrunt.hcl",
            "git::https://example.test/infra.git//modules/other",
        ),
    ];
    let needs_random_3 = "ephemeral \"random_password\" \"a\" {\n  length = 8\n}\n";
    let gets_a_bound = |(name, source): (&str, &str)| {
        let sandbox = repository();
        let source = source.replace("TOP/", sandbox.path("").to_str().unwrap());
        let code = if name == "main.tf" {
            call("pet", &source)
        } else {
            unit(&source)
        };
        sandbox
            .write(&format!("old/{name}"), code)
            .lock_random_in("old", "2.3.0");
        sandbox
            .write("new/main.tf", call("pet", "../modules/pet"))
            .lock_random_in("new", "3.7.2");
        sandbox
            .write("modules/pet/main.tf", needs_random_3)
            .tfguard("fix modules")
            .passes();
        sandbox.has("modules/pet/versions.tf")
    };
    assert_eq!(sources.map(gets_a_bound), [false; 5]);
    assert_eq!(look_alikes.map(gets_a_bound), [true; 3]);
}

#[test]
fn outside_git_a_module_below_modules_still_finds_its_callers() {
    let sandbox = Sandbox::default();
    sandbox.write(
        "modules/pet/main.tf",
        format!("provider \"random\" {{}}\n{PET}"),
    );
    sandbox
        .write("old/main.tf", call("pet", "../modules/pet"))
        .lock_random_in("old", "2.3.0");
    sandbox
        .shell("cd modules/pet && tfguard init && tfguard plan")
        .passes();
    still_plans_on(&sandbox, "old", "2.3.0");
}

#[test]
fn a_unit_with_its_own_code_is_pinned_beside_what_it_generates() {
    let sandbox = repository();
    let generated = generating(
        "versions",
        "terraform {\n  required_version = \">= 1.0\"\n}\n",
    );
    sandbox
        .write("live/main.tf", PET)
        .write("live/terragrunt.hcl", generated);
    sandbox
        .lock_random_in("live", "2.3.0")
        .tfguard("fix")
        .passes()
        .says("pinned");
    sandbox
        .remove("live/.terraform.lock.hcl")
        .bare_terragrunt_in("live", "plan")
        .passes();
    assert_eq!(
        sandbox.locked_in("live", "hashicorp/random").unwrap(),
        "2.3.0"
    );
}

#[test]
fn a_floor_agrees_with_the_pin_that_cures() {
    let sandbox = repository();
    sandbox
        .write_helm_2_module("modules/addon")
        .remove("modules/addon/versions.tf");
    sandbox.write("main.tf", call("addon", "./modules/addon"));
    sandbox.tfguard("fix");
    assert!(sandbox.read("versions.tf").contains("\"~> 2.12\""));
    sandbox.init().terraform("validate").passes();
}

#[test]
fn a_pin_goes_into_no_file_that_another_root_links_to() {
    let sandbox = repository();
    sandbox.write("new/providers.tf", requiring(&[("hashicorp/random", "")]));
    sandbox
        .write("new/main.tf", PET)
        .lock_random_in("new", "3.7.2");
    sandbox
        .write("old/main.tf", PET)
        .lock_random_in("old", "2.3.0");
    sandbox
        .shell("ln -s ../new/providers.tf old/providers.tf")
        .passes();

    sandbox
        .tfguard("-chdir=new init")
        .passes()
        .says("hashicorp/random 2.3.0, which old has locked");
    sandbox
        .tfguard("fix new")
        .fails()
        .prints("which old has locked");
    still_plans_on(&sandbox, "old", "2.3.0");
}

#[test]
fn the_shim_leaves_a_linked_file_to_fix_even_if_the_pin_suits_all() {
    let sandbox = repository();
    sandbox.write("a/providers.tf", requiring(&[("hashicorp/random", "")]));
    for dir in ["a", "b"] {
        sandbox
            .write(&format!("{dir}/main.tf"), PET)
            .lock_random_in(dir, "3.7.2");
    }
    sandbox
        .shell("ln -s ../a/providers.tf b/providers.tf")
        .passes();
    sandbox
        .tfguard("-chdir=a init")
        .passes()
        .says("b runs this code too")
        .never_says("pinned hashicorp");

    sandbox
        .tfguard("fix")
        .passes()
        .says("pinned hashicorp/random");
    still_plans_on(&sandbox, "b", "3.7.2");
}

#[test]
fn a_called_folder_with_a_backend_gets_no_pin_that_shuts_out_its_caller() {
    let sandbox = repository();
    sandbox.write(
        "both/main.tf",
        format!("terraform {{\n  backend \"local\" {{}}\n}}\n{PET}"),
    );
    sandbox.lock_random_in("both", "3.7.2");
    sandbox.write("caller/main.tf", call("both", "../both"));
    sandbox.lock_random_in("caller", "2.3.0");

    sandbox.tfguard("-chdir=both init").passes();
    sandbox.tfguard("fix");
    still_plans_on(&sandbox, "caller", "2.3.0");
    still_plans_on(&sandbox, "both", "3.7.2");
}

#[test]
fn a_source_gets_no_block_beside_the_one_that_its_unit_generates() {
    let sandbox = repository();
    let versions = generating("pins", &requiring(&[("hashicorp/random", "~> 3.6")]));
    sandbox.write(
        "pet/main.tf",
        PET.to_owned() + "resource \"null_resource\" \"this\" {}\n",
    );
    sandbox.write("live/terragrunt.hcl", unit("../pet") + &versions);
    sandbox.bare_terragrunt_in("live", "plan").passes();

    sandbox.tfguard("fix").passes();
    assert!(sandbox.read("live/terragrunt.hcl").contains("\"~> 3.2\""));
    assert!(!sandbox.has("pet/versions.tf"));
    sandbox.bare_terragrunt_in("live", "plan").passes();
}

#[test]
fn what_only_terragrunt_can_tell_is_said_and_not_written_over() {
    let sandbox = repository();
    let hidden = generating("pins", "${run_cmd(\"sh\", \"-c\", \"touch ran\")}\n");
    sandbox.write("pet/main.tf", PET);
    sandbox.write("live/terragrunt.hcl", unit("../pet") + &hidden);
    sandbox.lock_random_in("live", "3.7.2");
    let files = sandbox.files();

    sandbox.tfguard("check").never_prints("`tfguard fix` fixes");
    let run = sandbox.tfguard("fix");
    insta::assert_snapshot!(sandbox.transcript(&run));
    assert_eq!(sandbox.files(), files);
}

#[test]
fn a_unit_whose_source_is_chosen_at_run_time_keeps_its_version_under_each_choice() {
    let sandbox = repository();
    let source = "${get_env(\"NEXT\", \"\") == \"\" ? \"../current\" : \"../next\"}";
    sandbox
        .write("live/terragrunt.hcl", unit(source))
        .lock_random_in("live", "2.3.0");
    sandbox
        .write("current/main.tf", PET)
        .write("next/main.tf", PET);
    sandbox
        .write("trial/main.tf", call("pet", "../next"))
        .lock_random_in("trial", "3.7.2");

    sandbox.tfguard("fix");
    assert!(sandbox.read("next/versions.tf").contains("\">= 2.1\""));
    sandbox
        .shell("cd live && NEXT=1 TG_TF_PATH=terraform terragrunt plan")
        .passes();
}

#[test]
fn a_generated_pin_does_not_move_under_a_unit_that_stays() {
    let sandbox = repository();
    let pins = generating("pins", &requiring(&[("hashicorp/random", "~> 2.3")]));
    sandbox
        .write("pet/main.tf", PET)
        .write("root.hcl", unit("../pet") + &pins);
    for dir in ["moves", "stays"] {
        sandbox.write(
            &format!("{dir}/terragrunt.hcl"),
            "include {\n  path = \"../root.hcl\"\n}\n",
        );
        sandbox.lock_random_in(dir, "2.3.0");
    }
    let files = sandbox.files();
    sandbox
        .tfguard("upgrade random --to 3 --yes moves")
        .fails()
        .prints("stays");
    assert_eq!(sandbox.files(), files);
}

#[test]
fn a_pin_goes_into_no_file_that_git_ignores() {
    let sandbox = repository();
    sandbox.write(".gitignore", ".terraform/\nlocal.tf\n");
    sandbox.write("local.tf", requiring(&[("hashicorp/random", "")]));
    let files = sandbox.write("main.tf", PET).init().files();
    sandbox
        .tfguard("fix")
        .fails()
        .prints("local.tf is ignored by git");
    assert_eq!(sandbox.files(), files);
}
