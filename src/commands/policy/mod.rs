//! `tfguard policy`: show the policy in force, or write one.

mod init;
mod waive;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::repository::distrust_checkouts_of;
use super::{ExitStatus, write};
use crate::analysis::rules;
use crate::edit::{PendingEdits, WriteScope};
use crate::git;
use crate::policy::{POLICY_FILE, PolicyStore};
use crate::report::console;
use crate::text;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the policy in force, and where each value came from
    #[command(after_help = "Example:\n  tfguard policy show envs/prod")]
    Show {
        /// The folder whose policy to show
        #[arg(default_value = ".")]
        path: PathBuf,
    },
    /// Draft a .tfguard.hcl from the versions that are in use below a folder
    #[command(after_help = "Example:\n  tfguard policy init --print")]
    Init {
        /// The folder that gets the file
        #[arg(default_value = ".")]
        path: PathBuf,
        /// Print the draft instead of writing it
        #[arg(long)]
        print: bool,
    },
    /// Add waivers for today's errors below a folder to its .tfguard.hcl
    #[command(
        after_help = "Example:\n  tfguard policy waive --until 2027-03-31 --reason 'See OPS-12'"
    )]
    Waive {
        /// The folder whose errors to waive, and whose policy file gets the waivers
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
    let (Command::Show { path } | Command::Init { path, .. } | Command::Waive { path, .. }) =
        &command;
    distrust_checkouts_of(std::slice::from_ref(path));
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

/// Writes the policy file of a folder.
fn save(dir: &Path, pending: PendingEdits) -> Result<()> {
    let dirs = vec![dir.to_path_buf()];
    write::approve_and_save(pending, &WriteScope::for_folders(&dirs, dirs.clone()))?;
    let path = dir.join(POLICY_FILE);
    if git::is_ignored(&path) {
        let name = text::path(&path);
        let add = text::shell_command(["git", "add", "--force", "--", &name]);
        console::print_paragraph(
            &format!("git ignores {name}, so it reaches neither a clone nor CI until you add it"),
            &[format!("run: {add}")],
        );
    }
    Ok(())
}

fn existing_dir(path: &Path) -> Result<PathBuf> {
    let dir = path
        .canonicalize()
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(dir.is_dir(), "{} is not a folder", path.display());
    Ok(dir)
}
