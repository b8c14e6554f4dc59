//! Asks the sources for their newest releases. One source's failure does not hold up the others.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Mutex;

use anyhow::Result;

use crate::analysis::inventory::{FolderEntry, ModuleEntry, ProviderEntry};
use crate::engine::{Releases, Repository, workers};
use crate::repository::{ModuleRequest, Project};
use crate::terraform::Binary;
use crate::version::{Constraint, Version, next_breaking, series_start};

/// An entry that waits for the answer of a source.
enum Question<'a> {
    Provider(&'a mut ProviderEntry),
    Module(&'a mut ModuleEntry, Box<ModuleRequest<'a>>),
}

/// By the source's name, each with the project that it is asked for.
type Questions<'a> = BTreeMap<String, Vec<(&'a Project, Question<'a>)>>;

/// The folders are those of the projects, and then those of Terragrunt's stacks. It returns why
/// each source that failed did so.
pub(super) fn add_newest(
    folders: &mut [FolderEntry],
    repository: &Repository,
    projects: &[Project],
) -> Result<Vec<String>> {
    let binary = Binary::find(None)?;
    let releases = Releases::new(&binary, None)?;
    let stack_dirs = folders[projects.len()..].iter().map(|folder| &folder.dir);
    let stack_projects: Vec<Project> = stack_dirs
        .map(|dir| Project::read(dir, binary.tool))
        .collect();

    let mut questions = Questions::new();
    for (index, (folder, project)) in folders
        .iter_mut()
        .zip(projects.iter().chain(&stack_projects))
        .enumerate()
    {
        let requests = requests_of(repository, index, project);
        add_questions(&mut questions, folder, project, &requests);
    }

    let sources: Vec<_> = questions
        .into_iter()
        .map(|(name, asked)| (name, Mutex::new(asked)))
        .collect();
    let failures = workers::side_by_side(
        &sources,
        |(name, _)| Path::new(name),
        |(_, asked)| {
            let mut asked = asked.lock().expect("no thread panicked");
            let answers = asked
                .iter_mut()
                .map(|(project, it)| it.answer(&releases, project));
            let errors = answers.filter_map(Result::err);
            Ok(errors
                .map(|error| format!("{error:#}"))
                .collect::<BTreeSet<_>>())
        },
    )?;
    Ok(failures.into_iter().flatten().collect())
}

/// A source that the policy denies is not contacted.
fn requests_of<'a>(
    repository: &'a Repository,
    index: usize,
    project: &'a Project,
) -> Vec<ModuleRequest<'a>> {
    let (mut requests, policy) = match repository.dirs.get(index) {
        Some(dir) => (project.module_requests(), Some(&dir.policy)),
        None => {
            let stack = repository.graph.stack(project.dir());
            let templates = stack.into_iter().flat_map(|stack| &stack.templates);
            let mut stack_dirs = repository.stack_dirs.iter();
            let policy = stack_dirs
                .find(|(dir, _)| dir == project.dir())
                .map(|(_, policy)| policy);
            (
                templates.filter_map(ModuleRequest::from_unit).collect(),
                policy,
            )
        }
    };
    requests.retain(|request| {
        let is_denied =
            policy.is_some_and(|it| it.module(request.source, project.tool).is_denied());
        request.is_at_top() && request.source.can_be_listed() && !is_denied
    });
    requests
}

fn add_questions<'a>(
    questions: &mut Questions<'a>,
    folder: &'a mut FolderEntry,
    project: &'a Project,
    requests: &[ModuleRequest<'a>],
) {
    for entry in &mut folder.providers {
        let asked = questions.entry(entry.address.to_string()).or_default();
        asked.push((project, Question::Provider(entry)));
    }
    for entry in &mut folder.modules {
        if let Some(request) = requests.iter().find(|request| entry.is_for(request)) {
            let asked = questions.entry(request.source.name()).or_default();
            asked.push((project, Question::Module(entry, request.clone().into())));
        }
    }
}

/// Below 1.0, each minor counts as a major.
fn major_of(version: &Version) -> Constraint {
    let start = Constraint::at_least(&series_start(version));
    start.and(&Constraint::below(&next_breaking(version)))
}

impl Question<'_> {
    fn answer(&mut self, releases: &Releases, project: &Project) -> Result<()> {
        match self {
            Self::Provider(entry) => {
                let address = entry.address.clone();
                let newest = |range: &Constraint| -> Result<Option<Version>> {
                    Ok(releases
                        .offer(project, &address, range)?
                        .map(|it| it.version))
                };
                entry.newest = newest(&Constraint::default())?;
                if let Some(series) = entry.series() {
                    entry.newest_in_major = newest(&major_of(&series))?;
                }
            }
            Self::Module(entry, request) => {
                let listing = releases.listing(project, request.source)?;
                // The modules of one repository may each have their own series of tags.
                entry.newest = listing.newest(request, &Constraint::default())?;
                if let Some(highest) = entry.highest_in_use.clone() {
                    entry.newest_in_major = listing.newest(request, &major_of(&highest))?;
                }
            }
        }
        Ok(())
    }
}
