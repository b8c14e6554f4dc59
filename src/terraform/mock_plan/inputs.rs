//! Makes up values for the variables that have none, so that a module can be planned.

use crate::config::Module;
use crate::hcl::Item;
use crate::hcl::expr::{Expr, ExprKind};

const WORD: &str = "sample";

/// Environment variables and their values. Any tfvars file wins over them.
pub fn made_up_inputs(module: &Module) -> Vec<(String, String)> {
    let mut inputs = Vec::new();
    for variable in module.blocks("variable") {
        let name = format!("TF_VAR_{}", variable.label(0));
        if variable.get("default").is_none() && std::env::var_os(&name).is_none() {
            inputs.push((name, value_for(variable)));
        }
    }
    inputs
}

/// A string that a provider's checks may take, going by its name. Each `number` gives another.
pub(super) fn text_for(name: &str, number: u8) -> String {
    let has = |word: &str| {
        name.split(['_', '-'])
            .any(|part| part.trim_end_matches('s') == word)
    };
    if has("cidr") {
        format!("10.{number}.0.0/16")
    } else if has("arn") {
        format!("arn:aws:iam::123456789012:role/{WORD}-{number}")
    } else if has("account") && has("id") {
        format!("{number:012}")
    } else if has("json") || name.ends_with("policy") {
        "{}".into()
    } else if has("url") {
        format!("https://{WORD}-{number}.example.com")
    } else if has("domain") {
        format!("{WORD}-{number}.example.com")
    } else if has("email") {
        format!("{WORD}-{number}@example.com")
    } else if has("region") {
        format!("us-east-{number}")
    } else if number == 1 {
        WORD.into()
    } else {
        format!("{WORD}-{number}")
    }
}

/// Terraform reads the environment's text as an expression unless the variable may be a string.
fn value_for(variable: Item) -> String {
    let name = variable.label(0);
    let Some(Ok(declared)) = variable.get("type").map(|written| written.parse()) else {
        return text_for(&name, 1);
    };
    if matches!(&declared.kind, ExprKind::Variable(kind) if kind == "string") {
        return text_for(&name, 1);
    }
    sample(&declared, &name)
}

/// A collection gets one element, so that a loop over it plans something.
fn sample(declared: &Expr, name: &str) -> String {
    let all = |parts: Vec<String>| parts.join(", ");
    match &declared.kind {
        ExprKind::Variable(kind) if kind == "number" => "1".into(),
        ExprKind::Variable(kind) if kind == "bool" => "true".into(),
        ExprKind::Variable(kind) if kind == "list" => "[]".into(),
        ExprKind::Variable(kind) if kind == "map" => "{}".into(),
        ExprKind::Tuple(elements) => format!(
            "[{}]",
            all(elements.iter().map(|it| sample(it, name)).collect())
        ),
        ExprKind::Object(members) => {
            let mut required = Vec::new();
            for member in members {
                if member.value.arguments_of("optional").is_none() {
                    let name = member.key.constant().unwrap_or_default();
                    required.push(format!("{name} = {}", sample(&member.value, &name)));
                }
            }
            format!("{{ {} }}", all(required))
        }
        ExprKind::Call(call) if !call.arguments.is_empty() => {
            let inner = sample(&call.arguments[0], name);
            match call.name.as_str() {
                "list" | "set" => format!("[{inner}]"),
                "map" => format!("{{ {WORD} = {inner} }}"),
                _ => inner,
            }
        }
        _ => format!("\"{}\"", text_for(name, 1)),
    }
}
