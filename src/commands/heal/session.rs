//! What all cures of one run share, and the engine for each of them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use once_cell::unsync::OnceCell;

use crate::config::LazyState;
use crate::engine::cure::{BrokenRoot, KnownCures};
use crate::engine::progress::{self, Event};
use crate::engine::real_plans::PlanOptions;
use crate::engine::{Engine, Releases, Repository, Root};
use crate::invocation::Invocation;
use crate::report::heal as wording;
use crate::terraform::Binary;
use crate::text;

/// What the user's flags say.
#[derive(Clone, Copy)]
pub(super) struct Choices {
    pub has_consent: bool,
    pub plan: bool,
    pub no_plan: bool,
}

pub(super) struct Session {
    pub binary: Binary,
    pub choices: Choices,
    pub known: KnownCures,
    /// The user's command, whose flags the trials follow. `--all` has none.
    pub command: Option<Invocation>,
    releases: OnceCell<Releases>,
}

impl Session {
    pub fn new(binary: Binary, choices: Choices, command: Option<&Invocation>) -> Self {
        Self {
            binary,
            choices,
            known: KnownCures::default(),
            command: command.cloned(),
            releases: OnceCell::new(),
        }
    }

    pub fn releases(&self) -> Result<&Releases> {
        let open = || Releases::new(&self.binary, self.command.as_ref());
        self.releases.get_or_try_init(open)
    }

    /// Loads a folder as it is now, since each cure changes files. Without `state`, it has the one
    /// that a plain `init` would find.
    pub fn with_root<T>(
        &self,
        dir: &Path,
        plans: PlanOptions,
        state: Option<&LazyState>,
        work: impl FnOnce(&BrokenRoot) -> Result<T>,
    ) -> Result<T> {
        let repository = Repository::discover(&[PathBuf::from(dir)])?;
        let engine = Engine::new(&repository, self.releases()?, plans)?;
        let folder = repository.dirs.iter().find(|folder| folder.dir == dir);
        let folder = folder
            .with_context(|| format!("{} is left out by an ignore file", text::folder(dir)))?;
        let mut root = Root::load(&engine, folder)?;
        if let Some(state) = state {
            root.project = root.project.with_state(state);
        }
        work(&BrokenRoot::new(&root, wording::show))
    }
}

/// On a terminal, shows what the engine is doing for as long as it lives.
pub(super) struct LiveLine;

impl LiveLine {
    pub fn show() -> Self {
        progress::tell(Event::Began(1));
        Self
    }

    /// It would run into a question, or into Terraform's own output.
    pub fn hide() {
        progress::tell(Event::Ended);
    }
}

impl Drop for LiveLine {
    fn drop(&mut self) {
        Self::hide();
    }
}
