//! The moves between one folder as it was and as it is.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use crate::config::module_lock::{LockedModule, UNIT_SOURCE};
use crate::config::{ProviderAddress, Wanted};
use crate::engine::{Dependency, ModuleCall, Move, Pin, Releases};
use crate::repository::{ModuleRequest, Project};
use crate::version::{Constraint, GitTag, Release, Tag, Version};

const SHOWN_DIGITS: usize = 12;

pub(super) struct Sides<'a> {
    pub old: &'a Project,
    pub new: &'a Project,
}

fn key_of(request: &ModuleRequest) -> String {
    request.call.map_or(UNIT_SOURCE.into(), |call| call.key())
}

pub(super) fn own_request<'p>(
    project: &'p Project,
    call: &ModuleCall,
) -> Option<ModuleRequest<'p>> {
    call.request_in(project).filter(ModuleRequest::is_own)
}

/// What the user's own code asks of a provider.
pub(super) fn own_constraints<'p>(
    project: &'p Project,
    address: &ProviderAddress,
) -> impl Iterator<Item = &'p Constraint> + use<'p> {
    let requirement = project.tree.requirements.get(address);
    let written = requirement.into_iter().flat_map(|it| &it.constraints);
    let own = written.filter(|it| !project.tree[it.module].is_downloaded);
    own.map(|written| &written.constraint)
}

fn entry_of<'p>(project: &'p Project, key: &str) -> Option<&'p LockedModule> {
    project.readable_module_lock()?.entries.get(key)
}

/// A branch or a commit has no number, and is told by its name.
fn release_named(name: &str, commit: &str) -> Release {
    let version = Tag::parse(name).map_or(Version::new(0, 0, 0), |tag| tag.version);
    let (name, commit) = (name.into(), commit.into());
    let tag = Some(GitTag { name, commit });
    Release { version, tag }
}

fn release_in(entry: &LockedModule) -> Release {
    match &entry.version {
        Some(version) => Release::in_registry(version.clone()),
        None => {
            let commit = entry.commit.as_deref().unwrap_or_default();
            let mut release = release_named(entry.remote().revision().unwrap_or_default(), commit);
            release
                .tag
                .iter_mut()
                .for_each(|tag| tag.name = entry.release());
            release
        }
    }
}

