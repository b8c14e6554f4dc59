use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::analysis::pin::around;
use crate::commands::repository::Repository;
use crate::edit::replace_file;
use crate::model::{Loader, ProviderAddress};
use crate::policy::{POLICY_FILE, PinStyle, PolicyStore};
use crate::report::console;
use crate::text;
use crate::version::{Constraint, Version, next_breaking, series_start};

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

fn provider_block(address: &ProviderAddress, versions: &BTreeSet<&Version>) -> Option<String> {
    let (lowest, highest) = (versions.first()?, versions.last()?);
    let allow = Constraint::at_least(&series_start(lowest))
        .and(&Constraint::below(&next_breaking(highest)));
    // One pin suits every root only if they are all in one series.
    let pin = (series_start(lowest) == series_start(highest))
        .then(|| format!("  pin   = \"{}\"\n", around(lowest, PinStyle::Minor)));
    let label = text::hcl_string(&address.to_string());
    Some(format!(
        "\n# Locked today: {}.\nprovider {label} {{\n{}  allow = \"{allow}\"\n}}\n",
        text::list(versions),
        pin.unwrap_or_default()
    ))
}

fn draft(dir: PathBuf) -> Result<String> {
    let repository = Repository::discover(&[dir])?;
    let facts = repository.facts(&Loader::default());
    let mut locked: BTreeMap<&ProviderAddress, BTreeSet<&Version>> = BTreeMap::new();
    for (address, entry) in facts
        .projects
        .iter()
        .flat_map(|project| project.all_locked())
    {
        locked.entry(address).or_default().insert(&entry.version);
    }
    // No range allows a pre-release, so `allow` would reject the root that locks one.
    locked.retain(|_, versions| versions.iter().all(|version| version.pre.is_empty()));
    let blocks: String = locked
        .iter()
        .filter_map(|(address, versions)| provider_block(address, versions))
        .collect();
    Ok(format!(
        "# The policy for every module in and below this folder.\nversion = 1\n{blocks}"
    ))
}

pub fn run(command: Command) -> Result<()> {
    let (Command::Show { path } | Command::Init { path, .. }) = &command;
    let dir = path
        .canonicalize()
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(dir.is_dir(), "{} is not a folder", path.display());
    match command {
        Command::Show { .. } => super::print(&PolicyStore::default().policy_for(&dir)?.listing()),
        Command::Init { print: true, .. } => super::print(&draft(dir)?),
        Command::Init { .. } => {
            let path = dir.join(POLICY_FILE);
            ensure!(
                !path.exists(),
                "{} exists already; --print shows a new draft",
                text::path(&path)
            );
            replace_file(&path, None, draft(dir)?.as_bytes())
                .with_context(|| format!("cannot write {}", text::path(&path)))?;
            console::print_status(&format!(
                "wrote {}; `tfguard check` shows what it asks of each module",
                text::path(&path)
            ));
            Ok(())
        }
    }
}
