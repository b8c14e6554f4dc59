use std::collections::HashMap;

use super::{Context, Finding, Rule};
use crate::config::{ProviderAddress, Tool};
use crate::edit::{Edit, Fix};
use crate::hcl::{Item, Value};
use crate::repository::Role;
use crate::text;
use crate::version::{Constraint, parse_version};

pub static RULE: Rule = Rule {
    name: "invalid-lock",
    summary: "Terraform refuses the lock file as it is written.",
    page: r#"
```hcl
provider "registry.terraform.io/hashicorp/random" {
  version     = "3.7.2"
  constraints = ">= 3.0"   # Terraform takes only ">= 3.0.0"
}
```

Terraform takes a lock file only in the form in which it writes one. A merge, a bot or an edit by
hand can leave an entry twice, a value in another spelling, or an empty list of hashes. Then every
command fails.

`tfguard fix` corrects spellings. Of two entries for one provider, delete one. Deleting the whole
file would move every provider.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let Some(lock) = &context.project.lock else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    let mut entries = HashMap::new();
    for entry in lock.file.items() {
        // Terraform passes over a `module` block, which it keeps for later use.
        if !entry.is_block() || !entry.is("provider") && !entry.is("module") {
            findings.push(unknown(entry));
        } else if entry.is("provider") {
            findings.extend(address_fault(entry, context.project.tool));
            findings.extend(argument_faults(entry));
            if let Some(first) = entries.insert(entry.label(0), entry) {
                let message = format!(
                    "{} is locked twice, also at {}",
                    entry.label(0),
                    first.head()
                );
                findings.push(Finding::new(entry.head(), message).help("delete one of the blocks"));
            }
        }
    }
    // No caller reads the lock file of a module.
    let is_read = context.role == Role::Root;
    findings
        .into_iter()
        .map(|it| it.failing_now_if(is_read))
        .collect()
}

fn unknown(item: Item) -> Finding {
    let message = format!("a lock file takes no `{}` here", item.name());
    Finding::new(item.head(), message).help("delete it")
}

/// `None` if the value is spelt so.
fn misspelt(what: &str, value: Value, spelling: &str) -> Option<Finding> {
    if value.key() == spelling {
        return None;
    }
    let (location, written) = (value.location(), text::hcl_string(spelling));
    let summary = format!("wrote the {what} at {location} as {written}");
    let fix = Fix::safe(summary, vec![Edit::replace(location.clone(), &written)]);
    let message = format!("Terraform refuses this spelling of the {what}");
    let finding = Finding::new(location, message).help(format!("write {written}"));
    Some(finding.fixed_by(Some(fix)))
}

fn address_fault(entry: Item, tool: Tool) -> Option<Finding> {
    let address = ProviderAddress::parse(&entry.label(0), tool)?;
    if address.is_builtin() || entry.label_value(1).is_some() {
        let finding = Finding::new(entry.head(), "Terraform cannot lock this provider");
        return Some(finding.help("delete the block"));
    }
    misspelt("address", entry.label_value(0)?, &address.in_full(tool))
}

fn argument_faults(entry: Item) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut seen = Vec::new();
    for argument in entry.items() {
        let (name, value) = (argument.name(), argument.value());
        if seen.contains(&name) {
            let finding = Finding::new(argument.head(), format!("`{name}` is set twice"));
            findings.push(finding.help("delete one of them"));
            continue;
        }
        findings.extend(match &*name {
            _ if argument.is_block() => Some(unknown(argument)),
            "version" => parse_version(&value.key())
                .and_then(|version| misspelt("version", value, &version.to_string())),
            "constraints" => constraints_fault(argument),
            "hashes" => hashes_fault(argument),
            _ => Some(unknown(argument)),
        });
        seen.push(name);
    }
    findings
}

fn constraints_fault(argument: Item) -> Option<Finding> {
    let value = argument.value();
    match value.string().map(|text| Constraint::parse(&text)) {
        Some(Ok(constraint)) => misspelt("constraints", value, &constraint.in_lock_form()),
        _ if value.bytes() == b"\"\"" => None,
        _ => Some(deletable(argument, "these are no version constraints")),
    }
}

/// Terraform does without the argument, and writes it anew.
fn deletable(argument: Item, message: &str) -> Finding {
    let location = argument.head();
    let summary = format!("deleted `{}` at {location}", argument.name());
    let fix = Edit::remove(argument).map(|edit| Fix::safe(summary, vec![edit]));
    let finding = Finding::new(location, message).help("delete the argument");
    finding.fixed_by(fix)
}

fn hashes_fault(argument: Item) -> Option<Finding> {
    let help = "restore the entry from version control";
    let Some(hashes) = argument.value().elements() else {
        return Some(Finding::new(argument.head(), "the hashes must be a list").help(help));
    };
    if hashes.is_empty() {
        return Some(deletable(
            argument,
            "Terraform refuses an empty list of hashes",
        ));
    }
    let has_scheme = |hash: &Value| hash.string().is_some_and(|it| it.find(':') > Some(0));
    let bad = hashes.iter().find(|hash| !has_scheme(hash))?;
    let message = "this is not one hash, such as \"h1:...\", followed by a comma";
    Some(Finding::new(bad.location(), message).help(help))
}
