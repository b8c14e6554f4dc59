//! Reads a command line as Terraform will. What Terraform receives is never rebuilt from this.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Flags that may take their value as the next argument.
const VALUED: [&str; 20] = [
    "backend-config",
    "backup",
    "exclude",
    "exclude-file",
    "from-module",
    "generate-config-out",
    "json-into",
    "lock-timeout",
    "lockfile",
    "out",
    "parallelism",
    "plugin-dir",
    "replace",
    "state",
    "state-out",
    "target",
    "target-file",
    "test-directory",
    "var",
    "var-file",
];

#[derive(Clone, Debug)]
struct Flag {
    name: String,
    value: Option<OsString>,
}

impl Flag {
    fn argument(&self) -> OsString {
        let mut argument = OsString::from(format!("-{}", self.name));
        argument.extend(
            self.value
                .iter()
                .flat_map(|value| ["=".as_ref(), value.as_os_str()]),
        );
        argument
    }

    fn may_be_secret(&self) -> bool {
        let is_setting = || {
            self.value
                .as_ref()
                .is_some_and(|value| value.as_bytes().contains(&b'='))
        };
        self.name == "var"
            || self.name == "from-module"
            || self.name == "backend-config" && is_setting()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Invocation {
    pub arguments: Vec<OsString>,
    pub chdir: Option<PathBuf>,
    /// Empty if Terraform will only print help or its version.
    pub command: String,
    pub operands: Vec<OsString>,
    /// Those of `TF_CLI_ARGS*`, then the typed ones.
    flags: Vec<Flag>,
}

fn words_in(variable: &str) -> Vec<OsString> {
    let text = std::env::var_os(variable).unwrap_or_default();
    let words = shlex::bytes::split(text.as_bytes()).unwrap_or_default();
    words
        .iter()
        .map(|word| std::ffi::OsStr::from_bytes(word).into())
        .collect()
}

fn is_flag(argument: &OsString) -> bool {
    argument.as_bytes().starts_with(b"-")
}

impl Invocation {
    pub fn parse(arguments: Vec<OsString>) -> Self {
        let (global, rest) = arguments.split_at(
            arguments
                .iter()
                .take_while(|argument| is_flag(argument))
                .count(),
        );
        let chdir = global
            .iter()
            .rev()
            .find_map(|argument| argument.as_bytes().strip_prefix(b"-chdir="));
        let mut invocation = Self {
            chdir: chdir.map(|dir| std::ffi::OsStr::from_bytes(dir).into()),
            ..Self::default()
        };
        if let Some((command, typed)) = rest.split_first() {
            let command = command.to_string_lossy();
            let is_nameable = command.chars().all(|c| c.is_ascii_alphanumeric());
            let own = if is_nameable {
                words_in(&format!("TF_CLI_ARGS_{command}"))
            } else {
                Vec::new()
            };
            let all = [own, words_in("TF_CLI_ARGS"), typed.into()].concat();
            let asks_about_the_tool = |argument: &OsString| {
                ["-v", "-version", "--version", "-h", "-help", "--help"]
                    .iter()
                    .any(|flag| argument == flag)
            };
            if !global.iter().chain(&all).any(asks_about_the_tool) {
                invocation.command = command.into();
                invocation.read_flags(all);
            }
        }
        Self {
            arguments,
            ..invocation
        }
    }

    fn read_flags(&mut self, arguments: Vec<OsString>) {
        let mut arguments = arguments.into_iter().peekable();
        while let Some(argument) = arguments
            .next_if(is_flag)
            .filter(|argument| argument != "--")
        {
            let mut parts = argument.as_bytes().splitn(2, |&byte| byte == b'=');
            let name = String::from_utf8_lossy(parts.next().unwrap_or_default())
                .trim_start_matches('-')
                .to_owned();
            let attached = parts
                .next()
                .map(|value| std::ffi::OsStr::from_bytes(value).into());
            let value = attached.or_else(|| arguments.next_if(|_| VALUED.contains(&name.as_str())));
            self.flags.push(Flag { name, value });
        }
        self.operands = arguments.collect();
    }

    /// The canonical folder that the command works in.
    pub fn dir(&self) -> std::io::Result<PathBuf> {
        self.chdir
            .as_deref()
            .unwrap_or(Path::new("."))
            .canonicalize()
    }

    /// The last value of a flag. A bare flag means `true`.
    pub fn value(&self, name: &str) -> Option<String> {
        let flag = self.flags.iter().rfind(|flag| flag.name == name)?;
        Some(
            flag.value
                .as_ref()
                .map_or("true".into(), |value| value.to_string_lossy().into()),
        )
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

    pub fn has_read_only_lock(&self) -> bool {
        self.value("lockfile")
            .is_some_and(|mode| mode == "readonly")
    }

    /// These flags as they were given, to pass on to another command.
    pub fn flags_named(&self, names: &[&str]) -> Vec<OsString> {
        self.flags
            .iter()
            .filter(|flag| names.contains(&flag.name.as_str()))
            .map(Flag::argument)
            .collect()
    }

    /// These flags as they may be printed, and the name of one that was left out as it may hold a secret.
    pub fn printable_flags(&self, names: &[&str]) -> (Vec<String>, Option<&str>) {
        let (secret, plain): (Vec<&Flag>, Vec<&Flag>) = self
            .flags
            .iter()
            .filter(|flag| names.contains(&flag.name.as_str()))
            .partition(|flag| flag.may_be_secret());
        let plain = plain
            .into_iter()
            .map(|flag| flag.argument().to_string_lossy().into())
            .collect();
        (plain, secret.first().map(|flag| flag.name.as_str()))
    }
}
