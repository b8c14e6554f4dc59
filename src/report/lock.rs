//! What `lock` says, and what `upgrade` and `heal` say about a lock file's platforms.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::console;
use super::module_lock::LockWording;
use crate::analysis::diagnose::{Commands, Step};
use crate::analysis::rules::Finding;
use crate::config::ProviderAddress;
use crate::config::module_lock::Entries;
use crate::engine::module_lock::Settled;
use crate::engine::platforms::{Loss, LostPlatforms, Unavailable};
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

    pub fn print_other_folders(&self, dirs: &[&Path]) {
        if dirs.is_empty() {
            return;
        }
        let dirs = text::list(dirs.iter().map(|dir| text::folder(dir)));
        let provider = &self.provider;
        console::print_status(&format!("{provider} lacks platforms in {dirs} too"));
        console::command(&Step::by_hand(
            "list your team's `platforms` in the policy; `tfguard lock` then adds them in every root",
        ));
    }
}

/// What `lock` found in an entry that is not complete.
pub enum Outcome {
    /// Without `--check`, they have been added.
    Lacks {
        platforms: Vec<String>,
    },
    Unavailable(Unavailable),
    Changed {
        hash: String,
    },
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
    fn print(&self, is_check: bool) {
        let location = &self.location;
        let release = format!("{} {}", self.provider, self.version);
        match &self.outcome {
            Outcome::Lacks { platforms } if is_check => console::print_status(&format!(
                "error: {location}: {release} has no checksum for {}",
                text::list(platforms)
            )),
            Outcome::Lacks { platforms } => console::print_status(&format!(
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

/// What `lock` made of the modules of one root or unit.
pub struct ModuleOutcome {
    pub dir: PathBuf,
    pub before: Entries,
    pub settled: Settled,
    /// Why its modules could not be told or fetched.
    pub failure: Option<String>,
}

impl ModuleOutcome {
    /// A source that is an expression may turn out to be local, and leave nothing to lock.
    pub fn is_worth_writing(&self) -> bool {
        self.failure.is_none() && self.settled.is_whole() && self.settled.entries != self.before
    }

    fn error_count(&self) -> usize {
        self.settled.problems.len() + usize::from(self.failure.is_some())
    }

    fn print(&self) {
        let wording = LockWording::for_root(&self.dir);
        wording.print_notices(&self.settled.notices);
        wording.print_problems("error", &self.settled.problems);
        if let Some(failure) = &self.failure {
            let folder = text::folder(&self.dir);
            let headline = format!("error: cannot lock the modules of {folder}");
            console::print_paragraph(&headline, std::slice::from_ref(failure));
        }
        if self.is_worth_writing() {
            wording.print_changes(&self.before, &self.settled.entries);
        }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum SkipReason {
    NoLockFile,
    NoPlatforms,
    Reusable,
    MayBeReusable,
    UnitOfAStack,
    /// In the words of the gate for writing.
    Refused(String),
}

impl SkipReason {
    fn explanation(&self) -> &str {
        match self {
            Self::NoLockFile => "no lock file yet; `init` writes one",
            Self::NoPlatforms => "the policy there names no platforms",
            Self::Reusable => "callers ignore the lock file of a reusable module",
            Self::MayBeReusable => "it looks like a reusable module; name it to lock its modules",
            Self::UnitOfAStack => "a unit that a stack generates has no folder for a module lock",
            Self::Refused(refusal) => refusal,
        }
    }
}

#[derive(Default)]
pub struct LockReport {
    pub is_check: bool,
    pub lock_count: usize,
    pub entries: Vec<EntryReport>,
    pub modules: Vec<ModuleOutcome>,
    /// Each is an error, whatever level its rule has.
    pub findings: Vec<Finding>,
    pub unreadable: Vec<ReadError>,
    pub skipped: BTreeMap<SkipReason, Vec<PathBuf>>,
}

impl LockReport {
    /// Counts a lock file, unless there is a reason to skip its folder. Says whether it did.
    pub fn take_or_skip(&mut self, dir: &Path, reason: Option<SkipReason>) -> bool {
        let Some(reason) = reason else {
            self.lock_count += 1;
            return true;
        };
        let dirs = self.skipped.entry(reason).or_default();
        dirs.push(dir.into());
        dirs.dedup();
        false
    }

    fn gap_count(&self) -> usize {
        let is_a_gap = |entry: &&EntryReport| matches!(entry.outcome, Outcome::Lacks { .. });
        self.entries.iter().filter(is_a_gap).count()
    }

    pub fn error_count(&self) -> usize {
        let filled = if self.is_check { 0 } else { self.gap_count() };
        let of_modules: usize = self.modules.iter().map(ModuleOutcome::error_count).sum();
        self.unreadable.len() + self.findings.len() + of_modules + self.entries.len() - filled
    }

    pub fn print(&self) {
        for entry in &self.entries {
            entry.print(self.is_check);
        }
        self.modules.iter().for_each(ModuleOutcome::print);
        for finding in &self.findings {
            let (path, line) = (text::path(&finding.path), finding.line);
            let headline = format!("error: {path}:{line}: {}", finding.message);
            let details = [&finding.notes[..], finding.help.as_slice()].concat();
            console::print_paragraph(&headline, &details);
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
        if self.is_check && self.gap_count() > 0 {
            tally += &format!("; `tfguard lock` fixes {}", self.gap_count());
        }
        console::print_status(&tally);
    }
}
