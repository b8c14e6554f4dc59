//! What stands between a root and the next major of a provider, as far as files can tell.

use crate::analysis::pin::RootProvider;
use crate::config::ModuleId;
use crate::version::{Constraint, Version, next_breaking};

#[derive(Default)]
pub struct NextMajor {
    /// Each names its place, so that roots which share a module share its obstacles.
    pub obstacles: Vec<String>,
    /// All the code was read, and the built-in table knows that major.
    pub is_code_checked: bool,
}

impl NextMajor {
    /// `provider` is `None` if only the lock file names it. The root's own pin is no obstacle, as
    /// `upgrade` moves it.
    pub(super) fn find(provider: Option<&RootProvider>, in_use: &Version) -> Self {
        let Some(provider) = provider else {
            return Self::default();
        };
        let start = next_breaking(in_use);
        let series = Constraint::at_least(&start).and(&Constraint::below(&next_breaking(&start)));
        let mut next = Self::default();

        if let Some(compatibility) = &provider.compatibility
            && start.major > in_use.major
            && start.major <= compatibility.table.newest().major
            && let Some(newest) = series.highest()
        {
            next.is_code_checked = provider.project.tree.is_complete();
            for usage in compatibility.rejected_by(&newest) {
                let clash = usage.clash_with(&provider.address.name, &newest);
                next.obstacles.push(format!("{}: {clash}", usage.location));
            }
        }
        for written in &provider.requirement.constraints {
            if written.module != ModuleId::TOP && !written.constraint.overlaps(&series) {
                next.obstacles.push(format!(
                    "{}: a module asks for \"{}\"",
                    written.location, written.constraint
                ));
            }
        }
        for allow in provider.terms().allowances() {
            if !allow.value.overlaps(&series) {
                next.obstacles.push(format!(
                    "{}: the policy allows only \"{}\"",
                    allow.origin, allow.value
                ));
            }
        }
        next
    }
}
