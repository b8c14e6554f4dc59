//! The fixes that write a root's pin.

use super::{Choice, RootProvider};
use crate::edit::Fix;
use crate::rewrite::generated::fix_at_source;
use crate::rewrite::requirements;
use crate::text;
use crate::version::{Constraint, Version};

impl RootProvider<'_> {
    /// Writes a pin into a root that has none.
    pub fn add_pin(&self, constraint: &Constraint) -> Option<Fix> {
        let name_below = match self.requirement.entries.first() {
            Some(entry) => &entry.local_name,
            None => &self.address.name,
        };
        let edits =
            requirements::constrain(self.project.module(), self.address, name_below, constraint)?;
        let mut fix = fix_at_source(Fix::safe("", edits));
        let file = text::path(fix.edits[0].path());
        fix.summary = format!("pinned {} to \"{constraint}\" in {file}", self.address);
        Some(fix)
    }

    /// Writes a pin in the place of whatever the root asks for now.
    pub fn replace_pin(&self, constraint: &Constraint) -> Option<Fix> {
        let Some(first) = self.requirement.own_constraints().next() else {
            return self.add_pin(constraint);
        };
        let edits = self
            .requirement
            .own_constraints()
            .map(|written| requirements::replace_version(written, &constraint.to_string()))
            .collect();
        let summary = format!(
            "moved the pin of {} to \"{constraint}\" at {}",
            self.address, first.location
        );
        Some(fix_at_source(Fix::safe(summary, edits)))
    }

    /// Gives the root's own constraint an upper bound below the majors that cannot run the code.
    pub fn cap_pin(&self) -> Option<Fix> {
        let written = self.requirement.own_constraints().next()?;
        let wanted = self.requirement.constraint();
        self.code_obstacle(&wanted)?;
        let Choice::Pin(pin) = self.choose_by_catalog(&wanted.and(&self.allowed())) else {
            return None;
        };
        let cap = Constraint::below(&Version::new(pin.constraint.lowest()?.major + 1, 0, 0));
        let excludes_what_works = self.working().is_some_and(|version| !cap.allows(version));
        if excludes_what_works || wanted.is_within(&cap) || !self.is_sure_to_fit(&cap) {
            return None;
        }
        let narrowed = written.constraint.and(&cap);
        let summary = format!(
            "narrowed {} to \"{narrowed}\" at {}",
            self.address, written.location
        );
        let edits = vec![requirements::extend_version(written, &cap)];
        Some(fix_at_source(Fix::safe(summary, edits)).because(&pin.why))
    }
}
