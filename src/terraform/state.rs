//! Reaches the state that the user's command names, through Terraform, even when `init` fails.

use std::ffi::OsString;
use std::fmt;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::backend_code::{self, BACKEND, ENCRYPTION};
use super::{Outcome, Output, Runner, ScratchCopy, scratch_dir, supervise};
use crate::model::{Backend, BackendSettings, DEFAULT_WORKSPACE, Diagnostic, Project, State};
use crate::text;

/// How long one command that only reads may take.
const PATIENCE: Duration = Duration::from_secs(300);

/// Which state it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateLocation {
    /// `None` if the root has no backend block, or if `-state` passes it by.
    pub backend: Option<BackendSettings>,
    pub workspace: String,
    /// `None` for a remote state.
    pub file: Option<PathBuf>,
}

impl StateLocation {
    pub fn is_same_state(&self, other: &Self) -> bool {
        match &self.file {
            Some(_) => self.file == other.file,
            None => self == other,
        }
    }
}

impl fmt::Display for StateLocation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "workspace {}", self.workspace)?;
        match (&self.file, &self.backend) {
            (Some(file), _) => write!(f, " in the local file {}", text::path(file)),
            (None, Some(backend)) => write!(f, " of {backend}"),
            (None, None) => Ok(()),
        }
    }
}

/// Where state commands work.
enum Way {
    UsersFolder,
    /// A scratch folder that is set up for the backend.
    Backend(ScratchCopy),
    /// A scratch folder without a backend, which gets a copy of the file to read.
    File(ScratchCopy, PathBuf),
}

pub struct StateAccess {
    runner: Runner,
    way: Way,
    pub location: StateLocation,
    /// The state in plain text, as it was last read.
    pub bytes: Vec<u8>,
}

fn failure(outcome: &Outcome) -> anyhow::Error {
    anyhow::anyhow!("{}", text::without_secrets(&outcome.complaint()))
}

fn read_only(command: Command) -> Result<Outcome> {
    Ok(supervise(command, Output::CapturedWithin(PATIENCE))?)
}

/// The state's file, where no backend's settings have a say.
fn known_file(runner: &Runner, project: &Project) -> Option<PathBuf> {
    let Backend::Local(file) = project.backend() else {
        return None;
    };
    if let Some(named) = runner.invocation.value("state") {
        return Some(project.dir().join(named));
    }
    if project.module().backend_block().is_some() {
        return None;
    }
    Some(file)
}

/// A folder without a backend, in which OpenTofu has the root's keys.
fn scratch_for_files(runner: &Runner, project: &Project) -> Result<ScratchCopy> {
    let mut runner = runner.clone();
    runner.workspace = DEFAULT_WORKSPACE.into();
    let code = backend_code::only(ENCRYPTION, project.module());
    ScratchCopy::with_other_code(&runner, project.module(), &code)
}

/// Has Terraform set the backend up in a scratch folder, as the user's `init` would in theirs.
fn set_up_backend(runner: &Runner, project: &Project) -> Result<(ScratchCopy, BackendSettings)> {
    let code = backend_code::only(BACKEND, project.module());
    let scratch = ScratchCopy::with_other_code(runner, project.module(), &code)?;
    let data_dir = scratch.dir.join(".terraform");
    std::fs::create_dir_all(data_dir.join("no-plugins"))?;
    let record = project.data_dir.join("terraform.tfstate");
    if record.exists() && !runner.init.names_a_backend() {
        std::fs::copy(record, data_dir.join("terraform.tfstate"))?;
    }

    let mut arguments: Vec<OsString> = ["init", "-lock=false", "-plugin-dir=.terraform/no-plugins"]
        .map(OsString::from)
        .into();
    arguments.extend(runner.init.flags_named(&["backend-config"]));
    // This fails for want of the state's providers, but only after it has set up the backend.
    let outcome = read_only(scratch.command(&arguments))?;
    let keeps_old_record = |error: &Diagnostic| {
        error.says("Backend configuration changed") || error.says("Backend initialization required")
    };
    ensure!(
        !outcome.errors().iter().any(keeps_old_record),
        "the backend's settings are not those that this folder was set up with"
    );
    let settings = BackendSettings::recorded_in(&data_dir).ok_or_else(|| failure(&outcome))?;
    Ok((scratch, settings))
}

/// Fails if the folder was set up for another state, and the user's command does not switch.
fn ensure_no_other(
    runner: &Runner,
    project: &Project,
    named: Option<&BackendSettings>,
) -> Result<()> {
    let Some(recorded) = BackendSettings::recorded_in(&project.data_dir) else {
        return Ok(());
    };
    let switches = runner.invocation.is_on("reconfigure");
    if !switches && Some(&recorded) != named {
        bail!(
            "this folder is set up for {recorded}, and the command names other settings without -reconfigure"
        );
    }
    Ok(())
}

/// The state that the user's command works on. A plain local file is read without Terraform.
pub fn read_state(runner: &Runner, project: &Project) -> Result<State> {
    let mut file = known_file(runner, project);
    if let Backend::Local(written) = project.backend()
        && !runner.init.names_a_backend()
    {
        file.get_or_insert(written);
    }
    if let Some(file) = file {
        let bytes = State::bytes_at(&file)?;
        if let Some(state) = State::parse(&bytes, project.tool, &project.tree) {
            return Ok(state);
        }
        tracing::debug!("the state's file is encrypted or old, so Terraform must read it");
    }
    StateAccess::open(runner, project)?.state(project)
}

