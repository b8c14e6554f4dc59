//! What a folder ran on before: the release of a provider or a module, and the Terraform of its state.

mod edits;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub use edits::EditsSince;
use regex::Regex;
use serde::Deserialize;

use super::{ModuleRequest, Project};
use crate::config::{Backend, ProviderAddress, RemoteCall, State};
use crate::git;
use crate::text::pattern;
use crate::version::{Constraint, Tag, Version, parse_version};

/// How many changes of the lock file are searched for an earlier release.
const SEARCHED_COMMITS: &str = "--max-count=50";
/// A move is recent until this many later commits have touched its folder, or this much time has gone by.
const RECENT_COMMITS: usize = 5;
const RECENT_TIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// Options under which git prints a plain diff, whatever the user has configured.
const PLAIN_DIFF: [&str; 3] = ["--no-color", "--no-ext-diff", "--no-textconv"];

#[derive(Clone, Debug)]
pub struct EarlierRelease {
    pub version: Version,
    pub trace: Trace,
    /// The root may not have been applied since.
    pub is_recent: bool,
}

/// What tells of an earlier release.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Trace {
    /// The last commit holds it, in the lock file or in the module's call.
    Committed,
    /// This commit took it out.
    ReplacedBy { commit: String, is_latest: bool },
    /// An earlier `init` left it in the data folder.
    StillInstalled,
}

impl EarlierRelease {
    fn recent(version: Version, trace: Trace) -> Self {
        Self {
            version,
            trace,
            is_recent: true,
        }
    }

    /// A release that this very run has moved away from.
    pub fn just_left(version: Version) -> Self {
        Self::recent(version, Trace::StillInstalled)
    }

    /// `dir` holds the file that the commit changed.
    fn replaced_by(commit: &str, version: Version, dir: &Path) -> Option<Self> {
        let is_latest = latest_commit(dir)? == commit;
        let is_recent = is_latest || is_recent_commit(commit, dir) == Some(true);
        let commit = commit.into();
        Some(Self {
            version,
            trace: Trace::ReplacedBy { commit, is_latest },
            is_recent,
        })
    }

    /// Whether the move may be the last thing that happened to the code.
    pub fn is_latest_change(&self) -> bool {
        match self.trace {
            Trace::Committed => true,
            Trace::ReplacedBy { is_latest, .. } => is_latest,
            Trace::StillInstalled => false,
        }
    }
}

/// What `git diff` or `git log` prints of one file. Empty outside a repository.
fn changes_of(path: &Path, command: &[&str]) -> String {
    let (Some(dir), Some(name)) = (path.parent(), path.file_name()) else {
        return String::new();
    };
    let name = name.to_string_lossy();
    let arguments = [command, &PLAIN_DIFF, &["--", &name]].concat();
    let output = git::output(dir, &arguments).unwrap_or_default();
    String::from_utf8_lossy(&output).into_owned()
}

fn answer_of_git(dir: &Path, arguments: &[&str]) -> Option<String> {
    let output = git::output(dir, arguments)?;
    Some(String::from_utf8_lossy(&output).trim().into())
}

fn latest_commit(dir: &Path) -> Option<String> {
    answer_of_git(dir, &["rev-parse", "--short", "HEAD"])
}

fn is_recent_time(time: SystemTime) -> bool {
    time.elapsed().unwrap_or_default() < RECENT_TIME
}

