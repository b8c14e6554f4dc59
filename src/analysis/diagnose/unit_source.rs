//! A unit's remote source. Its code lies in Terragrunt's cache, where an edit would not last.

use super::{Action, Diagnosis, FailureContext, Step};
use crate::diagnostic::Diagnostic;
use crate::hcl::Location;
use crate::repository::{EarlierRelease, ModuleRequest};
use crate::text;

/// The key of a unit's source among the calls of modules, which is that of the top module.
pub const UNIT_SOURCE: &str = "";

impl FailureContext<'_> {
    pub(super) fn unit_source(&self) -> Option<ModuleRequest<'_>> {
        let [source] = &self.project.unit.as_ref()?.sources[..] else {
            return None;
        };
        ModuleRequest::from_unit(source)
    }

    pub(super) fn is_in_unit_source(&self, location: &Location) -> bool {
        let file = &location.file;
        let is_copied = file.path.starts_with(self.project.working_dir());
        is_copied && file.generated_at.is_none() && self.unit_source().is_some()
    }

    pub(super) fn lies_in_unit_source(&self, error: &Diagnostic) -> bool {
        let site = error.site_in(self.project);
        site.is_some_and(|site| self.is_in_unit_source(&site.location()))
    }

    pub(super) fn earlier_unit_source(&self) -> Option<EarlierRelease> {
        self.earlier_release_of(&self.unit_source()?)
    }

    /// `None` if its releases cannot be listed.
    pub(super) fn unit_source_trial(&self) -> Option<Action> {
        let can_be_listed = self.unit_source()?.source.can_be_listed();
        can_be_listed.then(|| Action::ModuleTrial(UNIT_SOURCE.into()))
    }

    /// As in `the unit's source (github.com/acme/modules at v1.2.0)`.
    pub(super) fn unit_source_subject(&self) -> Option<String> {
        let source = self.unit_source()?.source;
        let revision = source.revision().map(|name| format!(" at {name}"));
        let revision = revision.unwrap_or_default();
        Some(format!("the unit's source ({}{revision})", source.name()))
    }

    /// Takes out of a diagnosis what would edit the cache, and offers another release of the source.
    pub(super) fn outside_the_cache(&self, mut diagnosis: Diagnosis) -> Diagnosis {
        let Some(source) = self.unit_source() else {
            return diagnosis;
        };
        let cache = format!("at {}/", text::path(self.project.working_dir()));
        let edits_the_cache = |steps: &Vec<Step>| steps.iter().any(|it| it.text().contains(&cache));
        let mut ways_out = vec![std::mem::take(&mut diagnosis.steps)];
        ways_out.append(&mut diagnosis.alternatives);
        let mut fixes = diagnosis.cure.iter().filter_map(Action::edit);
        let is_cured_in_the_cache = fixes.any(|fix| {
            let mut edits = fix.edits.iter();
            edits.any(|edit| self.is_in_unit_source(&edit.location))
        });

        if is_cured_in_the_cache || ways_out.iter().any(edits_the_cache) {
            ways_out.retain(|steps| !steps.is_empty() && !edits_the_cache(steps));
            ways_out.push(vec![Step::by_hand(format!(
                "at {}, take another release of the unit's source, or change the code in {}",
                source.location,
                source.source.name()
            ))]);
            if is_cured_in_the_cache {
                diagnosis.cure.clear();
            }
            if !diagnosis.cure.iter().any(Action::tries_the_unit_source) {
                let trials = diagnosis
                    .cure
                    .iter()
                    .take_while(|it| it.is_a_trial())
                    .count();
                diagnosis
                    .cure
                    .splice(trials..trials, self.unit_source_trial());
            }
            diagnosis.location = Some(source.location.clone());
        }
        diagnosis.steps = ways_out.remove(0);
        diagnosis.alternatives = ways_out;
        diagnosis
    }
}
