//! Words the commands that a diagnosis suggests, as this user would type them.

use std::path::Path;

use super::Step;
use crate::model::{Invocation, ProviderAddress, Tool, mirror_flag};
use crate::text;

const INIT_FLAGS: [&str; 3] = ["backend", "backend-config", "plugin-dir"];

#[derive(Clone, Copy)]
pub struct Commands<'a> {
    pub tool: Tool,
    pub invocation: &'a Invocation,
}

/// This machine, as Terraform names it.
fn platform() -> String {
    let os = std::env::consts::OS.replace("macos", "darwin");
    format!(
        "{os}_{}",
        std::env::consts::ARCH
            .replace("x86_64", "amd64")
            .replace("aarch64", "arm64")
    )
}

impl Commands<'_> {
    fn line(&self, program: &str, words: &[&str]) -> Step {
        let chdir = self
            .invocation
            .chdir
            .as_deref()
            .map(|dir| format!("-chdir={}", dir.display()));
        Step::run(text::shell_command(
            [program]
                .into_iter()
                .chain(chdir.as_deref())
                .chain(words.iter().copied()),
        ))
    }

    fn line_with_flags(&self, program: &str, words: &[&str], names: &[&str]) -> Step {
        let (flags, withheld) = self.invocation.printable_flags(names);
        let step = self.line(
            program,
            &words
                .iter()
                .copied()
                .chain(flags.iter().map(String::as_str))
                .collect::<Vec<_>>(),
        );
        withheld
            .map(|name| format!("add your -{name} values"))
            .into_iter()
            .fold(step, Step::with_note)
    }

    pub fn terraform(&self, words: &[&str]) -> Step {
        self.line(self.tool.command(), words)
    }

    pub fn init(&self) -> Step {
        self.line_with_flags(self.tool.command(), &["init"], &INIT_FLAGS)
    }

    pub fn init_upgrade(&self) -> Step {
        self.line_with_flags(self.tool.command(), &["init", "-upgrade"], &INIT_FLAGS)
    }

    pub fn heal(&self) -> Step {
        let names = [&INIT_FLAGS[..], &["var", "var-file"]].concat();
        match self.invocation.command.as_str() {
            "init" if self.invocation.flags_named(&names).is_empty() => {
                self.line("tfguard", &["heal"])
            }
            command @ ("init" | "validate") => {
                self.line_with_flags("tfguard", &["heal", "--", command], &names)
            }
            _ => self.line_with_flags("tfguard", &["heal", "--", "plan"], &names),
        }
    }

    pub fn upgrade(&self, provider: &ProviderAddress, major: u64) -> Step {
        let dir = self.invocation.chdir.as_deref().unwrap_or(Path::new("."));
        let words = [
            "tfguard",
            "upgrade",
            &provider.to_string(),
            "--to",
            &major.to_string(),
            &dir.to_string_lossy(),
        ];
        Step::run(text::shell_command(words))
    }

    /// Hashes do not name their platform, so this guesses the usual ones.
    pub fn relock(&self, provider: &ProviderAddress) -> Step {
        self.providers_lock(provider, &["linux_amd64", "darwin_arm64"])
            .with_note("name each platform that your team uses")
    }

    /// Records a provider's checksums for this platform and for some others.
    pub fn providers_lock(&self, provider: &ProviderAddress, others: &[&str]) -> Step {
        let own = platform();
        let platforms = [own.as_str()]
            .into_iter()
            .chain(others.iter().copied().filter(|other| *other != own));
        let flags = mirror_flag(provider, self.tool)
            .into_iter()
            .chain(platforms.map(|name| format!("-platform={name}")));
        let words: Vec<String> = flags.chain([provider.to_string()]).collect();
        self.terraform(
            &["providers", "lock"]
                .into_iter()
                .chain(words.iter().map(String::as_str))
                .collect::<Vec<_>>(),
        )
    }
}
