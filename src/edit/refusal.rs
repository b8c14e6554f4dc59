//! Why edits are not written.

use std::path::PathBuf;

use crate::repository::Harm;
use crate::text::{folder, path};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("this folder is Terragrunt's copy")]
    TerragruntCopy,
    #[error("the folder is read-only")]
    ReadOnlyFolder,
    #[error("{} is read-only", path(.0))]
    ReadOnly(PathBuf),
    #[error("{} belongs to a downloaded module", path(.0))]
    Downloaded(PathBuf),
    #[error("{} is a git submodule, which is edited only if it is named", path(.0))]
    Submodule(PathBuf),
    #[error("{} is not among the folders that were named", folder(.0))]
    NotNamed(PathBuf),
    #[error("{} lies outside the repository", path(.0))]
    OutsideRepository(PathBuf),
    #[error("{} is a symlink, so other stacks may share it", path(.0))]
    Symlink(PathBuf),
    #[error("{} is a symlink that leads nowhere", path(.0))]
    DanglingLink(PathBuf),
    #[error("{} is a symlink that leads out of the repository", path(.0))]
    LinkLeadsOut(PathBuf),
    #[error("{} is marked as generated", path(.0))]
    MarkedAsGenerated(PathBuf),
    #[error("{} generates this code for Terragrunt", path(.0))]
    GeneratedByTerragrunt(PathBuf),
    #[error("{} is ignored by git, so the change would reach no clone", path(.0))]
    IgnoredByGit(PathBuf),
    #[error("the folders that share {} need different changes to it", path(.0))]
    Disagreement(PathBuf),
    /// The edits would break a root or unit, or move its versions unasked.
    #[error(transparent)]
    Harm(Box<Harm>),
}
