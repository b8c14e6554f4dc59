//! `check` fails on a call exactly where Terraform does.

use super::assert_found;
use crate::sandbox::Sandbox;

const RULE: &str = "broken-call";
const QUEUE: &str = r#"variable "capacity" {}
variable "label" {
  default = null
}
output "depth" {
  value = { now = var.capacity }
}
"#;

fn calling(arguments: &str, value: &str) -> String {
    format!(
        "module \"q\" {{\n  source = \"../queue\"\n{arguments}\n}}\noutput \"a\" {{\n  value = {value}\n}}\n"
    )
}

#[test]
fn check_fails_where_a_plan_does() {
    let sandbox = Sandbox::default();
    sandbox.write("queue/main.tf", QUEUE);
    let keyed = "capacity = 1\nfor_each = toset([\"k\"])";
    for (arguments, value, fails) in [
        ("capacity = 1\nsize = 1", "1", true),
        ("label = 1", "1", true),
        ("capacity = 1", "module.q.gone", true),
        ("capacity = 1\ncount = 1", "module.q[0].gone", true),
        (keyed, "module.q[\"k\"].gone", true),
        (keyed, "module.q.k.gone", true),
        (keyed, "module.q[\"k\"].depth.now", false),
        (
            "capacity = null\ndepends_on = []",
            "module.q[\"depth\"].now",
            false,
        ),
        (
            "_ {\ncapacity = 1\n}",
            "try(module.q.gone, \"module.q.gone\")",
            false,
        ),
        ("capacity = 1\ncount = 1", "module.q.*.depth", false),
    ] {
        sandbox.write("app/main.tf", calling(arguments, value));
        sandbox.terraform("-chdir=app get");
        sandbox.terraform("-chdir=app plan").exits(i32::from(fails));
        let expected: &[&str] = if fails { &["error app/main.tf"] } else { &[] };
        assert_found(&sandbox, RULE, expected);
    }
}

#[test]
fn override_files_count_on_both_sides() {
    let sandbox = Sandbox::default();
    sandbox
        .write("queue/main.tf", QUEUE.to_owned() + "variable \"zone\" {}\n")
        .write(
            "queue/override.tf",
            "variable \"zone\" {\n  default = 1\n}\nvariable \"label\" {}\n",
        )
        .write("app/main.tf", calling("capacity = 2", "1"))
        .write(
            "app/a_override.tf.json",
            r#"{"module": {"q": {"capacity": 1}}}"#,
        );
    sandbox.terraform("-chdir=app init").passes();
    sandbox.terraform("-chdir=app plan").passes();
    assert_found(&sandbox, RULE, &[]);

    sandbox.write("app/main.tf", calling("", "1"));
    sandbox.terraform("-chdir=app plan").fails();
    assert_found(&sandbox, RULE, &["error app/main.tf:1"]);
}

#[test]
fn a_changed_file_stands_for_the_callers_that_it_breaks() {
    let sandbox = Sandbox::default();
    sandbox.shell("git init -q").passes();
    sandbox
        .write("queue/main.tf", QUEUE)
        .write("billing/main.tf", calling("size = 1", "1"))
        .write("search/main.tf", calling("capacity = 1", "1"));
    let run = sandbox.tfguard("check queue/main.tf").fails();
    run.prints("billing/main.tf:3").never_prints("search/");
}

#[test]
fn a_download_is_compared_once_it_is_there() {
    let sandbox = Sandbox::default();
    sandbox.write("../queue/main.tf", QUEUE);
    let source = sandbox.publish("../queue");
    sandbox.write(
        "main.tf",
        calling("capacity = 1", "module.q.gone").replace("../queue", &source),
    );
    assert_found(&sandbox, RULE, &[]);
    sandbox.init();
    assert_found(&sandbox, RULE, &["error main.tf:6 module.q"]);
}

#[test]
fn a_unit_may_give_more_than_its_module_takes_and_not_less() {
    let unit = |inputs: &str| {
        format!("terraform {{\n  source = \"../queue\"\n}}\ninputs = {{\n{inputs}\n}}\n")
    };
    let sandbox = Sandbox::default();
    sandbox.write(
        "queue/main.tf",
        QUEUE.to_owned() + "variable \"db_password\" {}\n",
    );
    for (inputs, expected) in [
        ("capacity = 1\nunknown = 1", &[][..]),
        (
            "size = 1",
            &["error live/terragrunt.hcl:4 the inputs do not set `capacity`,"],
        ),
        ("label = 1", &["warning live/terragrunt.hcl:4"]),
    ] {
        sandbox.write("live/terragrunt.hcl", unit(inputs));
        assert_found(&sandbox, RULE, expected);
    }
    sandbox.shell("git init -q").passes();
    sandbox.write(".github/workflows/a.yml", "env:\n  TF_VAR_capacity: 1\n");
    assert_found(&sandbox, RULE, &[]);
    sandbox.remove(".github");
    sandbox.write("live/terraform.tfvars", "capacity = 1\n");
    assert_found(&sandbox, RULE, &[]);

    let dependency = "dependency \"q\" {\n  config_path = \"../live\"\n}\n";
    let reads = "capacity = dependency.q.outputs.depth\nlabel = dependency.q.outputs.gone";
    sandbox.write("next/terragrunt.hcl", unit(reads) + dependency);
    assert_found(
        &sandbox,
        RULE,
        &["warning next/terragrunt.hcl:6 dependency.q"],
    );
}
