//! `tfguard list`: what runs where, and who is behind.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;

use crate::analysis::inventory::{FolderEntry, Inventory, ProviderEntry};
use crate::config::{ProviderAddress, Tool};
use crate::engine::Repository;
use crate::report::console;
use crate::report::inventory::{self, Format};
use crate::repository::{ModuleRequest, Project};
use crate::terraform::{Binary, ModuleReleases, PluginCache, Runner, newest_release};
use crate::version::Constraint;
use crate::version::ModuleRelease;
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
    let stacks = repository.stacks();
    inventory
        .folders
        .extend(stacks.filter_map(|(dir, stack)| FolderEntry::from_stack(dir, stack)));
    if options.outdated {
        let binary = Binary::find(None)?;
        add_newest_providers(&mut inventory, &projects, &binary)?;
        add_newest_modules(&mut inventory, &repository, &projects, &binary)?;
    }
    inventory
        .folders
        .sort_by(|first, second| first.dir.cmp(&second.dir));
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
        let runner = Runner::new(binary, project);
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
    if questions.is_empty() {
        return Ok(());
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
    note_failures(inventory, answers)
}

/// One source's failure does not hold up the others.
fn note_failures<T>(inventory: &mut Inventory, answers: Vec<Result<T>>) -> Result<()> {
    anyhow::ensure!(sys::interruption().is_none(), "interrupted");
    for error in answers.into_iter().filter_map(Result::err) {
        inventory.notes.push(format!("{error:#}"));
    }
    Ok(())
}

/// A call or a unit's source, with the index of its folder.
struct ModuleAsker<'a> {
    folder: usize,
    request: ModuleRequest<'a>,
}

fn askers_by_package<'a>(
    inventory: &Inventory,
    repository: &'a Repository,
    projects: &'a [Project],
) -> BTreeMap<String, Vec<ModuleAsker<'a>>> {
    let mut askers = Vec::new();
    for (folder, (dir, project)) in repository.dirs.iter().zip(projects).enumerate() {
        for request in project.module_requests() {
            // A denied source is not contacted.
            if request.is_at_top() && !dir.policy.module(request.source, project.tool).is_denied() {
                askers.push(ModuleAsker { folder, request });
            }
        }
    }
    // The folders of stacks follow those of the projects.
    for (folder, entry) in inventory.folders.iter().enumerate().skip(projects.len()) {
        let templates = repository
            .graph
            .stack(&entry.dir)
            .into_iter()
            .flat_map(|stack| &stack.templates);
        let requests = templates.filter_map(ModuleRequest::from_unit);
        askers.extend(requests.map(|request| ModuleAsker { folder, request }));
    }

    let mut packages: BTreeMap<String, Vec<ModuleAsker>> = BTreeMap::new();
    for asker in askers {
        let source = asker.request.source;
        if source.can_be_listed() {
            packages
                .entry(source.identity(Tool::Terraform))
                .or_default()
                .push(asker);
        }
    }
    packages
}

fn add_newest_modules(
    inventory: &mut Inventory,
    repository: &Repository,
    projects: &[Project],
    binary: &Binary,
) -> Result<()> {
    let packages = askers_by_package(inventory, repository, projects);
    if packages.is_empty() {
        return Ok(());
    }
    let count = text::count(packages.len(), "module");
    console::print_status(&format!("asking for the newest release of {count}"));

    let cache = PluginCache::new()?;
    let ask = |askers: &Vec<ModuleAsker>| -> Result<Vec<Option<ModuleRelease>>> {
        let first = &askers[0];
        let runner = match projects.get(first.folder) {
            Some(project) => Runner::new(binary, project),
            None => Runner::new(
                binary,
                &Project::read(&inventory.folders[first.folder].dir, binary.tool),
            ),
        };
        let releases = ModuleReleases::ask(&runner, &cache, first.request.source)?;
        // The modules of one repository may each have their own series of tags.
        let newest = |asker: &ModuleAsker| releases.newest(&asker.request, &Constraint::default());
        askers.iter().map(newest).collect()
    };
    let answers: Vec<_> = packages.par_iter().map(|(_, askers)| ask(askers)).collect();
    for (askers, answer) in packages.values().zip(&answers) {
        for (asker, newest) in askers.iter().zip(answer.iter().flatten()) {
            let source = asker.request.source.to_string();
            for entry in &mut inventory.folders[asker.folder].modules {
                if entry.source == source {
                    entry.newest = newest.as_ref().map(ToString::to_string);
                }
            }
        }
    }
    note_failures(inventory, answers)
}
