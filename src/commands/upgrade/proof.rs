//! Plans the old code on the old release and the new code on the new one, with mock providers.

use std::sync::Arc;

use anyhow::Result;
use serde_json::Value;

use super::attempt::Mover;
use super::step::Step;
use crate::config::Tool;
use crate::edit::Fix;
use crate::report::upgrade::{Inputs, NotCompared, Proof};
use crate::rewrite::migration::Migration;
use crate::rewrite::requirements::replace_version;
use crate::sys;
use crate::terraform::Selection;
use crate::terraform::mock_plan::{NoPlan, made_up_inputs, mock_plan, obstacle_to_mocking};
use crate::version::Version;

pub(super) enum Verdict {
    Proven(Proof),
    /// With the paths whose values differ.
    OtherValues(Vec<String>),
    OnlyOldPlans(NoPlan),
}

pub(super) fn compare_plans(
    mover: &Mover,
    step: &Step,
    migration: &Migration,
    new: &Selection,
) -> Result<Verdict> {
    let not_compared = |why: NotCompared| {
        tracing::debug!(dir = %mover.dir.dir.display(), ?why, "no plans were compared");
        Ok(Verdict::Proven(Proof::NothingLost(why)))
    };
    let no_plan = |why: NoPlan| not_compared(NotCompared::NoPlan(why.to_string()));
    let in_copy = new.copy.project();
    if let Some(obstacle) = obstacle_to_mocking(&in_copy) {
        return no_plan(obstacle);
    }
    let old = match step.old_release().map(|from| select_old(mover, from)) {
        Some(Ok(old)) => old,
        Some(Err(error)) if sys::interruption().is_some() => return Err(error),
        _ => return not_compared(NotCompared::NoOldRelease),
    };
    let mut inputs = Inputs::Own;
    if !made_up_inputs(in_copy.module()).is_empty() {
        inputs = Inputs::MadeUp;
    }
    let mut old_plans = match mock_plan(&old.copy)? {
        Ok(plan) => vec![plan],
        Err(why) => return no_plan(why),
    };
    // A mock makes up what a data source returns, and the new release may refuse what is made up.
    let mut modules = in_copy.tree.nodes.iter().map(|node| &node.module);
    let reads_data = modules.any(|module| module.blocks("data").next().is_some());
    let mut new_plans = match mock_plan(&new.copy)? {
        Ok(plan) => vec![plan],
        Err(why) if inputs == Inputs::Own && !reads_data => return Ok(Verdict::OnlyOldPlans(why)),
        Err(why) => return not_compared(NotCompared::NoNewPlan(why.to_string())),
    };
    let mut differences = migration.differences(&old_plans, &new_plans);
    if !differences.is_empty() {
        // A second plan of each shows what the mocks made up at random.
        old_plans.extend(mock_plan(&old.copy)?);
        new_plans.extend(mock_plan(&new.copy)?);
        differences = migration.differences(&old_plans, &new_plans);
    }
    if !differences.is_empty() {
        // What its mocks make up changes with the schema, and flows on through references.
        if migration.tool == Tool::Tofu {
            return not_compared(NotCompared::MocksDiffer(differences));
        }
        return Ok(Verdict::OtherValues(differences));
    }
    let provider = migration.address.in_full(migration.tool);
    let is_of_provider = |change: &&Value| change["provider_name"] == provider;
    match new_plans[0].iter().filter(is_of_provider).count() {
        0 => not_compared(NotCompared::NothingPlanned),
        resource_count => Ok(Verdict::Proven(Proof::EqualPlans {
            resource_count,
            inputs,
        })),
    }
}

/// The code as it is. A pin that has moved ahead of it is taken back in the copy.
fn select_old(mover: &Mover, release: &Version) -> Result<Arc<Selection>> {
    let mut fixes = Vec::new();
    for written in &mover.provider.requirement.constraints {
        if !written.constraint.allows(release) {
            let edit = replace_version(written, &release.to_string());
            fixes.push(Fix::safe("", vec![edit]));
        }
    }
    let mut edits = mover.no_edits();
    edits.apply(&fixes)?;
    mover.select(&edits, release)
}
