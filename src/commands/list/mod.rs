//! `tfguard list`: what runs where, and who is behind.

mod outdated;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::repository::distrust_checkouts_of;
use crate::analysis::inventory::{FolderEntry, Inventory};
use crate::engine::Repository;
use crate::report::console;
use crate::report::inventory::{self, Format};
use crate::text;

const EXAMPLES: &str = "\
Examples:
  tfguard list                     What runs where, from the files alone
  tfguard list --outdated live     Who is behind the newest releases, below live/
  tfguard list --format csv        A row for everything that a folder asks for

The exit code is 2 if --outdated could not ask a source. The rest is still listed.
Manual: docs/adopt.md";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// Folders to search for modules, or files that stand for all that use them
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Ask the sources for their newest releases, and for the newest of each major in use
    #[arg(long)]
    outdated: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(options: Options) -> Result<()> {
    if !options.outdated {
        distrust_checkouts_of(&options.paths);
    }
    let repository = Repository::discover(&options.paths)?;
    let projects = repository.projects();
    let folders = repository.dirs.par_iter().zip(&projects);
    let mut inventory = Inventory {
        folders: folders
            .map(|(dir, project)| FolderEntry::new(project, &dir.policy, dir.role_reason.clone()))
            .collect(),
        notes: repository.notes_for_list(&projects),
    };
    let stacks = repository.stacks();
    inventory
        .folders
        .extend(stacks.filter_map(|(dir, stack)| FolderEntry::from_stack(dir, stack)));
    let mut failures = Vec::new();
    if options.outdated {
        failures = outdated::add_newest(&mut inventory.folders, &repository, &projects)?;
        inventory.notes.extend(failures.iter().cloned());
    }
    inventory
        .folders
        .sort_by(|first, second| first.dir.cmp(&second.dir));
    super::print(&inventory::render(&inventory, options.format))?;
    if options.format == Format::Csv {
        for note in &inventory.notes {
            console::print_status(note);
        }
    }
    // The process is about to end, and freeing every file would take a tenth of its time.
    std::mem::forget((repository, projects));
    ensure!(
        failures.is_empty(),
        "{} could not be asked, so the list may hide what is behind",
        text::count(failures.len(), "source")
    );
    Ok(())
}
