//! Ties a rule's findings to an error: leftovers of Terraform 0.11, and crossed module boundaries.

use super::module_move::ModuleMove;
use super::{Action, Diagnosis, FailureContext, Kind, Step};
use crate::analysis::rules::Finding;
use crate::config::{InModule, ModuleId, Tree};
use crate::diagnostic::{Diagnostic, ErrorKind, SchemaFault};
use crate::hcl::{Item, Location};
use crate::text;

/// How many locals and variables a value is followed through.
const MAX_HOPS: usize = 4;

/// A rule's findings in every module of the tree.
pub fn findings_in(tree: &Tree, rule: impl Fn(ModuleId) -> Vec<Finding>) -> Vec<InModule<Finding>> {
    let mut findings = Vec::new();
    for module in tree.ids() {
        findings.extend(
            rule(module)
                .into_iter()
                .map(|item| InModule { module, item }),
        );
    }
    findings
}

/// Each finding's own fix, or another release of the module that holds it.
pub fn advice(
    context: &FailureContext,
    kind: &Kind,
    cause: &str,
    findings: &[InModule<Finding>],
) -> Option<Diagnosis> {
    let tree = &context.project.tree;
    let location = findings.first()?.location.as_ref()?;
    let mut diagnosis = Diagnosis::new(kind, cause).at(location);
    let mut downloaded_modules = Vec::new();
    let mut cure = Vec::new();
    for finding in findings {
        if tree[finding.module].is_downloaded {
            downloaded_modules.push(finding.module);
            continue;
        }
        if let Some(help) = &finding.help {
            let path = text::path(&finding.path);
            let step = format!("at {path}:{}, {help}", finding.line);
            diagnosis.steps.push(Step::by_hand(step));
        }
        cure.extend(finding.fix.clone().map(Action::Edit));
    }
    if downloaded_modules.is_empty() {
        return Some(diagnosis.cured_by(cure));
    }
    downloaded_modules.dedup();
    for module in downloaded_modules {
        let step = format!("take a newer release of {}", tree[module].name());
        diagnosis.steps.push(Step::by_hand(step));
        if let Some(&call) = tree.calls_that_download(&tree[module].key).first() {
            let module = ModuleMove::new(context, call);
            if module.has_releases() && diagnosis.cure.is_empty() {
                diagnosis.cure.push(module.trial());
            }
        }
    }
    Some(diagnosis)
}

/// The value that Terraform or a provider rejected.
pub struct RejectedValue<'a> {
    error: &'a Diagnostic,
    /// The expressions that it came from.
    sources: Vec<Location>,
}

impl<'a> RejectedValue<'a> {
    pub fn from_error(context: &FailureContext, error: &'a Diagnostic) -> Self {
        let tree = &context.project.tree;
        let mut sources = Vec::new();
        let mut arguments = rejected_arguments(context, error);
        for _ in 0..=MAX_HOPS {
            sources.extend(arguments.iter().map(|argument| argument.value().location()));
            arguments = arguments
                .iter()
                .flat_map(|&argument| origins(tree, argument))
                .collect();
        }
        Self { error, sources }
    }

    /// Whether the error quotes the finding's string, or the value came from it.
    pub fn came_from(&self, finding: &Finding) -> bool {
        let Some(location) = &finding.location else {
            return false;
        };
        let written = location.file.word(location.span);
        if let Some(rest) = written.strip_prefix('"')
            && let Some(string) = rest.strip_suffix('"')
            && self.error.says(string)
        {
            return true;
        }
        self.sources.iter().any(|source| {
            source.file.path == location.file.path
                && source.span.range().contains(&location.span.start())
        })
    }
}

fn rejected_arguments<'a>(
    context: &FailureContext<'a>,
    error: &Diagnostic,
) -> Vec<InModule<Item<'a>>> {
    let is_about_a_value = match error.kind {
        ErrorKind::BadValue => true,
        ErrorKind::Schema { fault, .. } => fault == SchemaFault::UnknownAttribute,
        _ => false,
    };
    if !is_about_a_value {
        return Vec::new();
    }
    let Some(site) = error.site_in(context.project) else {
        return Vec::new();
    };
    let module = site.module;
    if site.block.is("variable") {
        return arguments_for(&context.project.tree, module, &site.block.label(0));
    }
    site.arguments()
        .map(|item| InModule { module, item })
        .collect()
}

/// The arguments that set a module's variable.
fn arguments_for<'a>(tree: &'a Tree, callee: ModuleId, variable: &str) -> Vec<InModule<Item<'a>>> {
    let Some(module) = tree[callee].parent else {
        return Vec::new();
    };
    let calls = tree[module].module.calls.iter();
    calls
        .filter(|call| tree.callee(module, &call.name) == Some(callee))
        .filter_map(|call| call.item().items().attribute(variable))
        .map(|item| InModule { module, item })
        .collect()
}

/// Where the value of the first local or variable in an argument is set.
fn origins<'a>(tree: &'a Tree, argument: InModule<Item<'a>>) -> Vec<InModule<Item<'a>>> {
    let module = argument.module;
    for traversal in argument.value().traversals() {
        match traversal.names()[..] {
            ["var", name, ..] => return arguments_for(tree, module, name),
            ["local", name, ..] => {
                let blocks = tree[module].module.blocks("locals");
                return blocks
                    .filter_map(|block| block.items().attribute(name))
                    .map(|item| InModule { module, item })
                    .collect();
            }
            _ => {}
        }
    }
    Vec::new()
}
