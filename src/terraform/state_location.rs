//! Works out which state the user's command names, and a folder in which state commands reach it.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::backend_code::{self, BACKEND, ENCRYPTION};
use super::state::{failure, read_only};
use super::{Outcome, Replacement, Runner, ScratchCopy};
use crate::config::{Backend, BackendSettings, DEFAULT_WORKSPACE};
use crate::diagnostic::Diagnostic;
use crate::hcl::is_reading_confined;
use crate::repository::Project;
use crate::text;

/// Which state it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateLocation {
    /// `None` if the root has no backend.
    pub backend: Option<BackendSettings>,
    pub workspace: String,
    /// `None` for a remote state.
    pub file: Option<PathBuf>,
}

impl StateLocation {
    fn new(runner: &Runner, project: &Project, backend: Option<BackendSettings>) -> Self {
        let file = match &backend {
            Some(backend) => backend.file(project.dir(), &runner.workspace),
            None => project.backend().into_file(),
        };
        Self {
            backend,
            workspace: runner.workspace.clone(),
            file: file_by_flag(runner, project).or(file),
        }
    }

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

/// Only the local backend heeds `-state`.
fn file_by_flag(runner: &Runner, project: &Project) -> Option<PathBuf> {
    let named = runner.invocation.value("state")?;
    match project.backend() {
        Backend::Local(_) => Some(project.dir().join(named)),
        Backend::Remote => None,
    }
}

fn has_backend_block(project: &Project) -> bool {
    project.module().backend_block().is_some()
}

/// The state's file, as far as the code and the command line tell without Terraform.
pub(super) fn apparent_file(runner: &Runner, project: &Project) -> Option<PathBuf> {
    if let Some(file) = file_by_flag(runner, project) {
        return Some(file);
    }
    if has_backend_block(project) && runner.init.names_a_backend() {
        return None;
    }
    project.backend().into_file()
}

/// Fails if the user's command keeps away from the backend.
pub(super) fn ensure_backend_is_on(runner: &Runner, project: &Project) -> Result<()> {
    if !has_backend_block(project) {
        return Ok(());
    }
    let invocation = &runner.invocation;
    if invocation.is_off("backend") || invocation.is_off("cloud") {
        bail!("the command turns the backend off");
    }
    ensure!(
        !runner.init.has_read_once("backend-config"),
        "-backend-config names a pipe, which only your own command may read"
    );
    // A lint job runs `init -backend=false` and then `validate`.
    if invocation.command == "validate" && BackendSettings::recorded_in(&project.data_dir).is_none()
    {
        bail!("the backend is not initialised");
    }
    Ok(())
}

/// The state that the user's folder is set up for, if that is the one that the command names.
pub(super) fn in_users_folder(runner: &Runner, project: &Project) -> Option<StateLocation> {
    let recorded = BackendSettings::recorded_in(&project.data_dir);
    let is_set_up = recorded.is_some() == has_backend_block(project);
    if !is_set_up || runner.init.names_a_backend() || file_by_flag(runner, project).is_some() {
        return None;
    }
    Some(StateLocation::new(runner, project, recorded))
}

/// Sets up a backend and installs nothing. It fails for want of the state's providers, but only
/// after it has set up the backend.
fn init_backend(scratch: &ScratchCopy, backend_flags: Vec<OsString>) -> Result<Outcome> {
    fs_err::create_dir_all(scratch.dir.join(".terraform/no-plugins"))?;
    let own = ["init", "-lock=false", "-plugin-dir=.terraform/no-plugins"];
    let mut arguments = Vec::from(own.map(OsString::from));
    arguments.extend(backend_flags);
    read_only(scratch.command(&arguments))
}

/// Has Terraform set the backend up in a scratch folder, as the user's `init` would in theirs.
fn set_up_backend(runner: &Runner, project: &Project) -> Result<(ScratchCopy, BackendSettings)> {
    let code = backend_code::only(BACKEND, project.module());
    let scratch = ScratchCopy::with_other_code(runner, project.module(), &code)?;
    let data_dir = scratch.dir.join(".terraform");
    let record = project.data_dir.join("terraform.tfstate");
    // With the record, Terraform reaches no other backend, whichever one a stranger's code names.
    if record.exists() && (!runner.init.names_a_backend() || is_reading_confined()) {
        fs_err::create_dir_all(&data_dir)?;
        fs_err::copy(record, data_dir.join("terraform.tfstate"))?;
    }

    let outcome = init_backend(&scratch, runner.init.flags_for_own_run(&["backend-config"]))?;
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

/// A scratch folder in which OpenTofu has the root's keys, with these files besides.
pub(super) fn with_keys(
    runner: &Runner,
    project: &Project,
    files: &[Replacement],
) -> Result<ScratchCopy> {
    let mut runner = runner.clone();
    runner.workspace = DEFAULT_WORKSPACE.into();
    let mut code = backend_code::only(ENCRYPTION, project.module());
    code.extend_from_slice(files);
    ScratchCopy::with_other_code(&runner, project.module(), &code)
}

/// `-state` would not do: `state pull` lacks it, and with it OpenTofu ignores the encryption.
fn set_up_file(runner: &Runner, project: &Project, file: &Path) -> Result<ScratchCopy> {
    let block = b"terraform {\n  backend \"local\" {}\n}\n".to_vec();
    let scratch = with_keys(runner, project, &[("tfguard-backend.tf".into(), block)])?;
    let mut path = OsString::from("-backend-config=path=");
    path.push(file);
    init_backend(&scratch, vec![path])?;
    Ok(scratch)
}

/// A scratch folder that is set up for the state that the command names.
pub(super) fn in_scratch_folder(
    runner: &Runner,
    project: &Project,
) -> Result<(ScratchCopy, StateLocation)> {
    let mut scratch = None;
    let mut named = None;
    if has_backend_block(project) {
        let (folder, settings) = set_up_backend(runner, project)?;
        scratch = Some(folder);
        named = Some(settings);
    }
    if let Some(recorded) = BackendSettings::recorded_in(&project.data_dir)
        && Some(&recorded) != named.as_ref()
        && !runner.invocation.is_on("reconfigure")
    {
        bail!(
            "this folder is set up for {recorded}, and the command names other settings without -reconfigure"
        );
    }
    let location = StateLocation::new(runner, project, named);
    // A local backend's relative path has led into the scratch folder.
    if let Some(file) = &location.file {
        scratch = Some(set_up_file(runner, project, file)?);
    }
    let scratch = scratch.expect("a root has a backend or a file");
    Ok((scratch, location))
}
