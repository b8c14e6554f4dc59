//! Decides whether a root is planned against its real state, and makes its plans.

mod judge;
mod options;
mod verdict;
mod workspaces;

use std::collections::HashMap;
use std::ffi::OsString;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Result, ensure};
use once_cell::sync::OnceCell;
pub use options::PlanOptions;
pub use verdict::{Comparison, PlanOutcome, PlanVerdict};

use super::progress;
use super::state::waiting_for_backend;
use crate::config::State;
use crate::plan::{AddressPattern, Plan};
use crate::repository::Project;
use crate::sys;
use crate::terraform::real_plan::{DeadBackends, PlanArguments, PlanRun, Root, Snapshot};
pub use crate::terraform::real_plan::{NotPlanned, PlanFailure, PlanFault};
use crate::terraform::{Binary, ScratchCopy};

/// The real plans of one run. Clones share what they learn of dead backends and providers.
#[derive(Clone)]
pub struct RealPlans(Arc<Shared>);

struct Shared {
    binary: Binary,
    options: PlanOptions,
    arguments: PlanArguments,
    dead_backends: DeadBackends,
    /// By the text of a root's provider blocks.
    dead_providers: Mutex<HashMap<String, NotPlanned>>,
}

impl RealPlans {
    /// Fails if the plans cannot take the user's arguments.
    pub fn new(binary: &Binary, options: PlanOptions) -> Result<Self> {
        Ok(Self(Arc::new(Shared {
            binary: binary.clone(),
            arguments: PlanArguments::parse(&options.arguments)?,
            options,
            dead_backends: DeadBackends::default(),
            dead_providers: Mutex::default(),
        })))
    }

    pub fn accepted(&self) -> &[AddressPattern] {
        &self.0.options.accept
    }

    /// The user's flags for the plans, with each pipe read into a file that can be read again.
    pub fn arguments(&self) -> &[OsString] {
        self.0.arguments.all()
    }

    /// `project` is the root as it is. Nothing is run or read until it is needed.
    pub fn of_root(&self, project: &Project) -> RootPlans {
        let root = Root::new(&self.0.binary, project, &self.0.arguments);
        RootPlans::new(self.0.clone(), Arc::new(root), provider_blocks(project))
    }
}

/// Roots in which this is equal reach the same clouds in the same way. Empty if there is none.
fn provider_blocks(project: &Project) -> String {
    let blocks = project.module().blocks("provider");
    let texts = blocks.map(|block| String::from_utf8_lossy(block.file.slice(block.whole().span)));
    texts.collect()
}

/// The plans of one root or unit in one workspace, all on one snapshot of its state.
pub struct RootPlans {
    run: Arc<Shared>,
    root: Arc<Root>,
    provider_blocks: String,
    /// `None` for the selected one, which answers for the others too.
    workspace: Option<String>,
    others: OnceLock<Vec<RootPlans>>,
    snapshot: OnceLock<Result<Snapshot, NotPlanned>>,
    /// `None` if the root cannot be set up as it is.
    before: OnceCell<Option<PlanOutcome>>,
    /// Set once no other release is worth a plan.
    hopeless: OnceLock<NotPlanned>,
}

impl RootPlans {
    fn new(run: Arc<Shared>, root: Arc<Root>, provider_blocks: String) -> Self {
        Self {
            run,
            root,
            provider_blocks,
            workspace: None,
            others: OnceLock::new(),
            snapshot: OnceLock::new(),
            before: OnceCell::new(),
            hopeless: OnceLock::new(),
        }
    }

    fn snapshot(&self) -> Result<&Result<Snapshot, NotPlanned>> {
        let snapshot = self.snapshot.get_or_init(|| {
            let Shared {
                options,
                dead_backends,
                ..
            } = &*self.run;
            if options.no_plan {
                return Err(NotPlanned::TurnedOff);
            }
            waiting_for_backend(self.root.dir(), || {
                self.root
                    .snapshot(self.workspace.as_deref(), options.plan, dead_backends)
            })
        });
        ensure!(sys::interruption().is_none(), "interrupted");
        Ok(snapshot)
    }

    /// The snapshot, if the root is to be planned on it.
    fn snapshot_to_plan(&self) -> Result<Result<&Snapshot, NotPlanned>> {
        let snapshot = match self.snapshot()? {
            Ok(snapshot) => snapshot,
            Err(reason) => return Ok(Err(reason.clone())),
        };
        if snapshot.resource_count == 0 && !self.run.options.plan {
            let other_workspaces = snapshot.named_workspaces();
            return Ok(Err(NotPlanned::NothingExists { other_workspaces }));
        }
        let dead_providers = self.run.dead_providers.lock().expect("no thread panicked");
        let of_another_root = dead_providers
            .get(&self.provider_blocks)
            .filter(|_| self.before.get().is_none());
        Ok(match self.hopeless.get().or(of_another_root) {
            Some(reason) => Err(reason.clone()),
            None => Ok(snapshot),
        })
    }

    /// `None` if the root will be planned. The first call pulls the state.
    pub fn why_not_planned(&self) -> Result<Option<NotPlanned>> {
        Ok(self.snapshot_to_plan()?.err())
    }

    /// The state that the plans are made on. `None` if it was not read.
    pub fn state(&self, project: &Project) -> Result<Option<State>> {
        let snapshot = self.snapshot()?.as_ref().ok();
        Ok(snapshot.and_then(|it| State::parse(&it.bytes, project.tool, &project.tree)))
    }

    /// One plan of a copy in which `init -backend=false` has passed.
    pub fn plan(&self, copy: &ScratchCopy) -> Result<PlanOutcome> {
        self.plan_and_read(copy, true)
    }

    fn plan_and_read(&self, copy: &ScratchCopy, reads_an_empty_plan: bool) -> Result<PlanOutcome> {
        let snapshot = match self.snapshot_to_plan()? {
            Ok(snapshot) => snapshot,
            Err(reason) => return Ok(PlanOutcome::NotPlanned(reason)),
        };
        progress::doing(self.root.dir(), "planning");
        Ok(match self.root.plan(snapshot, copy)? {
            PlanRun::Finished(finished) => {
                let mut plan = Plan::default();
                if reads_an_empty_plan || !finished.is_empty {
                    plan = finished.read()?;
                }
                PlanOutcome::Planned {
                    plan: Arc::new(plan),
                    warnings: finished.warnings,
                }
            }
            PlanRun::Failed(failure) => PlanOutcome::Failed(failure),
            PlanRun::NotMade(reason) => PlanOutcome::NotPlanned(reason),
        })
    }
}
