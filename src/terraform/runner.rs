//! Builds every run of tfguard's own, so that it behaves as the user's command would.
//!
//! A run starts in the folder where the user's command starts, and gets to a scratch copy by `-chdir`.
//! So a version manager picks the same binary, and sets the same variables, as it does for the user.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use super::Binary;
use crate::config::{Backend, DEFAULT_WORKSPACE};
use crate::git;
use crate::hcl::{is_reading_confined, may_read};
use crate::invocation::{Invocation, filesystem_mirrors};
use crate::repository::Project;
use crate::sys::files::pipes;
use crate::sys::{NULL_DEVICE, environment};

/// Default arguments are meant for the user's own commands, and a log would hold the state.
const DROPPED_PREFIXES: [&str; 3] = ["TF_CLI_ARGS", "TF_LOG", "TF_TEMP_LOG_PATH"];
/// Wrappers append each call's output to these files. Unset, they would print it instead.
const CI_FILES: [&str; 5] = [
    "GITHUB_ENV",
    "GITHUB_OUTPUT",
    "GITHUB_PATH",
    "GITHUB_STATE",
    "GITHUB_STEP_SUMMARY",
];
/// Commands whose name goes on with a second word.
const GROUPS: [&str; 3] = ["providers", "state", "workspace"];

/// A run that takes no input, and whose output reaches nobody but tfguard.
pub(super) fn internal_command<S: AsRef<OsStr>>(
    binary: &Binary,
    dir: &Path,
    arguments: &[S],
) -> Command {
    let mut command = binary.command_in(dir, arguments);
    Runner::keep_output_private(&mut command);
    for name in ["TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"] {
        if let Some(path) = environment::path(name) {
            command.env(name, pipes::for_run_without_stdin(&path));
        }
    }
    command
        .env("CHECKPOINT_DISABLE", "1")
        .env("TF_INPUT", "0")
        .stdin(Stdio::null());
    command
}

/// Runs Terraform on behalf of one folder.
#[derive(Clone, Debug)]
pub struct Runner {
    pub binary: Binary,
    /// The user's command, or the `init` that goes with it.
    pub(super) init: Invocation,
    pub(super) invocation: Invocation,
    pub(super) dir: PathBuf,
    pub(super) workspace: String,
    starting_dir: PathBuf,
    needs_variables: bool,
}

impl Runner {
    /// As if the user had typed a plain `init` in the project's folder.
    pub fn new(binary: &Binary, project: &Project) -> Self {
        let init = Invocation::parse(vec!["init".into()]);
        // A stack's unit has no folder until Terragrunt generates it.
        let dir = project.working_dir();
        let existing_dir = dir.ancestors().find(|dir| dir.is_dir()).unwrap_or(dir);
        Self {
            starting_dir: existing_dir.into(),
            ..Self::for_command(binary, project, &init)
        }
    }

    /// With the flags of the user's command, which works on this project.
    pub fn for_command(binary: &Binary, project: &Project, invocation: &Invocation) -> Self {
        Self {
            binary: binary.clone(),
            init: invocation
                .matching_init()
                .anchored_at(project.working_dir()),
            invocation: invocation.clone(),
            dir: project.working_dir().into(),
            workspace: Backend::workspace(&project.data_dir),
            starting_dir: std::env::current_dir().unwrap_or_else(|_| project.dir().into()),
            needs_variables: project.needs_variables_to_load(),
        }
    }

    /// Fails if the code may be a stranger's, and Terraform would act on its say: send the user's
    /// credentials to a backend or a key service, or be the program that a version file names.
    pub fn ensure_may_start_in(project: &Project) -> Result<()> {
        if !is_reading_confined() {
            return Ok(());
        }
        ensure!(
            !project
                .module()
                .settings()
                .any(|item| item.is("encryption")),
            "only `tfguard fix --resolve` fetches keys that the code names"
        );
        // Terraform reaches no other backend than the one of this record, unless it is told to.
        let is_users_own = |record: PathBuf| {
            git::is_known_to_be_untracked(&record)
                || !git::is_in_checkout_of(project.dir(), &record)
        };
        let record = project.data_dir.join("terraform.tfstate").canonicalize();
        ensure!(
            record.is_ok_and(|record| may_read(&record) && is_users_own(record)),
            "you have not set up its backend; run `{} init` there, or `tfguard fix --resolve`",
            project.program()
        );
        Ok(())
    }

