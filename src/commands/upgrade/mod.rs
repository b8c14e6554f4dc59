//! Moves one provider in one root, and leaves every other locked version.

mod command;
mod obstacles;

use anyhow::{Context, Result};
pub use command::{Options, run};
use obstacles::Obstacles;

use crate::analysis::pin::Subject;
use crate::edit::{Draft, Fix};
use crate::rewrite::lock;
use crate::terraform::Lab;
use crate::version::{Constraint, Version, next_breaking};

enum Verdict {
    Moved {
        to: Version,
        draft: Draft,
        has_lost_hashes: bool,
    },
    AlreadyThere(String),
    Blocked(Obstacles),
}

/// The range to select from. `None` if there is nothing to move.
fn target(subject: &Subject, major: Option<u64>) -> Option<Constraint> {
    let Some(major) = major else {
        let locked = &subject.project.locked(subject.address)?.version;
        let series = Constraint::below(&next_breaking(locked));
        let own = subject.need.own_constraint();
        // A lock that the pin or the policy shuts out is moved to where they point.
        let fits = own.and(&subject.allowed()).admits(locked);
        return Some(if fits && !own.is_within(&series) {
            own.and(&series)
        } else if own.is_open() {
            subject.allowed()
        } else {
            own
        });
    };
    Some(Constraint::major(major))
}

/// Works out the move in a scratch copy. Nothing is written.
fn plan(lab: &mut Lab, subject: &Subject, major: Option<u64>) -> Result<Verdict> {
    let (project, address) = (subject.project, subject.address);
    let Some(target) = target(subject, major) else {
        return Ok(Verdict::AlreadyThere(
            "nothing is locked, so init takes the newest that fits".into(),
        ));
    };
    let obstacles = Obstacles::before(subject, &target);
    if !obstacles.is_empty() {
        return Ok(Verdict::Blocked(obstacles));
    }
    let limit = subject.allowed().and(
        &subject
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
    let Some(mut selection) = lab.select(subject, &range)? else {
        return Ok(Verdict::Blocked(Obstacles::other(format!(
            "the source offers no release that fits \"{range}\""
        ))));
    };
    let (version, locked) = (selection.locked.version.clone(), project.locked(address));
    let keeps_pin = subject.need.is_pinned() && subject.need.constraint().admits(&version);
    if locked.map_or(keeps_pin, |locked| {
        locked.version == version && (keeps_pin || !subject.need.is_pinned())
    }) {
        return Ok(Verdict::AlreadyThere(format!(
            "{version} is the newest that fits \"{range}\""
        )));
    }
    let errors = lab.validate(&selection)?;
    if !errors.is_empty() {
        return Ok(Verdict::Blocked(Obstacles::from_validate(subject, &errors)));
    }
    let own = subject.need.own_constraint();
    let pin = if keeps_pin {
        own
    } else {
        subject.pin_around(&version)
    };
    let mut fixes: Vec<Fix> = (!keeps_pin)
        .then(|| subject.repinning(&pin).context("cannot write the pin"))
        .into_iter()
        .collect::<Result<_>>()?;
    let mut has_lost_hashes = false;
    if project.lock.is_some() {
        // The entry records the constraints, which only Terraform can spell as it wants them.
        if pin != range {
            selection = lab
                .select(subject, &pin)?
                .filter(|again| again.locked.version == version)
                .unwrap_or(selection);
        }
        let entry = lab.lock_entry(address, &selection);
        has_lost_hashes = locked.is_some_and(|locked| {
            locked.covers_more_platforms_than(&lab.hashes(address, &version))
        });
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
        return Ok(Verdict::Blocked(Obstacles::other(refusal)));
    }
    let mut draft = Draft::default();
    draft.apply(&fixes)?;
    Ok(Verdict::Moved {
        to: version,
        draft,
        has_lost_hashes,
    })
}
