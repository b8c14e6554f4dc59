//! `tfguard policy`: show the policy in force, or write one.

mod init;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::analysis::rules;
use crate::policy::PolicyStore;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the policy in force, and where each value came from
    Show {
        #[arg(default_value = ".")]
        path: PathBuf,
    },
    /// Draft a .tfguard.hcl from the versions that are locked below a folder
    Init {
        #[arg(default_value = ".")]
        path: PathBuf,
        /// Print the draft instead of writing it
        #[arg(long)]
        print: bool,
    },
}

/// A store that knows tfguard's rules.
impl Default for PolicyStore {
    fn default() -> Self {
        Self::new(rules::ALL.iter().map(|rule| rule.name))
    }
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Show { path } => {
            let policy = PolicyStore::default().policy_for(&existing_dir(&path)?)?;
            super::print(&policy.listing())
        }
        Command::Init { path, print } => {
            let dir = existing_dir(&path)?;
            if print {
                return super::print(&init::draft(&dir)?);
            }
            init::write_draft(&dir)
        }
    }
}

fn existing_dir(path: &Path) -> Result<PathBuf> {
    let dir = path
        .canonicalize()
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(dir.is_dir(), "{} is not a folder", path.display());
    Ok(dir)
}
