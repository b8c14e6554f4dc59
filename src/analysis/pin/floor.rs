//! Chooses the lower bound that a reusable module should declare.

use super::RootProvider;
use crate::model::Project;
use crate::version::{Constraint, FIRST, Version, series_start};

/// The start of the oldest series that anything known uses, so that no known caller is excluded.
pub fn floor(provider: &RootProvider, callers: &[&Project]) -> Option<Constraint> {
    let address = provider.address;
    let in_use = |project: &Project| -> Option<Version> {
        let asked = || {
            project
                .tree
                .requirements
                .get(address)?
                .constraint()
                .lowest()
                .filter(|lowest| *lowest > FIRST)
        };
        project
            .locked(address)
            .map(|locked| locked.version.clone())
            .or_else(asked)
    };
    let pinned = provider.terms().pin().and_then(|pin| pin.value.lowest());
    let known = callers
        .iter()
        .chain([&provider.project])
        .filter_map(|project| in_use(project))
        .chain(pinned)
        .min();
    let runnable = || {
        let compatibility = provider
            .compatibility
            .as_ref()
            .filter(|compatibility| !compatibility.runs_on(compatibility.table.newest()))?;
        Some(Version::new(
            compatibility.newest_runnable_major(&Constraint::default())?,
            0,
            0,
        ))
    };
    let version = known
        .or_else(runnable)
        .or_else(|| provider.project.resolved.get(address).cloned())?;
    let floor = Constraint::at_least(&series_start(&version));
    let suits = |project: &&Project| {
        project
            .tree
            .requirements
            .get(address)
            .is_none_or(|requirement| requirement.constraint().overlaps(&floor))
    };
    (version.pre.is_empty() && callers.iter().all(suits)).then_some(floor)
}
