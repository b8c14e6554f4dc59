use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Diagnosis, FailureContext, Step};
use crate::model::{Diagnostic, ErrorKind};
use crate::version::Constraint;

pub static KIND: Kind = Kind {
    name: "core-version",
    errors: &["Unsupported Terraform Core version"],
    page: "
A module does not accept this Terraform. The error shows one module at a time; tfguard lists every
`required_version` in the tree, and what meets them all.
",
    heal: Heal::No,
    check: Check::Error(check),
    check_log: None,
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::UnsupportedCore { running } = &error.kind else {
        return None;
    };
    let tree = &context.project.tree;
    let demands = tree.core_constraints(context.project.tool);
    let unmet = demands
        .iter()
        .find(|demand| !demand.constraint.accepts_core(running))?;
    let location = &unmet.location;
    let needed = Constraint::all_of(demands.iter().map(|demand| &demand.constraint));
    let tool = context.project.tool.command();

    let diagnosis = if needed.is_satisfiable() {
        let cause = format!("this is {tool} {running}, and the tree needs \"{needed}\"");
        let switch = format!("switch to a {tool} that meets \"{needed}\"");
        let widen = format!("if the code runs on {running}, allow it at {location}");
        Diagnosis::new(&KIND, cause)
            .with_steps([Step::by_hand(switch)])
            .with_alternative([Step::by_hand(widen)])
    } else {
        let cause = format!("no version of {tool} can meet every required_version in the tree");
        let widen = format!("widen one of them, starting at {location}");
        Diagnosis::new(&KIND, cause).with_steps([Step::by_hand(widen)])
    };
    let notes = demands.iter().map(|demand| tree.demand(demand));
    Some(diagnosis.at(location).with_notes(notes))
}
