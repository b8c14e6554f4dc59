//! Reads a command line as Terraform will. What Terraform receives is never rebuilt from this.

mod cli_config;
mod flag;
mod piped;

pub use cli_config::{
    ProviderSource, cli_config_texts, filesystem_mirrors, mirror_flag, plugin_cache_dir,
    provider_sources,
};
pub use piped::keep_pipes_of_environment;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::sys::files::pipes;
use crate::sys::{NULL_DEVICE, environment};
use crate::terragrunt::{Unit, is_terragrunt_copy};
use flag::{Flag, is_flag};

/// With one of these anywhere, Terraform only prints its help or its version.
const ABOUT_THE_TOOL: [&str; 6] = ["-v", "-version", "--version", "-h", "-help", "--help"];
/// The flags of other commands that `init` takes too.
const SHARED_WITH_INIT: [&str; 7] = [
    "ignore-remote-version",
    "no-color",
    "lock",
    "lock-timeout",
    "test-directory",
    "var",
    "var-file",
];

#[derive(Clone, Debug, Default)]
pub struct Invocation {
    pub arguments: Vec<OsString>,
    pub chdir: Option<PathBuf>,
    /// Empty if Terraform will only print help or its version.
    pub command: String,
    pub operands: Vec<OsString>,
    /// Those of `TF_CLI_ARGS*`, then the typed ones.
    flags: Vec<Flag>,
    /// The name that the user's binary goes by, if it is that of either tool.
    pub program: Option<&'static str>,
    /// The unit that Terragrunt runs it for.
    pub unit: Option<PathBuf>,
}

/// The arguments that Terraform puts before the typed ones.
fn default_arguments(command: &str) -> Vec<OsString> {
    let mut words = Vec::new();
    if command.chars().all(|c| c.is_ascii_alphanumeric()) {
        words = environment::words(&format!("TF_CLI_ARGS_{command}"));
    }
    words.extend(environment::words("TF_CLI_ARGS"));
    words
}

fn global_flags(arguments: &[OsString]) -> &[OsString] {
    let count = arguments.iter().take_while(|word| is_flag(word)).count();
    &arguments[..count]
}

impl Invocation {
    pub fn parse(arguments: Vec<OsString>) -> Self {
        let global = global_flags(&arguments);
        let mut invocation = Self::default();
        for flag in global.iter().map(|argument| Flag::parse(argument)) {
            if flag.name == "chdir" {
                invocation.chdir = flag.value.map(PathBuf::from);
            }
        }
        if let Some((command, typed)) = arguments[global.len()..].split_first() {
            let command = command.to_string_lossy();
            let mut words = default_arguments(&command);
            words.extend_from_slice(typed);
            let is_about_the_tool =
                |word: &OsString| ABOUT_THE_TOOL.iter().any(|flag| word == flag);
            if !global.iter().chain(&words).any(is_about_the_tool) {
                invocation.command = command.into();
                invocation.read_flags(words);
            }
        }
        invocation.arguments = arguments;
        invocation
    }

    /// Notes the name of the program that runs it. OpenTofu may be installed as `terraform`.
    pub fn run_by(mut self, program: &Path) -> Self {
        let mut names = ["terraform", "tofu"].into_iter();
        self.program = names.find(|name| program.ends_with(name));
        self
    }

    /// The same command, knowing whether Terragrunt runs it.
    pub fn for_unit(&self, unit: Option<&Unit>) -> Self {
        Self {
            unit: unit.map(|unit| unit.dir.clone()),
            ..self.clone()
        }
    }

    /// The arguments from the command's name on.
    pub fn own_arguments(&self) -> &[OsString] {
        &self.arguments[global_flags(&self.arguments).len()..]
    }

    fn read_flags(&mut self, words: Vec<OsString>) {
        let dir = self.chdir.clone().unwrap_or_default();
        let mut words = words.into_iter().peekable();
        while let Some(word) = words.next_if(|word| is_flag(word)) {
            if word == "--" {
                break;
            }
            let mut flag = Flag::parse(&word);
            if let Some(value) = words.next_if(|next| flag.takes(next, &dir)) {
                flag.value = Some(value);
            }
            self.flags.push(flag);
        }
        self.operands = words.collect();
    }

    /// The `init` that prepares the folder for this command. It takes no input, so it cannot be
    /// talked into moving state.
    pub fn matching_init(&self) -> Self {
        if self.command == "init" {
            return self.clone();
        }
        let mut arguments = global_flags(&self.arguments).to_vec();
        arguments.extend(["init".into(), "-input=false".into()]);
        if self.command == "validate" {
            arguments.push("-backend=false".into());
        }
        arguments.extend(self.flags_named(&SHARED_WITH_INIT));
        Self::parse(arguments)
    }

