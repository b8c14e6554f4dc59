//! What one run has downloaded, and how a scratch copy gets it. Threads share one store.
//!
//! Each release is fetched by an `init` or `get` of its own, so no two of them fill one plugin
//! cache. A copy then gets links to the packages, and asks no source.

mod install;
mod kept;
mod modules;
mod package;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
pub use install::Installation;
use install::LockedProviders;
pub use kept::size_of;
pub use modules::ModuleDownloads;
use modules::SharedModules;
pub use package::{Fetched, Package};

use super::{Binary, MirrorCopies, Replacement, Runner, ScratchCopy};
use crate::config::ProviderAddress;
use crate::invocation::Invocation;
use crate::memo::{Answers, Memo};
use crate::repository::Project;
use crate::version::Version;

/// Folders with the same mirrors of their own get the same package for a release.
#[derive(Clone, PartialEq, Eq, Hash)]
struct ReleaseKey {
    address: ProviderAddress,
    version: Version,
    own_mirrors: Vec<PathBuf>,
}

pub struct Store {
    pub binary: Binary,
    /// The user's command, whose flags all runs follow.
    command: Option<Invocation>,
    pub mirrors: MirrorCopies,
    downloads: Answers<ReleaseKey, Fetched>,
    /// By a release and the checksums that a lock file has for it.
    at_hand: Memo<(ReleaseKey, Vec<String>), Option<Arc<Package>>>,
    /// The lock file that `init` wrote for some providers.
    lock_files: Memo<LockedProviders, Option<Vec<u8>>>,
    modules: SharedModules,
}

impl Store {
    pub fn new(binary: &Binary, command: Option<&Invocation>) -> Result<Self> {
        Ok(Self {
            binary: binary.clone(),
            command: command.cloned(),
            mirrors: MirrorCopies::default(),
            downloads: Answers::default(),
            at_hand: Memo::default(),
            lock_files: Memo::default(),
            modules: SharedModules::default(),
        })
    }

    pub fn runner_for(&self, project: &Project) -> Runner {
        match &self.command {
            Some(command) => Runner::for_command(&self.binary, project, command),
            None => Runner::new(&self.binary, project),
        }
    }

    /// A copy in which nothing is installed yet.
    pub fn copy_of(&self, project: &Project, replaced: &[Replacement]) -> Result<ScratchCopy> {
        let mut replaced = replaced.to_vec();
        replaced.extend(super::aliases::stand_ins_for_aliases(project));
        ScratchCopy::new(&self.runner_for(project), &self.mirrors, project, &replaced)
    }
}
