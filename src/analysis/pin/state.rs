//! Keeps a pin from taking a root below the major that wrote its state.

use super::RootProvider;
use crate::schema::Compatibility;
use crate::version::Constraint;

impl RootProvider<'_> {
    /// Whether a later major stores one of the code's resources in a format that this one cannot read.
    fn state_format_changes_after(&self, compatibility: &Compatibility, major: u64) -> bool {
        let table = &compatibility.table;
        let blocks = self.project.tree.blocks_of(self.address);
        let mut resources = blocks.iter().filter(|block| block.is("resource"));
        resources.any(|resource| {
            let format_in = |major| table.schema_version(&resource.label(0), major);
            let later_formats = (major + 1..=table.newest().major).filter_map(format_in);
            format_in(major).is_some_and(|own| later_formats.max() > Some(own))
        })
    }

    /// Why the state rules out going down to what a constraint allows.
    pub fn state_obstacle(&self, constraint: &Constraint) -> Option<String> {
        let compatibility = self.compatibility.as_ref()?;
        let major = compatibility.newest_within(constraint)?.major;
        if major >= compatibility.table.newest().major {
            return None;
        }
        let name = &self.address.name;
        let locked = self.project.locked(self.address);
        let is_below_lock = locked.is_some_and(|locked| locked.version.major > major);
        // A module that was not read may hold any resource.
        let is_at_risk = self.state_format_changes_after(compatibility, major)
            || !self.project.tree.is_complete();
        // Without a lock file, the root runs the newest release.
        let must_know = is_below_lock || locked.is_none() && is_at_risk;
        let state = if must_know {
            self.project.state()
        } else {
            self.project.local_state()
        };
        let Some(state) = state else {
            if must_know && self.project.has_unreadable_state() {
                return Some(format!(
                    "the state could not be read, and {name} {major} cannot use it if a newer major wrote it"
                ));
            }
            tracing::debug!(
                provider = name,
                major,
                "no state is known to stand in the way"
            );
            return None;
        };
        let resource = compatibility.unreadable_by(major, state, self.address)?;
        Some(format!(
            "{name} {major} cannot read the state of {}, which a newer major wrote",
            resource.address
        ))
    }
}
