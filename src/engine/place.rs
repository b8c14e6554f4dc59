//! A line as the user can find it: in their own files, or in a download by the call that leads to it.

use std::path::Path;

use crate::config::{ModuleId, Node};
use crate::hcl::{File, Location};
use crate::repository::Project;
use crate::text;

pub(super) const UNITS_SOURCE: &str = "the unit's source";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// For downloaded code, the call that leads to it. `path` is then the file's name.
    pub module: Option<String>,
    pub path: String,
    pub line: usize,
}

impl Place {
    pub fn of(project: &Project, location: &Location) -> Self {
        Self::in_project(project, &location.file.path, location.line())
    }

    /// A download may lie in a temporary folder, so its files go by their own names.
    pub fn in_project(project: &Project, path: &Path, line: usize) -> Self {
        let Some((id, file)) = file_in(project, path) else {
            return Self::in_file(path, line);
        };
        let node = &project.tree[id];
        if !is_fetched(project, node, file) {
            // For generated code this is the line of its `generate` block.
            let written = file.location(file.line_span(line)).error("");
            return Self::in_file(&written.path, written.line);
        }
        let module = if node.is_downloaded && !has_remote_source(project) {
            node.name()
        } else {
            UNITS_SOURCE.into()
        };
        let name = path.file_name().unwrap_or_default();
        Self {
            module: Some(module),
            path: name.to_string_lossy().into(),
            line,
        }
    }

    pub(super) fn in_file(path: &Path, line: usize) -> Self {
        Self {
            module: None,
            path: text::path(path),
            line,
        }
    }

    /// Whether it lies in what a call, named as in `module.network`, downloads.
    pub fn is_inside(&self, call: &str) -> bool {
        let rest = self.module.as_deref().and_then(|it| it.strip_prefix(call));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }
}

pub(super) fn file_in<'p>(
    project: &'p Project,
    path: &Path,
) -> Option<(ModuleId, &'p std::sync::Arc<File>)> {
    project.tree.ids().find_map(|id| {
        let mut files = project.tree[id].module.files.iter();
        Some((id, files.find(|file| file.path == path)?))
    })
}

pub(super) fn has_remote_source(project: &Project) -> bool {
    let unit = project.unit.as_ref();
    unit.is_some_and(|unit| unit.code_dir().is_none())
}

/// Whether a file came with a download, or with a unit's remote source. Such a file is never edited.
pub(super) fn is_fetched(project: &Project, node: &Node, file: &File) -> bool {
    let is_of_the_unit = |unit: &std::sync::Arc<crate::terragrunt::Unit>| {
        file.generated_at.is_some() || file.path.starts_with(unit.files_dir())
    };
    node.is_downloaded
        || has_remote_source(project) && !project.unit.as_ref().is_some_and(is_of_the_unit)
}
