//! Words every command that a diagnosis suggests, as this user would type it.

use std::path::Path;

use super::{Instruction, Step};
use crate::model::{Invocation, ProviderAddress, Tool, mirror_flag};
use crate::text;

/// The user's flags that an `init` must repeat.
const INIT_FLAGS: [&str; 3] = ["backend", "backend-config", "plugin-dir"];
const VARIABLE_FLAGS: [&str; 2] = ["var", "var-file"];

#[derive(Clone, Copy)]
pub struct Commands<'a> {
    pub tool: Tool,
    pub invocation: &'a Invocation,
}

/// This machine, as Terraform names it.
fn platform() -> String {
    let os = std::env::consts::OS.replace("macos", "darwin");
    let architecture = std::env::consts::ARCH
        .replace("x86_64", "amd64")
        .replace("aarch64", "arm64");
    format!("{os}_{architecture}")
}

fn step(words: &[impl AsRef<str>]) -> Step {
    Step {
        instruction: Instruction::Run {
            command: text::shell_command(words),
            upgrades_providers: false,
        },
        note: None,
    }
}

impl Commands<'_> {
    /// A command in the user's folder, with those of their flags that are named.
    fn in_folder(&self, program: &str, arguments: &[impl AsRef<str>], flag_names: &[&str]) -> Step {
        let mut words = vec![program.to_owned()];
        if let Some(dir) = &self.invocation.chdir {
            words.push(format!("-chdir={}", dir.display()));
        }
        words.extend(arguments.iter().map(|word| word.as_ref().to_owned()));
        let (flags, withheld) = self.invocation.printable_flags(flag_names);
        words.extend(flags);
        match withheld {
            Some(name) => step(&words).with_note(format!("add your -{name} values")),
            None => step(&words),
        }
    }

    pub fn terraform(&self, arguments: &[impl AsRef<str>]) -> Step {
        self.in_folder(self.tool.command(), arguments, &[])
    }

    pub fn init(&self) -> Step {
        self.in_folder(self.tool.command(), &["init"], &INIT_FLAGS)
    }

    pub fn init_upgrade(&self) -> Step {
        let mut step = self.in_folder(self.tool.command(), &["init", "-upgrade"], &INIT_FLAGS);
        if let Instruction::Run {
            upgrades_providers, ..
        } = &mut step.instruction
        {
            *upgrades_providers = true;
        }
        step
    }

    pub fn heal(&self) -> Step {
        let flag_names = [&INIT_FLAGS[..], &VARIABLE_FLAGS].concat();
        let has_flags = !self.invocation.flags_named(&flag_names).is_empty();
        let arguments: &[&str] = match self.invocation.command.as_str() {
            "init" if !has_flags => &["heal"],
            "init" => &["heal", "--", "init"],
            "validate" => &["heal", "--", "validate"],
            _ => &["heal", "--", "plan"],
        };
        self.in_folder("tfguard", arguments, &flag_names)
    }

    pub fn upgrade(&self, provider: &ProviderAddress, major: u64) -> Step {
        let dir = self.invocation.chdir.as_deref().unwrap_or(Path::new("."));
        step(&[
            "tfguard",
            "upgrade",
            &provider.to_string(),
            "--to",
            &major.to_string(),
            &dir.to_string_lossy(),
        ])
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
        let own_platform = platform();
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
