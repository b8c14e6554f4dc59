use super::failing_now::may_run_before_0_15;
use super::{Context, Finding, Rule};
use crate::config::Module;
use crate::edit::{Edit, Fix};
use crate::hcl::Item;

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

const COLLECTIONS: [&str; 3] = ["list", "map", "set"];
const SIMPLE_TYPES: [&str; 4] = ["string", "number", "bool", "any"];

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
    let value = variable.get("type")?;
    if !value.bytes().starts_with(b"\"") {
        return None;
    }
    let quoted = value.string()?;
    let location = value.location();
    let message = format!("the type of var.{} is in quotes", variable.label(0));
    let finding = Finding::new(location.clone(), message);
    let Some(bare) = without_quotes(&quoted) else {
        return Some(finding.help("write a type without quotes"));
    };
    let summary = format!("wrote the type at {location} as {bare}");
    let fix = Fix::safe(summary, vec![Edit::replace(location, &bare)]);
    Some(
        finding
            .help(format!("write {bare} without quotes"))
            .fixed_by(Some(fix)),
    )
}

/// `None` if the text is no type.
fn without_quotes(quoted: &str) -> Option<String> {
    if COLLECTIONS.contains(&quoted) {
        return Some(format!("{quoted}(any)"));
    }
    let mut words = quoted.split(['(', ')']).filter(|word| !word.is_empty());
    let has_only_types =
        words.all(|word| COLLECTIONS.contains(&word) || SIMPLE_TYPES.contains(&word));
    if !has_only_types || hcl_edit::parser::parse_expr(quoted).is_err() {
        return None;
    }
    Some(quoted.into())
}
