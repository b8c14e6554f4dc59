//! Chooses the lower bound that a reusable module should declare.

use super::RootProvider;
use crate::repository::Project;
use crate::version::{Constraint, FIRST, Version, series_start};

/// The start of the oldest series that anything known runs or must go to, so that no caller is excluded.
pub fn floor(provider: &RootProvider, callers: &[&Project]) -> Option<Constraint> {
    let in_callers: Vec<RootProvider> = callers
        .iter()
        .filter_map(|caller| RootProvider::new(caller, provider.policy, provider.address))
        .collect();
    let users = || in_callers.iter().chain([provider]);

    let mut known: Vec<Version> = users().flat_map(versions_in_use).collect();
    known.extend(provider.terms().pin().and_then(|pin| pin.value.lowest()));
    // A caller whose lock file is all that is known of it counts too.
    known.extend(
        callers
            .iter()
            .filter_map(|caller| Some(caller.locked(provider.address)?.version.clone())),
    );
    let oldest = known
        .into_iter()
        .min()
        .or_else(|| provider.selected().cloned())?;

    let floor = Constraint::at_least(&series_start(&oldest));
    let suits = |user: &RootProvider| {
        user.requirement
            .constraint()
            .and(&user.allowed())
            .overlaps(&floor)
    };
    if !oldest.pre.is_empty() || !users().all(suits) {
        tracing::debug!(provider = %provider.address, %floor, "no floor, as it would exclude a caller");
        return None;
    }
    Some(floor)
}

/// The version that a project has locked or asks for, and the major that its code calls for.
fn versions_in_use(user: &RootProvider) -> Vec<Version> {
    let wanted = user.requirement.constraint();
    let mut versions = Vec::new();
    match user.locked() {
        Some(locked) => versions.push(locked.clone()),
        None => versions.extend(wanted.lowest().filter(|lowest| *lowest > FIRST)),
    }
    if let Some(compatibility) = &user.compatibility
        && !compatibility.runs_on(compatibility.table.newest())
        && let Some(major) = compatibility.newest_runnable_major(&Constraint::default())
    {
        versions.push(Version::new(major, 0, 0));
    }
    versions
}
