//! A folder's role follows from how the repository uses it, whoever asks and from wherever.

use super::{generating, repository, unit};
use crate::sandbox::Sandbox;
use crate::sandbox::projects::{PET, call, requiring};

const VARIABLE: &str = "variable \"name\" {\n  default = \"x\"\n}\n";
const BACKEND: &str = "terraform {\n  backend \"local\" {}\n}\n";
const PROVIDER: &str = "provider \"random\" {}\n";

fn with_a_folder_for_each_reason() -> Sandbox {
    let sandbox = repository();
    let calls = call("a", "../called") + &call("b", "../called-with-backend");
    let files = [
        (".tfguard.hcl", "reusable = [\"named\"]\n"),
        ("named/main.tf", BACKEND),
        ("unit/terragrunt.hcl", &unit("../source")),
        ("source/main.tf", BACKEND),
        ("caller/main.tf", &calls),
        ("called/main.tf", PROVIDER),
        ("called/example.tfvars", ""),
        ("called-with-backend/main.tf", BACKEND),
        ("modules/with-backend/main.tf", BACKEND),
        ("modules/with-provider/main.tf", PROVIDER),
        ("modules/with-state/main.tf", VARIABLE),
        ("modules/with-state/terraform.tfstate", ""),
        ("modules/with-lock/main.tf", PET),
        ("with-lock/main.tf", VARIABLE),
        ("with-tfvars/main.tf", VARIABLE),
        ("with-tfvars/prod.tfvars", ""),
        ("with-variables/main.tf", VARIABLE),
    ];
    for (path, text) in files {
        sandbox.write(path, text);
    }
    sandbox.lock_random_in("modules/with-lock", "3.7.2");
    sandbox.lock_random_in("with-lock", "3.7.2");
    sandbox
}

#[test]
fn the_first_reason_that_applies_gives_the_role() {
    let mut table = String::new();
    for folder in with_a_folder_for_each_reason().listed_folders() {
        table += &format!("{} {} {}\n", folder["path"], folder["role"], folder["why"]);
    }
    insta::assert_snapshot!(table);
}

#[test]
fn a_folder_has_the_same_role_when_it_is_named_and_when_the_command_starts_in_it() {
    let sandbox = with_a_folder_for_each_reason();
    for folder in sandbox.listed_folders() {
        let path = folder["path"].as_str().unwrap();
        let named = sandbox.tfguard(&format!("list --format json {path}"));
        let inside = sandbox.shell(&format!("cd {path} && tfguard list --format json"));
        assert_eq!(named.json()["folders"][0]["role"], folder["role"], "{path}");
        assert_eq!(
            inside.json()["folders"][0]["role"],
            folder["role"],
            "{path}"
        );
    }
}

#[test]
fn a_plan_in_a_called_module_writes_no_cap() {
    let sandbox = repository();
    sandbox.write("shared/main.tf", [PROVIDER, PET].concat());
    sandbox.write("live/main.tf", call("pet", "../shared"));
    sandbox.tfguard("-chdir=shared init").passes();
    sandbox
        .tfguard("-chdir=shared plan")
        .passes()
        .never_says("pinned");
    assert!(!sandbox.has("shared/versions.tf"));
}

#[test]
fn text_that_units_generate_is_judged_in_them_and_not_as_a_module() {
    let sandbox = repository();
    let versions = requiring(&[("hashicorp/random", "~> 3.6")]) + "provider \"null\" {}\n";
    let generate = generating("versions", "${file(\"../common/versions.tf\")}\n");
    sandbox.write("common/versions.tf", versions);
    sandbox.write("pet/main.tf", PET);
    sandbox.write("live/terragrunt.hcl", unit("../pet") + &generate);

    let paths: Vec<_> = sandbox
        .listed_folders()
        .iter()
        .map(|folder| folder["path"].clone())
        .collect();
    assert_eq!(paths, ["live", "pet"]);
    assert_eq!(sandbox.rules_found(), ["unpinned-provider"]);
    sandbox
        .tfguard("check common")
        .fails()
        .prints("hashicorp/null is not pinned");
}

#[test]
fn the_debug_log_tells_why() {
    let mut sandbox = with_a_folder_for_each_reason();
    sandbox.write(".tfguardignore", "with-tfvars\n");
    let run = sandbox.set("TFGUARD_LOG", "debug").tfguard("check");
    let has_line = |parts: [&str; 2]| {
        run.stderr
            .lines()
            .any(|line| parts.iter().all(|part| line.contains(part)))
    };
    assert!(
        has_line(["project/called ", "because caller calls it"]),
        "{run}"
    );
    assert!(
        has_line(["project/with-tfvars ", ".tfguardignore"]),
        "{run}"
    );
}
