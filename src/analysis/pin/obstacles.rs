//! What keeps a root off a version: its code, or its state.

use super::RootProvider;
use crate::config::ModuleId;
use crate::schema::Usage;
use crate::version::{Constraint, Version};

impl RootProvider<'_> {
    pub fn evidence(&self, usage: &Usage, version: &Version) -> String {
        let clash = usage.clash_with(&self.address.name, version);
        if usage.node == ModuleId::TOP {
            return format!("{} uses {clash}", usage.location);
        }
        let module = self.project.tree[usage.node].name();
        format!("{module} ({}) uses {clash}", usage.location)
    }

    /// The first code that the newest version under a constraint rejects, with that version.
    fn first_rejected(&self, constraint: &Constraint) -> Option<(&Usage, Version)> {
        let compatibility = self.compatibility.as_ref()?;
        let newest = compatibility.newest_within(constraint)?;
        let usage = compatibility.rejected_by(&newest).next()?;
        Some((usage, newest))
    }

    pub(super) fn code_obstacle(&self, constraint: &Constraint) -> Option<String> {
        let (usage, newest) = self.first_rejected(constraint)?;
        Some(self.evidence(usage, &newest))
    }

    /// Why no major within a limit runs the code: what the newest rejects, and then what the major
    /// that accepts that rejects.
    pub fn deadlock(&self, limit: &Constraint) -> Vec<String> {
        let Some((usage, newest)) = self.first_rejected(limit) else {
            return Vec::new();
        };
        let mut obstacles = vec![self.evidence(usage, &newest)];
        if let Some(older) = usage.last_accepted_before(&newest) {
            obstacles.extend(self.code_obstacle(&Constraint::major(older.major)));
        }
        obstacles
    }
}
