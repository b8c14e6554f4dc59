//! The major that the code is written for, and the migration from there to the new release.

use anyhow::Result;
use tracing::debug;

use super::ProviderMove;
use crate::engine::place::is_fetched;
use crate::engine::{
    Cause, ConsentReason, Destination, Findings, Move, Note, Pin, Place, Proposal, Rewriting,
};
use crate::rewrite::migration::{self, Migration, Rewritten};
use crate::schema;
use crate::version::{Constraint, Version, series_start};

pub struct Crossing {
    pub migration: Migration,
    pub destination: Destination,
    pub old_major: u64,
    /// `None` if nothing is locked there, and the source no longer offers that major.
    pub old_release: Option<Version>,
    pub changes_code: bool,
}

/// The earlier major that the code is written for.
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

    /// `None` if no major is crossed.
    pub(super) fn crossing(&self, rewriting: Rewriting) -> Result<Option<Crossing>> {
        let origin = match (self.origin()?, rewriting) {
            (None, Rewriting::OlderCode) if self.moved.pin != Pin::Stays => {
                self.origin_within(&Constraint::default())?
            }
            (origin, _) => origin,
        };
        let Some(origin) = origin else {
            return Ok(None);
        };
        Ok(Some(Crossing {
            migration: self.migration(&origin)?,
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
        let mut recipes = Vec::new();
        for major in origin.major + 1..=to.major {
            // The team's come first, so that they can take the place of a built-in one.
            recipes.extend(self.provider.terms().recipes(major));
            recipes.extend(schema::recipes(address, major));
        }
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
            recipes,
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

impl Crossing {
    /// What a rewrite would do to each module that holds fetched code, which is never edited.
    fn in_downloads(&self, proposal: &Proposal) -> Result<Vec<Rewritten>> {
        let project = &proposal.project;
        let mut all = Vec::new();
        for node in &project.tree.nodes {
            if node
                .module
                .files
                .iter()
                .any(|file| is_fetched(project, node, file))
            {
                all.push(
                    self.migration
                        .rewrite(&proposal.edits.loader, &node.module)?,
                );
            }
        }
        Ok(all)
    }

    pub(in crate::engine) fn block_on_downloads(
        &self,
        proposal: &Proposal,
        findings: &mut Findings,
    ) -> Result<()> {
        for rewritten in self.in_downloads(proposal)? {
            for (at, problem) in rewritten.problems {
                let place = proposal.place(&at.path, at.line);
                if place.module.is_some() {
                    findings.block_at(place, Cause::Rewrite(self.destination.clone(), problem));
                }
            }
        }
        Ok(())
    }

    /// For downloads that are valid on the release.
    pub(in crate::engine) fn note_defaults_in_downloads(
        &self,
        proposal: &Proposal,
        findings: &mut Findings,
    ) -> Result<()> {
        for rewritten in self.in_downloads(proposal)? {
            for (at, note) in rewritten.notes {
                let place = proposal.place(&at.path, at.line);
                let destination = self.destination.clone();
                match note {
                    _ if place.module.is_none() => {}
                    migration::Note::DefaultWritten { key, value } => {
                        findings.ask_consent(ConsentReason::ChangesADownloadsDefault);
                        findings.note_at(
                            place,
                            Note::UnwrittenDefault {
                                destination,
                                key,
                                value,
                            },
                        );
                    }
                    migration::Note::Advice(_) => findings.note(Note::Rewrite(destination, note)),
                    _ => {}
                }
            }
        }
        Ok(())
    }
}
