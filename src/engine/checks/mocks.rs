//! Where code was rewritten for a provider, mock providers plan the old code and the new.

use anyhow::Result;

use super::Trial;
use crate::config::Tool;
use crate::engine::SetUp;
use crate::engine::kinds::provider::Crossing;
use crate::engine::{Cause, Findings, Move, Pin, Proof, Root};
use crate::plan::Instance;
use crate::sys;
use crate::terraform::mock_plan::{
    DataSources, NoPlan, made_up_inputs, mock_plan, obstacle_to_mocking,
};

/// Why no plans were compared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NotCompared {
    NoOldRelease,
    /// Mocks tell nothing of a module's move, or of which provider a difference comes from.
    SeveralMoves,
    NoPlan(String),
    /// Only the old code can be planned, but with values that are made up.
    NoNewPlan(String),
    /// With the paths that differ, as they may under OpenTofu's mocks though the code is right.
    MocksDiffer(Vec<String>),
    NothingPlanned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inputs {
    /// Defaults, tfvars files and the environment.
    Own,
    /// Besides, made-up values for the variables that have none.
    MadeUp,
}

#[derive(Clone, Debug)]
pub enum MockObstacle {
    /// With the paths whose values differ.
    OtherValues(Vec<String>),
    OnlyOldPlans(String),
}

type Comparison = Result<Proof, MockObstacle>;

pub(super) fn check(trial: &Trial, findings: &mut Findings) -> Result<()> {
    let proposal = trial.proposal;
    let mut rewritten = proposal.crossings.iter().filter(|it| it.changes_code);
    let Some(crossing) = rewritten.next() else {
        return Ok(());
    };
    if findings.proof != Some(Proof::Validated) {
        return Ok(());
    }
    let mut comparison = not_compared(NotCompared::SeveralMoves)?;
    if rewritten.next().is_none() && !proposal.moves_a_module() {
        trial.tell("planning with mocks on");
        comparison = compare_plans(proposal.root, crossing, trial.copy()?)?;
    }
    match comparison {
        Ok(proof) => findings.proof = Some(proof),
        Err(obstacle) => findings.block(Cause::Mocks(obstacle)),
    }
    Ok(())
}

fn not_compared(why: NotCompared) -> Result<Comparison> {
    tracing::debug!(?why, "no plans were compared");
    Ok(Ok(Proof::NothingLost(why)))
}

fn compare_plans(root: &Root, crossing: &Crossing, new: &SetUp) -> Result<Comparison> {
    let migration = &crossing.migration;
    if let Some(obstacle) = obstacle_to_mocking(&new.project) {
        return not_compared(NotCompared::NoPlan(obstacle.to_string()));
    }
    let old = match crossing.old_release.as_ref().map(|from| {
        root.set_up_as_it_ran(&[Move::of_provider(
            &migration.address,
            None,
            from,
            Pin::Stays,
        )])
    }) {
        Some(Ok(old)) if old.is_ready() => old,
        Some(Err(error)) if sys::interruption().is_some() => return Err(error),
        _ => return not_compared(NotCompared::NoOldRelease),
    };
    let mut inputs = Inputs::Own;
    if !made_up_inputs(new.project.module()).is_empty() {
        inputs = Inputs::MadeUp;
    }
    let mut modules = new.project.tree.nodes.iter().map(|node| &node.module);
    let reads_data = modules.any(|module| module.blocks("data").next().is_some());
    let mut data = DataSources::Unknown;
    let mut old_plan = mock_plan(&old.copy, data)?;
    if reads_data && matches!(old_plan, Err(NoPlan::Fails(_))) {
        data = DataSources::MadeUp;
        old_plan = mock_plan(&old.copy, data)?;
    }
    let mut old_plans = match old_plan {
        Ok(plan) => vec![plan],
        Err(why) => return not_compared(NotCompared::NoPlan(why.to_string())),
    };
    // The new release may refuse a value that was made up.
    let mut new_plans = match mock_plan(&new.copy, data)? {
        Ok(plan) => vec![plan],
        Err(why) if inputs == Inputs::Own && !reads_data => {
            return Ok(Err(MockObstacle::OnlyOldPlans(why.to_string())));
        }
        Err(why) => return not_compared(NotCompared::NoNewPlan(why.to_string())),
    };
    let mut differences = migration.differences(&old_plans, &new_plans);
    if !differences.is_empty() {
        // A second plan of each shows what the mocks made up at random.
        old_plans.extend(mock_plan(&old.copy, data)?);
        new_plans.extend(mock_plan(&new.copy, data)?);
        differences = migration.differences(&old_plans, &new_plans);
    }
    if !differences.is_empty() {
        // What its mocks make up changes with the schema, and flows on through references.
        if migration.tool == Tool::Tofu {
            return not_compared(NotCompared::MocksDiffer(differences));
        }
        return Ok(Err(MockObstacle::OtherValues(differences)));
    }
    let provider = migration.address.in_full(migration.tool);
    let is_of_provider = |instance: &&Instance| instance.provider == provider;
    match new_plans[0].managed().filter(is_of_provider).count() {
        0 => not_compared(NotCompared::NothingPlanned),
        resource_count => Ok(Ok(Proof::EqualPlans {
            resource_count,
            inputs,
        })),
    }
}