impl Sides<'_> {
    /// Those whose lock entry or whose place in the code differs. This asks no source. One that is
    /// new, or gone, has not moved.
    pub fn changed(&self) -> Vec<Dependency> {
        let mut changed = self.changed_calls();
        let required = self.new.tree.requirements.keys();
        let locked = self.new.all_locked().map(|(address, _)| address);
        for address in required.chain(locked).collect::<BTreeSet<_>>() {
            if self.has_provider_changed(address) {
                changed.push(Dependency::Provider(address.clone()));
            }
        }
        changed
    }

    fn has_provider_changed(&self, address: &ProviderAddress) -> bool {
        let asked = |project| Constraint::all_of(own_constraints(project, address));
        let asks_for_another = asked(self.old) != asked(self.new);
        match (self.old.locked(address), self.new.locked(address)) {
            (Some(old), Some(new)) => {
                let is_shut_out = asks_for_another && !asked(self.new).allows(&new.version);
                old.version != new.version || is_shut_out
            }
            (Some(_), None) => true,
            (None, _) => asks_for_another && self.old.tree.requirements.contains_key(address),
        }
    }

    fn changed_calls(&self) -> Vec<Dependency> {
        let mut calls: Vec<ModuleCall> = Vec::new();
        let mut keys = BTreeSet::new();
        for old in self.old.module_requests().iter().filter(|it| it.is_own()) {
            let call = ModuleCall::of(old);
            let new = own_request(self.new, &call);
            if new.is_some_and(|new| new.source != old.source || new.wanted != old.wanted) {
                keys.insert(key_of(old));
                calls.push(call);
            }
        }
        let old_entries = self.old.readable_module_lock().map(|lock| &lock.entries);
        for (key, old) in old_entries.into_iter().flatten() {
            let differs = |new: &LockedModule| new.hashes.last() != old.hashes.last();
            if entry_of(self.new, key).is_some_and(differs) && !keys.contains(key) {
                let key = Some(key.clone()).filter(|key| key != UNIT_SOURCE);
                let mut call = ModuleCall {
                    key,
                    source: old.remote(),
                };
                if let Some(request) = call.request_in(self.old) {
                    call.source = request.source.clone();
                }
                calls.push(call);
            }
        }
        calls.into_iter().map(Dependency::Module).collect()
    }

    /// `None` if both sides come to the same release, as two ranges may.
    pub fn move_of(&self, dependency: &Dependency, releases: &Releases) -> Result<Option<Move>> {
        let from = release_of(self.old, dependency, releases)?;
        let to = release_of(self.new, dependency, releases)?.with_context(|| {
            let name = dependency.name();
            format!("the source of {name} offers no release that the code allows")
        })?;
        let is_the_same = from
            .as_ref()
            .is_some_and(|it| it.to_string() == to.to_string());
        if is_the_same && !self.has_other_code(dependency) {
            return Ok(None);
        }
        Ok(Some(Move {
            dependency: dependency.clone(),
            from,
            to,
            pin: Pin::Stays,
        }))
    }

    /// Whether one release name stands for another package, folder or contents.
    fn has_other_code(&self, dependency: &Dependency) -> bool {
        let Dependency::Module(call) = dependency else {
            return false;
        };
        let key = call.key.as_deref().unwrap_or(UNIT_SOURCE);
        let place = |project| {
            let source = own_request(project, call)?.source;
            Some((source.name(), source.subdir.clone()))
        };
        let entries = entry_of(self.old, key).zip(entry_of(self.new, key));
        place(self.old) != place(self.new)
            || entries.is_some_and(|(old, new)| old.hashes.last() != new.hashes.last())
    }
}

/// What a fresh checkout of one side gets today.
fn release_of(
    project: &Project,
    dependency: &Dependency,
    releases: &Releases,
) -> Result<Option<Release>> {
    let call = match dependency {
        Dependency::Module(call) => call,
        Dependency::Terraform(_) => return Ok(None),
        Dependency::Provider(address) => {
            let asked = Constraint::all_of(own_constraints(project, address));
            return match project
                .locked(address)
                .filter(|it| asked.allows(&it.version))
            {
                Some(locked) => Ok(Some(Release::in_registry(locked.version.clone()))),
                None => releases.newest_within(project, dependency, &asked),
            };
        }
    };
    let Some(request) = own_request(project, call) else {
        let key = call.key.as_deref().unwrap_or(UNIT_SOURCE);
        return Ok(entry_of(project, key).map(release_in));
    };
    let locked = project.locked_module(&request);
    Ok(match &request.wanted {
        Wanted::Tag(name) => Some(release_named(name, "")),
        Wanted::Commit { hash, tag } => Some(match tag {
            Some(tag) => release_named(&tag.name, hash),
            None => release_at(project, &request, hash, releases),
        }),
        _ if locked.is_some() => locked.map(release_in),
        Wanted::Range(range) => match range.only_version() {
            Some(version) => Some(Release::in_registry(version)),
            None => releases.newest_within(project, dependency, range)?,
        },
        Wanted::Branch(name) => {
            let name = name.as_deref().unwrap_or("the default branch");
            Some(release_named(name, ""))
        }
        Wanted::Unknown => {
            let address = request.source.name();
            Some(release_named(
                address.rsplit('/').next().unwrap_or_default(),
                "",
            ))
        }
    })
}

fn release_at(
    project: &Project,
    request: &ModuleRequest,
    hash: &str,
    releases: &Releases,
) -> Release {
    let listing = releases.listing(project, request.source).ok();
    let refs = listing.as_ref().and_then(|listing| listing.git_refs());
    match refs.and_then(|refs| refs.release_at(hash, None, &request.source.subdir)) {
        Some(tag) => release_named(&tag.name, hash),
        None => release_named(hash.get(..SHOWN_DIGITS).unwrap_or(hash), hash),
    }
}
