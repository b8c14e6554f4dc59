//! The release of a provider that a folder had before the one that is locked now.

use std::path::Path;

use regex::Regex;

use super::{LOCK_FILE, Project, ProviderAddress};
use crate::sys::git;
use crate::version::{Version, parse_version};

/// Options under which git prints a changed version right below its provider's name.
const DIFF: [&str; 4] = [
    "--unified=1",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
];

#[derive(Clone, Debug)]
pub struct EarlierRelease {
    pub version: Version,
    pub trace: Trace,
}

/// What tells of an earlier release.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trace {
    /// The lock file holds it in the last commit.
    Committed,
    /// This commit took it out of the lock file.
    ReplacedBy { commit: String, is_latest: bool },
    /// An earlier `init` left it in the data folder.
    StillInstalled,
}

impl EarlierRelease {
    /// Whether the move may be the last thing that happened to the code.
    pub fn is_recent(&self) -> bool {
        match self.trace {
            Trace::Committed => true,
            Trace::ReplacedBy { is_latest, .. } => is_latest,
            Trace::StillInstalled => false,
        }
    }
}

impl Project {
    pub fn earlier_release(&self, address: &ProviderAddress) -> Option<EarlierRelease> {
        let locked = &self.locked(address)?.version;
        let name = regex::escape(&address.in_full(self.tool));
        let pattern = format!(r#"(?m)^[ -]provider "{name}" \{{\s*\n-\s*version\s*=\s*"([^"]+)""#);
        let removed_version = Regex::new(&pattern).ok()?;
        let replaced_in = |diff: &str| {
            let version = parse_version(&removed_version.captures(diff)?[1])?;
            (version != *locked).then_some(version)
        };

        if let Some(version) = replaced_in(&self.git_on_lock(&["diff", "HEAD"])) {
            let trace = Trace::Committed;
            return Some(EarlierRelease { version, trace });
        }
        let log = self.git_on_lock(&["log", "--max-count=50", "--format=%x00%h"]);
        for change in log.split('\0') {
            if let Some(version) = replaced_in(change) {
                let commit = change.lines().next()?.to_owned();
                let latest = git::output(self.dir(), &["rev-parse", "HEAD"])?;
                let is_latest = latest.starts_with(commit.as_bytes());
                let trace = Trace::ReplacedBy { commit, is_latest };
                return Some(EarlierRelease { version, trace });
            }
        }
        let version = self.last_installed_besides(address, locked)?;
        let trace = Trace::StillInstalled;
        Some(EarlierRelease { version, trace })
    }

    /// Whether git knows the lock file as it is, and not this file.
    pub fn is_edited_under_same_lock(&self, file: &Path) -> bool {
        git::is_recorded_as_it_is(&self.lock_path()) == Some(true)
            && !file.starts_with(&self.data_dir)
            && git::is_recorded_as_it_is(file) == Some(false)
    }

    fn git_on_lock(&self, command: &[&str]) -> String {
        let arguments = [command, &DIFF, &["--", LOCK_FILE]].concat();
        let output = git::output(self.dir(), &arguments).unwrap_or_default();
        String::from_utf8_lossy(&output).into_owned()
    }

    fn last_installed_besides(
        &self,
        address: &ProviderAddress,
        locked: &Version,
    ) -> Option<Version> {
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
        Some(version)
    }
}
