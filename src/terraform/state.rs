//! Reaches a project's state through Terraform, even when `init` fails there.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::{Binary, Output, Runner, scratch_dir, supervise};
use crate::model::{Backend, Invocation, Project, State};

/// A folder in which state commands work.
pub struct StateAccess<'a> {
    binary: &'a Binary,
    dir: PathBuf,
    /// Holds only the backend's settings, so that no provider or module is in the way.
    scratch: Option<TempDir>,
    runner: Runner,
    /// The state as it was when it was reached.
    pub bytes: Vec<u8>,
}

/// The state for a diagnosis, which must not keep the user waiting.
pub fn pull_state(binary: &Binary, project: &Project, invocation: &Invocation) -> Option<State> {
    let access = StateAccess::open(binary, project, invocation, Duration::from_secs(5));
    access
        .inspect_err(|_| tracing::debug!("the state is out of reach"))
        .ok()?
        .state()
}

/// The backend's settings, and the name of a file that can hold them.
fn backend_file(project: &Project) -> Option<(&'static str, String)> {
    let module = project.module();
    let block = module.backend_block()?;
    if block.file.is_json {
        let backend = format!(
            r#"{{{}: {}}}"#,
            serde_json::json!(block.label(0)),
            block.value().source()
        );
        let body = if block.is("cloud") {
            block.value().source().into()
        } else {
            backend
        };
        return Some((
            "main.tf.json",
            format!(r#"{{"terraform": {{"{}": {body}}}}}"#, block.name()),
        ));
    }
    let encryption = module
        .settings()
        .filter(|item| item.is("encryption") && !item.file.is_json);
    let blocks = encryption
        .chain([block])
        .map(|block| String::from_utf8_lossy(block.file.slice(block.whole().span)) + "\n");
    Some((
        "main.tf",
        format!("terraform {{\n{}}}\n", blocks.collect::<String>()),
    ))
}

/// A `-backend-config` file is named relative to the project.
fn backend_flags(invocation: &Invocation, dir: &Path) -> Vec<OsString> {
    let rebased = |flag: OsString| {
        let file = flag
            .to_str()
            .and_then(|flag| Some(dir.join(flag.split_once('=')?.1)))
            .filter(|file| file.is_file());
        file.map_or(flag, |file| {
            format!("-backend-config={}", file.display()).into()
        })
    };
    invocation
        .flags_named(&["backend-config"])
        .into_iter()
        .map(rebased)
        .collect()
}

impl<'a> StateAccess<'a> {
    /// Takes no lock and changes nothing. It gives up when `patience` runs out.
    pub fn open(
        binary: &'a Binary,
        project: &Project,
        invocation: &Invocation,
        patience: Duration,
    ) -> Result<Self> {
        let deadline = Instant::now() + patience;
        let in_time = || Output::CapturedWithin(deadline.saturating_duration_since(Instant::now()));
        let mut access = Self {
            binary,
            dir: project.dir().into(),
            scratch: None,
            runner: Runner::for_command(binary, project, invocation),
            bytes: Vec::new(),
        };
        let mut pulled = supervise(access.command(&["state", "pull"]), in_time())?;
        if !pulled.status.success() {
            let scratch = scratch_dir()?;
            access.dir = scratch.path().into();
            access.scratch = Some(scratch);
            access.copy_backend(project)?;
            let mut init = access.command(&["init", "-lock=false", "-plugin-dir=."]);
            init.args(backend_flags(invocation, project.dir()));
            // This fails for want of the state's providers, but only after it has set up the backend.
            supervise(init, in_time())?;
            pulled = supervise(access.command(&["state", "pull"]), in_time())?;
        }
        ensure!(pulled.status.success(), "{}", pulled.complaint());
        access.bytes = pulled.stdout;
        Ok(access)
    }

    fn copy_backend(&mut self, project: &Project) -> Result<()> {
        if let Backend::Local(path) = project.backend() {
            self.runner.workspace = "default".into();
            let settings =
                serde_json::json!({ "terraform": { "backend": { "local": { "path": path } } } });
            return Ok(std::fs::write(
                self.dir.join("main.tf.json"),
                settings.to_string(),
            )?);
        }
        let (name, text) = backend_file(project).context("the module has no backend")?;
        std::fs::write(self.dir.join(name), text)?;
        if Backend::initialised(&project.data_dir).is_some() {
            std::fs::create_dir(self.dir.join(".terraform"))?;
            std::fs::copy(
                project.data_dir.join("terraform.tfstate"),
                self.dir.join(".terraform/terraform.tfstate"),
            )?;
        }
        Ok(())
    }

    fn command<S: AsRef<std::ffi::OsStr>>(&self, arguments: &[S]) -> Command {
        match self.scratch {
            Some(_) => self.runner.scratch_command(&self.dir, arguments),
            None => self.runner.command(arguments),
        }
    }

    pub fn state(&self) -> Option<State> {
        State::parse(&self.bytes, self.binary.tool)
    }

    /// Runs a command that changes the state, under the state's lock.
    pub fn change(&self, arguments: &[String]) -> Result<()> {
        // Terraform's own backup would be readable by everybody.
        let scratch = scratch_dir()?;
        let backup = format!("-backup={}", scratch.path().join("backup").display());
        let outcome = supervise(
            self.command(&[&arguments[..2], &[backup], &arguments[2..]].concat()),
            Output::Captured,
        )?;
        ensure!(outcome.status.success(), "{}", outcome.complaint());
        Ok(())
    }
}
