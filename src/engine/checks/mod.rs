//! Judges a proposal. A new check is a file here and a line in `CHECKS`, and then serves every command.

mod constraints;
pub mod mocks;
mod plan;
pub mod policy;
mod rehearsal;
mod state;
mod validate;
pub(super) mod writable;

use anyhow::Result;
use once_cell::unsync::OnceCell;

use super::real_plans::PlanVerdict;
use super::{Checking, Findings, Proposal, SetUp, progress};

/// Cheapest first.
const CHECKS: [Check; 7] = [
    Check::always(policy::check),
    Check::always(constraints::check),
    Check::always(validate::check),
    Check::always(state::check),
    Check::plan(plan::check),
    Check::plan(mocks::check),
    Check::plan(rehearsal::check),
];

type Run = fn(&Trial, &mut Findings) -> Result<()>;

struct Check {
    run: Run,
    /// Any other check also runs on a blocked proposal, so that the user hears of all obstacles at once.
    makes_plans: bool,
}

impl Check {
    const fn always(run: Run) -> Self {
        Self {
            run,
            makes_plans: false,
        }
    }

    const fn plan(run: Run) -> Self {
        Self {
            run,
            makes_plans: true,
        }
    }
}

/// One root with a proposal applied. Its copy is made when a check first needs it.
pub struct Trial<'a> {
    pub proposal: &'a Proposal<'a>,
    checking: Checking,
    copy: OnceCell<SetUp>,
    verdict: OnceCell<PlanVerdict>,
}

impl<'a> Trial<'a> {
    pub(super) fn new(proposal: &'a Proposal<'a>, checking: Checking) -> Self {
        Self {
            proposal,
            checking,
            copy: OnceCell::new(),
            verdict: OnceCell::new(),
        }
    }

    pub fn copy(&self) -> Result<&SetUp> {
        let Proposal {
            root,
            project,
            moves,
            edits,
            ..
        } = self.proposal;
        self.copy.get_or_try_init(|| {
            self.tell("installing");
            root.set_up(project, &edits.loader, moves, &[])
        })
    }

    pub(super) fn into_copy(self) -> Option<SetUp> {
        self.copy.into_inner()
    }

    /// Says what is being done, as in "validating hashicorp/tls 4.1.0".
    pub fn tell(&self, doing: &str) {
        let what = match &self.proposal.moves[..] {
            [only] => format!("{} {}", only.dependency.name(), only.to),
            moves => crate::text::count(moves.len(), "move"),
        };
        progress::doing(&self.proposal.root.dir.dir, &format!("{doing} {what}"));
    }
}

pub(super) fn run(trial: &Trial, findings: &mut Findings) -> Result<()> {
    for check in &CHECKS {
        let is_valid = findings.proof.is_some() && !findings.is_blocked();
        if check.makes_plans && (!is_valid || trial.checking == Checking::WithoutPlans) {
            break;
        }
        match (check.run)(trial, findings) {
            Err(error) if findings.is_blocked() && crate::sys::interruption().is_none() => {
                tracing::debug!("a check did not run on a blocked proposal: {error:#}");
            }
            result => result?,
        }
    }
    Ok(())
}
