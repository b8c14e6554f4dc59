//! Sees to it that no run of tfguard's own uses up what the user piped to Terraform.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::Invocation;
use crate::sys::files::pipes;
use crate::text;

/// A variable with one of these in its name may name a file, as `TF_CLI_CONFIG_FILE` does.
const WORDS_FOR_FILES: [&str; 3] = ["CONFIG", "CREDENTIALS", "FILE"];

/// Lets every later run read the pipes that the environment names.
pub fn keep_pipes_of_environment() -> Result<()> {
    for (name, value) in std::env::vars_os() {
        let name = name.to_string_lossy();
        if WORDS_FOR_FILES.iter().any(|word| name.contains(word)) {
            pipes::keep(value.as_ref()).with_context(|| format!("cannot read {name}"))?;
        }
    }
    Ok(())
}

impl Invocation {
    /// Each file that Terraform reads on a flag's say, with the flag's name.
    fn input_files(&self) -> impl Iterator<Item = (&str, PathBuf)> {
        let dir = self.chdir.clone().unwrap_or_default();
        let flags = self.flags.iter();
        flags.filter_map(move |flag| Some((flag.name.as_str(), dir.join(flag.input_file()?))))
    }

    /// Lets every later run read the pipes that the command names. Call it before the first run.
    pub fn keep_pipes(&self) -> Result<()> {
        for (flag, path) in self.input_files() {
            pipes::keep(&path).with_context(|| format!("cannot read the pipe of -{flag}"))?;
        }
        keep_pipes_of_environment()
    }

    /// Like `keep_pipes`, for a command that must run more than once.
    pub fn keep_pipes_for_reruns(&self) -> Result<()> {
        self.keep_pipes()?;
        let mut files = self.input_files();
        if let Some((flag, path)) = files.find(|(_, path)| pipes::is_read_once(path)) {
            bail!(
                "{} can be read only once, and Terraform must run more often; give -{flag} a file, or on Linux `<(cat {})`",
                text::path(&path),
                text::shell_word(&text::path(&path)),
            );
        }
        Ok(())
    }

    /// Whether a flag names something that only the user's own run may read.
    pub fn has_read_once(&self, flag_name: &str) -> bool {
        let mut files = self.input_files();
        files.any(|(flag, path)| flag == flag_name && pipes::is_read_once(&path))
    }
}
