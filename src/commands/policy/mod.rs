//! `tfguard policy`: show the policy in force, or write one.

mod init;
mod waive;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::ExitStatus;
use crate::analysis::rules;
use crate::policy::PolicyStore;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the policy in force, and where each value came from
    Show {
        #[arg(default_value = ".")]
        path: PathBuf,
    },
    /// Draft a .tfguard.hcl from the versions that are in use below a folder
    Init {
        #[arg(default_value = ".")]
        path: PathBuf,
        /// Print the draft instead of writing it
        #[arg(long)]
        print: bool,
    },
    /// Add waivers for today's errors below a folder to its .tfguard.hcl
    Waive {
        #[arg(default_value = ".")]
        path: PathBuf,
        #[command(flatten)]
        options: waive::Options,
    },
}

/// A store that knows tfguard's rules.
impl Default for PolicyStore {
    fn default() -> Self {
        Self::new(rules::ALL.iter().map(|rule| rule.name))
    }
}

pub fn run(command: Command) -> Result<ExitStatus> {
    match command {
        Command::Show { path } => {
            let policy = PolicyStore::default().policy_for(&existing_dir(&path)?)?;
            super::print(&policy.listing())?;
        }
        Command::Init { path, print } => {
            let dir = existing_dir(&path)?;
            if print {
                super::print(&init::draft(&dir)?)?;
            } else {
                init::write_draft(&dir)?;
            }
        }
        Command::Waive { path, options } => return waive::run(&existing_dir(&path)?, &options),
    }
    Ok(ExitStatus::Success)
}

fn existing_dir(path: &Path) -> Result<PathBuf> {
    let dir = path
        .canonicalize()
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(dir.is_dir(), "{} is not a folder", path.display());
    Ok(dir)
}
