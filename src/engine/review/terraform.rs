//! A move of Terraform's own version: in a version file, `required_version` or Terragrunt's constraint.

use std::path::Path;
use std::sync::Arc;

use crate::analysis::rules::terragrunt_constraint;
use crate::config::core_releases::VersionFile;
use crate::config::{Loader, Tool, WrittenConstraint};
use crate::engine::core_version::CoreTarget;
use crate::engine::{Cause, Dependency, Move, Obstacle, Pin};
use crate::memo::Memo;
use crate::repository::Project;
use crate::terraform::{Binary, other_release};
use crate::version::{Constraint, Release, Version};

/// What the user's own files say of the tool in one folder.
pub(super) struct Demands {
    files: Vec<VersionFile>,
    constraints: Vec<WrittenConstraint>,
}

pub(super) enum Change {
    Nothing,
    /// The demands differ, and no other release is known to follow from them.
    NoMove,
    Moved(Box<Move>),
}

/// The newest installed release of each range, so that no binary is asked twice.
#[derive(Default)]
pub(super) struct Shelf(Memo<String, Option<(Version, Binary)>>);

pub(super) fn own_constraints(project: &Project) -> Vec<WrittenConstraint> {
    let of_modules = project.tree.core_constraints(project.tool).into_iter();
    let own = of_modules.filter(|it| !project.tree[it.module].is_downloaded);
    let own = own.map(|it| it.item);
    own.chain(terragrunt_constraint(project)).collect()
}

impl Demands {
    pub fn of(loader: &Loader, project: &Project) -> Self {
        let mut files = VersionFile::all_for(loader, project.dir());
        files.retain(|file| file.tool == project.tool);
        Self {
            files,
            constraints: own_constraints(project),
        }
    }

    fn wanted(&self) -> Constraint {
        Constraint::all_of(self.constraints.iter().map(|it| &it.constraint))
    }

    /// The releases that may run the folder. A version file chooses among what the code allows.
    fn running(&self) -> Constraint {
        let chosen = self.files.iter().find_map(VersionFile::releases);
        chosen.unwrap_or_else(|| self.wanted())
    }

    /// The places that a move to this release has left behind.
    pub fn left_behind(&self, target: &CoreTarget) -> Vec<Obstacle> {
        let files = self.files.iter();
        let files = files.filter_map(|file| Some((file.releases()?, &file.location)));
        let constraints = self.constraints.iter();
        let constraints = constraints.filter(|it| !it.is_ignored_by(target.tool, &target.release));
        let all = files.chain(constraints.map(|it| (it.constraint.clone(), &it.location)));
        let behind = all.filter(|(asked, _)| !asked.accepts_core(&target.release));
        let product = target.tool.product();
        let obstacle = |(asked, place)| {
            Cause::Failed(format!("{place} still asks for {product} \"{asked}\"")).into()
        };
        behind.map(obstacle).collect()
    }
}

impl Shelf {
    fn find(&self, tool: Tool, range: &Constraint, dir: &Path) -> Option<(Version, Binary)> {
        self.0.get(range.to_string(), || {
            other_release::find(tool, range, &[dir]).map(|it| (it.release, it.binary))
        })
    }

    /// Starts a binary only if the demands differ.
    pub fn change_between(&self, old: &Demands, new: &Demands, project: &Project) -> Change {
        let is_new = |file: &&VersionFile| {
            let mut files = old.files.iter();
            !files.any(|it| {
                it.location.file.path == file.location.file.path && it.written() == file.written()
            })
        };
        let to = match new.files.iter().find(is_new) {
            Some(file) => file.releases().unwrap_or_default(),
            None if new.wanted() == old.wanted() => return Change::Nothing,
            None => new.wanted(),
        };
        let (tool, dir, from) = (project.tool, project.lock_dir(), old.running());
        let earlier = self.find(tool, &from, dir);
        let stays = match &earlier {
            Some((release, _)) => to.accepts_core(release),
            None => to.overlaps(&from),
        };
        if stays {
            return Change::NoMove;
        }
        let later = self.find(tool, &to, dir);
        let Some(release) = later.as_ref().map(|it| it.0.clone()).or(to.lowest()) else {
            return Change::NoMove;
        };
        let from = from
            .only_version()
            .or(earlier.as_ref().map(|it| it.0.clone()));
        Change::Moved(Box::new(Move {
            dependency: Dependency::Terraform(Arc::new(CoreTarget {
                tool,
                release: release.clone(),
                binary: later.map(|(_, binary)| binary),
                earlier_binary: earlier.map(|(_, binary)| binary),
            })),
            from: from.map(Release::in_registry),
            to: Release::in_registry(release),
            pin: Pin::Stays,
        }))
    }
}
