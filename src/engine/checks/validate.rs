//! `init` and `validate` must pass on the new releases.

use anyhow::Result;

use super::Trial;
use crate::engine::Breach::Denied;
use crate::engine::{Cause, Checking, Findings, Move, Obstacle, Proof};

pub(super) fn check(trial: &Trial, findings: &mut Findings) -> Result<()> {
    let proposal = trial.proposal;
    let new_terraform = proposal.moves.iter().find_map(Move::terraform);
    let has_no_binary = new_terraform.is_some_and(|target| target.binary.is_none());
    if has_no_binary || findings.obstacles.iter().any(rules_out_init) {
        return note_downloaded_code(trial, findings);
    }
    let set_up = trial.copy()?;
    findings.obstacles.extend(set_up.obstacles.iter().cloned());
    let mut errors = set_up.errors.clone();
    if set_up.is_ready() && !passes_a_real_plan(trial, findings)? {
        trial.tell("validating");
        errors = set_up.copy.validate()?;
    }
    if set_up.is_ready() && errors.is_empty() {
        findings.proof = Some(Proof::Validated);
        return proposal
            .crossings
            .iter()
            .try_for_each(|it| it.note_defaults_in_downloads(proposal, findings));
    }
    note_downloaded_code(trial, findings)?;
    for error in errors {
        findings.obstacles.push(Obstacle {
            place: proposal.place_of_error(&error, &set_up.project),
            ..Cause::Invalid(error.into()).into()
        });
    }
    Ok(())
}

/// A plan validates the code too. Rewritten code is likelier to fail, and `validate` fails sooner.
fn passes_a_real_plan(trial: &Trial, findings: &Findings) -> Result<bool> {
    let proposal = trial.proposal;
    let is_likely =
        proposal.crossings.is_empty() && !proposal.is_rewritten && !findings.is_blocked();
    if !is_likely || trial.checking != Checking::All {
        return Ok(false);
    }
    let comparison = trial.plan()?.and_then(|verdict| verdict.comparison());
    Ok(comparison.is_some_and(|it| !it.is_targeted))
}

/// `init` would fail, or would download what the policy forbids.
fn rules_out_init(obstacle: &Obstacle) -> bool {
    matches!(
        obstacle.cause,
        Cause::Needs { .. }
            | Cause::Unavailable(..)
            | Cause::Computed(..)
            | Cause::UnknownUnit(_)
            | Cause::Terraform(..)
            | Cause::Failed(_)
            | Cause::Policy {
                breach: Denied(_),
                ..
            }
    )
}

/// The schemas say more of a download's errors than Terraform does.
fn note_downloaded_code(trial: &Trial, findings: &mut Findings) -> Result<()> {
    let proposal = trial.proposal;
    let mut crossings = proposal.crossings.iter();
    crossings.try_for_each(|crossing| crossing.block_on_downloads(proposal, findings))
}
