//! The table of features agrees with real releases, in `check` and after a failure.

use super::{assert_found, found, requiring_terraform};
use crate::sandbox::projects::call;
use crate::sandbox::{Sandbox, Tool};

const CROSS_VALIDATION: &str = r#"variable "least" {
  default = 1
}
variable "most" {
  default = 4
  validation {
    condition     = var.most >= var.least
    error_message = "The range is empty."
  }
}
"#;
const STARTSWITH: &str = "output \"a\" {\n  value = startswith(\"ab\", \"a\")\n}\n";

/// Each with the minor of Terraform 1 that brought it.
const SAMPLES: [(u32, &str); 10] = [
    (
        1,
        "variable \"a\" {\n  default  = 1\n  nullable = false\n}\n",
    ),
    (
        2,
        "variable \"a\" {\n  default = 1\n  validation {\n    condition     = var.a > 0\n    error_message = \"too small\"\n  }\n}\n",
    ),
    (3, STARTSWITH),
    (
        3,
        "variable \"a\" {\n  default = {}\n  type    = object({ b = optional(string) })\n}\n",
    ),
    (4, "resource \"terraform_data\" \"a\" {}\n"),
    (7, "removed {\n  from = terraform_data.a\n}\n"),
    (
        8,
        "terraform {\n  required_providers {\n    terraform = { source = \"terraform.io/builtin/terraform\" }\n  }\n}\noutput \"a\" {\n  value = provider::terraform::encode_expr(1)\n}\n",
    ),
    (9, CROSS_VALIDATION),
    (
        10,
        "variable \"a\" {\n  default   = 1\n  ephemeral = true\n}\n",
    ),
    (15, "output \"a\" {\n  value = convert(1, string)\n}\n"),
];

#[test]
fn check_and_the_advice_name_the_release_that_terraform_needs() {
    let old = Sandbox::with(Tool::Terraform0_13);
    let middle = Sandbox::with(Tool::Terraform1_5);
    let new = Sandbox::default();
    for (minor, code) in SAMPLES {
        new.write("main.tf", code)
            .write("versions.tf", requiring_terraform(">= 1.0"));
        new.terraform("validate").passes();
        let findings = found(&new, "outgrown-terraform");
        assert!(
            findings[0].ends_with(&format!("needs 1.{minor}")),
            "{findings:?}"
        );

        middle.write("main.tf", code);
        let mut too_old = &middle;
        if minor <= 5 {
            middle.terraform("validate").passes();
            too_old = old.write("main.tf", code);
        }
        too_old
            .tfguard("validate")
            .fails()
            .says(&format!("needs Terraform 1.{minor} or later"));
    }
}

#[test]
fn fix_raises_the_promise_to_the_newest_feature_of_the_tree() {
    let sandbox = Sandbox::default();
    sandbox
        .write("main.tf", call("pool", "./pool") + STARTSWITH)
        .write("versions.tf", requiring_terraform(">= 1.0.0, < 2.0"))
        .write("pool/main.tf", CROSS_VALIDATION);
    assert_found(&sandbox, "outgrown-terraform", &["warning versions.tf:2"]);
    sandbox.tfguard("fix").passes();
    assert_eq!(
        sandbox.read("versions.tf"),
        requiring_terraform(">= 1.9.0, < 2.0")
    );
    assert_found(&sandbox, "outgrown-terraform", &[]);
}

#[test]
fn code_that_no_allowed_release_reads_fails_check() {
    let sandbox = Sandbox::with(Tool::Terraform1_5);
    sandbox
        .write(
            "main.tf",
            call("pool", "./pool") + &requiring_terraform("~> 1.5.0"),
        )
        .write("pool/main.tf", CROSS_VALIDATION);
    sandbox.terraform("init").fails();
    assert_found(
        &sandbox,
        "outgrown-terraform",
        &["error main.tf:1 module.pool"],
    );
}

#[test]
fn code_that_runs_on_an_old_release_stays_green() {
    let sandbox = Sandbox::with(Tool::Terraform1_5);
    let code = r#"output "a" {
  value = [try(issensitive(1), false), "issensitive(1)", { issensitive = 1 }] # issensitive(1)
}
variable "b" {
  default = [1]
  validation {
    condition     = alltrue([for local in var.b : local > 0])
    error_message = "It is ${jsonencode(var.b)}."
  }
}
"#;
    sandbox.write("main.tf", requiring_terraform("~> 1.5.0") + code);
    sandbox.terraform("plan").passes();
    assert!(sandbox.findings().is_empty());

    sandbox.write(
        "more.tf",
        "output \"c\" {\n  value = true ? 1 : issensitive(1)\n}\n",
    );
    sandbox.terraform("plan").passes();
    assert_found(&sandbox, "outgrown-terraform", &["warning"]);
}

#[test]
fn code_for_opentofu_is_measured_by_its_releases() {
    let sandbox = Sandbox::with(Tool::Tofu);
    let code = "output \"a\" {\n  value = [urldecode(\"a\"), issensitive(1)]\n}\n";
    sandbox.write("main.tf", requiring_terraform(">= 1.7") + code);
    sandbox.terraform("validate").passes();
    assert!(sandbox.findings().is_empty());
    sandbox.replace("main.tf", "1.7", "1.6");
    assert!(found(&sandbox, "outgrown-terraform")[0].contains("allows OpenTofu 1.6"));
}

#[test]
fn a_download_that_is_too_new_names_its_terraform_and_a_typo_names_none() {
    let sandbox = Sandbox::with(Tool::Terraform1_5);
    sandbox.write("../pool/main.tf", CROSS_VALIDATION);
    sandbox.write("main.tf", call("pool", &sandbox.publish("../pool")));
    sandbox
        .tfguard("init")
        .fails()
        .says("needs Terraform 1.9 or later");
    sandbox
        .explained_elsewhere("init")
        .prints("needs Terraform 1.9 or later");
    sandbox.run(Tool::Terraform1_15.path(), "init").passes();

    sandbox.write("main.tf", STARTSWITH.replace("\"a\")", "startwith(1))"));
    sandbox.tfguard("validate").fails().says_nothing();
}

#[test]
fn heal_deletes_an_experiment_that_has_ended() {
    let sandbox = Sandbox::default();
    let experiment = "  experiments = [module_variable_optional_attrs]\n";
    let code = format!("terraform {{\n{experiment}}}\n{}", SAMPLES[3].1);
    sandbox.write("main.tf", &code);
    assert_found(
        &sandbox,
        "removed-feature",
        &["warning main.tf:2 Terraform 1.3 removed"],
    );
    sandbox
        .tfguard("init")
        .fails()
        .says("1.3 removed the experiment");
    sandbox.tfguard("heal --yes").passes();
    assert_eq!(sandbox.read("main.tf"), code.replace(experiment, ""));
}

#[test]
fn rules_tells_which_warnings_fail_check() {
    let sandbox = Sandbox::default();
    let level_of = |rule: &str| {
        let table = sandbox.tfguard("rules").passes().stdout;
        let line = table.lines().find(|line| line.starts_with(rule)).unwrap();
        line.split_whitespace().nth(1).unwrap().to_owned()
    };
    assert_eq!(level_of("quoted-type"), "error*");
    assert_eq!(level_of("outgrown-provider"), "warning");
    sandbox.write(
        ".tfguard.hcl",
        "rule \"quoted-type\" { level = \"warning\" }\n",
    );
    assert_eq!(level_of("quoted-type"), "warning");
}
