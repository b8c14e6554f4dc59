//! Words every command that a diagnosis suggests, as this user would type it.

use std::path::Path;

use super::{Instruction, Step};
use crate::config::{
    BackendSettings, DEFAULT_WORKSPACE, ProviderAddress, RemoteSource, Tool, host_platform,
};
use crate::invocation::{Invocation, mirror_flag};
use crate::repository::Project;
use crate::text;

/// The user's flags that an `init` must repeat.
const INIT_FLAGS: [&str; 5] = [
    "backend",
    "backend-config",
    "reconfigure",
    "plugin-dir",
    "test-directory",
];
const TFGUARD: &str = "tfguard";
const VARIABLE_FLAGS: [&str; 2] = ["var", "var-file"];

#[derive(Clone, Copy)]
pub struct Commands<'a> {
    pub tool: Tool,
    pub invocation: &'a Invocation,
}

fn step(words: &[impl AsRef<str>]) -> Step {
    step_with(&[], words)
}

/// A command that sets variables for itself.
fn step_with(variables: &[(&str, String)], words: &[impl AsRef<str>]) -> Step {
    let mut command = String::new();
    for (name, value) in variables {
        command += &format!("{name}={} ", text::shell_word(value));
    }
    command += &text::shell_command(words);
    Step {
        instruction: Instruction::Run {
            command,
            upgrades_providers: false,
        },
        note: None,
    }
}