fn is_recent_commit(commit: &str, dir: &Path) -> Option<bool> {
    let later = format!("{commit}..HEAD");
    let later = answer_of_git(dir, &["rev-list", "--count", &later, "--", "."])?;
    let seconds = answer_of_git(dir, &["rev-list", "--timestamp", "--max-count=1", commit])?;
    let seconds = seconds.split(' ').next()?.parse().ok()?;
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
    Some(later.parse::<usize>().ok()? <= RECENT_COMMITS && is_recent_time(time))
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

impl Project {
    pub fn earlier_release(&self, address: &ProviderAddress) -> Option<EarlierRelease> {
        let locked = &self.locked(address)?.version;
        self.earlier_in_lock_file(address, locked)
            .or_else(|| self.last_installed_besides(address, locked))
    }

    fn earlier_in_lock_file(
        &self,
        address: &ProviderAddress,
        locked: &Version,
    ) -> Option<EarlierRelease> {
        // Of a link, git knows only where it leads.
        let lock_path = self.lock_path().canonicalize().ok()?;
        // With one line of context, git prints a changed version right below its provider's name.
        let name = regex::escape(&address.in_full(self.tool));
        let pattern = format!(r#"(?m)^[ -]provider "{name}" \{{\s*\n-\s*version\s*=\s*"([^"]+)""#);
        let removed_version = Regex::new(&pattern).ok()?;
        let replaced_in = |diff: &str| {
            let version = parse_version(&removed_version.captures(diff)?[1])?;
            if version == *locked {
                return None;
            }
            Some(version)
        };

        let uncommitted = changes_of(&lock_path, &["diff", "--unified=1", "HEAD"]);
        if let Some(version) = replaced_in(&uncommitted) {
            return Some(EarlierRelease::recent(version, Trace::Committed));
        }
        let log = ["log", "--unified=1", SEARCHED_COMMITS, "--format=%x00%h"];
        for change in changes_of(&lock_path, &log).split('\0') {
            if let Some(version) = replaced_in(change) {
                let commit = change.lines().next()?;
                return EarlierRelease::replaced_by(commit, version, lock_path.parent()?);
            }
        }
        None
    }

    fn last_installed_besides(
        &self,
        address: &ProviderAddress,
        locked: &Version,
    ) -> Option<EarlierRelease> {
        let mut installed = Vec::new();
        for entry in self.plugin_dir(address).read_dir().ok()?.flatten() {
            if let Some(version) = parse_version(&entry.file_name().to_string_lossy())
                && version != *locked
            {
                installed.push((modified(&entry.path()), version));
            }
        }
        let (_, version) = installed.into_iter().max()?;
        let moved_at = modified(&self.plugin_dir(address).join(locked.to_string()));
        let applied_at = match self.backend() {
            Backend::Local(path) => modified(&path),
            _ => None,
        };
        Some(EarlierRelease {
            version,
            trace: Trace::StillInstalled,
            is_recent: moved_at.is_some_and(is_recent_time) && applied_at < moved_at,
        })
    }

    /// The files of variables that Terraform reads unasked.
    pub fn default_variable_files(&self) -> Vec<PathBuf> {
        let is_default = |name: &&OsString| {
            let name = name.to_string_lossy();
            let name = name.trim_end_matches(".json");
            name == "terraform.tfvars" || name.ends_with(".auto.tfvars")
        };
        let folder = &self.module().folder;
        let names = folder.files.iter().filter(is_default);
        names.map(|name| folder.path.join(name)).collect()
    }

    /// Whether git knows the lock file as it is, and not this file.
    pub fn is_edited_under_same_lock(&self, file: &Path) -> bool {
        self.has_committed_lock()
            && !file.starts_with(&self.data_dir)
            && git::is_recorded_as_it_is(file) == Some(false)
    }

    /// Whether git knows the lock file as it is.
    pub fn has_committed_lock(&self) -> bool {
        self.lock.is_some() && git::is_recorded_as_it_is(&self.lock_path()) == Some(true)
    }

    /// The Terraform that wrote the state, if that is a local file. A state that the running
    /// Terraform cannot read cannot be pulled either.
    pub fn writer_of_local_state(&self) -> Option<Version> {
        #[derive(Deserialize)]
        struct Header {
            terraform_version: String,
        }
        let Backend::Local(path) = self.backend() else {
            return None;
        };
        let header: Header = serde_json::from_slice(&State::bytes_at(&path).ok()?).ok()?;
        parse_version(&header.terraform_version)
    }
}

impl RemoteCall<'_> {
    /// Whether git knows the call's file as it is. `None` outside a repository.
    pub fn is_committed(&self) -> Option<bool> {
        git::is_recorded_as_it_is(&self.location().file.path)
    }
}

impl ModuleRequest<'_> {
    /// The download that the last run replaced, or else what was asked for before a recent edit.
    pub fn earlier_release(&self) -> Option<EarlierRelease> {
        let download = self.call.and_then(|call| call.download());
        if let Some(version) = download.and_then(|it| it.earlier_version.clone()) {
            return Some(EarlierRelease::recent(version, Trace::StillInstalled));
        }
        if !self.is_own() {
            return None;
        }
        if let Some(version) = self.asked_for_in("HEAD") {
            return Some(EarlierRelease::recent(version, Trace::Committed));
        }
        let path = &self.location.file.path;
        let dir = path.parent()?;
        let count = format!("--max-count={}", RECENT_COMMITS + 1);
        // Along the first parents, a merge counts as the commit that brought its changes.
        let log = ["log", "--first-parent", &count, "--format=%h"];
        for commit in changes_of(path, &log).lines() {
            if let Some(version) = self.asked_for_in(&format!("{commit}^")) {
                return EarlierRelease::replaced_by(commit, version, dir).filter(|it| it.is_recent);
            }
        }
        None
    }

    /// The lowest release that was allowed in a commit, if that line has been replaced since.
    fn asked_for_in(&self, commit: &str) -> Option<Version> {
        let diff = changes_of(&self.location.file.path, &["diff", "--unified=0", commit]);
        let line = self.location.line();
        let old_lines = edits::hunks(&diff)
            .find(|it| it.lines.contains(&line))?
            .text;
        let version = pattern!(r#"(?m)^-(?:\s*"?version"?\s*[=:]\s*"|.*[?&]version=)([^"&]+)"#);
        let reference = pattern!(r#"(?m)^-.*[?&]ref=([^"&]+)"#);
        let earlier = match self.source.git_url() {
            Some(_) => Tag::parse(&reference.captures(old_lines)?[1])?.version,
            None => {
                let written = &version.captures(old_lines)?[1];
                Constraint::parse_for_module(written).ok()?.lowest()?
            }
        };
        let is_still_allowed = self
            .wanted
            .constraint()
            .is_some_and(|it| it.allows(&earlier));
        if is_still_allowed {
            return None;
        }
        Some(earlier)
    }
}
