//! Compares a Terragrunt unit's `inputs` with its module, and with the units that it depends on.

use std::sync::Arc;

use super::broken_call::required_variables;
use super::failing_now::is_guarded;
use super::{Context, Finding};
use crate::config::Module;
use crate::hcl::{File, Item, Value};
use crate::text::{self, pattern};

pub(super) fn findings(context: &Context) -> Vec<Finding> {
    let Some(own_file) = &context.surroundings.unit_file else {
        return Vec::new();
    };
    let mut findings = Vec::from_iter(missing_inputs(context, own_file));
    for (label, module) in &context.surroundings.dependencies {
        findings.extend(missing_outputs(own_file, label, module));
    }
    findings
}

/// People keep these out of their files, and set them in the environment.
fn is_secret(variable: Item) -> bool {
    let is_on = |name| variable.get(name).and_then(Value::boolean) == Some(true);
    let secret_name = pattern!(r"password|secret|token|credential|(private|api|access)_key");
    is_on("sensitive") || is_on("ephemeral") || secret_name.is_match(&variable.label(0))
}

fn missing_inputs(context: &Context, own_file: &Arc<File>) -> Option<Finding> {
    let project = context.project;
    let unit = project.unit.as_ref()?;
    let inputs = unit.input_names.as_ref()?;
    let from_files = context.surroundings.variables_from_files.as_ref()?;
    let module = project.module();
    if !context.is_known_root() || unit.sources.len() > 1 || !module.errors.is_empty() {
        return None;
    }
    let mut missing = required_variables(module);
    missing.retain(|variable| {
        let name = variable.label(0);
        !inputs.contains(&*name) && !from_files.contains(&*name) && !is_secret(*variable)
    });
    if missing.is_empty() {
        return None;
    }

    let attribute = own_file.items().attribute("inputs");
    let members = attribute.and_then(|it| it.value().members());
    let own_names = members.into_iter().flatten().map(|(key, _)| key.key());
    let unknown: Vec<String> = own_names
        .filter(|name| !module.declares(&format!("var.{name}")))
        .map(|name| format!("`{name}`"))
        .collect();
    let names = text::list(missing.iter().map(|it| format!("`{}`", it.label(0))));
    let message = format!(
        "the inputs do not set {names}, which {} requires",
        text::folder(module.dir())
    );
    let location = attribute.map(Item::head).or(unit.heading.clone())?;
    let finding = Finding::new(location, message);
    if unknown.is_empty() {
        return Some(finding.help("add it to inputs, unless the environment sets it"));
    }
    let note = format!(
        "Terragrunt ignores {}, which the module lacks",
        text::list(&unknown)
    );
    let finding = finding
        .with_notes([note])
        .help("give the input the variable's name");
    Some(finding.failing_now_if(true))
}

/// Terragrunt reads the other unit's state, which keeps an output until the next `apply`.
fn missing_outputs(own_file: &Arc<File>, label: &str, module: &Module) -> Vec<Finding> {
    let Some(inputs) = own_file.items().attribute("inputs") else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for traversal in inputs.value().traversals() {
        let ["dependency", read, "outputs", output, ..] = traversal.names()[..] else {
            continue;
        };
        let location = own_file.location(traversal.span());
        let is_direct = own_file
            .word(location.span)
            .contains(&format!("outputs.{output}"));
        if read == label
            && is_direct
            && !module.declares(&format!("output.{output}"))
            && !is_guarded(&location)
        {
            let source = text::path(module.dir());
            let message = format!("dependency.{label} ({source}) has no output `{output}`");
            let help = "this fails once that unit is applied; read another output";
            findings.push(Finding::new(location, message).help(help));
        }
    }
    findings
}
