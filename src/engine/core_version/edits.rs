//! The edits that take one folder to the release, and what stands in their way.

use std::collections::HashSet;

use anyhow::Result;

use super::CoreTarget;
use crate::analysis::rules::{legacy_collection_call, quoted_type, terragrunt_constraint};
use crate::config::core_releases::{Feature, FeatureUse, VersionFile};
use crate::config::{InModule, Loader, ModuleId, WrittenConstraint};
use crate::edit::{Edit, Fix, PendingEdits};
use crate::engine::Place;
use crate::repository::Project;
use crate::rewrite::core_version::{
    admitting, admitting_in_unit, moved_file, replacement, with_floor,
};
use crate::rewrite::generated::at_source;
use crate::version::{Constraint, Version};

/// Edits that touch each other wait for the next round, and calls of `list()` nest.
const MAX_ROUNDS: usize = 8;

#[derive(Clone, Debug)]
pub enum CoreObstacle {
    /// A constraint that tfguard does not change: a download's, or one with a `!=` for this release.
    ShutOut(Constraint),
    /// The release lacks this, and no rewrite is certain.
    Lacks(&'static Feature),
}

#[derive(Default)]
pub struct Rewritten {
    pub obstacles: Vec<(Place, CoreObstacle)>,
    /// Code changes, and not only versions.
    pub changes_code: bool,
    /// The constraint of a module that the folder calls changes.
    pub moves_a_called_module: bool,
    /// A folder that is set up already will need `init -reconfigure`.
    pub needs_reconfigure: bool,
}

impl CoreTarget {
    /// Adds the folder's edits. `read` gives the folder as a loader sees it, with its downloads.
    pub fn rewrite(
        &self,
        edits: &mut PendingEdits,
        read: &dyn Fn(&Loader) -> Result<Project>,
    ) -> Result<Rewritten> {
        let mut project = read(&edits.loader)?;
        let mut rewritten = Rewritten::default();
        // The obstacles are told first, while each line is still where the user sees it.
        let mut fixes = self.versions(&edits.loader, &project, &mut rewritten);
        rewritten.obstacles.extend(self.lacking(&project));
        rewritten.needs_reconfigure = self.outdates_the_record(&edits.loader, &project);
        let known: Vec<&str> = project
            .tree
            .feature_uses()
            .iter()
            .map(|it| it.feature.name)
            .collect();

        for _ in 0..MAX_ROUNDS {
            let code = self.code_fixes(&project);
            rewritten.changes_code |= !code.is_empty();
            fixes.extend(code);
            if fixes.is_empty() {
                break;
            }
            edits.apply(&std::mem::take(&mut fixes))?;
            project = read(&edits.loader)?;
        }
        let floors = self.floors_for_new_code(&project, &known);
        if !floors.is_empty() {
            edits.apply_edits(floors)?;
        }
        Ok(rewritten)
    }

    fn versions(&self, loader: &Loader, project: &Project, rewritten: &mut Rewritten) -> Vec<Fix> {
        let mut edits = Vec::new();
        for file in VersionFile::all_for(loader, project.dir()) {
            if file.tool == self.tool {
                edits.extend(moved_file(&file, &self.release));
            }
        }
        let mut demands = Vec::new();
        for InModule { module, item } in project.tree.core_constraints(self.tool) {
            let moved = admitting(&item, &self.release).and_then(|it| at_source(vec![it]));
            demands.push((module, item, moved));
        }
        let setting = project
            .unit
            .as_ref()
            .and_then(|it| it.version_constraint.as_ref());
        if let Some((setting, written)) = setting.zip(terragrunt_constraint(project)) {
            demands.push((
                ModuleId::TOP,
                written,
                admitting_in_unit(&setting.value, &self.release),
            ));
        }
        demands.retain(|(_, written, _)| self.is_shut_out_by(written));
        for (module, written, moved) in demands {
            let place = Place::of(project, &written.location);
            match moved {
                Some(moved) if place.module.is_none() => {
                    edits.extend(moved);
                    rewritten.moves_a_called_module |= module != ModuleId::TOP;
                }
                _ => rewritten
                    .obstacles
                    .push((place, CoreObstacle::ShutOut(written.constraint))),
            }
        }
        let fix = |edit: Edit| {
            Fix::safe(
                format!("moved to {} at {}", self.release, edit.location),
                vec![edit],
            )
        };
        edits.into_iter().map(fix).collect()
    }

