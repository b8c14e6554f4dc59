//! A root's workspaces share its code and its lock file, so a move is judged in each of them.

use anyhow::Result;

use super::verdict::new_among;
use super::{Comparison, NotPlanned, PlanVerdict, RootPlans};
use crate::terraform::ScratchCopy;

/// A team may keep a workspace for each of hundreds of branches. Those beyond this are only named.
const MAX_OTHER_WORKSPACES: usize = 12;

impl RootPlans {
    /// Judges the move that `after` holds. `set_up_before` gives a copy of the root as it is.
    pub fn judge(
        &self,
        after: &ScratchCopy,
        is_rewritten: bool,
        set_up_before: &dyn Fn() -> Result<ScratchCopy>,
    ) -> Result<PlanVerdict> {
        let mut verdict = self.judge_in_this_workspace(after, is_rewritten, set_up_before)?;
        if !verdict.allows_other_plans() {
            return Ok(verdict);
        }
        for other in self.others()? {
            let name = other.workspace.as_deref().unwrap_or_default();
            if !other.may_hold_resources()? {
                verdict.count_as_planned(name);
                continue;
            }
            match other.judge_in_this_workspace(after, is_rewritten, set_up_before)? {
                PlanVerdict::Fails(mut failure) => {
                    failure.workspace = Some(name.into());
                    return Ok(PlanVerdict::Fails(failure));
                }
                // The user's variables may be another workspace's. Only two plans cancel that out.
                PlanVerdict::Compared(it) if !it.lacks_before => verdict.add(it, name),
                PlanVerdict::Compared(_) | PlanVerdict::NotPlanned { .. } => {
                    verdict.count_as_unplanned(name);
                }
            }
        }
        Ok(verdict)
    }

    fn others(&self) -> Result<&[RootPlans]> {
        let snapshot = self.snapshot()?.as_ref().ok();
        let snapshot = snapshot.filter(|it| !it.is_of_a_named_workspace());
        let names = snapshot.iter().flat_map(|it| &it.other_workspaces);
        let plans_in = |name: &String| RootPlans {
            workspace: Some(name.clone()),
            ..RootPlans::new(
                self.run.clone(),
                self.root.clone(),
                self.provider_blocks.clone(),
            )
        };
        let all = || names.take(MAX_OTHER_WORKSPACES).map(plans_in).collect();
        Ok(self.others.get_or_init(all))
    }

    fn may_hold_resources(&self) -> Result<bool> {
        let snapshot = self.snapshot()?.as_ref();
        Ok(snapshot.ok().is_none_or(|it| it.resource_count > 0))
    }
}

impl PlanVerdict {
    /// Whether the root can be planned at all, so that another workspace may show more.
    fn allows_other_plans(&self) -> bool {
        match self {
            Self::Compared(_) => true,
            Self::NotPlanned { reason, .. } => matches!(reason, NotPlanned::NothingExists { .. }),
            Self::Fails(_) => false,
        }
    }

    fn unplanned_workspaces(&mut self) -> Option<&mut Vec<String>> {
        match self {
            Self::Compared(comparison) => Some(&mut comparison.other_workspaces),
            Self::NotPlanned {
                reason: NotPlanned::NothingExists { other_workspaces },
                ..
            } => Some(other_workspaces),
            _ => None,
        }
    }

    fn count_as_planned(&mut self, workspace: &str) {
        if let Some(names) = self.unplanned_workspaces() {
            names.retain(|name| name != workspace);
        }
    }

    fn count_as_unplanned(&mut self, workspace: &str) {
        if let Some(names) = self.unplanned_workspaces() {
            names.retain(|name| name != workspace);
            names.push(workspace.into());
        }
    }

    fn add(&mut self, other: Comparison, workspace: &str) {
        self.count_as_planned(workspace);
        let mut all = match self {
            Self::Compared(comparison) => std::mem::take(comparison),
            _ => Comparison {
                other_workspaces: self.unplanned_workspaces().cloned().unwrap_or_default(),
                ..Comparison::default()
            },
        };
        // A module's move is mended by the plan that shows its changes.
        if all.difference.changes.is_empty() {
            all.after = other.after;
        }
        all.difference.add_of_workspace(other.difference, workspace);
        all.warnings
            .extend(new_among(&other.warnings, &all.warnings));
        all.resource_count += other.resource_count;
        all.is_targeted |= other.is_targeted;
        *self = Self::Compared(all);
    }
}
