//! Terraform or OpenTofu itself as a dependency: the release in use, the edits that take a folder
//! to another, and the binaries that prove it.

mod edits;
mod pipelines;
mod sharing;

use std::path::Path;

use anyhow::{Context, Result, ensure};
pub use edits::CoreObstacle;

use super::{Repository, Target};
use crate::analysis::rules::terragrunt_constraint;
use crate::config::core_releases::VersionFile;
use crate::config::{Loader, Tool};
use crate::repository::Project;
use crate::terraform::{Binary, other_release};
use crate::version::{Constraint, Version};

/// The release that every folder moves to.
#[derive(Clone, Debug)]
pub struct CoreTarget {
    pub tool: Tool,
    pub release: Version,
    /// `None` if it is not installed. Then no run proves the move.
    pub binary: Option<Binary>,
    /// The one that runs the folders today, for their states and their plans from before.
    pub earlier_binary: Option<Binary>,
}

impl PartialEq for CoreTarget {
    fn eq(&self, other: &Self) -> bool {
        self.tool == other.tool && self.release == other.release
    }
}

impl Eq for CoreTarget {}

impl CoreTarget {
    /// The tool that `upgrade` means by a name. `None` for a provider's name.
    pub fn tool_named(name: &str) -> Option<Tool> {
        match name {
            "terraform" => Some(Tool::Terraform),
            "opentofu" | "tofu" => Some(Tool::Tofu),
            _ => None,
        }
    }

    /// A series stands for its newest installed release, or else for its first.
    pub fn find(repository: &Repository, tool: Tool, target: &Target) -> Result<Self> {
        let product = tool.product();
        let range = target.named_range();
        let range =
            range.with_context(|| format!("name the release of {product}, as in --to 1.9.8"))?;
        let first = tool.first_release();
        ensure!(
            range.highest().is_some_and(|highest| highest >= first),
            "tfguard knows {product} from {first} on"
        );
        let dirs = dirs_that_choose_differently(repository);
        let installed = other_release::find(tool, &range, &dirs);
        let release = match (&installed, target) {
            (Some(installed), _) => Some(installed.release.clone()),
            (None, Target::Major(_)) => None,
            (None, _) => range.lowest(),
        };
        let release = release.with_context(|| {
            format!(
                "no {product} within \"{range}\" is installed; name one release, as in --to 1.9.8"
            )
        })?;
        Ok(Self {
            earlier_binary: earlier_binary(repository, tool, &dirs),
            binary: installed.map(|it| it.binary),
            tool,
            release,
        })
    }

    /// The release that a folder's version file or exact constraint names.
    pub fn in_use(&self, loader: &Loader, project: &Project) -> Option<Version> {
        let files = VersionFile::all_for(loader, project.dir());
        let mut own_files = files.iter().filter(|file| file.tool == self.tool);
        let named = own_files.find_map(VersionFile::version);
        named.or_else(|| wanted_by(project, self.tool).only_version())
    }
}

/// What a folder's code and Terragrunt ask of the tool.
fn wanted_by(project: &Project, tool: Tool) -> Constraint {
    let of_terragrunt = terragrunt_constraint(project);
    let of_modules = project
        .tree
        .core_constraints(tool)
        .into_iter()
        .map(|it| it.item);
    let all: Vec<_> = of_modules.chain(of_terragrunt).collect();
    Constraint::all_of(all.iter().map(|written| &written.constraint))
}

/// One folder for each set of version files.
fn dirs_that_choose_differently(repository: &Repository) -> Vec<&Path> {
    let mut seen = Vec::new();
    let mut dirs = Vec::new();
    for dir in repository.dirs.iter().map(|it| it.dir.as_path()) {
        let files = VersionFile::all_for(&repository.graph.loader, dir);
        let paths: Vec<_> = files
            .iter()
            .map(|it| it.location.file.path.clone())
            .collect();
        // A stack's unit has no folder until Terragrunt generates it.
        if !seen.contains(&paths) && dir.is_dir() {
            seen.push(paths);
            dirs.push(dir);
        }
    }
    dirs
}

/// An installed release that all folders accept as they are, or else the user's own binary.
fn earlier_binary(repository: &Repository, tool: Tool, dirs: &[&Path]) -> Option<Binary> {
    let loader = &repository.graph.loader;
    let mut accepted = Constraint::default();
    for dir in &repository.dirs {
        accepted = accepted.and(&wanted_by(&dir.project(loader, Some(tool)), tool));
        let files = VersionFile::all_for(loader, &dir.dir);
        let own_file = files.iter().find(|file| file.tool == tool);
        accepted = accepted.and(&own_file.and_then(VersionFile::releases).unwrap_or_default());
    }
    let mut installed = None;
    if accepted.is_bounded() && accepted.is_satisfiable() {
        installed = other_release::find(tool, &accepted, dirs);
    }
    let users_own = || Binary::find(Some(tool)).ok().filter(|it| it.tool == tool);
    installed.map(|it| it.binary).or_else(users_own)
}
