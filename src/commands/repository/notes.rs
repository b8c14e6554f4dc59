//! Says what a check left out or could not read, each in one line.

use std::collections::BTreeSet;
use std::path::Path;

use super::findings::Checked;
use crate::config::{Call, ModuleSource};
use crate::engine::Repository;
use crate::hcl::may_read;
use crate::repository::{Project, Role};
use crate::terragrunt::{Gap, SourceKind};
use crate::text;

impl Repository {
    pub fn notes_for_list(&self, projects: &[Project]) -> Vec<String> {
        let mut notes = Vec::from_iter(self.skipped());
        notes.extend(self.unread_stack_files());
        notes.extend(self.remote_templates());
        let partly_read = projects
            .iter()
            .filter(|project| !project.tree.is_complete())
            .count();
        if partly_read > 0 {
            notes.push(format!(
                "some code of {} is not on disk or cannot be read; `tfguard check` says which",
                text::count(partly_read, "folder")
            ));
        }
        notes
    }

    fn skipped(&self) -> Option<String> {
        let skipped = &self.skipped;
        if skipped.is_empty() {
            return None;
        }
        let names = skipped.iter().map(|skipped| match &skipped.ignore_file {
            Some(file) => format!(
                "{} (listed in {})",
                text::path(&skipped.dir),
                text::path(file)
            ),
            None => format!("{} (hidden)", text::path(&skipped.dir)),
        });
        Some(format!(
            "left out {}: {}",
            text::count(skipped.len(), "folder"),
            text::list(names)
        ))
    }

    fn unread_stack_files(&self) -> Option<String> {
        let is_mixed = |dir: &&Path| {
            let folder = self.graph.loader.folder(dir);
            folder.is_ok_and(|folder| folder.has_stack_files() && !folder.is_stack())
        };
        let dirs = self.dirs.iter().map(|each| each.dir.as_path());
        let names: Vec<String> = dirs.filter(is_mixed).map(text::folder).collect();
        if names.is_empty() {
            return None;
        }
        Some(format!(
            "the Stack files in {} were not read, as .tf files lie beside them",
            text::list(names)
        ))
    }

    fn remote_templates(&self) -> Option<String> {
        let templates: Vec<_> = self
            .stacks()
            .flat_map(|(_, stack)| stack.remote_templates())
            .collect();
        Some(format!(
            "stack files name {}, such as at {}. Their units were not read",
            text::count(templates.len(), "remote template"),
            templates.first()?.location
        ))
    }
}

fn leads_outside(call: &Call) -> bool {
    let dir = call.location.file.path.parent();
    match (&call.source, dir) {
        (ModuleSource::Local(relative), Some(dir)) => !may_read(&dir.join(relative)),
        _ => false,
    }
}

impl Checked<'_> {
    pub(super) fn notes(&self) -> Vec<String> {
        let notes = [
            self.repository.skipped(),
            self.repository.unread_stack_files(),
            self.outside_the_repository(),
            self.not_downloaded(),
            self.remote_units(),
            self.repository.remote_templates(),
            self.unevaluated(),
        ];
        notes.into_iter().flatten().collect()
    }

    fn checked_projects(&self) -> impl Iterator<Item = &Project> {
        self.projects.iter().take(self.repository.dirs.len())
    }

    fn outside_the_repository(&self) -> Option<String> {
        let calls = self.checked_projects().flat_map(|it| &it.tree.missing);
        let places: BTreeSet<String> = calls
            .filter(|call| leads_outside(call))
            .map(|call| format!("module.{} ({})", call.name, call.location))
            .collect();
        (!places.is_empty()).then(|| format!(
            "the code of {} lies outside the repository and was not read. Name its folder too, to have it checked",
            text::list(places)
        ))
    }

    fn not_downloaded(&self) -> Option<String> {
        let incomplete: Vec<&Call> = self
            .checked_projects()
            .filter_map(|project| project.tree.missing.iter().find(|it| !leads_outside(it)))
            .collect();
        let call = incomplete.first()?;
        let other_way = if self.resolve_would_download() {
            ", or `tfguard fix --resolve`,"
        } else {
            ""
        };
        Some(format!(
            "in {}, called modules are not downloaded and were not read, such as module.{} ({}). \
             Withheld there: findings in those modules, unused-provider, and pins that no lock file backs. \
             `terraform get` there{other_way} fetches them",
            text::count(incomplete.len(), "folder"),
            call.name,
            call.location
        ))
    }

    /// `fix --resolve` fetches only the modules of plain roots. With a binary in use, it is running.
    fn resolve_would_download(&self) -> bool {
        let mut folders = self.repository.dirs.iter().zip(self.checked_projects());
        self.repository.tool.is_none()
            && folders.any(|(dir, project)| {
                dir.role() == Role::Root
                    && project.unit.is_none()
                    && !project.tree.missing.is_empty()
            })
    }

    fn remote_units(&self) -> Option<String> {
        let units = self
            .checked_projects()
            .filter_map(|project| project.unit.as_ref());
        let remote: Vec<_> = units
            .filter(|unit| unit.code_dir().is_none())
            .filter(|unit| {
                unit.sources
                    .iter()
                    .any(|source| !matches!(source.kind, SourceKind::Unknown(_)))
            })
            .collect();
        Some(format!(
            "the source of {} is not on disk and was not read, such as that of {}. \
             Withheld there: findings about pins and code. Lock files were checked",
            text::count(remote.len(), "unit"),
            text::folder(&remote.first()?.dir)
        ))
    }

    fn unevaluated(&self) -> Option<String> {
        let units = self
            .checked_projects()
            .filter_map(|project| project.unit.as_ref());
        let stacks = self.repository.stacks().map(|(_, stack)| stack);
        let gaps = units
            .flat_map(|unit| &unit.gaps)
            .chain(stacks.flat_map(|stack| &stack.gaps));
        let gaps: BTreeSet<String> = gaps.map(Gap::to_string).collect();
        if gaps.is_empty() {
            return None;
        }
        Some(format!(
            "only Terragrunt can evaluate {}. Withheld: findings about those units' pins, and edits that could break them",
            text::list(gaps)
        ))
    }
}