impl Commands<'_> {
    /// A command in the user's folder, with those of their flags that are named.
    fn in_folder(&self, program: &str, arguments: &[impl AsRef<str>], flag_names: &[&str]) -> Step {
        self.with_variables(
            &self.invocation.state_variables(),
            program,
            arguments,
            flag_names,
            &[],
        )
    }

    fn with_variables(
        &self,
        variables: &[(&str, String)],
        program: &str,
        arguments: &[impl AsRef<str>],
        flag_names: &[&str],
        operands: &[&str],
    ) -> Step {
        let mut words = match &self.invocation.unit {
            Some(_) if program != TFGUARD => self.through_terragrunt(arguments[0].as_ref()),
            _ => self.with_chdir(program),
        };
        words.extend(arguments.iter().map(|word| word.as_ref().to_owned()));
        let (flags, withheld) = self.invocation.printable_flags(flag_names);
        words.extend(flags);
        words.extend(operands.iter().map(|&word| word.to_owned()));
        let step = step_with(variables, &words);
        match withheld {
            Some(name) => step.with_note(format!("add your -{name} values")),
            None => step,
        }
    }

    /// The folder to name in a command. `None` if the user is in it.
    fn folder(&self) -> Option<String> {
        match &self.invocation.unit {
            Some(unit) => Some(text::path(unit)).filter(|path| path != "."),
            None => Some(self.invocation.chdir.as_ref()?.display().to_string()),
        }
    }

    fn with_chdir(&self, program: &str) -> Vec<String> {
        let mut words = vec![program.to_owned()];
        words.extend(self.folder().map(|dir| format!("-chdir={dir}")));
        words
    }

    /// The words that go before a command of Terraform's.
    fn through_terragrunt(&self, command: &str) -> Vec<String> {
        let mut words = vec!["terragrunt".to_owned()];
        words.extend(self.folder().map(|dir| format!("--working-dir={dir}")));
        if command != "init" {
            // The `init` that Terragrunt would run first is often what fails.
            words.extend(["run", "--no-auto-init", "--"].map(String::from));
        }
        words
    }

    fn program(&self) -> &'static str {
        self.invocation.program.unwrap_or(self.tool.command())
    }

    pub fn terraform(&self, arguments: &[impl AsRef<str>]) -> Step {
        self.in_folder(self.program(), arguments, &[])
    }

    /// `state SUBCOMMAND`, on the state that the user's command works on.
    pub fn state(&self, subcommand: &str, operands: &[impl AsRef<str>]) -> Step {
        let operands: Vec<&str> = operands.iter().map(AsRef::as_ref).collect();
        let flag_names = [&["state"], self.variable_flags()].concat();
        let variables = self.invocation.state_variables();
        self.with_variables(
            &variables,
            self.program(),
            &["state", subcommand],
            &flag_names,
            &operands,
        )
    }

    /// OpenTofu may need variables to reach a state. Most releases of Terraform refuse them there.
    fn variable_flags(&self) -> &'static [&'static str] {
        match self.tool {
            Tool::Tofu => &VARIABLE_FLAGS,
            Tool::Terraform => &[],
        }
    }

    /// Pushes a file to one workspace of one backend, from any folder and any shell.
    pub fn restore_state(
        &self,
        project: &Project,
        backend: Option<&BackendSettings>,
        workspace: &str,
        file: &Path,
    ) -> Step {
        let mut variables = self.invocation.state_variables();
        variables.retain(|(name, _)| *name != "TF_WORKSPACE");
        if let Some(backend) = backend {
            variables.extend(backend.printable_variables());
        }
        // A `cloud` block that names its workspace refuses any other name.
        if workspace != DEFAULT_WORKSPACE || !project.module().may_run_remotely() {
            variables.push(("TF_WORKSPACE", workspace.into()));
        }
        let commands = Commands {
            tool: self.tool,
            invocation: &self.invocation.anchored_at(project.dir()),
        };
        let file = file.to_string_lossy();
        commands.with_variables(
            &variables,
            self.program(),
            &["state", "push"],
            self.variable_flags(),
            &[&file],
        )
    }

    /// Copies a backup over a file, but only while that is as `expected` has it.
    pub fn restore_file(&self, backup: &Path, file: &Path, expected: &Path) -> Step {
        let [backup, file, expected] = [backup, file, expected].map(Path::to_string_lossy);
        let compare = text::shell_command(["cmp", "--", &expected, &file]);
        let copy = text::shell_command(["cp", "--", &backup, &file]);
        Step {
            instruction: Instruction::Run {
                command: format!("{compare} && {copy}"),
                upgrades_providers: false,
            },
            note: None,
        }
    }

    fn init_flags(&self) -> Vec<&'static str> {
        [&INIT_FLAGS, self.variable_flags()].concat()
    }

    pub fn init(&self) -> Step {
        self.in_folder(self.program(), &["init"], &self.init_flags())
    }

    /// An `init` that takes the user's backend flags, whatever the folder was set up for.
    pub fn init_reconfigure(&self) -> Step {
        let mut flag_names = self.init_flags();
        flag_names.retain(|&name| name != "reconfigure");
        self.in_folder(self.program(), &["init", "-reconfigure"], &flag_names)
    }

    pub fn init_upgrade(&self) -> Step {
        let mut step = self.in_folder(self.program(), &["init", "-upgrade"], &self.init_flags());
        if let Instruction::Run {
            upgrades_providers, ..
        } = &mut step.instruction
        {
            *upgrades_providers = true;
        }
        step
    }

    pub fn heal(&self) -> Step {
        let flag_names = [&INIT_FLAGS[..], &VARIABLE_FLAGS, &["state"]].concat();
        let (flags, withheld) = self.invocation.printable_flags(&flag_names);
        let has_flags = !flags.is_empty() || withheld.is_some();
        let arguments: &[&str] = match self.invocation.command.as_str() {
            "init" if !has_flags => &["heal"],
            "init" => &["heal", "--", "init"],
            "validate" => &["heal", "--", "validate"],
            _ => &["heal", "--", "plan"],
        };
        self.in_folder(TFGUARD, arguments, &flag_names)
    }

    pub fn upgrade(&self, provider: &ProviderAddress, major: u64) -> Step {
        let dir = self.folder().unwrap_or(".".into());
        step(&[
            TFGUARD,
            "upgrade",
            &provider.to_string(),
            "--to",
            &major.to_string(),
            &dir,
        ])
    }

    /// An address with a secret in it is left for the user to type.
    pub fn list_refs(&self, source: &RemoteSource) -> Step {
        match source.git_url() {
            Some(url) if text::without_secrets(url) == url => {
                step(&["git", "ls-remote", "--", url])
            }
            _ => Step::by_hand(format!(
                "list the refs of {} with git ls-remote",
                source.name()
            )),
        }
    }

    pub fn rename_file(&self, from: &str, to: &str) -> Step {
        step(&["mv", "--", from, to])
    }

    /// Hashes do not name their platform, so this guesses the usual ones.
    pub fn relock(&self, provider: &ProviderAddress) -> Step {
        self.providers_lock(provider, &["linux_amd64", "darwin_arm64"])
            .with_note("name each platform that your team uses")
    }

    /// Records a provider's checksums for this platform and for some others.
    pub fn providers_lock(&self, provider: &ProviderAddress, other_platforms: &[&str]) -> Step {
        let own_platform = host_platform();
        let mut arguments = vec!["providers".to_owned(), "lock".to_owned()];
        arguments.extend(mirror_flag(provider, self.tool));
        arguments.push(format!("-platform={own_platform}"));
        for other in other_platforms {
            if *other != own_platform {
                arguments.push(format!("-platform={other}"));
            }
        }
        arguments.push(provider.to_string());
        self.terraform(&arguments)
    }
}