    fn is_shut_out_by(&self, written: &WrittenConstraint) -> bool {
        !written.constraint.accepts_core(&self.release)
            && !written.is_ignored_by(self.tool, &self.release)
    }

    fn is_gone(&self, used: &FeatureUse) -> bool {
        let until = used
            .feature
            .until(self.tool)
            .or(used.feature.until(self.tool.other()));
        !used.feature.is_in(self.tool, &self.release) && until.is_some_and(|it| *it <= self.release)
    }

    /// The rewrite of a use that the release has removed, if the code is the user's own.
    fn replacement_in(&self, project: &Project, used: &FeatureUse) -> Option<Fix> {
        if !self.is_gone(used) || Place::of(project, &used.location).module.is_some() {
            return None;
        }
        replacement(used)
    }

    fn lacking(&self, project: &Project) -> Vec<(Place, CoreObstacle)> {
        let mut uses = project.tree.feature_uses();
        let mut told = HashSet::new();
        uses.retain(|used| {
            !used.feature.is_in(self.tool, &self.release)
                && self.replacement_in(project, used).is_none()
                && told.insert((used.module, used.feature.name))
        });
        let obstacle = |used: &FeatureUse| {
            (
                Place::of(project, &used.location),
                CoreObstacle::Lacks(used.feature),
            )
        };
        uses.iter().map(|used| obstacle(used)).collect()
    }

    fn code_fixes(&self, project: &Project) -> Vec<Fix> {
        let uses = project.tree.feature_uses();
        let mut fixes: Vec<Fix> = uses
            .iter()
            .filter_map(|it| self.replacement_in(project, it))
            .collect();
        fixes.dedup_by_key(|fix| fix.identity());
        if self.release < Version::new(0, 15, 0) {
            return fixes;
        }
        for node in &project.tree.nodes {
            let mut findings = quoted_type::findings(&node.module);
            findings.extend(legacy_collection_call::findings(&node.module));
            let is_own = |fix: &Fix| Place::of(project, fix.location()).module.is_none();
            fixes.extend(findings.into_iter().filter_map(|it| it.fix).filter(is_own));
        }
        fixes
    }

    /// A rewrite may bring in a form that the oldest allowed release lacks.
    fn floors_for_new_code(&self, project: &Project, known: &[&str]) -> Vec<Edit> {
        let uses = project.tree.feature_uses();
        let mut edits = Vec::new();
        for demand in project.tree.core_constraints(self.tool) {
            let new = uses
                .iter()
                .filter(|it| it.module == demand.module && !known.contains(&it.feature.name));
            if let Some(needed) = new.filter_map(|it| it.feature.since(self.tool)).max()
                && demand.constraint.allows(needed)
                && demand.constraint.overlaps(&Constraint::below(needed))
            {
                edits.extend(
                    at_source(vec![with_floor(&demand, needed)])
                        .into_iter()
                        .flatten(),
                );
            }
        }
        edits
    }

    /// A release takes the record of an s3 backend with arguments that it lacks for another backend.
    fn outdates_the_record(&self, loader: &Loader, project: &Project) -> bool {
        let is_s3 = project
            .module()
            .backend_block()
            .is_some_and(|it| it.label(0) == "s3");
        let until = Feature::named("backend.s3.role_arn").and_then(|it| it.until(self.tool));
        let Some(until) = until.filter(|until| is_s3 && self.release >= **until) else {
            return false;
        };
        match self.in_use(loader, project) {
            Some(in_use) => in_use < *until,
            None => super::wanted_by(project, self.tool).overlaps(&Constraint::below(until)),
        }
    }
}
