//! Plans a scratch copy against a root's real state, with no lock and no write.
//!
//! The state is pulled once. Each plan then runs with no backend at all, on a snapshot in memory, so
//! it cannot reach the real state whatever its flags are.

mod arguments;
mod backend;
mod diagnostics;
mod missing_files;
mod other_states;
mod run;
mod setting;
mod snapshot;
mod stage;
mod unit;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use arguments::PlanArguments;
pub use diagnostics::{PlanFailure, PlanFault};
pub use run::PlanRun;
pub use snapshot::{DeadBackends, Snapshot};
pub(super) use stage::Stage;

use super::{Binary, Runner};
use crate::config::{Backend, Downloads, Module, ModuleId, Tool};
use crate::repository::Project;
use crate::terragrunt::{Unit, copy_of_unit};

/// Why a root has no real plan.
#[derive(Clone, Debug)]
pub enum NotPlanned {
    /// By `--no-plan`.
    TurnedOff,
    /// The selected workspace has no state, or one without resources.
    NothingExists {
        other_workspaces: Vec<String>,
    },
    /// It has a backend that the user has not set up.
    FreshCheckout,
    /// With `cloud` or `remote`, a plan may be a run on another machine.
    RemoteRuns,
    /// Only HCP Terraform plans a Stack.
    Stack,
    /// With Terraform's complaint.
    StateUnread(String),
    /// Terragrunt is missing, or cannot tell a unit's inputs.
    UnitUnread(String),
    /// The root does not plan as it is.
    Fails(PlanFailure),
    TimedOut,
}

/// A root or a unit, with all that leads to its state.
pub struct Root {
    runner: Runner,
    dir: PathBuf,
    /// Where the user's Terraform runs: `dir`, or Terragrunt's copy of a unit.
    working_dir: PathBuf,
    data_dir: PathBuf,
    module: Arc<Module>,
    unit: Option<Arc<Unit>>,
    arguments: PlanArguments,
    /// Whether every command needs the variables, and not only `plan`.
    loads_with_variables: bool,
    is_stack: bool,
}

impl Root {
    /// Runs nothing.
    pub fn new(binary: &Binary, project: &Project, arguments: &PlanArguments) -> Self {
        let mut working_dir = project.working_dir().to_path_buf();
        let mut data_dir = project.data_dir.clone();
        if let Some(unit) = &project.unit {
            working_dir = copy_of_unit(&unit.dir).unwrap_or(unit.dir.clone());
            data_dir = Downloads::in_dir(&working_dir).data_dir;
        }
        let mut runner = Runner::new(binary, project);
        runner.workspace = Backend::workspace(&data_dir);
        Self {
            runner,
            dir: project.dir().into(),
            working_dir,
            data_dir,
            module: project.tree[ModuleId::TOP].module.clone(),
            unit: project.unit.clone(),
            arguments: arguments.for_root(project.dir()),
            is_stack: project.is_stack(),
            loads_with_variables: project.needs_variables_to_load(),
        }
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    fn tool(&self) -> Tool {
        self.runner.binary.tool
    }
}
