//! Looks for the nearest release of a provider that accepts the code.

use anyhow::Result;

use crate::analysis::pin::RootProvider;
use crate::commands::trial::repinned;
use crate::report::console;
use crate::terraform::TrialRunner;
use crate::version::{Constraint, Version, next_breaking, series_start};

/// Each trial installs a release, which can be a gigabyte.
pub const MAX_TRIALS: usize = 5;
/// A source may lack some majors.
const MAX_EMPTY_SERIES: usize = 3;

/// Where to look next in one direction.
enum Cursor {
    Below(Version),
    Above(Version, usize),
}

impl Cursor {
    fn range(&self) -> Constraint {
        match self {
            Self::Below(version) => Constraint::below(&series_start(version)),
            Self::Above(start, _) => {
                Constraint::at_least(start).and(&Constraint::below(&next_breaking(start)))
            }
        }
    }

    fn after(self, found: Option<&Version>) -> Option<Self> {
        match self {
            Self::Below(_) => found.cloned().map(Self::Below),
            Self::Above(start, empty) => {
                let empty = if found.is_some() { 0 } else { empty + 1 };
                (empty < MAX_EMPTY_SERIES).then(|| Self::Above(next_breaking(&start), empty))
            }
        }
    }
}

pub enum Found {
    Release(Version),
    /// The releases that were tried.
    Nothing(Vec<Version>),
}

pub fn search(
    runner: &mut TrialRunner,
    provider: &RootProvider,
    locked: &Version,
    only_newer: bool,
) -> Result<Found> {
    let next_patch = Version::new(locked.major, locked.minor, locked.patch.saturating_add(1));
    let older = (!only_newer).then(|| Cursor::Below(locked.clone()));
    let mut cursors: std::collections::VecDeque<Cursor> = [Cursor::Above(next_patch, 0)]
        .into_iter()
        .chain(older)
        .collect();
    let mut tried = Vec::new();
    while let Some(cursor) = cursors.pop_front().filter(|_| tried.len() < MAX_TRIALS) {
        let (range, address) = (cursor.range().and(&provider.limit()), provider.address);
        let mut found = None;
        if range.is_satisfiable() {
            console::print_status(&format!(
                "trying {address} \"{}\" in a scratch copy",
                cursor.range()
            ));
            if let Some(selection) =
                runner.select(provider.project, address, &repinned(provider, &range)?)?
            {
                let version = selection.locked.version.clone();
                let Some(error) = selection.validate()?.into_iter().next() else {
                    return Ok(Found::Release(version));
                };
                console::print_status(&format!("{address} {version} fails too: {}", error.brief()));
                found = Some(version);
            }
        }
        cursors.extend(cursor.after(found.as_ref()));
        tried.extend(found);
    }
    Ok(Found::Nothing(tried))
}
