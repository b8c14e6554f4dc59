//! Pulls a state through Terraform, in a folder that holds nothing but the backend.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};

use super::Root;
use super::setting::Setting;
use super::stage::Stage;
use crate::config::{BackendSettings, DEFAULT_WORKSPACE, Module};
use crate::terraform::backend_code::{self, BACKEND, ENCRYPTION};
use crate::terraform::{Outcome, Output, ScratchCopy, supervise};
use crate::text::{self, pattern};

/// How long a backend may take to answer one command.
const PATIENCE: Duration = Duration::from_secs(60);

/// A backend that gives no answer or takes no credentials. It would do the same for the next root.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Unreachable(pub String);

pub(super) enum Pulled {
    /// In plain text. It is empty if the workspace has no state.
    State {
        bytes: Vec<u8>,
        workspaces: Vec<String>,
    },
    /// The settings turned out to name a local file.
    File(PathBuf),
}

struct BackendFolder<'a> {
    root: &'a Root,
    setting: &'a Setting,
    scratch: ScratchCopy,
}

impl<'a> BackendFolder<'a> {
    fn new(root: &'a Root, setting: &'a Setting, module: &Module, blocks: &[&str]) -> Result<Self> {
        let code = backend_code::only(blocks, module);
        let scratch = ScratchCopy::with_other_code(&root.runner, module, &code)?;
        Ok(Self {
            root,
            setting,
            scratch,
        })
    }

    fn run(&self, words: &[&str], flags: Vec<OsString>) -> Result<Outcome> {
        let mut arguments: Vec<OsString> = words.iter().map(OsString::from).collect();
        arguments.extend(flags);
        let command = self
            .setting
            .command(self.root, &self.scratch, arguments, &[]);
        supervise(command, Output::CapturedWithin(PATIENCE)).map_err(|error| match error.kind() {
            std::io::ErrorKind::TimedOut => {
                Unreachable("the backend did not answer in time".into()).into()
            }
            _ => error.into(),
        })
    }

    fn stdout_of(&self, words: &[&str]) -> Result<Vec<u8>> {
        let outcome = self.run(words, Vec::new())?;
        ensure!(outcome.status.success(), failure(&outcome));
        Ok(outcome.stdout)
    }

    /// It fails for want of the state's providers, but only after it has set the backend up.
    /// `None` if the backend lacks the workspace.
    fn init(&self, flags: Vec<OsString>) -> Result<Option<BackendSettings>> {
        let data_dir = self.scratch.dir.join(".terraform");
        std::fs::create_dir_all(data_dir.join("no-plugins"))?;
        let outcome = self.run(
            &["init", "-lock=false", "-plugin-dir=.terraform/no-plugins"],
            flags,
        )?;
        let lacks_the_workspace =
            pattern!(r#"Failed to select workspace|workspace "[^"]*" does not exist"#);
        if lacks_the_workspace.is_match(&String::from_utf8_lossy(&outcome.stderr)) {
            return Ok(None);
        }
        BackendSettings::recorded_in(&data_dir)
            .map(Some)
            .ok_or_else(|| failure(&outcome))
    }

    fn workspaces(&self) -> Result<Vec<String>> {
        let listing = self.stdout_of(&["workspace", "list"])?;
        let listing = String::from_utf8_lossy(&listing);
        let names = pattern!(r"(?m)^[* ] (\S+)$").captures_iter(&listing);
        Ok(names.map(|found| found[1].into()).collect())
    }
}

fn failure(outcome: &Outcome) -> anyhow::Error {
    let complaint = text::without_secrets(&outcome.complaint()).into_owned();
    let of_the_whole_backend = pattern!(
        r"(?i-u)connection refused|no such host|unreachable|timeout|deadline exceeded|credential|expired|giving up after [0-9]+ attempt\(s\):"
    );
    match of_the_whole_backend.is_match(&String::from_utf8_lossy(&outcome.stderr)) {
        true => Unreachable(complaint).into(),
        false => anyhow!(complaint),
    }
}

/// With the settings of the user's `init` if `record` is given, and else as a first `init` would.
pub(super) fn pull(root: &Root, setting: &Setting, record: Option<&[u8]>) -> Result<Pulled> {
    let folder = BackendFolder::new(root, setting, &setting.backend_module, BACKEND)?;
    let mut stage = Stage::new(&folder.scratch);
    if let Some(record) = record {
        // It may hold the backend's password.
        stage.put_secret(".terraform/terraform.tfstate".as_ref(), record)?;
    } else {
        let mut flags = root.runner.init.flags_for_own_run(&["backend-config"]);
        flags.extend(setting.init_arguments.for_backend());
        let Some(settings) = folder.init(flags)? else {
            return Ok(Pulled::State {
                bytes: Vec::new(),
                workspaces: Vec::new(),
            });
        };
        if let Some(file) = settings.file(&root.working_dir, &setting.workspace) {
            return Ok(Pulled::File(file));
        }
    }
    let mut workspaces = vec![DEFAULT_WORKSPACE.to_string()];
    let has_workspaces = setting
        .backend_module
        .backend_block()
        .is_some_and(|it| it.label(0) != "http");
    if has_workspaces {
        match folder.workspaces() {
            Ok(listed) => workspaces = listed,
            // A role may be allowed to read its state, and not to list others.
            Err(error) if setting.workspace == DEFAULT_WORKSPACE && !error.is::<Unreachable>() => {}
            Err(error) => return Err(error),
        }
    }
    // Most backends create a workspace that is asked for and missing.
    let mut bytes = Vec::new();
    if workspaces.contains(&setting.workspace) {
        bytes = folder.stdout_of(&["state", "pull"])?;
    }
    Ok(Pulled::State { bytes, workspaces })
}

/// The plain text of a local state that is encrypted, or in an old format.
pub(super) fn decode(root: &Root, setting: &Setting, stored: &[u8]) -> Result<Vec<u8>> {
    let folder = BackendFolder::new(root, setting, &setting.backend_module, ENCRYPTION)?;
    let mut stage = Stage::new(&folder.scratch);
    stage.put_state(&setting.workspace, stored)?;
    folder.stdout_of(&["state", "pull"])
}
