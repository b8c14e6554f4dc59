//! Leftovers of Terraform 0.11 and crossed module boundaries. The rules find them; this ties them to an error.

use super::{Action, Diagnosis, FailureContext, Step};
use crate::analysis::rules::{
    Finding, legacy_collection_call, module_boundary, quoted_reference, quoted_type,
};
use crate::hcl::{Item, Location};
use crate::model::{Diagnostic, ModuleId};
use crate::text::{self, pattern};

/// How many locals and variables a value is followed through.
const MAX_HOPS: usize = 4;

pub fn diagnose(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let tree = &context.project.tree;
    let in_tree = |find: &dyn Fn(ModuleId) -> Vec<Finding>| -> Vec<(ModuleId, Finding)> {
        tree.ids()
            .flat_map(|node| find(node).into_iter().map(move |finding| (node, finding)))
            .collect()
    };
    if error.says("Invalid quoted type constraints") {
        let findings = in_tree(&|node| quoted_type::findings(&tree[node].module));
        return advice(
            context,
            "quoted-type",
            "variables have their types in quotes, as Terraform 0.11 wanted",
            findings,
        );
    }
    if pattern!(r#""(list|map)" function was deprecated|no function named "(list|map)""#)
        .is_match(&error.text)
    {
        let findings = in_tree(&|node| legacy_collection_call::findings(&tree[node].module));
        return advice(
            context,
            "legacy-collection-call",
            "the code calls list() or map(), which Terraform 0.15 removed",
            findings,
        );
    }
    let sources = failed_values(context, error);
    let caused_it = |(_, finding): &(ModuleId, Finding)| {
        finding.location.as_ref().is_some_and(|location| {
            let quoted = location
                .file
                .word(location.span)
                .strip_prefix('"')
                .and_then(|rest| rest.strip_suffix('"'));
            let holds_it = |value: &Location| {
                value.file.path == location.file.path
                    && value.span.range().contains(&location.span.start())
            };
            quoted.is_some_and(|text| error.says(text)) || sources.iter().any(holds_it)
        })
    };
    let crossings = in_tree(&|node| module_boundary::findings(tree, node));
    if let Some((_, first)) = crossings.iter().find(|crossing| caused_it(crossing)) {
        let cause = "a reference crosses a module's boundary: a module sees only its variables and the outputs of modules that it calls";
        let location = first.location.clone();
        return Some(Diagnosis {
            location,
            ..advice(context, "module-boundary", cause, crossings)?
        });
    }
    let mut quoted = in_tree(&|node| quoted_reference::findings(tree, node));
    let location = quoted
        .iter()
        .find(|finding| caused_it(finding))?
        .1
        .location
        .clone();
    quoted.retain(|finding| !tree[finding.0].is_downloaded || caused_it(finding));
    let cause =
        "a reference in quotes is a plain string, so its text was passed instead of its value";
    Some(Diagnosis {
        location,
        ..advice(context, "quoted-reference", cause, quoted)?
    })
}

fn advice(
    context: &FailureContext,
    kind: &'static str,
    cause: &str,
    findings: Vec<(ModuleId, Finding)>,
) -> Option<Diagnosis> {
    let tree = &context.project.tree;
    let (downloaded, own): (Vec<_>, Vec<_>) = findings
        .iter()
        .partition(|(node, _)| tree[*node].is_downloaded);
    let mut modules: Vec<String> = downloaded
        .iter()
        .map(|(node, _)| tree[*node].name())
        .collect();
    modules.dedup();
    let edit = |(_, finding): &&(ModuleId, Finding)| {
        Some(Step::by_hand(format!(
            "at {}:{}, {}",
            text::path(&finding.path),
            finding.line,
            finding.help.as_ref()?
        )))
    };
    let fixes = own
        .iter()
        .filter(|_| modules.is_empty())
        .filter_map(|(_, finding)| finding.fix.clone());
    Some(
        Diagnosis::new(kind, cause)
            .at(findings.first()?.1.location.as_ref()?)
            .with_steps(own.iter().filter_map(edit))
            .with_steps(
                modules
                    .iter()
                    .map(|module| Step::by_hand(format!("take a newer release of {module}"))),
            )
            .cured_by(fixes.map(Action::Edit)),
    )
}

/// The expressions that the value which Terraform rejected came from.
fn failed_values(context: &FailureContext, error: &Diagnostic) -> Vec<Location> {
    let about_a_value = [
        "Invalid",
        "Incorrect",
        "Inconsistent conditional",
        "Unsupported attribute",
        "Iteration over",
        "Error in function",
        "Reference to undeclared module",
    ];
    let is_about_a_value = about_a_value
        .iter()
        .any(|start| error.summary.starts_with(start))
        && !super::major::is_schema_error(error);
    let Some((node, block, line)) = context
        .block_at(error)
        .filter(|_| is_about_a_value || error.summary == "Unsupported attribute")
    else {
        return Vec::new();
    };
    let mut level: Vec<(ModuleId, Item)> = match block.is("variable") {
        true => passed(context, node, &block.label(0)),
        false => block
            .descendants()
            .filter(|item| !item.is_block() && item.whole().covers_line(line))
            .map(|item| (node, item))
            .collect(),
    };
    let mut locations = Vec::new();
    for _ in 0..=MAX_HOPS {
        locations.extend(
            level
                .iter()
                .map(|(_, attribute)| attribute.value().location()),
        );
        level = level
            .iter()
            .flat_map(|&(node, attribute)| origin(context, node, attribute))
            .collect();
    }
    locations
}

/// The arguments that set a module's variable.
fn passed<'a>(
    context: &FailureContext<'a>,
    node: ModuleId,
    variable: &str,
) -> Vec<(ModuleId, Item<'a>)> {
    let tree = &context.project.tree;
    let Some(parent) = tree[node].parent else {
        return Vec::new();
    };
    let calls = tree[parent]
        .module
        .calls
        .iter()
        .filter(|call| tree.callee(parent, &call.name) == Some(node));
    calls
        .filter_map(|call| Some((parent, call.item().items().attribute(variable)?)))
        .collect()
}

/// Where the value of the first local or variable in an expression is set.
fn origin<'a>(
    context: &FailureContext<'a>,
    node: ModuleId,
    attribute: Item<'a>,
) -> Vec<(ModuleId, Item<'a>)> {
    let module = &context.project.tree[node].module;
    let origins = attribute
        .value()
        .traversals()
        .into_iter()
        .find_map(|traversal| match traversal.names()[..] {
            ["var", name, ..] => Some(passed(context, node, name)),
            ["local", name, ..] => Some(
                module
                    .blocks("locals")
                    .filter_map(|block| Some((node, block.items().attribute(name)?)))
                    .collect(),
            ),
            _ => None,
        });
    origins.unwrap_or_default()
}
