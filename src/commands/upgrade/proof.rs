//! Plans the old code on the old release and the new code on the new one, with mock providers.

use std::sync::Arc;

use anyhow::Result;
use serde_json::Value;

use super::attempt::Mover;
use super::step::Step;
use crate::edit::Fix;
use crate::report::upgrade::{Group, Obstacle, Proof};
use crate::rewrite::migration::Migration;
use crate::rewrite::requirements::replace_version;
use crate::terraform::Selection;
use crate::terraform::mock_plan::{NoPlan, mock_plan, obstacle_to_mocking};
use crate::version::Version;
use crate::{sys, text};

/// The proof that was reached, or the obstacle that the plans show.
pub(super) fn compare_plans(
    mover: &Mover,
    step: &Step,
    migration: &Migration,
    new: &Selection,
) -> Result<Result<Proof, Obstacle>> {
    let not_compared = |why: String| {
        tracing::debug!(dir = %mover.dir.dir.display(), why, "no plans were compared");
        Ok(Ok(Proof::NothingLost(why)))
    };
    let in_copy = new.copy.project();
    if let Some(obstacle) = obstacle_to_mocking(&in_copy) {
        return not_compared(obstacle.to_string());
    }
    let old = step.old_release().map(|from| select_old(mover, from));
    let old = match old {
        Some(Ok(old)) => old,
        Some(Err(error)) if sys::interruption().is_some() => return Err(error),
        _ => return not_compared("the old release cannot be installed for this code".into()),
    };
    let old_plan = match mock_plan(&old.copy)? {
        Ok(plan) => plan,
        Err(why) => return not_compared(why.to_string()),
    };
    // A mock makes up what a data source returns, and a provider may refuse that.
    let mut modules = in_copy.tree.nodes.iter().map(|node| &node.module);
    let reads_data = modules.any(|module| module.blocks("data").next().is_some());
    let new_plan = match mock_plan(&new.copy)? {
        Ok(plan) => plan,
        Err(NoPlan::Fails(summary)) if !reads_data => {
            let reason =
                format!("with mock providers, only the old code can be planned: {summary}");
            return Ok(Err(by_hand(reason)));
        }
        Err(why) => return not_compared(why.to_string()),
    };
    let mut differences = migration.differences(&old_plan, &old_plan, &new_plan);
    if !differences.is_empty() {
        let again: Vec<Value> = match mock_plan(&old.copy)? {
            Ok(plan) => plan,
            Err(why) => return not_compared(why.to_string()),
        };
        differences = migration.differences(&old_plan, &again, &new_plan);
    }
    if !differences.is_empty() {
        let reason = format!(
            "the rewritten code plans other values for {}",
            text::list(differences)
        );
        return Ok(Err(by_hand(reason)));
    }
    if new_plan.is_empty() {
        return not_compared("the variables' values leave no resource to plan".into());
    }
    Ok(Ok(Proof::EqualPlans(new_plan.len())))
}

/// The code as it is. A pin that has moved ahead of it is taken back in the copy.
fn select_old(mover: &Mover, release: &Version) -> Result<Arc<Selection>> {
    let mut edits = mover.no_edits();
    let constraints = &mover.provider.requirement.constraints;
    let excluding = constraints
        .iter()
        .filter(|it| !it.constraint.allows(release));
    let fixes: Vec<Fix> = excluding
        .map(|it| Fix::safe("", vec![replace_version(it, &release.to_string())]))
        .collect();
    edits.apply(&fixes)?;
    mover.select(&edits, release)
}

fn by_hand(reason: String) -> Obstacle {
    Obstacle::new(Group::OwnCode, reason).with_step("move this folder by hand")
}
