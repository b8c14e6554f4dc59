//! Takes places in a scratch copy, a download or generated code back to what the user can open.

use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::edit::PendingEdits;
use crate::report::upgrade::{Group, Obstacle, Place};
use crate::repository::Project;
use crate::rewrite::migration;
use crate::terraform::ScratchCopy;
use crate::text;

/// Turns the errors of a scratch copy into obstacles.
pub struct ErrorPlaces<'a> {
    pub project: &'a Project,
    /// What the copy has and the project lacks.
    pub edits: &'a PendingEdits,
    pub copy: &'a ScratchCopy,
}

impl ErrorPlaces<'_> {
    pub fn obstacle(&self, error: &Diagnostic) -> Obstacle {
        let Some((file, line)) = &error.location else {
            return Obstacle::new(Group::Other, &error.text);
        };
        let place = self.place(&self.copy.dir.join(file), *line);
        let mut obstacle = obstacle_at(place, error.summary.clone());
        let detail = error.text.strip_prefix(&error.summary);
        let detail = detail.unwrap_or(&error.text).trim_start_matches([':', ' ']);
        if !detail.is_empty() {
            obstacle.detail = Some(detail.into());
        }
        obstacle
    }

    /// Finds a file of the copy among the user's, by the call that leads to its module.
    fn place(&self, path: &Path, line: usize) -> Place {
        let in_copy = self.copy.project();
        let path = path.canonicalize().unwrap_or(path.into());
        let name = path.file_name().unwrap_or_default();
        let mut copied = in_copy.tree.nodes.iter();
        let copied = copied.find(|node| Some(node.module.dir()) == path.parent());
        let mut nodes = self.project.tree.nodes.iter();
        let own = copied.and_then(|copied| nodes.find(|node| node.key == copied.key));
        let mut files = own.iter().flat_map(|node| &node.module.files);
        if let Some(file) = files.find(|file| file.path.file_name() == Some(name)) {
            let before = migration::Place::before(self.edits, &file.path, line);
            return place_in(self.project, &before.path, before.line);
        }
        let download = copied.filter(|node| node.is_downloaded);
        Place {
            module: download.map(|node| node.name()),
            path: name.to_string_lossy().into(),
            line,
        }
    }
}

pub fn obstacle_at(place: Place, reason: String) -> Obstacle {
    let group = if place.module.is_some() {
        Group::DownloadedCode
    } else {
        Group::OwnCode
    };
    let mut obstacle = Obstacle::new(group, reason);
    obstacle.place = Some(place);
    obstacle
}

/// A download may lie in a temporary folder, so its files go by their own names.
pub fn place_in(project: &Project, path: &Path, line: usize) -> Place {
    let mut place = Place {
        module: None,
        path: text::path(path),
        line,
    };
    for node in &project.tree.nodes {
        let Some(file) = node.module.files.iter().find(|file| file.path == path) else {
            continue;
        };
        if node.is_downloaded {
            place.module = Some(node.name());
            place.path = path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into();
        } else {
            // For generated code this is the line of its `generate` block.
            let written = file.location(file.line_span(line)).error("");
            place.path = text::path(&written.path);
            place.line = written.line;
        }
        break;
    }
    place
}
