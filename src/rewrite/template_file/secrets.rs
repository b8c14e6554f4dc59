//! The data source's result is never sensitive, while a function's is if an input is.

use std::collections::HashSet;

use crate::config::Module;
use crate::hcl::expr::{ExprKind, Step};
use crate::hcl::{Item, Value};

/// Only a provider's schema tells which attributes are sensitive. These words mark most of them.
const SECRET_WORDS: [&str; 7] = [
    "password",
    "secret",
    "token",
    "private_key",
    "access_key",
    "connection_string",
    "ssm_parameter",
];

pub(super) fn may_be_sensitive(module: &Module, vars: Option<Value>) -> bool {
    let mut waiting = Vec::from_iter(vars);
    let mut seen_locals = HashSet::new();
    while let Some(value) = waiting.pop() {
        let Ok(expression) = value.parse() else {
            return true;
        };
        let mut calls_sensitive = false;
        expression.walk(&mut |node, _| {
            calls_sensitive |=
                matches!(&node.kind, ExprKind::Call(call) if call.name == "sensitive");
        });
        if calls_sensitive {
            return true;
        }
        for reference in expression.references() {
            let mut names = reference.steps.iter().filter_map(Step::name);
            let first = names.next().unwrap_or_default();
            let is_secret = match reference.root {
                "var" => module
                    .blocks("variable")
                    .any(|variable| variable.label(0) == first && is_marked(variable)),
                "local" => {
                    if seen_locals.insert(first.to_owned()) {
                        waiting.extend(module.blocks("locals").filter_map(|all| all.get(first)));
                    }
                    false
                }
                "data" => names_a_secret(first) || names.skip(1).any(names_a_secret),
                root => names_a_secret(root) || names.any(names_a_secret),
            };
            if is_secret {
                return true;
            }
        }
    }
    false
}

fn names_a_secret(name: &str) -> bool {
    SECRET_WORDS.iter().any(|word| name.contains(word))
}

fn is_marked(block: Item) -> bool {
    block.get("sensitive").and_then(Value::boolean) == Some(true)
}

/// Whether Terraform accepts a sensitive value in an argument of a top-level block.
pub(super) fn takes_sensitive_values(block: Item, argument: Item) -> bool {
    match &*block.name() {
        "output" => is_marked(block),
        "resource" | "data" | "provider" => !argument.is("for_each"),
        _ => false,
    }
}
