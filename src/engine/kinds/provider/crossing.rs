//! The release that the code is written for, and the migration from there to the new one.

mod downloads;

use anyhow::Result;
use tracing::debug;

use super::{ProviderMove, is_own_pin};
use crate::config::ModuleId;
use crate::engine::{Destination, Findings, Move, Note, Pin, Place, Rewriting};
use crate::rewrite::migration::{Existing, Migration};
use crate::schema::{self, Operation, Recipe, key_of};
use crate::terraform::core_version;
use crate::version::{Constraint, Version, series_start};

/// In Terraform and in OpenTofu, `import` takes `for_each` from this release on.
const FIRST_WITH_REPEATED_IMPORTS: Version = Version::new(1, 7, 0);

pub struct Crossing {
    pub migration: Migration,
    pub destination: Destination,
    pub old_major: u64,
    /// `None` if nothing is locked there, and the source no longer offers that major.
    pub old_release: Option<Version>,
    pub changes_code: bool,
}

/// The earlier release that the code is written for.
struct Origin {
    major: u64,
    release: Option<Version>,
}

impl ProviderMove<'_> {
    pub(super) fn destination(&self) -> Destination {
        Destination {
            address: self.provider.address.clone(),
            version: self.moved.to.version.clone(),
        }
    }

    /// `None` if no major is crossed, and no recipe of a later minor release concerns the code.
    pub(super) fn crossing(&self, rewriting: Rewriting) -> Result<Option<Crossing>> {
        let origin = match (self.origin()?, rewriting) {
            (None, Rewriting::OlderCode) if self.moved.pin != Pin::Stays => {
                self.origin_within(&Constraint::default())?
            }
            (origin, _) => origin,
        };
        let Some(origin) = origin.or_else(|| self.origin_in_same_major()) else {
            return Ok(None);
        };
        let mut migration = self.migration(&origin)?;
        if rewriting == Rewriting::NeededCode {
            let new = migration.new.clone();
            let is_optional = |recipe: &Recipe| {
                matches!(recipe.operation, Operation::Split(_)) && recipe.is_settable_in(&new)
            };
            migration.recipes.retain(|recipe| !is_optional(recipe));
        }
        Ok(Some(Crossing {
            migration,
            destination: self.destination(),
            old_major: origin.major,
            old_release: origin.release,
            changes_code: false,
        }))
    }

    /// By the release in use, or else by the constraints.
    fn origin(&self) -> Result<Option<Origin>> {
        let Some(from) = self.moved.old_version() else {
            return self.origin_within(&self.provider.requirement.constraint());
        };
        if series_start(from) >= series_start(&self.moved.to.version) {
            return Ok(None);
        }
        Ok(Some(Origin {
            major: from.major,
            release: Some(from.clone()),
        }))
    }

    fn origin_in_same_major(&self) -> Option<Origin> {
        let from = self.moved.old_version()?;
        let origin = Origin {
            major: from.major,
            release: Some(from.clone()),
        };
        let blocks = self.root.project.tree.blocks_of(self.provider.address);
        let is_used = |recipe: &Recipe| blocks.iter().any(|it| key_of(it.item) == recipe.type_key);
        self.recipes(&origin).iter().any(is_used).then_some(origin)
    }

    fn recipes(&self, origin: &Origin) -> Vec<Recipe> {
        let last_of_major = Version::new(origin.major, u64::MAX, 0);
        let from = origin.release.as_ref().unwrap_or(&last_of_major);
        let own = |major| self.provider.terms().recipes(major);
        schema::recipes_between(self.provider.address, from, &self.moved.to.version, own)
    }

    /// The newest major before the new one which a constraint allows and the code runs on.
    fn origin_within(&self, allowed: &Constraint) -> Result<Option<Origin>> {
        let mut earlier = allowed.and(&Constraint::below(&series_start(&self.moved.to.version)));
        let compatibility = self.provider.compatibility.as_ref();
        if let Some(major) = compatibility.and_then(|it| it.newest_runnable_major(&earlier)) {
            earlier = earlier.and(&Constraint::major(major));
        }
        let Some(highest) = earlier.highest() else {
            return Ok(None);
        };
        let releases = &self.root.engine.releases;
        let offer = releases.offer(&self.root.project, self.provider.address, &earlier)?;
        let release = offer.map(|offer| offer.version);
        let major = release.as_ref().unwrap_or(&highest).major;
        debug!(dir = %self.root.dir.dir.display(), major, "taking the code to be for this major");
        Ok(Some(Origin { major, release }))
    }

    fn migration(&self, origin: &Origin) -> Result<Migration> {
        let address = self.provider.address;
        let to = &self.moved.to.version;
        let project = &self.root.project;
        let schema_of = |version| self.root.engine.releases.schema(project, address, version);
        let new = schema_of(to)?;
        let old = origin.release.as_ref().map(schema_of).transpose();
        Ok(Migration {
            address: address.clone(),
            tool: project.tool,
            old: old.unwrap_or_else(|error| {
                debug!("going on without the old schema: {error:#}");
                None
            }),
            new,
            recipes: self.recipes(origin),
        })
    }

    /// Whether nothing is locked, and the code is valid for the new release and not for the old one.
    pub(super) fn is_new_already(&self, crossing: &Crossing) -> Result<bool> {
        let constraint = self.provider.requirement.constraint();
        let to = &self.moved.to.version;
        let (None, Some(from)) = (&self.moved.from, &crossing.old_release) else {
            return Ok(false);
        };
        if !constraint.allows(to) || !constraint.allows(from) || !self.provider.runs_on(to) {
            return Ok(false);
        }
        let is_valid_on = |version| {
            let moved = Move::of_provider(self.provider.address, None, version, Pin::Stays);
            self.root.is_valid_with(&[moved])
        };
        Ok(is_valid_on(to)? && !is_valid_on(from)?)
    }

    /// Says which of the crossed majors may have changed defaults that no recipe holds.
    pub(super) fn note_unknown_defaults(&self, crossing: &Crossing, findings: &mut Findings) {
        let is_known = |major: u64| {
            let own = self.provider.terms().recipes(major);
            let is_default = |it: &Recipe| matches!(it.operation, Operation::Default { .. });
            own.iter().any(is_default) || schema::knows_defaults_of(self.provider.address, major)
        };
        let to = &crossing.destination.version;
        // Below 1.0 each minor release may break, and all of them are of major 0.
        let is_within_zero = to.major == 0
            && crossing
                .old_release
                .as_ref()
                .is_none_or(|it| it.minor != to.minor);
        let first = crossing.old_major + u64::from(!is_within_zero);
        let unknown: Vec<u64> = (first..=to.major).filter(|it| !is_known(*it)).collect();
        if !unknown.is_empty() {
            findings.note(Note::UnknownDefaults(crossing.destination.clone(), unknown));
        }
    }

    /// Whether what a module declares exists, and can be imported into a new resource.
    pub(super) fn existing(&self, crossing: &Crossing, module: ModuleId) -> Existing {
        let project = &self.root.project;
        let blocks = project.tree.blocks_of(self.provider.address);
        let splits_a_block = |recipe: &Recipe| {
            matches!(recipe.operation, Operation::Split(_))
                && blocks.iter().any(|it| key_of(it.item) == recipe.type_key)
        };
        // Only a root can hold an `import` block. Without a split, no backend is asked for this.
        let is_plain_root = is_own_pin(self.root, module) && project.unit.is_none();
        if !is_plain_root || !crossing.migration.recipes.iter().any(splits_a_block) {
            return Existing::OutOfReach;
        }
        let top = project.module();
        let is_new = top.backend_block().is_none() && !top.folder.has_state();
        if project.state().map_or(is_new, |it| it.resources.is_empty()) {
            return Existing::Nothing;
        }
        let runner = self.root.engine.releases.store.runner_for(project);
        match core_version(&runner) {
            Ok(version) if version >= FIRST_WITH_REPEATED_IMPORTS => Existing::Importable,
            _ => Existing::OutOfReach,
        }
    }

    /// A recipe of the policy's with a misspelt name would do nothing, so the user is told.
    pub(super) fn check_own_recipes(&self, crossing: &Crossing, findings: &mut Findings) {
        let Crossing {
            migration,
            destination,
            ..
        } = crossing;
        // Only then are these the schemas on both sides of the recipes.
        let is_one_major = crossing.old_major + 1 == destination.version.major;
        let Some(old) = migration.old.as_ref().filter(|_| is_one_major) else {
            return;
        };
        let recipes = self.provider.terms().recipes(destination.version.major);
        for (index, recipe) in recipes.iter().enumerate() {
            if let Some(mismatch) = recipe.mismatch(&recipes[index + 1..], old, &migration.new) {
                let place = Place::of(&self.root.project, &recipe.location);
                findings.note_at(
                    place,
                    Note::Recipe(destination.clone(), recipe.key(), mismatch),
                );
            }
        }
    }
}
