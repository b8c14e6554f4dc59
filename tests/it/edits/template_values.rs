//! A converted `template_file` gives real Terraform the same outputs, or is declined with a reason.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::sandbox::Sandbox;

const SHARED: &str = r#"variable "flag" {
  default = true
}

locals {
  nodes = ["a", "b", "c"]
}
"#;

/// Each with the values that only it has, and the ways to read it.
const REPETITIONS: [(&str, &[&str], &[&str]); 3] = [
    (
        "",
        &["\"once\""],
        &[
            "@.rendered",
            "@[*].rendered",
            "length(@.*.rendered)",
            "\"<${@.rendered}>\"",
        ],
    ),
    (
        "count = var.flag ? 2 : 0",
        &[
            "count.index",
            "join(\",\", [for index, node in local.nodes : node if index != count.index])",
            "\"%{for count in [{ index = 9 }]}${count.index}%{endfor}${count.index}\"",
        ],
        &[
            "@[1].rendered",
            "@.0.rendered",
            "@[*].rendered",
            "@.*.rendered[1]",
        ],
    ),
    (
        "for_each = var.flag ? { x = 1, y = 2 } : {}",
        &[
            "each.key",
            "each.value",
            "join(\"\", [for each_key in local.nodes : \"${each_key}${each.key}\"])",
            "<<-EOT\n  each.key is ${each.key}\n  EOT",
        ],
        &[
            "@[\"y\"].rendered",
            "[for key in [\"x\"] : @[key].rendered]",
        ],
    ),
];

const VALUES: [&str; 7] = [
    "\"outreach.key count.index each.value\"",
    "true",
    "1.50",
    "var.flag",
    "\"${var.flag}\"",
    "length(local.nodes) + 1 # counted",
    "upper(\"$${each.key}\")",
];

const TEMPLATES: [&str; 4] = [
    "${a} and ${b}\n",
    "%{ if a == \"true\" }yes%{ else }no%{ endif } ${jsonencode(b)}",
    "${a}",
    "${length(a)} $${b}",
];

/// A data source named `NAME`, and an output that reads it.
fn data_source() -> impl Strategy<Value = String> {
    select(&REPETITIONS[..]).prop_flat_map(|(repetition, own_values, readers)| {
        let vars = select(vec!["{\n%\n}", "merge({\n%\n}, {})"]);
        let parts = (
            select(own_values),
            select(&VALUES[..]),
            any::<bool>(),
            vars,
            0..TEMPLATES.len(),
            select(readers),
        );
        parts.prop_map(move |(own, common, is_swapped, vars, template, reader)| {
            let (a, b) = if is_swapped {
                (common, own)
            } else {
                (own, common)
            };
            let vars = vars.replace('%', &format!("a = {a}\nb = {b}"));
            let reader = reader.replace('@', "data.template_file.NAME");
            format!(
                "data \"template_file\" \"NAME\" {{\n{repetition}\n# note NAME\n\
                 template = file(\"${{path.module}}/{template}.tpl\")\nvars = {vars}\n}}\n\n\
                 output \"NAME\" {{\nvalue = {reader}\n}}\n\n"
            )
        })
    })
}

fn outputs(sandbox: &Sandbox) -> serde_json::Value {
    sandbox.apply().terraform("output -json").passes().json()
}

#[test]
fn generated_data_sources_give_the_same_outputs() {
    let sandbox = Sandbox::default();
    let mut runner = TestRunner::deterministic();
    let mut code = SHARED.to_owned();
    for number in 0..80 {
        let generated = data_source().new_tree(&mut runner).unwrap().current();
        code += &generated.replace("NAME", &format!("t{number}"));
    }
    for (number, template) in TEMPLATES.iter().enumerate() {
        sandbox.write(&format!("{number}.tpl"), template);
    }
    sandbox.write("main.tf", code).terraform("fmt").passes();
    let before = outputs(&sandbox);
    let comments = sandbox.read("main.tf").matches('#').count();

    sandbox.tfguard("fix --unsafe").passes();
    let after = sandbox.read("main.tf");
    assert!(!after.contains("template_file"), "{after}");
    assert_eq!(after.matches('#').count(), comments);
    sandbox.terraform("fmt -check -diff").passes();
    assert_eq!(outputs(&sandbox), before);
}

#[test]
fn a_reader_in_json_follows() {
    let sandbox = Sandbox::default();
    let source = "data \"template_file\" \"a\" {\n  template = <<E\nplain\nE\n}\n";
    let reader = r#"{"output": {"a": {"value": "\"é\" ${data.template_file.a.rendered}"}}}"#;
    sandbox.write("main.tf", source).write("a.tf.json", reader);
    let before = outputs(&sandbox);
    sandbox.tfguard("fix --unsafe").passes();
    assert!(sandbox.read("a.tf.json").contains("${local.a}"));
    assert_eq!(outputs(&sandbox), before);
}

#[test]
fn what_would_change_is_declined_with_the_reason() {
    let file = "template = file(\"${path.module}/a.tpl\")";
    let rendered = "data.template_file.a.rendered";
    for (body, template, reader, reason) in [
        (
            "template = \"$${a}\"",
            "",
            rendered,
            "neither one call of file() nor plain text",
        ),
        (
            file,
            "a",
            "data.template_file.a.id",
            "needs more of it than `rendered`",
        ),
        (
            file,
            "%{ if false }${b}%{ endif }",
            rendered,
            "reads `b`, which `vars` lacks",
        ),
        (file, "a ${list(1)[0]}", rendered, "calls list()"),
        (
            &format!("{file}\ndepends_on = []"),
            "a",
            rendered,
            "cannot have `depends_on`",
        ),
        (
            &format!("{file}\nvars = {{ \"a b\" = 1 }}"),
            "a",
            rendered,
            "refuses the name",
        ),
        (
            &format!("{file}\nvars = {{ a = sensitive(1) }}"),
            "a",
            rendered,
            "sensitive",
        ),
    ] {
        let sandbox = Sandbox::default();
        let code = format!(
            "data \"template_file\" \"a\" {{\n{body}\n}}\noutput \"a\" {{\nvalue = {reader}\n}}\n"
        );
        sandbox.write("main.tf", &code).write("a.tpl", template);
        sandbox.tfguard("fix --unsafe").prints(reason);
        assert_eq!(sandbox.read("main.tf"), code);
    }
}
