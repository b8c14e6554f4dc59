//! What tells which release of a provider the code ran on before.

use crate::analysis::pin::RootProvider;
use crate::repository::{EarlierRelease, Trace};
use crate::version::{FIRST, next_breaking};

/// The lock file's past tells best, then the state, then the constraints.
pub fn earlier_release_note(
    provider: &RootProvider,
    earlier: Option<&EarlierRelease>,
) -> Option<String> {
    let Some(EarlierRelease { version, trace, .. }) = earlier else {
        return note_from_state(provider).or_else(|| note_from_constraints(provider));
    };
    Some(match trace {
        Trace::Committed => format!("the committed lock file holds {version}"),
        Trace::ReplacedBy { commit, .. } => {
            format!("the lock file held {version} until commit {commit}")
        }
        Trace::StillInstalled => format!("an earlier init installed {version}"),
    })
}

/// A state names no release, but each resource has the format of the one that wrote it.
fn note_from_state(provider: &RootProvider) -> Option<String> {
    let table = &provider.compatibility.as_ref()?.table;
    let locked = &provider.project.locked(provider.address)?.version;
    let state = provider.project.local_state()?;
    for resource in state.resources_of(provider.address) {
        let format_in = |major| table.schema_version(&resource.resource_type, major);
        let is_older = format_in(locked.major).is_some_and(|now| resource.schema_version < now);
        let wrote_it = |major: &u64| format_in(*major) == Some(resource.schema_version);
        if is_older && let Some(major) = table.majors().into_iter().find(wrote_it) {
            let name = &provider.address.name;
            return Some(format!(
                "the state of {} is in the format of {name} {major}",
                resource.address
            ));
        }
    }
    None
}

/// People write the release that they have as the lower bound.
fn note_from_constraints(provider: &RootProvider) -> Option<String> {
    let locked = &provider.project.locked(provider.address)?.version;
    let floor = provider.requirement.constraint().lowest()?;
    if floor == FIRST || next_breaking(&floor) > *locked {
        return None;
    }
    let mut constraints = provider.requirement.constraints.iter();
    let written = constraints.find(|it| it.constraint.lowest().as_ref() == Some(&floor))?;
    Some(format!(
        "{}, so the code may be written for {floor}",
        provider.project.tree.demand(written)
    ))
}
