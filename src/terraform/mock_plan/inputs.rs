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

/// Terraform reads the environment's text as an expression unless the variable may be a string.
fn value_for(variable: Item) -> String {
    let Some(Ok(declared)) = variable.get("type").map(|written| written.parse()) else {
        return WORD.into();
    };
    if matches!(&declared.kind, ExprKind::Variable(name) if name == "string") {
        return WORD.into();
    }
    sample(&declared)
}

/// A collection gets one element, so that a loop over it plans something.
fn sample(declared: &Expr) -> String {
    let all = |parts: Vec<String>| parts.join(", ");
    match &declared.kind {
        ExprKind::Variable(name) if name == "number" => "1".into(),
        ExprKind::Variable(name) if name == "bool" => "true".into(),
        ExprKind::Variable(name) if name == "list" => "[]".into(),
        ExprKind::Variable(name) if name == "map" => "{}".into(),
        ExprKind::Tuple(elements) => format!("[{}]", all(elements.iter().map(sample).collect())),
        ExprKind::Object(members) => {
            let mut required = Vec::new();
            for member in members {
                if member.value.arguments_of("optional").is_none() {
                    let name = member.key.constant().unwrap_or_default();
                    required.push(format!("{name} = {}", sample(&member.value)));
                }
            }
            format!("{{ {} }}", all(required))
        }
        ExprKind::Call(call) if !call.arguments.is_empty() => {
            let inner = sample(&call.arguments[0]);
            match call.name.as_str() {
                "list" | "set" => format!("[{inner}]"),
                "map" => format!("{{ {WORD} = {inner} }}"),
                _ => inner,
            }
        }
        _ => format!("\"{WORD}\""),
    }
}
