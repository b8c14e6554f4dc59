//! The move of a module whose release stands in the way of a provider's.

use anyhow::{Context, Result};

use super::choice::release_in_use;
use crate::engine::{Dependency, ModuleCall, Move, Pin, Root};
use crate::repository::Project;
use crate::sys;
use crate::version::{Constraint, Release, Version, next_breaking};

/// How a release's constraints stand to the providers that move.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    TooOld,
    Fits,
    TooNew,
}

/// To the newest release, of the nearest major, whose constraints allow the providers' new releases.
/// If the call is among `moves`, its code has failed there, and a later major is looked for.
pub(in crate::engine) fn companion(
    root: &Root,
    call: &ModuleCall,
    moves: &[Move],
) -> Result<Option<Move>> {
    let project = &root.project;
    let request = call.request_in(project).context("the call is gone")?;
    let terms = root.dir.policy.module(request.source, project.tool);
    if terms.is_denied() || !request.source.can_be_listed() {
        return Ok(None);
    }
    let listing = root.engine.releases.listing(project, request.source)?;
    let Some(from) = release_in_use(root, &request, &listing)? else {
        return Ok(None);
    };
    let failed = moves.iter().find(|moved| moved.module() == Some(call));
    let mut range = terms.allowed().and(&Constraint::at_least(&from.version));
    if let Some(failed) = failed {
        range = range.and(&Constraint::at_least(&next_breaking(&failed.to.version)));
    }
    let mut later = Vec::new();
    while let Some(release) = listing
        .newest(&request, &range)?
        .filter(|it| it.version > from.version)
    {
        range = range.narrowed_to(&Constraint::below(&release.version));
        later.insert(0, release);
    }

    let same_major =
        |a: &Release, b: &Release| next_breaking(&a.version) == next_breaking(&b.version);
    for major in later.chunk_by(same_major) {
        if let Some(to) = newest_that_fits(major, |release| fit(root, call, release, moves))? {
            return Ok(Some(Move {
                dependency: Dependency::Module(call.clone()),
                from: Some(from),
                to: to.clone(),
                pin: Pin::GivesWay,
            }));
        }
    }
    Ok(None)
}

/// A module's floors only rise, so the releases that ask for too much are the last ones.
fn newest_that_fits(
    releases: &[Release],
    fit: impl Fn(&Release) -> Result<Fit>,
) -> Result<Option<&Release>> {
    let (mut low, mut high) = (0, releases.len());
    let mut found = None;
    let mut next = high - 1;
    while low < high {
        match fit(&releases[next])? {
            Fit::TooNew => high = next,
            verdict => {
                found = (verdict == Fit::Fits).then_some(&releases[next]);
                low = next + 1;
            }
        }
        next = (low + high) / 2;
    }
    Ok(found)
}

fn fit(root: &Root, call: &ModuleCall, release: &Release, moves: &[Move]) -> Result<Fit> {
    let fetched = match root
        .engine
        .releases
        .module(&root.project, &call.source, Some(release))
    {
        Ok(fetched) => fetched,
        Err(error) if sys::interruption().is_some() => return Err(error),
        // The one before it may do.
        Err(_) => return Ok(Fit::TooNew),
    };
    let Ok(dir) = fetched.package_dir.join(&call.source.subdir).canonicalize() else {
        return Ok(Fit::TooNew);
    };
    let requirements = Project::read(&dir, root.project.tool).tree.requirements;
    for moved in moves {
        let needed = moved
            .provider()
            .and_then(|address| requirements.get(address));
        let Some(needed) = needed.map(|needed| needed.constraint()) else {
            continue;
        };
        let version: &Version = &moved.to.version;
        if needed.lowest().is_some_and(|lowest| lowest > *version) {
            return Ok(Fit::TooNew);
        }
        if !needed.allows(version) {
            return Ok(Fit::TooOld);
        }
    }
    Ok(Fit::Fits)
}
