//! Works out one folder's move in scratch copies. Nothing is written.

use std::sync::Arc;

use anyhow::Result;
use tracing::debug;

use super::code::{self, NewCode};
use super::obstacles::Findings;
use super::proof::{self, Verdict};
use super::request::Request;
use super::step::Step;
use super::target::Target;
use crate::analysis::pin::RootProvider;
use crate::commands::lock::keep_platforms;
use crate::edit::{Fix, PendingEdits};
use crate::engine::{ModuleDir, Repository};
use crate::report::lock::LostPlatforms;
use crate::report::migration::Destination;
use crate::report::upgrade::{Group, Obstacle, Proof, Row};
use crate::repository::{Project, Role};
use crate::rewrite::lock;
use crate::rewrite::migration::Migration;
use crate::terraform::{Runner, Selection};
use crate::text;
use crate::version::{Constraint, Version};

pub struct Attempt {
    pub row: Row,
    /// Empty unless the row says that it moves.
    pub pending: PendingEdits,
    pub needs_consent: bool,
    pub lost_platforms: Vec<LostPlatforms>,
    /// `validate` found errors in the code.
    is_rejected: bool,
}

impl From<Row> for Attempt {
    fn from(row: Row) -> Self {
        Self {
            row,
            pending: PendingEdits::default(),
            needs_consent: false,
            lost_platforms: Vec::new(),
            is_rejected: false,
        }
    }
}

/// One provider of one folder.
pub(super) struct Mover<'a> {
    pub request: &'a Request<'a>,
    pub repository: &'a Repository,
    pub dir: &'a ModuleDir,
    pub provider: &'a RootProvider<'a>,
    pub project: &'a Project,
}

