//! Moves one provider in one root, and leaves every other locked version.

mod command;
mod obstacles;

use anyhow::{Context, Result};
pub use command::{Options, run};
use obstacles::Obstacles;

use crate::analysis::pin::RootProvider;
use crate::commands::trial::repinned;
use crate::edit::{Fix, PendingEdits};
use crate::rewrite::lock;
use crate::terraform::TrialRunner;
use crate::version::{Constraint, Version, next_breaking};

enum Verdict {
    Moved {
        to: Version,
        pending: PendingEdits,
        has_lost_hashes: bool,
    },
    AlreadyThere(String),
    Blocked(Obstacles),
}

/// The range to select from. `None` if there is nothing to move.
fn target(provider: &RootProvider, major: Option<u64>) -> Option<Constraint> {
    let Some(major) = major else {
        let locked = &provider.project.locked(provider.address)?.version;
        let series = Constraint::below(&next_breaking(locked));
        let own = provider.requirement.own_constraint();
        // A lock that the pin or the policy excludes is moved to where they point.
        let fits = own.and(&provider.allowed()).allows(locked);
        return Some(if fits && !own.is_within(&series) {
            own.and(&series)
        } else if own.is_open() {
            provider.allowed()
        } else {
            own
        });
    };
    Some(Constraint::major(major))
}

/// Works out the move in a scratch copy. Nothing is written.
fn plan(runner: &mut TrialRunner, provider: &RootProvider, major: Option<u64>) -> Result<Verdict> {
    let (project, address) = (provider.project, provider.address);
    let Some(target) = target(provider, major) else {
        return Ok(Verdict::AlreadyThere(
            "nothing is locked, so init takes the newest that fits".into(),
        ));
    };
    let obstacles = Obstacles::find(provider, &target);
    if !obstacles.is_empty() {
        return Ok(Verdict::Blocked(obstacles));
    }
    let limit = provider.allowed().and(
        &provider
            .terms()
            .pin()
            .map(|pin| pin.value.clone())
            .unwrap_or_default(),
    );
    let range = if target.is_within(&limit) {
        target
    } else {
        target.narrowed_to(&limit)
    };
    let Some(mut selection) = runner.select(project, address, &repinned(provider, &range)?)? else {
        return Ok(Verdict::Blocked(Obstacles::other(format!(
            "the source offers no release that fits \"{range}\""
        ))));
    };
    let (version, locked) = (selection.locked.version.clone(), project.locked(address));
    let keeps_pin =
        provider.requirement.is_pinned() && provider.requirement.constraint().allows(&version);
    if locked.map_or(keeps_pin, |locked| {
        locked.version == version && (keeps_pin || !provider.requirement.is_pinned())
    }) {
        return Ok(Verdict::AlreadyThere(format!(
            "{version} is the newest that fits \"{range}\""
        )));
    }
    let errors = selection.validate()?;
    if !errors.is_empty() {
        return Ok(Verdict::Blocked(Obstacles::from_validate(
            provider, &errors,
        )));
    }
    let own = provider.requirement.own_constraint();
    let pin = if keeps_pin {
        own
    } else {
        provider.pin_around(&version)
    };
    let mut fixes: Vec<Fix> = (!keeps_pin)
        .then(|| provider.replace_pin(&pin).context("cannot write the pin"))
        .into_iter()
        .collect::<Result<_>>()?;
    let mut has_lost_hashes = false;
    if project.lock.is_some() {
        // The entry records the constraints, which only Terraform can spell as it wants them.
        if pin != range {
            selection = runner
                .select(project, address, &repinned(provider, &pin)?)?
                .filter(|again| again.locked.version == version)
                .unwrap_or(selection);
        }
        let entry = selection.lock_entry();
        has_lost_hashes =
            locked.is_some_and(|locked| locked.covers_more_platforms_than(&selection.hashes()));
        let is_same = locked.is_some_and(|locked| locked.version == version);
        fixes.extend((!is_same).then(|| {
            Fix::safe(
                "",
                vec![lock::put_entry(
                    project.lock.as_ref(),
                    &project.lock_path(),
                    address,
                    &entry,
                )],
            )
        }));
    }
    if let Some(refusal) = fixes.iter().find_map(Fix::refusal) {
        return Ok(Verdict::Blocked(Obstacles::other(refusal.to_string())));
    }
    let mut pending = PendingEdits::default();
    pending.apply(&fixes)?;
    Ok(Verdict::Moved {
        to: version,
        pending,
        has_lost_hashes,
    })
}
