//! `tfguard list`: what runs where, and who is behind.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;

use super::repository::Repository;
use crate::analysis::inventory::{FolderEntry, Inventory, ProviderEntry};
use crate::model::{Project, ProviderAddress};
use crate::report::console;
use crate::report::inventory::{self, Format};
use crate::terraform::{Binary, PluginCache, Runner, newest_release};
use crate::version::Constraint;
use crate::{sys, text};

#[derive(clap::Args)]
pub struct Options {
    /// Folders to search for modules, or files that stand for all that use them
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Ask Terraform for the newest releases
    #[arg(long)]
    outdated: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(options: Options) -> Result<()> {
    let repository = Repository::discover(&options.paths)?;
    let projects = repository.projects();
    let folders = repository.dirs.par_iter().zip(&projects);
    let mut inventory = Inventory {
        folders: folders
            .map(|(dir, project)| FolderEntry::new(project, &dir.policy, dir.role_reason.clone()))
            .collect(),
        notes: repository.notes_for_list(&projects),
    };
    if options.outdated {
        add_newest_providers(&mut inventory, &projects, &Binary::find(None)?)?;
    }
    super::print(&inventory::render(&inventory, options.format))?;
    if options.format == Format::Csv {
        inventory
            .notes
            .iter()
            .for_each(|note| console::print_status(note));
    }
    // The process is about to end, and freeing every file would take a tenth of its time.
    std::mem::forget((repository, projects));
    Ok(())
}

/// Folders share an answer, unless they carry mirrors of their own.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Question {
    provider: ProviderAddress,
    own_mirrors: Vec<PathBuf>,
}

struct Askers<'a> {
    runner: Runner,
    entries: Vec<&'a mut ProviderEntry>,
}

fn add_newest_providers(
    inventory: &mut Inventory,
    projects: &[Project],
    binary: &Binary,
) -> Result<()> {
    let mut questions: BTreeMap<Question, Askers> = BTreeMap::new();
    for (folder, project) in inventory.folders.iter_mut().zip(projects) {
        // A stack's unit has no folder until Terragrunt generates it, so its question is asked from here.
        let runner = if project.dir().is_dir() {
            Runner::new(binary, project)
        } else {
            Runner::new(
                binary,
                &Project::read(&std::env::current_dir()?, binary.tool),
            )
        };
        let own_mirrors = runner.own_mirrors();
        for entry in &mut folder.providers {
            let question = Question {
                provider: entry.address.clone(),
                own_mirrors: own_mirrors.clone(),
            };
            let askers = questions.entry(question).or_insert_with(|| Askers {
                runner: runner.clone(),
                entries: Vec::new(),
            });
            askers.entries.push(entry);
        }
    }
    console::print_status(&format!(
        "asking {} for the newest release of {}",
        binary.tool.command(),
        text::count(questions.len(), "provider")
    ));

    let cache = PluginCache::new()?;
    let ask = |(question, askers): (Question, Askers)| -> Result<()> {
        let offer = newest_release(
            &askers.runner,
            &question.provider,
            &Constraint::default(),
            &cache,
        )?;
        for entry in askers.entries {
            entry.newest = offer.as_ref().map(|offer| offer.version.clone());
        }
        Ok(())
    };
    let answers: Vec<Result<()>> = questions.into_par_iter().map(ask).collect();
    anyhow::ensure!(sys::interruption().is_none(), "interrupted");
    // One provider's failure does not hold up the others.
    inventory.notes.extend(
        answers
            .into_iter()
            .filter_map(Result::err)
            .map(|error| format!("{error:#}")),
    );
    Ok(())
}
