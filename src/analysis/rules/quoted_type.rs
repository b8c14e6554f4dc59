use super::failing_now::may_run_before_0_15;
use super::{Context, Finding, Rule};
use crate::edit::{Edit, Fix};
use crate::hcl::Item;
use crate::model::Module;

pub static RULE: Rule = Rule {
    name: "quoted-type",
    summary: "A variable's type stands in quotes, as in Terraform 0.11.",
    page: r#"
```hcl
variable "zones" {
  type = "list"
}
```

Terraform 0.15 and later reject this. `check` fails on it, unless `required_version` asks for an
older release.

`tfguard fix` removes the quotes. It writes `list(any)` and `map(any)`, which is what the old words
meant.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let mut findings = findings(context.project.module());
    if !findings.is_empty() && !may_run_before_0_15(context) {
        for finding in &mut findings {
            finding.fails_now = true;
        }
    }
    findings
}

pub fn findings(module: &Module) -> Vec<Finding> {
    module
        .blocks("variable")
        .filter(|variable| !variable.file.is_json)
        .filter_map(finding)
        .collect()
}

fn finding(variable: Item) -> Option<Finding> {
    let value = variable
        .get("type")
        .filter(|value| value.bytes().starts_with(b"\""))?;
    let (quoted, location) = (value.string()?, value.location());
    let bare = if ["list", "map", "set"].contains(&&*quoted) {
        format!("{quoted}(any)")
    } else {
        quoted.into()
    };
    let is_type =
        |word: &str| ["", "string", "number", "bool", "any", "list", "map", "set"].contains(&word);
    let finding = Finding::new(
        location.clone(),
        format!("the type of var.{} is in quotes", variable.label(0)),
    );
    if bare.is_empty()
        || !bare.split(['(', ')']).all(is_type)
        || hcl_edit::parser::parse_expr(&bare).is_err()
    {
        return Some(finding.help("write a type without quotes"));
    }
    let fix = Fix::safe(
        format!("wrote the type at {location} as {bare}"),
        vec![Edit::replace(location, &bare)],
    );
    Some(
        finding
            .help(format!("write {bare} without quotes"))
            .fixed_by(Some(fix)),
    )
}
