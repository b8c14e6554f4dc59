//! What `heal` says of its trials and their results.

use super::upgrade::{Said, notes};
use super::{console, plans};
use crate::engine::Obstacle;
use crate::engine::cure::{Cure, Event, Fault, FaultKind, PlanProof};
use crate::engine::real_plans::NotPlanned;
use crate::text;

const NAMED_INSTANCES: usize = 5;
const SHOWN_OBSTACLES: usize = 10;

pub fn show(event: Event) {
    console::print_status(&match event {
        Event::Trying(of, release) => format!("trying {} {release}", of.name()),
        Event::Unavailable(of, release, why) => {
            format!(
                "passing over {} {release}, which cannot be had: {why}",
                of.name()
            )
        }
        Event::Fails(of, release, why) => {
            format!("{} {release} fails too: {}", of.name(), fault(why))
        }
        Event::Passes(of, release) => format!("{} {release} passes", of.name()),
    });
}

pub fn fault(fault: &Fault) -> String {
    match &fault.kind {
        FaultKind::Invalid(error) => error.brief(),
        FaultKind::Blocked(obstacle) => obstacles(std::slice::from_ref(&**obstacle)).concat(),
        FaultKind::PlanFails(error) => format!("the plan ends in {}", plans::diagnostic(error)),
        FaultKind::Destroys { instance, .. } => format!("the plan would destroy {instance}"),
    }
}

pub fn obstacles(obstacles: &[Obstacle]) -> Vec<String> {
    let said = Said::all(obstacles);
    let mut lines: Vec<String> = said.iter().take(SHOWN_OBSTACLES).map(Said::line).collect();
    if said.len() > SHOWN_OBSTACLES {
        lines.push(format!("and {} more", said.len() - SHOWN_OBSTACLES));
    }
    lines
}

pub fn instances(instances: &[String]) -> String {
    let mut names: Vec<String> = instances.iter().take(NAMED_INSTANCES).cloned().collect();
    if instances.len() > NAMED_INSTANCES {
        names.push(format!("{} more", instances.len() - NAMED_INSTANCES));
    }
    text::list(names)
}

/// As in "hashicorp/tls from 4.2.0 to 4.1.0".
pub fn moves(cure: &Cure) -> String {
    let mut moves = Vec::new();
    for moved in &cure.decision.moves {
        let name = moved.dependency.name();
        moves.push(match &moved.from {
            _ if cure.keeps_the_releases() => format!("the code to {name} {}", moved.to),
            Some(from) => format!("{name} from {from} to {}", moved.to),
            None => format!("{name} to {}", moved.to),
        });
    }
    moves.dedup();
    text::list(moves)
}

/// All that the user should know before they agree to a cure.
pub fn show_cure(cure: &Cure) {
    let mut lines = cure.evidence.clone();
    let remarks = cure.decision.findings.remarks.iter();
    lines.extend(remarks.map(|remark| notes::note(&remark.note)));
    lines.dedup();
    match &cure.plan {
        PlanProof::Planned { users_own } if users_own.is_empty() => {
            lines.push("a real plan with it destroys nothing".into());
        }
        PlanProof::Planned { users_own } => lines.push(own_changes(users_own)),
        PlanProof::NotPlanned(reason) => lines.extend(no_plan(reason)),
        PlanProof::Pending => {}
    }
    console::print_paragraph(&format!("the cure takes {}", moves(cure)), &lines);
}

pub fn own_changes(destroyed: &[String]) -> String {
    format!(
        "the plan destroys {} on every release that works, so that comes from the code, its values or drift",
        instances(destroyed)
    )
}

/// `None` if nothing exists that a plan could protect.
pub fn no_plan(reason: &NotPlanned) -> Option<String> {
    match reason {
        NotPlanned::NothingExists { other_workspaces } if other_workspaces.is_empty() => None,
        NotPlanned::FreshCheckout | NotPlanned::TurnedOff => {
            Some("no real plan was made; for one, run `tfguard heal -- plan`".into())
        }
        NotPlanned::Fails(failure) => Some(format!(
            "no real plan, as {}; for one, run `tfguard heal -- plan` with the flags of your own plans",
            plans::failure(failure)
        )),
        reason => Some(format!("no real plan: {}", plans::not_planned(reason))),
    }
}