impl StateAccess {
    /// Takes no lock and changes nothing. It fails unless it is sure which state the command names.
    pub fn open(runner: &Runner, project: &Project) -> Result<Self> {
        let has_backend_block = project.module().backend_block().is_some();
        if !has_backend_block {
            ensure_no_other(runner, project, None)?;
        }
        let recorded = BackendSettings::recorded_in(&project.data_dir);
        if let Some(file) = known_file(runner, project) {
            return Self::open_file(runner, project, recorded, file);
        }

        let invocation = &runner.invocation;
        ensure!(
            !invocation.is_off("backend") && !invocation.is_off("cloud"),
            "the command turns the backend off"
        );
        // A lint job runs `init -backend=false` and then `validate`.
        ensure!(
            invocation.command != "validate" || recorded.is_some(),
            "the backend is not initialised"
        );
        if let Some(recorded) = recorded
            && recorded.kind != "local"
            && !runner.init.names_a_backend()
        {
            match Self::read(runner, Way::UsersFolder, Some(recorded), None) {
                Ok(access) => return Ok(access),
                // Another try would only double the wait.
                Err(error) if error.is::<std::io::Error>() => return Err(error),
                Err(_) => tracing::debug!("state pull fails in the user's folder"),
            }
        }

        let (scratch, settings) = set_up_backend(runner, project)?;
        ensure_no_other(runner, project, Some(&settings))?;
        match settings.file(project.dir(), &runner.workspace) {
            Some(file) => Self::open_file(runner, project, Some(settings), file),
            None => Self::read(runner, Way::Backend(scratch), Some(settings), None),
        }
    }

    fn open_file(
        runner: &Runner,
        project: &Project,
        backend: Option<BackendSettings>,
        file: PathBuf,
    ) -> Result<Self> {
        let way = Way::File(scratch_for_files(runner, project)?, file.clone());
        Self::read(runner, way, backend, Some(file))
    }

    fn read(
        runner: &Runner,
        way: Way,
        backend: Option<BackendSettings>,
        file: Option<PathBuf>,
    ) -> Result<Self> {
        let location = StateLocation {
            backend,
            workspace: runner.workspace.clone(),
            file,
        };
        tracing::debug!(%location, "reading the state");
        let mut access = Self {
            runner: runner.clone(),
            way,
            location,
            bytes: Vec::new(),
        };
        access.refresh()?;
        Ok(access)
    }

    fn command(&self, arguments: &[OsString]) -> Command {
        match &self.way {
            Way::UsersFolder => self.runner.command(arguments),
            Way::Backend(scratch) | Way::File(scratch, _) => scratch.command(arguments),
        }
    }

    /// Reads the state again.
    pub fn refresh(&mut self) -> Result<()> {
        if let Way::File(scratch, file) = &self.way {
            // `state pull` takes no `-state`.
            let stored = State::bytes_at(file)?;
            std::fs::write(scratch.dir.join("terraform.tfstate"), stored)?;
        }
        let outcome = read_only(self.command(&["state".into(), "pull".into()]))?;
        if !outcome.status.success() {
            return Err(failure(&outcome));
        }
        self.bytes = outcome.stdout;
        Ok(())
    }

    pub fn state(&self, project: &Project) -> Result<State> {
        State::parse(&self.bytes, project.tool, &project.tree).context("its format is unknown")
    }

    /// Runs `state SUBCOMMAND`, which takes the state's lock and waits for it as the user's flags say.
    pub fn change(&self, subcommand: &str, arguments: &[String]) -> Result<()> {
        // Terraform's own backup would be readable by everybody.
        let private = scratch_dir()?;
        let mut backup = OsString::from("-backup=");
        backup.push(private.path().join("backup"));
        let mut line = vec!["state".into(), subcommand.into(), backup];
        if let Way::File(_, file) = &self.way {
            let mut flag = OsString::from("-state=");
            flag.push(file);
            line.push(flag);
        }
        line.extend(arguments.iter().map(OsString::from));
        let outcome = supervise(self.command(&line), Output::Captured)?;
        if !outcome.status.success() {
            return Err(failure(&outcome));
        }
        Ok(())
    }

    /// The state as it is stored, or for a remote one, as OpenTofu would store it in a file.
    /// The plain text goes through a pipe and reaches no disk.
    pub fn stored_bytes(&self, project: &Project) -> Result<Vec<u8>> {
        if let Some(file) = &self.location.file {
            return Ok(State::bytes_at(file)?);
        }
        let scratch = scratch_for_files(&self.runner, project)?;
        let (reader, mut writer) = std::io::pipe()?;
        let mut push = scratch.command(&["state", "push", "-"]);
        push.stdin(reader);
        let plain = self.bytes.clone();
        std::thread::spawn(move || writer.write_all(&plain));
        let outcome = supervise(push, Output::Captured)?;
        if !outcome.status.success() {
            return Err(failure(&outcome));
        }
        Ok(std::fs::read(scratch.dir.join("terraform.tfstate"))?)
    }
}
