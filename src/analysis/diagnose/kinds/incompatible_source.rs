use super::{Check, Heal, Kind};
use crate::analysis::diagnose::recent_move::RecentMove;
use crate::analysis::diagnose::{Diagnosis, FailureContext};
use crate::diagnostic::Diagnostic;

pub static KIND: Kind = Kind {
    name: "incompatible-source",
    errors: &["Call to unknown function", "No value for required variable"],
    page: "
The code that a Terragrunt unit fetches does not run, in these or any other words. It lies in
Terragrunt's cache, so take another release of the `source`, which `heal` [finds](versions.md#what-heal-takes).
",
    heal: Heal::Only("by trial"),
    check: Check::Error(check),
    check_log: None,
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    if !context.lies_in_unit_source(error) || error.is_about_the_surroundings() {
        return None;
    }
    let source = context.unit_source()?;
    let subject = context.unit_source_subject()?;
    let cause = format!("{subject} does not run here: {}", error.brief());
    let moved = RecentMove::new(context, context.earlier_unit_source());
    let history = moved
        .as_ref()
        .map(|moved| format!("it moved {}", moved.describe(source.version().as_ref())));
    let is_likely_a_break = moved.is_some() || context.validate_fails_at(error);
    let diagnosis = Diagnosis::new(&KIND, cause)
        .about_module(source.source)
        .at(source.location)
        .with_notes(history)
        .quiet_if(!is_likely_a_break);
    Some(diagnosis.cured_by([context.unit_source_trial()?]))
}
