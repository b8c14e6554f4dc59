//! The default `check` fails on legacy code exactly where Terraform does.

use crate::sandbox::projects::call;
use crate::sandbox::{Sandbox, on_each_tool};

const INNER: &str = "resource \"terraform_data\" \"a\" {}\n";

fn output(value: &str) -> String {
    format!("output \"a\" {{\n  value = {value}\n}}\n")
}

#[test]
fn check_fails_where_a_plan_does() {
    let reaching = |value: &str| call("inner", "../inner") + &output(value);
    let cases = [
        (
            "variable \"a\" {\n  type    = \"string\"\n  default = \"\"\n}\n".to_owned(),
            true,
        ),
        ("locals {\n  unused = list(1)\n}\n".into(), true),
        (
            "resource \"terraform_data\" \"a\" {\n  count = 0\n  input = map(\"a\", 1)\n}\n".into(),
            true,
        ),
        (reaching("module.inner.terraform_data.a.id"), true),
        (
            output("[try(list(1), 1), true ? [] : list(1), [for a in [] : list(a)]]"),
            false,
        ),
        (
            reaching(
                "[try(module.inner.terraform_data.a.id, 1), \"module.inner.terraform_data.a.id\"]",
            ),
            false,
        ),
    ];
    on_each_tool(|sandbox| {
        sandbox.write("inner/main.tf", INNER);
        for (code, fails) in &cases {
            sandbox.write("app/main.tf", code);
            sandbox.terraform("-chdir=app get");
            sandbox
                .terraform("-chdir=app plan")
                .exits(i32::from(*fails));
            sandbox
                .tfguard("check")
                .exits(i32::from(*fails))
                .never_prints("0 errors and 0 warnings");
        }
    });
}

#[test]
fn code_for_an_old_terraform_and_a_teams_own_level_stay_warnings() {
    let legacy = "variable \"a\" {\n  type    = \"string\"\n  default = \"\"\n}\n".to_owned()
        + &output("list(1)");
    let requiring = |version: &str| {
        call("old", "./old") + &format!("terraform {{\n  required_version = \"{version}\"\n}}\n")
    };
    let sandbox = Sandbox::with(crate::sandbox::Tool::Terraform0_13);
    sandbox
        .write("old/main.tf", legacy)
        .write("main.tf", requiring("~> 0.13"));
    sandbox.init().terraform("plan").passes();
    sandbox.tfguard("check").passes().prints("2 warnings");

    sandbox.write("main.tf", requiring(">= 0.13"));
    sandbox.tfguard("check").fails().prints("2 errors");
    sandbox.write(
        ".tfguard.hcl",
        "rule \"quoted-type\" { level = \"warning\" }\n",
    );
    sandbox
        .tfguard("check")
        .fails()
        .prints("1 error and 1 warning");
}