    /// The `validate` of the folder that this command works in.
    pub fn matching_validate(&self) -> Self {
        let mut arguments = global_flags(&self.arguments).to_vec();
        arguments.push("validate".into());
        arguments.extend(self.flags_named(&["no-color", "test-directory"]));
        Self::parse(arguments)
    }

    /// The canonical folder that the command works in.
    pub fn dir(&self) -> std::io::Result<PathBuf> {
        let dir = self.chdir.as_deref().unwrap_or(Path::new("."));
        dir.canonicalize()
    }

    /// Where the user ran Terragrunt, if that is what runs this command.
    pub fn terragrunts_start_dir(&self) -> Option<PathBuf> {
        if !is_terragrunt_copy(&self.dir().ok()?) {
            return None;
        }
        environment::path("PWD")?.canonicalize().ok()
    }

    /// The last value of a flag. A bare flag means `true`.
    pub fn value(&self, name: &str) -> Option<String> {
        let flag = self.flags.iter().rfind(|flag| flag.name == name)?;
        match &flag.value {
            Some(value) => Some(value.to_string_lossy().into()),
            None => Some("true".into()),
        }
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.value(name)
            .is_some_and(|value| ["true", "t", "1"].contains(&value.to_lowercase().as_str()))
    }

    pub fn is_off(&self, name: &str) -> bool {
        self.value(name).is_some() && !self.is_on(name)
    }

    /// Whether the command plans, which only a root is fit for.
    pub fn plans(&self) -> bool {
        matches!(self.command.as_str(), "plan" | "apply")
    }

    /// Whether it gives the backend's settings anew, whatever the folder was set up for.
    pub fn names_a_backend(&self) -> bool {
        self.is_on("reconfigure") || self.value("backend-config").is_some()
    }

    /// The variables that decide which state it works on, which a new shell would not have.
    pub fn state_variables(&self) -> Vec<(&'static str, String)> {
        let mut variables = Vec::new();
        for name in ["TF_DATA_DIR", "TF_WORKSPACE"] {
            if let Some(value) = environment::variable(name) {
                variables.push((name, value.to_string_lossy().into()));
            }
        }
        variables
    }

    pub fn has_read_only_lock(&self) -> bool {
        self.value("lockfile")
            .is_some_and(|mode| mode == "readonly")
    }

    fn flags_among(&self, names: &[&str]) -> impl Iterator<Item = &Flag> {
        let flags = self.flags.iter();
        flags.filter(|flag| names.contains(&flag.name.as_str()))
    }

    /// These flags as they were given, to pass on to another command.
    pub fn flags_named(&self, names: &[&str]) -> Vec<OsString> {
        self.flags_among(names).map(Flag::argument).collect()
    }

    /// These flags for a run of tfguard's own, which has no standard input. In the place of what only
    /// the user's run may read stands a file that cannot exist, so that no run goes on with defaults.
    pub fn flags_for_own_run(&self, names: &[&str]) -> Vec<OsString> {
        let dir = self.chdir.clone().unwrap_or_default();
        let mut flags: Vec<Flag> = self.flags_among(names).cloned().collect();
        for flag in &mut flags {
            let Some(file) = flag.input_file() else {
                continue;
            };
            flag.value = Some(if pipes::is_read_once(&dir.join(file)) {
                Path::new(NULL_DEVICE)
                    .join("a-pipe-is-read-only-once")
                    .into()
            } else {
                pipes::for_run_without_stdin(file).into()
            });
        }
        flags.iter().map(Flag::argument).collect()
    }

    /// The same command, with each file that a flag names as an absolute path.
    pub fn anchored_at(&self, dir: &Path) -> Self {
        let mut anchored = self.clone();
        anchored.chdir = Some(dir.into());
        for flag in &mut anchored.flags {
            *flag = flag.anchored_at(dir);
        }
        anchored
    }

    /// These flags as they may be printed, and the name of one that was left out as it may hold
    /// a secret or names a pipe.
    pub fn printable_flags(&self, names: &[&str]) -> (Vec<String>, Option<&str>) {
        let mut printable = Vec::new();
        let mut withheld = None;
        for flag in self.flags.iter() {
            if !names.contains(&flag.name.as_str()) {
                continue;
            }
            // Terragrunt adds these to each `init` itself.
            if self.unit.is_some() && flag.name == "backend-config" {
                continue;
            }
            if flag.may_be_secret() || flag.input_file().is_some_and(pipes::is_fleeting) {
                withheld.get_or_insert(flag.name.as_str());
            } else {
                printable.push(flag.argument().to_string_lossy().into());
            }
        }
        (printable, withheld)
    }
}
