//! The constraints that move with a provider.

use anyhow::{Context, Result};

use super::{ProviderMove, is_own_pin};
use crate::config::{Module, ModuleId, WrittenConstraint};
use crate::edit::Edit;
use crate::engine::Pin;
use crate::hcl::Value;
use crate::rewrite::migration::Rewritten;
use crate::rewrite::requirements;
use crate::version::{Constraint, Version, series_start};

impl ProviderMove<'_> {
    /// Rewritten code no longer runs on the old major, so its floor rises. Otherwise only a
    /// constraint that excludes the release moves.
    pub(super) fn constraint_edits(
        &self,
        id: ModuleId,
        rewritten: &Rewritten,
    ) -> Result<Vec<Edit>> {
        let written = self.constraints_in(&rewritten.module);
        if written.is_empty() {
            return self.first_constraint(id, rewritten);
        }
        let mut edits = Vec::new();
        for site in written {
            let Some(moved) = self.moved_constraint(id, site, rewritten.changes_code()) else {
                continue;
            };
            let old_text = Value::new(&site.location.file, site.location.span).string();
            let has_sign = old_text.is_some_and(|text| text.trim_start().starts_with('='));
            let sign = if has_sign && moved.only_version().is_some() {
                "= "
            } else {
                ""
            };
            edits.push(requirements::replace_version(
                site,
                &format!("{sign}{moved}"),
            ));
        }
        Ok(edits)
    }

    fn first_constraint(&self, id: ModuleId, rewritten: &Rewritten) -> Result<Vec<Edit>> {
        let provider = &self.provider;
        let release = &self.moved.to.version;
        let is_plain_root = is_own_pin(self.root, id) && provider.project.unit.is_none();
        let constraint = match &self.moved.pin {
            Pin::Becomes(pin) if id == ModuleId::TOP => pin.clone(),
            _ if is_plain_root && self.moved.old_version() != Some(release) => {
                provider.pin_around(release)
            }
            _ if rewritten.changes_code() => Constraint::at_least(&self.oldest_that_runs(id)),
            _ => return Ok(Vec::new()),
        };
        let entry = provider.requirement.entries.first();
        let name = entry.map_or(&provider.address.name, |entry| &entry.local_name);
        requirements::constrain(&rewritten.module, provider.address, name, &constraint)
            .context("cannot write the pin")
    }

    /// `None` if it stays.
    fn moved_constraint(
        &self,
        id: ModuleId,
        site: &WrittenConstraint,
        is_rewritten: bool,
    ) -> Option<Constraint> {
        let release = &self.moved.to.version;
        if let Pin::Becomes(pin) = &self.moved.pin
            && id == ModuleId::TOP
        {
            return (*pin != site.constraint).then(|| pin.clone());
        }
        let must_rise = is_rewritten && site.constraint.lowest() < Some(series_start(release));
        let must_give_way = !site.constraint.allows(release) && self.moved.pin == Pin::GivesWay;
        if !must_rise && !must_give_way {
            return None;
        }
        // All that read a linked file must write the same there, whatever their roles.
        let path = &site.location.file.path;
        let graph = &self.root.engine.repository.graph;
        let is_linked = path.is_symlink() || graph.affected_by(path).len() > 1;
        let is_pin = is_own_pin(self.root, id);
        let floor = if is_pin && !is_linked {
            release.clone()
        } else {
            self.oldest_that_runs(id)
        };
        let moved = site.constraint.moved_to(release, &floor);
        let allowed = self.provider.allowed();
        if is_pin && !moved.is_within(&allowed) && moved.overlaps(&allowed) {
            return Some(moved.narrowed_to(&allowed));
        }
        Some(moved)
    }

    /// The start of the release's major, unless the catalog knows that its first releases lack a name
    /// that the module uses.
    fn oldest_that_runs(&self, id: ModuleId) -> Version {
        let release = &self.moved.to.version;
        let start = series_start(release);
        let Some(compatibility) = &self.provider.compatibility else {
            return start;
        };
        let runs_on = |version: &Version| {
            let mut rejected = compatibility.rejected_by(version);
            !rejected.any(|usage| usage.node == id && !usage.is_rejected_by(release))
        };
        if runs_on(&start) {
            return start;
        }
        let mut known = compatibility.table.releases().iter();
        let first = known.find(|known| **known > start && runs_on(known));
        first.map_or(release, |first| first.min(release)).clone()
    }

    fn constraints_in<'m>(&self, module: &'m Module) -> Vec<&'m WrittenConstraint> {
        let address = self.provider.address;
        let entries = module.entries.iter().filter(|it| it.address == *address);
        let mut written: Vec<_> = entries.filter_map(|entry| entry.version.as_ref()).collect();
        for (local_name, in_block) in &module.block_versions {
            if module.address_of(local_name) == *address {
                written.push(in_block);
            }
        }
        written
    }
}
