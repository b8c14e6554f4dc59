//! Reads the trial of a new release: Terraform's errors, and what the release brings with it.

use super::trial::Verdict;
use crate::commands::upgrade::ErrorPlaces;
use crate::config::{ModuleId, ProviderAddress};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::edit::PendingEdits;
use crate::policy::Policy;
use crate::report::upgrade::{Group, Obstacle, Place};
use crate::repository::Project;
use crate::terraform::ScratchCopy;
use crate::text;
use crate::version::Constraint;

pub(super) struct Review<'a> {
    pub before: &'a Project,
    /// The scratch copy, with the new release.
    pub after: &'a Project,
    pub policy: &'a Policy,
    pub pending: &'a PendingEdits,
    pub copy: &'a ScratchCopy,
}

impl Review<'_> {
    pub fn add_to(&self, verdict: &mut Verdict, errors: &[Diagnostic]) {
        for error in errors {
            let obstacle = self.provider_obstacle(error);
            verdict
                .obstacles
                .push(obstacle.unwrap_or_else(|| self.obstacle(error)));
        }
        self.check_new_providers(verdict);
        self.check_new_modules(verdict);
    }

    fn obstacle(&self, error: &Diagnostic) -> Obstacle {
        let places = ErrorPlaces {
            project: self.before,
            edits: self.pending,
            copy: self.copy,
        };
        let masked = Diagnostic {
            text: text::without_secrets(&error.text).into(),
            ..error.clone()
        };
        let mut obstacle = places.obstacle(&masked);
        // The project still has the old release, so only the copy knows the files of the new one.
        if let Some(site) = error.site_in(self.after)
            && self.is_fetched(site.module)
        {
            let name = site.block.file.path.file_name().unwrap_or_default();
            let module = match site.module {
                ModuleId::TOP => "the unit's source".into(),
                id => self.after.tree[id].name(),
            };
            obstacle.group = Group::DownloadedCode;
            obstacle.place = Some(Place {
                module: Some(module),
                path: name.to_string_lossy().into(),
                line: site.line,
            });
        }
        obstacle
    }

    /// Terraform's error about a provider's version names no module.
    fn provider_obstacle(&self, error: &Diagnostic) -> Option<Obstacle> {
        if !matches!(
            error.kind,
            ErrorKind::LockExcluded { .. } | ErrorKind::NoMatchingRelease { .. }
        ) {
            return None;
        }
        let address = error.provider(self.after.tool)?;
        let (in_use, what_is_here) = self.provider_in_use(&address)?;
        let tree = &self.after.tree;
        let mut constraints = tree.requirements.get(&address)?.constraints.iter();
        let needed = constraints.find(|written| {
            self.is_fetched(written.module) && !written.constraint.overlaps(&in_use)
        })?;

        let reason = format!(
            "the new release needs {address} \"{}\", and {what_is_here}",
            needed.constraint
        );
        let obstacle = Obstacle::new(Group::Constraints, reason);
        let oldest = needed.constraint.lowest()?;
        if Some(&oldest) < in_use.lowest().as_ref() {
            return Some(obstacle);
        }
        let step = format!(
            "run `tfguard upgrade {address} --to {}` first",
            oldest.major
        );
        Some(obstacle.with_step(step))
    }

    /// In a unit whose source moves, the top module is new too.
    fn is_fetched(&self, module: ModuleId) -> bool {
        let has_remote_source = self
            .before
            .unit
            .as_ref()
            .is_some_and(|unit| unit.code_dir().is_none());
        has_remote_source || self.after.tree[module].is_downloaded
    }

    /// The versions that the folder takes today, and the words for that.
    fn provider_in_use(&self, address: &ProviderAddress) -> Option<(Constraint, String)> {
        if let Some(locked) = self.before.locked(address) {
            let words = format!("the lock file holds {}", locked.version);
            return Some((Constraint::exactly(&locked.version), words));
        }
        let own = self.before.tree.requirements.get(address)?.own_constraint();
        let words = format!("this folder asks for \"{own}\"");
        Some((own, words))
    }

    fn check_new_providers(&self, verdict: &mut Verdict) {
        for (address, requirement) in &self.after.tree.requirements {
            if self.before.locked(address).is_some()
                || self.before.tree.requirements.contains_key(address)
            {
                continue;
            }
            let terms = self.policy.provider(address, self.after.tool);
            let needs = format!("the new release needs {address}");
            let wanted = requirement.constraint();
            if terms.is_denied() {
                verdict.block(
                    Group::Constraints,
                    format!("{needs}, which the policy denies"),
                );
            } else if wanted.is_satisfiable() && !wanted.overlaps(&terms.allowed()) {
                let allowed = terms.allowed();
                let reason =
                    format!("{needs} \"{wanted}\", and the policy allows only \"{allowed}\"");
                verdict.block(Group::Constraints, reason);
            } else if self.before.lock.is_some() {
                verdict
                    .notes
                    .push(format!("{needs}, which `init` adds to the lock file"));
            }
        }
    }

    fn check_new_modules(&self, verdict: &mut Verdict) {
        let known = self.before.module_requests();
        for call in self.after.tree.remote_calls() {
            if known
                .iter()
                .any(|request| request.source == call.source && request.version() == call.version())
            {
                continue;
            }
            if !self.is_fetched(call.caller) {
                continue;
            }
            let terms = self.policy.module(call.source, self.after.tool);
            let calls = format!("the new release calls {}", call.source.name());
            if terms.is_denied() {
                verdict.block(
                    Group::Constraints,
                    format!("{calls}, which the policy denies"),
                );
            } else if let Some(version) = call.version()
                && !terms.allowed().keeps(&version)
            {
                let reason = format!(
                    "{calls} {version}, and the policy allows only \"{}\"",
                    terms.allowed()
                );
                verdict.block(Group::Constraints, reason);
            }
        }
    }
}
