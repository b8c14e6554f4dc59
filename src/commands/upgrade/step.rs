//! Chooses the two ends of one folder's move.

use anyhow::Result;
use tracing::debug;

use super::attempt::Mover;
use super::code;
use crate::rewrite::migration::Migration;
use crate::schema;
use crate::version::{Constraint, Version, series_start};

pub(super) struct Step {
    /// `None` if the move stays within a major.
    pub origin: Option<Origin>,
    pub to: Version,
}

/// The earlier major that the code is written for.
pub(super) struct Origin {
    pub major: u64,
    /// `None` if nothing is locked there, and the source no longer offers that major.
    pub release: Option<Version>,
}

impl Step {
    pub fn old_release(&self) -> Option<&Version> {
        self.origin.as_ref()?.release.as_ref()
    }
}

impl Mover<'_> {
    pub fn newest(&self, range: &Constraint) -> Result<Option<Version>> {
        let address = self.provider.address;
        let offer = self.request.releases.newest(self.project, address, range)?;
        Ok(offer.map(|offer| offer.version))
    }

    /// What the folder runs today, if that is newer than all that is asked for.
    pub fn release_beyond(&self, wanted: &Constraint) -> Result<Option<Version>> {
        let highest = wanted.highest();
        let mut current = self.provider.locked().cloned();
        let constraint = self.provider.requirement.constraint();
        if current.is_none() && constraint.highest() > highest {
            current = self.newest(&constraint)?;
        }
        if highest.is_none() || current <= highest {
            return Ok(None);
        }
        // A module with an open constraint may still be written for an older major.
        if self.provider.locked().is_none()
            && current
                .as_ref()
                .is_some_and(|it| !self.provider.runs_on(it))
            && constraint.overlaps(wanted)
        {
            return Ok(None);
        }
        Ok(current)
    }

    /// Narrows a range to what the policy and the modules that stay as they are allow, where they
    /// allow any of it.
    pub fn within_limits(&self, wanted: Constraint) -> Constraint {
        let provider = self.provider;
        let mut limits = vec![provider.allowed()];
        limits.extend(provider.terms().pin().map(|pin| pin.value.clone()));
        for written in &provider.requirement.constraints {
            if !code::may_move(self, written.module) || !code::is_own_pin(self, written.module) {
                limits.push(written.constraint.clone());
            }
        }
        let mut range = wanted;
        for limit in limits {
            if range.overlaps(&limit) && !range.is_within(&limit) {
                range = range.narrowed_to(&limit);
            }
        }
        range
    }

    /// By the lock file, or else by the constraints.
    pub fn origin(&self, to: &Version) -> Result<Option<Origin>> {
        let Some(locked) = self.provider.locked() else {
            return self.origin_within(&self.provider.requirement.constraint(), to);
        };
        if *locked >= series_start(to) {
            return Ok(None);
        }
        Ok(Some(Origin {
            major: locked.major,
            release: Some(locked.clone()),
        }))
    }

    /// The newest major before that of `to` which a constraint allows and the code runs on.
    pub fn origin_within(&self, allowed: &Constraint, to: &Version) -> Result<Option<Origin>> {
        let mut earlier = allowed.and(&Constraint::below(&series_start(to)));
        let compatibility = self.provider.compatibility.as_ref();
        if let Some(major) = compatibility.and_then(|it| it.newest_runnable_major(&earlier)) {
            earlier = earlier.and(&Constraint::major(major));
        }
        let Some(highest) = earlier.highest() else {
            return Ok(None);
        };
        let release = self.newest(&earlier)?;
        let major = release.as_ref().unwrap_or(&highest).major;
        debug!(dir = %self.dir.dir.display(), major, "taking the code to be for this major");
        Ok(Some(Origin { major, release }))
    }

    /// `None` if no major is crossed.
    pub fn migration(&self, step: &Step) -> Result<Option<Migration>> {
        let Some(origin) = &step.origin else {
            return Ok(None);
        };
        let address = self.provider.address;
        let mut recipes = Vec::new();
        for major in origin.major + 1..=step.to.major {
            // The team's come first, so that they can take the place of a built-in one.
            recipes.extend(self.provider.terms().recipes(major));
            recipes.extend(schema::recipes(address, major));
        }
        let schema_of = |version| self.request.releases.schema(self.project, address, version);
        let new = schema_of(&step.to)?;
        let old = step.old_release().map(schema_of).transpose();
        Ok(Some(Migration {
            address: address.clone(),
            tool: self.project.tool,
            old: old.unwrap_or_else(|error| {
                debug!("going on without the old schema: {error:#}");
                None
            }),
            new,
            recipes,
        }))
    }
}
