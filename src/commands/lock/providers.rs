//! Completes the checksums in one of Terraform's lock files.

use anyhow::Result;

use crate::edit::Edit;
use crate::engine::platforms::Entry;
use crate::engine::progress;
use crate::report::lock::{EntryReport, Outcome};
use crate::repository::Project;
use crate::rewrite::lock::add_hashes;
use crate::terraform::{Packages, Runner};

/// What one lock file needs.
#[derive(Default)]
pub struct Completed {
    pub entries: Vec<EntryReport>,
    /// They are for `Outcome::Lacks`.
    pub edits: Vec<Edit>,
}

pub fn complete(
    project: &Project,
    platforms: &[String],
    runner: &Runner,
    packages: &Packages,
) -> Result<Completed> {
    let mut completed = Completed::default();
    for (address, locked) in project.all_locked() {
        let step = format!("fetching the packages of {address} {}", locked.version);
        progress::doing(project.dir(), &step);
        let entry = Entry {
            packages,
            runner,
            address,
            locked,
        };
        let gaps = entry.gaps(platforms)?;
        let mut outcomes = Vec::new();
        if gaps.platforms.is_empty() {
            tracing::debug!(entry = %locked.location, "has each platform that could be fetched");
        } else if let Some(hash) = entry.vanished_hash(&gaps, platforms)? {
            outcomes.push(Outcome::Changed { hash });
        } else {
            completed.edits.extend(add_hashes(locked, &gaps.hashes));
            outcomes.push(Outcome::Lacks {
                platforms: gaps.platforms,
            });
        }
        outcomes.extend(gaps.unavailable.into_iter().map(Outcome::Unavailable));
        for outcome in outcomes {
            completed.entries.push(EntryReport {
                location: locked.location.clone(),
                provider: address.clone(),
                version: locked.version.clone(),
                outcome,
            });
        }
    }
    Ok(completed)
}
