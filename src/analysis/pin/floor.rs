//! Chooses the lower bound that a reusable module should declare.

use super::Subject;
use crate::model::Project;
use crate::version::{Constraint, FIRST, Version, series_start};

/// The start of the oldest series that anything known uses, so that no known caller is shut out.
pub fn floor(subject: &Subject, callers: &[&Project]) -> Option<Constraint> {
    let address = subject.address;
    let in_use = |project: &Project| -> Option<Version> {
        let asked = || {
            project
                .tree
                .needs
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
    let pinned = subject.terms().pin().and_then(|pin| pin.value.lowest());
    let known = callers
        .iter()
        .chain([&subject.project])
        .filter_map(|project| in_use(project))
        .chain(pinned)
        .min();
    let runnable = || {
        let fit = subject
            .fit
            .as_ref()
            .filter(|fit| !fit.runs_on(fit.table.newest()))?;
        Some(Version::new(
            fit.newest_runnable_major(&Constraint::default())?,
            0,
            0,
        ))
    };
    let version = known
        .or_else(runnable)
        .or_else(|| subject.project.resolved.get(address).cloned())?;
    let floor = Constraint::at_least(&series_start(&version));
    let suits = |project: &&Project| {
        project
            .tree
            .needs
            .get(address)
            .is_none_or(|need| need.constraint().overlaps(&floor))
    };
    (version.pre.is_empty() && callers.iter().all(suits)).then_some(floor)
}
