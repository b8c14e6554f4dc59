//! Runs a unit's commands through Terragrunt, which alone knows its inputs and its backend.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::commands::shim::HEALING_VARIABLE;
use crate::commands::shim::module_lock::lock_dir_for;
use crate::config::{LazyState, Loader, State};
use crate::engine::state::waiting_for_backend;
use crate::invocation::Invocation;
use crate::report::console;
use crate::repository::Project;
use crate::sys::{self, environment};
use crate::terraform::{Binary, Outcome, Output, Runner, supervise};
use crate::terragrunt::Unit;
use crate::text;

const BINARY_VARIABLE: &str = "TG_TF_PATH";

#[derive(Clone)]
pub(super) struct Terragrunt {
    program: PathBuf,
    shim: PathBuf,
    unit_dir: PathBuf,
    /// What Terragrunt runs, as far as can be told.
    pub binary: Binary,
}

impl Terragrunt {
    /// `None` if the folder is no unit.
    pub fn for_dir(dir: &Path) -> Result<Option<Self>> {
        let loader = Loader::default();
        if Unit::in_dir(&loader, dir).is_none() {
            return Ok(None);
        }
        let program = which::which("terragrunt").with_context(|| {
            let unit = text::folder(dir);
            format!("{unit} is a Terragrunt unit, and no terragrunt is on PATH")
        })?;
        let mut binary = Binary::locate(Some(Project::guess_tool(&loader, dir)))?;
        if let Some(named) = named_binary()
            && !sys::is_this_program(&named)
        {
            binary.path = named;
        }
        Ok(Some(Self {
            program,
            shim: std::env::current_exe()?,
            unit_dir: dir.into(),
            binary: binary.identified(),
        }))
    }

    fn command(&self, flags: &[&str], arguments: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(&self.program);
        command.current_dir(&self.unit_dir);
        command.env("PWD", &self.unit_dir);
        if lock_dir_for(&self.unit_dir).is_some() {
            command.env(BINARY_VARIABLE, &self.shim);
            command.env("TFGUARD_TERRAFORM", &self.binary.path);
            command.env(HEALING_VARIABLE, "1");
        } else if named_binary().is_some() || environment::variable("TFGUARD_TERRAFORM").is_some() {
            // Through the shim, each failure would be diagnosed twice.
            command.env(BINARY_VARIABLE, &self.binary.path);
        }
        command.args(["run", "--tf-forward-stdout"]).args(flags);
        command.arg("--").args(arguments);
        command
    }

    /// Runs the user's command in their sight.
    pub fn run(&self, goal: &Invocation) -> std::io::Result<Outcome> {
        let arguments: &[OsString] = goal.own_arguments();
        let relays_stdout = goal.is_on("json") || goal.command != "validate";
        supervise(
            self.command(&[], arguments),
            Output::Shown { relays_stdout },
        )
    }

    pub fn state(&self) -> LazyState {
        let terragrunt = self.clone();
        LazyState::new(move || {
            match waiting_for_backend(&terragrunt.unit_dir, || terragrunt.pull_state()) {
                Ok(state) => Some(state),
                Err(error) => {
                    console::print_status(&format!("did not read the state: {error:#}"));
                    None
                }
            }
        })
    }

    fn pull_state(&self) -> Result<State> {
        let mut pull = self.command(&["--no-auto-init"], &["state", "pull"]);
        Runner::keep_output_private(&mut pull);
        let outcome = supervise(pull, Output::Captured)?;
        let complaint = outcome.complaint();
        ensure!(
            outcome.status.success(),
            "{}",
            text::without_secrets(&complaint)
        );

        let tool = self.binary.tool;
        let unit = Project::unit_as_last_run(&Loader::default(), &self.unit_dir, tool)
            .context("the unit is gone")?;
        State::parse(&outcome.stdout, tool, &unit.tree).context("its format is unknown")
    }
}

/// The binary that the user tells Terragrunt to run.
fn named_binary() -> Option<PathBuf> {
    which::which(environment::variable(BINARY_VARIABLE)?).ok()
}
