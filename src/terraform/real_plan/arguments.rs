//! The user's arguments for the plans.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, bail};

use crate::config::Module;
use crate::invocation::Invocation;
use crate::sys::environment;

const VARIABLES: [&str; 2] = ["var", "var-file"];
/// With one of these, a plan covers only a part of the root.
const NARROWING: [&str; 4] = ["target", "target-file", "exclude", "exclude-file"];
const OTHER_PLAN_FLAGS: [&str; 3] = ["parallelism", "refresh", "replace"];
const STATE_FLAGS: [&str; 2] = ["backend-config", "state"];
/// tfguard decides on locks and output itself.
const IGNORED: [&str; 9] = [
    "compact-warnings",
    "concise",
    "consolidate-warnings",
    "detailed-exitcode",
    "input",
    "json",
    "lock",
    "lock-timeout",
    "no-color",
];
const NAMING_A_FILE: [&str; 5] = [
    "var-file",
    "backend-config",
    "state",
    "target-file",
    "exclude-file",
];

/// Flags in the form `-name=value`, those of `TF_CLI_ARGS_plan` first.
#[derive(Clone)]
pub struct PlanArguments {
    flags: Vec<OsString>,
}

fn heeded() -> Vec<&'static str> {
    [&VARIABLES[..], &NARROWING, &OTHER_PLAN_FLAGS, &STATE_FLAGS].concat()
}

fn split(flag: &OsString) -> (String, Option<OsString>) {
    let (name, value) = environment::split_at_equals(flag);
    (name.to_string_lossy().trim_start_matches('-').into(), value)
}

fn with_value(name: &str, value: &Path) -> OsString {
    let mut flag = OsString::from(format!("-{name}="));
    flag.push(value);
    flag
}

impl PlanArguments {
    /// Those flags of any command that matter to a plan.
    pub fn taken_from(command: &Invocation) -> Vec<OsString> {
        command.flags_named(&heeded())
    }

    /// Refuses what would be of no effect, or would make the plans prove nothing.
    pub fn parse(typed: &[OsString]) -> Result<Self> {
        let heeded = heeded();
        for word in typed
            .iter()
            .filter(|word| word.as_encoded_bytes().starts_with(b"-"))
        {
            let (name, _) = split(word);
            if !heeded.contains(&&*name) && !IGNORED.contains(&&*name) {
                let known = heeded.iter().map(|name| format!("-{name}"));
                let known: Vec<String> = known.collect();
                bail!(
                    "the plans cannot take -{name}; after `--` they take {}",
                    known.join(", ")
                );
            }
        }
        let command = Invocation::parse([&["plan".into()], typed].concat());
        if !command.operands.is_empty() {
            bail!("only flags of `plan` may follow `--`; put paths before it");
        }
        command.keep_pipes_for_reruns()?;
        Ok(Self::of(&command))
    }

    fn of(command: &Invocation) -> Self {
        Self {
            flags: command.flags_for_own_run(&heeded()),
        }
    }

    /// A relative path starts at the root, as for Terraform, or else where tfguard was started.
    pub(super) fn for_root(&self, dir: &Path) -> Self {
        let mut anchored = self.clone();
        for flag in &mut anchored.flags {
            let (name, Some(value)) = split(flag) else {
                continue;
            };
            let is_a_setting = name == "backend-config" && value.as_encoded_bytes().contains(&b'=');
            if NAMING_A_FILE.contains(&&*name) && !is_a_setting {
                let from_here = Path::new(&value).canonicalize().ok();
                let mut path = dir.join(&value);
                if !path.exists() {
                    path = from_here.unwrap_or(path);
                }
                *flag = with_value(&name, &path);
            }
        }
        anchored
    }

    /// These flags, after those that Terragrunt would give.
    pub(super) fn after(&self, earlier: &[OsString], dir: &Path) -> Self {
        let command = Invocation::parse([&["plan".into()], earlier].concat());
        let mut all = Self::of(&command).for_root(dir);
        all.flags.extend_from_slice(&self.flags);
        all
    }

    /// One `-var` serves all roots, and Terraform refuses one that a root does not declare.
    pub(super) fn declared_in(mut self, module: &Module) -> Self {
        self.flags.retain(|flag| match split(flag) {
            (name, Some(assignment)) if name == "var" => {
                let (variable, _) = environment::split_at_equals(&assignment);
                module.declares(&format!("var.{}", variable.display()))
            }
            _ => true,
        });
        self
    }

    pub fn all(&self) -> &[OsString] {
        &self.flags
    }

    fn named(&self, names: &[&str]) -> Vec<OsString> {
        let flags = self
            .flags
            .iter()
            .filter(|flag| names.contains(&&*split(flag).0));
        flags.cloned().collect()
    }

    pub(super) fn values_of(&self, name: &str) -> Vec<OsString> {
        self.named(&[name])
            .iter()
            .filter_map(|flag| split(flag).1)
            .collect()
    }

    pub(super) fn for_plan(&self) -> Vec<OsString> {
        self.named(&[&VARIABLES[..], &NARROWING, &OTHER_PLAN_FLAGS].concat())
    }

    pub(super) fn variables(&self) -> Vec<OsString> {
        self.named(&VARIABLES)
    }

    pub(super) fn for_backend(&self) -> Vec<OsString> {
        self.named(&["backend-config"])
    }

    pub(super) fn is_targeted(&self) -> bool {
        !self.named(&NARROWING).is_empty()
    }
}