impl Mover<'_> {
    fn stays(&self, why: String) -> Attempt {
        debug!(dir = %self.dir.dir.display(), why, "stays");
        Row::already_there(&self.dir.dir, why).into()
    }

    fn blocked(&self, mut findings: Findings, version: &Version) -> Attempt {
        self.name_fitting_releases(&mut findings.obstacles, version);
        Row::blocked(&self.dir.dir, findings.obstacles).into()
    }

    pub fn destination<'v>(&'v self, version: &'v Version) -> Destination<'v> {
        let address = self.provider.address;
        Destination { address, version }
    }

    pub fn attempt(&self) -> Result<Attempt> {
        let provider = self.provider;
        let Some(wanted) = self.request.target.range(provider) else {
            return Ok(self.stays("nothing is locked, so init takes the newest that fits".into()));
        };
        let keeps_pin = self.request.target == Target::WithinPin;
        // Such a lock file stops `init`, so following the pin takes the root off nothing that it runs.
        let follows_pin = keeps_pin
            && !provider.locked().is_some_and(|locked| {
                provider
                    .requirement
                    .constraint()
                    .and(&provider.allowed())
                    .allows(locked)
            });
        if !follows_pin && let Some(ahead) = self.release_beyond(&wanted)? {
            return Ok(self.stays(format!("{ahead} is ahead of \"{wanted}\"")));
        }
        let mut findings = Findings::new(self);
        findings.check_limits(&wanted);
        let range = self.within_limits(wanted);
        let Some(to) = self.newest(&range)? else {
            let reason = format!("the source offers no release that fits \"{range}\"");
            findings.obstacles.push(Obstacle::new(Group::Other, reason));
            return Ok(Row::blocked(&self.dir.dir, findings.obstacles).into());
        };
        if let Some(locked) = provider.locked() {
            if *locked > to && !follows_pin {
                return Ok(self.stays(format!("{locked} is ahead of {to}")));
            }
            if *locked == to && keeps_pin && findings.obstacles.is_empty() {
                return Ok(self.is_newest(&to, &range));
            }
        }
        let mut step = Step {
            origin: self.origin(&to)?,
            to,
        };
        let attempt = self.take(&step, &range, findings.clone())?;
        if !attempt.is_rejected || step.origin.is_some() || keeps_pin {
            return Ok(attempt);
        }
        debug!("the pin or the lock file may have moved ahead of the code");
        step.origin = self.origin_within(&Constraint::default(), &step.to)?;
        self.take(&step, &range, findings)
    }

    fn is_newest(&self, release: &Version, range: &Constraint) -> Attempt {
        self.stays(format!("{release} is the newest that fits \"{range}\""))
    }

    fn take(&self, step: &Step, range: &Constraint, mut findings: Findings) -> Result<Attempt> {
        let mut migration = self.migration(step)?;
        let mut code = code::rewrite(self, &step.to, migration.as_ref())?;
        if code.is_rewritten && self.provider.locked().is_none() && self.is_new_already(step)? {
            debug!("nothing is locked, and the code is already written for the new release");
            migration = None;
            code = code::rewrite(self, &step.to, None)?;
        }
        let migration = migration.as_ref();
        findings.add_code(&code, &step.to);
        findings.check_state(migration, &step.to);

        let selection = match self.select(&code.as_read, &step.to) {
            Ok(selection) => selection,
            Err(error) if findings.obstacles.is_empty() => return Err(error),
            Err(error) => {
                debug!("not validated: {error:#}");
                findings.add_downloaded_code(migration, &step.to)?;
                return Ok(self.blocked(findings, &step.to));
            }
        };
        let errors = selection.validate()?;
        if !errors.is_empty() {
            findings.add_downloaded_code(migration, &step.to)?;
            findings.add_errors(&errors, &code, &selection.copy);
        }
        if !findings.obstacles.is_empty() {
            let mut attempt = self.blocked(findings, &step.to);
            attempt.is_rejected = !errors.is_empty();
            return Ok(attempt);
        }
        if code.is_unchanged() {
            match self.provider.locked() {
                None => {
                    return Ok(self.stays(format!("it allows {}, and is valid for it", step.to)));
                }
                Some(locked) if *locked == step.to => return Ok(self.is_newest(locked, range)),
                Some(_) => {}
            }
        }
        self.finish(step, code, migration, &selection, findings)
    }

    /// The folder with some edits, ready to run on a release.
    pub fn select(&self, edits: &PendingEdits, version: &Version) -> Result<Arc<Selection>> {
        let releases = &self.request.releases;
        let edited = self.dir.project(&edits.loader, Some(self.project.tool));
        releases.select(self.project, &edited, edits, self.provider.address, version)
    }

    pub fn no_edits(&self) -> PendingEdits {
        PendingEdits::in_graph(&self.repository.graph)
    }

    /// Whether the code is valid for the new release, and not for the old one.
    fn is_new_already(&self, step: &Step) -> Result<bool> {
        let constraint = self.provider.requirement.constraint();
        let Some(from) = step.old_release() else {
            return Ok(false);
        };
        if !constraint.allows(&step.to) || !constraint.allows(from) {
            return Ok(false);
        }
        if !self.provider.runs_on(&step.to) {
            return Ok(false);
        }
        let is_valid_on = |version| -> Result<bool> {
            let selection = self.select(&self.no_edits(), version)?;
            Ok(selection.validate()?.is_empty())
        };
        Ok(is_valid_on(&step.to)? && !is_valid_on(from)?)
    }

    /// For code that is valid on the release: the last proof, and the lock file.
    fn finish(
        &self,
        step: &Step,
        code: NewCode,
        migration: Option<&Migration>,
        selection: &Selection,
        mut findings: Findings,
    ) -> Result<Attempt> {
        let mut proof = Proof::Validated;
        if let Some(migration) = migration
            && code.is_rewritten
        {
            findings.note_other_files();
            let reason = match proof::compare_plans(self, step, migration, selection)? {
                Verdict::Proven(reached) => {
                    proof = reached;
                    None
                }
                Verdict::OtherValues(paths) => Some(format!(
                    "the rewritten code plans other values for {}",
                    text::list(paths)
                )),
                Verdict::OnlyOldPlans(why) => Some(format!(
                    "the old code can be planned, but for the rewritten code {why}"
                )),
            };
            if let Some(reason) = reason {
                let obstacle =
                    Obstacle::new(Group::OwnCode, reason).with_step("move this folder by hand");
                return Ok(Row::blocked(&self.dir.dir, vec![obstacle]).into());
            }
        }
        let unwritten_defaults = findings.add_downloaded_defaults(migration, &step.to)?;
        findings.check_own_recipes(step, migration);

        let mut pending = code.pending;
        let mut lost_platforms = Vec::new();
        if self.project.lock.is_none() {
            findings.note_missing_lock();
        } else if self.provider.locked() != Some(&step.to) {
            lost_platforms = self.lock(selection, &mut pending)?;
        }
        let mut from = self.provider.locked();
        if self.dir.role() == Role::Reusable {
            from = from.or(step.old_release());
        }
        let from = from.map(Version::to_string);
        let mut row = Row::moved(&self.dir.dir, from, step.to.to_string());
        row.files = pending.changes().map(|it| it.path().into()).collect();
        row.proof = Some(proof);
        row.notes = findings.notes;
        Ok(Attempt {
            pending,
            needs_consent: code.is_rewritten || code.moves_a_module || unwritten_defaults > 0,
            lost_platforms,
            ..row.into()
        })
    }

    fn lock(
        &self,
        selection: &Selection,
        pending: &mut PendingEdits,
    ) -> Result<Vec<LostPlatforms>> {
        let project = self.project;
        let edit = lock::put_entry(
            project.lock.as_ref(),
            &project.lock_path(),
            self.provider.address,
            &selection.lock_entry(),
        );
        pending.apply([&Fix::safe("", vec![edit])])?;
        let after = self.dir.project(&pending.loader, Some(project.tool));
        let runner = Runner::new(&self.request.releases.binary, project);
        let packages = &self.request.packages;
        keep_platforms(
            packages,
            &runner,
            &self.dir.policy,
            project,
            &after,
            pending,
        )
    }
}
