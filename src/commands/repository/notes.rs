//! Says what a check left out or could not read, each in one line.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::findings::Checked;
use crate::config::is_configuration;
use crate::engine::Repository;
use crate::git;
use crate::repository::Project;
use crate::terragrunt::{Gap, SourceKind, UNIT_FILES};
use crate::text;

impl Repository {
    pub fn notes_for_list(&self, projects: &[Project]) -> Vec<String> {
        let mut notes = Vec::from_iter(self.skipped());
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

    /// A committed folder that `.gitignore` lists is not walked, which would lift a final policy.
    fn ignored_by_git(&self) -> Option<String> {
        if !self.dirs.iter().any(|dir| dir.policy.is_final()) {
            return None;
        }
        let mut ignored = BTreeSet::new();
        for named in &self.named_dirs {
            ignored.extend(committed_but_ignored_dirs(named));
        }
        ignored.retain(|dir| !self.dirs.iter().any(|checked| checked.dir == *dir));
        if ignored.is_empty() {
            return None;
        }
        let names = text::list(ignored.iter().map(|dir| text::path(dir)));
        Some(format!(
            "left out committed code that .gitignore lists: {names}"
        ))
    }
}

impl Checked<'_> {
    pub(super) fn notes(&self) -> Vec<String> {
        let notes = [
            self.repository.skipped(),
            self.repository.ignored_by_git(),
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

    fn not_downloaded(&self) -> Option<String> {
        let incomplete: Vec<&Project> = self
            .checked_projects()
            .filter(|project| !project.tree.missing.is_empty())
            .collect();
        let call = &incomplete.first()?.tree.missing[0];
        Some(format!(
            "in {}, called modules are not downloaded and were not read, such as module.{} ({}). \
             Withheld there: findings in those modules, unused-provider, and pins that no lock file backs. \
             `terraform get` there, or `tfguard fix --resolve`, fetches them",
            text::count(incomplete.len(), "folder"),
            call.name,
            call.location
        ))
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

fn committed_but_ignored_dirs(top: &Path) -> BTreeSet<PathBuf> {
    let arguments = [
        "ls-files",
        "-z",
        "--cached",
        "--ignored",
        "--exclude-standard",
    ];
    let listing = git::output(top, &arguments).unwrap_or_default();
    let mut dirs = BTreeSet::new();
    for name in String::from_utf8_lossy(&listing).split_terminator('\0') {
        let path = top.join(name);
        let name = path.file_name().unwrap_or_default();
        if is_configuration(name) || UNIT_FILES.iter().any(|unit_file| name == *unit_file) {
            dirs.extend(path.parent().map(Path::to_path_buf));
        }
    }
    dirs
}
