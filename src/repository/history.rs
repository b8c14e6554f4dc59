//! What a folder ran on before: the release of a provider or a module, and the Terraform of its state.

use std::path::Path;

use regex::Regex;
use serde::Deserialize;

use super::Project;
use crate::config::{Backend, LOCK_FILE, ProviderAddress, RemoteCall, State};
use crate::git;
use crate::text::pattern;
use crate::version::{Constraint, Tag, Version, parse_version};

/// How many changes of the lock file are searched for an earlier release.
const SEARCHED_COMMITS: &str = "--max-count=50";
/// Options under which git prints a plain diff, whatever the user has configured.
const PLAIN_DIFF: [&str; 3] = ["--no-color", "--no-ext-diff", "--no-textconv"];

#[derive(Clone, Debug)]
pub struct EarlierRelease {
    pub version: Version,
    pub trace: Trace,
}

/// What tells of an earlier release.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trace {
    /// The last commit holds it, in the lock file or in the module's call.
    Committed,
    /// This commit took it out.
    ReplacedBy { commit: String, is_latest: bool },
    /// An earlier `init` left it in the data folder.
    StillInstalled,
}

impl EarlierRelease {
    fn new(version: Version, trace: Trace) -> Self {
        Self { version, trace }
    }

    /// Whether the move may be the last thing that happened to the code.
    pub fn is_recent(&self) -> bool {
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

fn latest_commit(dir: &Path) -> Option<String> {
    let output = git::output(dir, &["rev-parse", "--short", "HEAD"])?;
    Some(String::from_utf8_lossy(&output).trim().into())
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
        let lock_path = self.dir().join(LOCK_FILE);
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
            return Some(EarlierRelease::new(version, Trace::Committed));
        }
        let log = ["log", "--unified=1", SEARCHED_COMMITS, "--format=%x00%h"];
        for change in changes_of(&lock_path, &log).split('\0') {
            if let Some(version) = replaced_in(change) {
                let commit = change.lines().next()?.to_owned();
                let is_latest = latest_commit(self.dir())? == commit;
                let trace = Trace::ReplacedBy { commit, is_latest };
                return Some(EarlierRelease::new(version, trace));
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
                let time = entry.metadata().and_then(|dir| dir.modified()).ok();
                installed.push((time, version));
            }
        }
        let (_, version) = installed.into_iter().max()?;
        Some(EarlierRelease::new(version, Trace::StillInstalled))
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
    /// The download that the last run replaced, or else what the call asked for before its last edit.
    pub fn earlier_release(&self) -> Option<EarlierRelease> {
        if let Some(version) = self.download().and_then(|it| it.earlier_version.clone()) {
            return Some(EarlierRelease::new(version, Trace::StillInstalled));
        }
        if let Some(version) = self.asked_for_in("HEAD") {
            return Some(EarlierRelease::new(version, Trace::Committed));
        }
        let version = self.asked_for_in("HEAD~1")?;
        let trace = Trace::ReplacedBy {
            commit: latest_commit(self.location().file.path.parent()?)?,
            is_latest: true,
        };
        Some(EarlierRelease::new(version, trace))
    }

    /// Whether git knows the call's file as it is. `None` outside a repository.
    pub fn is_committed(&self) -> Option<bool> {
        git::is_recorded_as_it_is(&self.location().file.path)
    }

    /// The lowest release that the call allowed in a commit, if its line has been replaced since.
    fn asked_for_in(&self, commit: &str) -> Option<Version> {
        let location = self.location();
        let diff = changes_of(&location.file.path, &["diff", "--unified=0", commit]);
        let old_lines = lines_replaced_by(&diff, location.line())?;
        let version = pattern!(r#"(?m)^-\s*"?version"?\s*[=:]\s*"([^"]+)""#);
        let reference = pattern!(r#"(?m)^-.*[?&]ref=([^"&]+)"#);
        let earlier = match self.source.git_url() {
            Some(_) => Tag::parse(&reference.captures(old_lines)?[1])?.version,
            None => {
                let written = &version.captures(old_lines)?[1];
                Constraint::parse_for_module(written).ok()?.lowest()?
            }
        };
        let is_still_allowed = self
            .wanted()
            .constraint()
            .is_some_and(|it| it.allows(&earlier));
        if is_still_allowed {
            return None;
        }
        Some(earlier)
    }
}

/// The hunk of a diff without context that holds a line of the new file.
fn lines_replaced_by(diff: &str, line: usize) -> Option<&str> {
    let header = pattern!(r"^-\S+ \+([0-9]+)(?:,([0-9]+))? @@");
    for hunk in diff.split("\n@@ ").skip(1) {
        let found = header.captures(hunk)?;
        let first: usize = found[1].parse().ok()?;
        let length: usize = found.get(2).map_or("1", |it| it.as_str()).parse().ok()?;
        if (first..first + length).contains(&line) {
            return Some(hunk);
        }
    }
    None
}
