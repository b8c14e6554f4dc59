use super::{Check, Heal, Kind};
use crate::analysis::diagnose::module_move::ModuleMove;
use crate::analysis::diagnose::{Diagnosis, FailureContext, Step};
use crate::config::{InModule, Tool, WrittenConstraint};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::version::{Constraint, Version};

pub static KIND: Kind = Kind {
    name: "core-version",
    errors: &["Unsupported Terraform Core version"],
    page: "
A module does not accept this Terraform. The error shows one module at a time; tfguard lists every
`required_version` in the tree, and what meets them all. If the module is a download, `heal`
[finds](versions.md#what-heal-takes) a release of it that accepts this Terraform.
",
    heal: Heal::Only("for a downloaded module, by trial"),
    check: Check::Error(check),
    check_log: None,
};

type Demand = InModule<WrittenConstraint>;

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::UnsupportedCore { running } = &error.kind else {
        return None;
    };
    let tree = &context.project.tree;
    let demands = tree.core_constraints(context.project.tool);
    let mut unmet: Vec<&Demand> = demands.iter().collect();
    unmet.retain(|demand| !demand.constraint.accepts_core(running));
    // No release of a module helps while the user's own code excludes this version.
    if let Some(own) = unmet.iter().find(|it| !tree[it.module].is_downloaded) {
        return Some(in_own_code(context, &demands, own, running));
    }
    let suspect = error.suspected_calls(context.project).into_iter().next()?;
    let module = ModuleMove::new(context, suspect.call);
    unmet.retain(|demand| suspect.call.downloads(demand.module));
    Some(in_a_download(context, &module, &demands, &unmet, running))
}

fn needed_by<'d>(demands: impl IntoIterator<Item = &'d Demand>) -> Constraint {
    Constraint::all_of(demands.into_iter().map(|demand| &demand.constraint))
}

fn switch_step(context: &FailureContext, needed: &Constraint) -> Step {
    let tool = context.project.tool.command();
    Step::by_hand(format!("switch to a {tool} that meets \"{needed}\""))
}

fn in_own_code(
    context: &FailureContext,
    demands: &[Demand],
    unmet: &Demand,
    running: &Version,
) -> Diagnosis {
    let location = &unmet.location;
    let needed = needed_by(demands);
    let tool = context.project.tool.command();
    let diagnosis = if needed.is_satisfiable() {
        let cause = format!("this is {tool} {running}, and the tree needs \"{needed}\"");
        let widen = format!("if the code runs on {running}, allow it at {location}");
        Diagnosis::new(&KIND, cause)
            .with_steps([switch_step(context, &needed)])
            .with_alternative([Step::by_hand(widen)])
    } else {
        let cause = format!("no version of {tool} can meet every required_version in the tree");
        let widen = format!("widen one of them, starting at {location}");
        Diagnosis::new(&KIND, cause).with_steps([Step::by_hand(widen)])
    };
    let tree = &context.project.tree;
    let notes = demands.iter().map(|demand| tree.demand(demand));
    diagnosis.at(location).with_notes(notes)
}

/// `unmet` is empty if Terraform has not recorded the download, and its log is not at hand.
fn in_a_download(
    context: &FailureContext,
    module: &ModuleMove,
    demands: &[Demand],
    unmet: &[&Demand],
    running: &Version,
) -> Diagnosis {
    let tool = context.project.tool;
    let mut cause = format!(
        "{}, called at {}, does not accept {} {running}",
        module.subject(),
        module.call.location(),
        tool.command()
    );
    if !unmet.is_empty() {
        cause += &format!(": it needs \"{}\"", needed_by(unmet.iter().copied()));
    }
    let mut diagnosis = module.diagnosis(&KIND, cause);
    if !module.has_releases() {
        let step = format!("take a release of {} that does", module.call.name());
        diagnosis.steps.push(Step::by_hand(step));
    }
    let needed = needed_by(demands);
    // A module that asks for a newer version counts Terraform's, which OpenTofu's lag behind.
    let can_switch = tool == Tool::Terraform
        && !unmet.is_empty()
        && needed.overlaps(&context.policy.core(tool).allowed())
        && needed.overlaps(&Constraint::at_least(running));
    if can_switch {
        return diagnosis.with_alternative([switch_step(context, &needed)]);
    }
    diagnosis
}