    /// Keeps what a run prints out of logs and out of a CI step's outputs.
    pub fn keep_output_private(command: &mut Command) {
        for (name, _) in std::env::vars_os() {
            let text = name.to_string_lossy();
            if DROPPED_PREFIXES.iter().any(|start| text.starts_with(start)) {
                command.env_remove(name);
            }
        }
        for name in CI_FILES {
            command.env(name, NULL_DEVICE);
        }
    }

    /// The mirrors that lie relative to this folder. Folders with equal ones are offered the same releases.
    pub fn own_mirrors(&self) -> Vec<PathBuf> {
        let mirrors = self.relative_mirrors();
        let real_paths = mirrors.iter().map(|mirror| mirror.canonicalize());
        real_paths.flatten().collect()
    }

    pub(super) fn relative_mirrors(&self) -> Vec<PathBuf> {
        let mirrors = filesystem_mirrors(self.binary.tool).into_iter();
        let relative = mirrors.filter(|mirror| mirror.is_relative());
        relative.map(|mirror| self.dir.join(mirror)).collect()
    }

    /// A run in the user's own folder, such as `["state", "pull"]`.
    pub fn command<S: AsRef<OsStr>>(&self, arguments: &[S]) -> Command {
        self.command_in(&self.dir, arguments)
    }

    /// A run in a folder of tfguard's own, which keeps its data in its own `.terraform`.
    pub(super) fn scratch_command<S: AsRef<OsStr>>(&self, dir: &Path, arguments: &[S]) -> Command {
        let mut command = self.command_in(dir, arguments);
        // A wrapper may set a default, so this is not left unset.
        command.env("TF_DATA_DIR", ".terraform");
        if self.workspace == DEFAULT_WORKSPACE {
            command.env_remove("TF_WORKSPACE");
        } else {
            command.env("TF_WORKSPACE", &self.workspace);
        }
        command
    }

    fn command_in<S: AsRef<OsStr>>(&self, dir: &Path, arguments: &[S]) -> Command {
        let arguments: Vec<OsString> = arguments.iter().map(OsString::from).collect();
        let (name, rest) = arguments.split_at(words_in_name(&arguments));
        let mut line = Vec::new();
        if dir != self.starting_dir {
            // tfenv joins this to the working folder, even if it is absolute.
            let relative = pathdiff::diff_paths(dir, &self.starting_dir);
            let mut chdir = OsString::from("-chdir=");
            chdir.push(relative.as_deref().unwrap_or(dir));
            line.push(chdir);
        }
        line.extend_from_slice(name);
        line.extend(self.users_flags(name));
        line.extend_from_slice(rest);
        internal_command(&self.binary, &self.starting_dir, &line)
    }

    /// Those of the user's flags that a command needs in order to see what theirs sees.
    fn users_flags(&self, name: &[OsString]) -> Vec<OsString> {
        let words: Vec<&str> = name.iter().filter_map(|word| word.to_str()).collect();
        let mut wanted = match words[..] {
            ["init"] => vec!["plugin-dir", "test-directory"],
            ["get" | "validate"] | ["providers", "lock"] => vec!["test-directory"],
            ["state", "rm" | "replace-provider"] => vec!["lock-timeout", "ignore-remote-version"],
            _ => Vec::new(),
        };
        // Only the releases that can load such code take these flags on every command.
        if self.needs_variables && words != ["version"] || words == ["init"] {
            wanted.push("var");
            if self.needs_variables || !self.init.has_read_once("var-file") {
                wanted.push("var-file");
            }
        }
        self.init.flags_for_own_run(&wanted)
    }
}

fn words_in_name(arguments: &[OsString]) -> usize {
    let [first, second, ..] = arguments else {
        return arguments.len();
    };
    let is_group = GROUPS.iter().any(|group| first == group);
    if is_group && !second.as_encoded_bytes().starts_with(b"-") {
        return 2;
    }
    1
}
