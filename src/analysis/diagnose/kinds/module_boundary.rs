use super::{Check, Heal, Kind};
use crate::analysis::diagnose::legacy_syntax::{RejectedValue, advice, findings_in};
use crate::analysis::diagnose::{Diagnosis, FailureContext};
use crate::analysis::rules::module_boundary;
use crate::diagnostic::Diagnostic;

pub static KIND: Kind = Kind {
    name: "module-boundary",
    errors: &["Unsupported attribute", "Reference to undeclared module"],
    page: "
A reference reaches into a module or across to a sibling. tfguard names the output and the variable
to use or add.
",
    heal: Heal::Only("if the output exists"),
    check: Check::Error(check),
    check_log: None,
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let tree = &context.project.tree;
    let value = RejectedValue::from_error(context, error);
    let crossings = findings_in(tree, |id| module_boundary::findings(tree, id));
    let at_fault = crossings.iter().find(|finding| value.came_from(finding))?;
    let cause = "a reference crosses a module's boundary: a module sees only its variables and the outputs of modules that it calls";
    Some(advice(context, &KIND, cause, &crossings)?.at(at_fault.location.as_ref()?))
}
