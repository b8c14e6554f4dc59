//! What `lock`, `upgrade` and `heal` say about a lock file's platforms.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::console;
use crate::analysis::diagnose::Commands;
use crate::config::ProviderAddress;
pub use crate::engine::platforms::LostPlatforms;
use crate::engine::platforms::{Loss, Unavailable};
use crate::hcl::{Location, ReadError};
use crate::text;
use crate::version::Version;

impl LostPlatforms {
    pub fn print(&self, commands: &Commands) {
        let provider = &self.provider;
        for loss in &self.losses {
            let Loss::Unavailable(Unavailable { platform, cause }) = loss else {
                console::print_status(&format!(
                    "the new lock entry of {provider} lacks the hashes of other platforms"
                ));
                console::command(&commands.relock(provider));
                continue;
            };
            let headline = format!(
                "the new lock entry of {provider} lacks {platform}, so init will fail there"
            );
            let why = format!("cannot fetch {} for it: {cause}", self.version);
            console::print_paragraph(&headline, &[why]);
            let step = commands.providers_lock(provider, &[platform]);
            console::command(&step.with_note("once that package can be fetched"));
        }
    }
}

/// What `lock` found in an entry that is not complete, or did to it.
pub enum Outcome {
    Lacks { platforms: Vec<String> },
    Added { platforms: Vec<String> },
    Unavailable(Unavailable),
    Changed { hash: String },
}

pub struct EntryReport {
    pub location: Location,
    pub provider: ProviderAddress,
    pub version: Version,
    pub outcome: Outcome,
}

fn print_changed(location: &Location, release: &str, hash: &str) {
    let headline = format!(
        "error: {location}: a package of {release} may have changed, so its entry stays as it is"
    );
    let details = [
        format!("no package that can be fetched has the recorded checksum {hash}"),
        "if it is that of a rare platform, add that one to the policy's platforms".into(),
        "otherwise ask the owner of the registry or mirror, and delete the checksum only if you trust the new package".into(),
    ];
    console::print_paragraph(&headline, &details);
}

impl EntryReport {
    fn print(&self) {
        let location = &self.location;
        let release = format!("{} {}", self.provider, self.version);
        match &self.outcome {
            Outcome::Lacks { platforms } => console::print_status(&format!(
                "error: {location}: {release} has no checksum for {}",
                text::list(platforms)
            )),
            Outcome::Added { platforms } => console::print_status(&format!(
                "locked {release} for {} in {}",
                text::list(platforms),
                text::path(&location.file.path)
            )),
            Outcome::Unavailable(Unavailable { platform, cause }) => console::print_paragraph(
                &format!("error: {location}: cannot fetch {release} for {platform}"),
                std::slice::from_ref(cause),
            ),
            Outcome::Changed { hash } => print_changed(location, &release, hash),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SkipReason {
    NoLockFile,
    NoPlatforms,
    Reusable,
    Submodule,
}

impl SkipReason {
    fn explanation(self) -> &'static str {
        match self {
            Self::NoLockFile => "no lock file yet; `init` writes one",
            Self::NoPlatforms => "the policy there names no platforms",
            Self::Reusable => "callers ignore the lock file of a reusable module",
            Self::Submodule => "a git submodule is edited only if it is named",
        }
    }
}

pub struct LockReport {
    pub lock_count: usize,
    pub entries: Vec<EntryReport>,
    pub unreadable: Vec<ReadError>,
    pub skipped: BTreeMap<SkipReason, Vec<PathBuf>>,
}

impl LockReport {
    fn count(&self, is_counted: impl Fn(&Outcome) -> bool) -> usize {
        self.entries
            .iter()
            .filter(|entry| is_counted(&entry.outcome))
            .count()
    }

    pub fn error_count(&self) -> usize {
        self.unreadable.len() + self.count(|outcome| !matches!(outcome, Outcome::Added { .. }))
    }

    pub fn print(&self) {
        for entry in &self.entries {
            entry.print();
        }
        for error in &self.unreadable {
            console::print_status(&format!("error: {error}"));
        }
        for (reason, dirs) in &self.skipped {
            let dirs = text::list(dirs.iter().map(|dir| text::path(dir)));
            console::print_status(&format!("skipped {dirs}: {}", reason.explanation()));
        }
        let errors = text::count(self.error_count(), "error");
        let mut tally = format!("{errors} in {}", text::count(self.lock_count, "lock file"));
        let fixable = self.count(|outcome| matches!(outcome, Outcome::Lacks { .. }));
        if fixable > 0 {
            tally += &format!("; `tfguard lock` fixes {fixable}");
        }
        console::print_status(&tally);
    }
}
