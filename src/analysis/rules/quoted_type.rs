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

Terraform 0.15 and later reject this.

`tfguard fix` removes the quotes. It writes `list(any)` and `map(any)`, which is what the old words
meant.
"#,
    check: |context: &Context| findings(context.project.module()),
};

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
