//! Finds references to outputs that a called module lacks.

use super::Finding;
use super::broken_call::{describe, known_callee};
use super::failing_now::{is_guarded, spare_what_may_be_skipped};
use crate::config::{Call, Module, ModuleId, Reference, Tree};
use crate::hcl::Value;
use crate::hcl::expr::{Step, StepKind};
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Instances {
    One,
    Counted,
    Keyed,
}

impl Instances {
    fn of(caller: &Module, call: &Call) -> Self {
        let arguments = caller.merged_items(call.item());
        let has = |name| arguments.iter().any(|argument| argument.is(name));
        match (has("count"), has("for_each")) {
            (true, _) => Self::Counted,
            (_, true) => Self::Keyed,
            _ => Self::One,
        }
    }

    /// The output's name among the steps that follow the call's.
    fn output_in(self, steps: &[Step]) -> Option<&str> {
        let (first, rest) = steps.split_first()?;
        let is_a_name = matches!(first.kind, StepKind::Attribute(_));
        match self {
            Self::One => first.name(),
            Self::Counted if !is_a_name => rest.first()?.name(),
            Self::Keyed if !first.is_splat() => rest.first()?.name(),
            _ => None,
        }
    }
}

pub(super) fn findings(tree: &Tree, id: ModuleId) -> Vec<Finding> {
    let references = tree[id].module.module_references().iter();
    let unquoted = references.filter(|reference| !reference.is_quoted);
    let mut findings: Vec<Finding> = unquoted.filter_map(|it| finding(tree, id, it)).collect();
    spare_what_may_be_skipped(&mut findings);
    findings
}

fn finding(tree: &Tree, id: ModuleId, reference: &Reference) -> Option<Finding> {
    let caller = &tree[id].module;
    let call = caller
        .calls
        .iter()
        .find(|call| call.name == reference.names[1])?;
    let callee = known_callee(tree, id, call)?;
    let has_output = |name: &str| callee.declares(&format!("output.{name}"));
    let names: Vec<&str> = reference.names[2..].iter().map(String::as_str).collect();
    // A reference to something inside the module is another rule's.
    if has_output(names[0]) || callee.declared_part(&names).is_some() {
        return None;
    }
    let location = &reference.location;
    let expression = Value::new(&location.file, location.span).parse().ok()?;
    let instances = Instances::of(caller, call);
    let output = instances.output_in(expression.as_reference()?.steps.get(1..)?)?;
    if has_output(output) || is_guarded(location) {
        return None;
    }

    let (module, note) = describe(call, callee);
    let outputs: Vec<_> = callee.blocks("output").map(|it| it.label(0)).collect();
    let help = match text::misspelling_of(output, outputs.iter().map(|it| &**it)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if outputs.is_empty() => "it has no outputs".into(),
        None => format!("its outputs are {}", text::list(&outputs)),
    };
    // With no instance of the call or of the block that reads it, nothing is evaluated.
    let block = location.file.top_level_item_at(location.span.start())?;
    let is_repeated = block.get("count").or(block.get("for_each")).is_some();
    let takes_an_instance = !reference.text().contains('*') && !is_repeated && id == ModuleId::TOP;
    let message = format!("module.{} ({module}) has no output `{output}`", call.name);
    let finding = Finding::new(location.clone(), message)
        .help(help)
        .with_notes(note);
    Some(finding.failing_now_if(instances == Instances::One || takes_an_instance))
}
