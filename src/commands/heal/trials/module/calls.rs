//! The calls that move together: those that ask for the same release of one package.

use anyhow::{Context, Result};

use crate::analysis::diagnose::Action;
use crate::commands::heal::trials::replacements;
use crate::config::RemoteCall;
use crate::edit::{Fix, PendingEdits};
use crate::repository::{ModuleRequest, Project};
use crate::rewrite::module_call;
use crate::terraform::Replacement;
use crate::version::Constraint;
use crate::version::ModuleRelease;

/// Never empty.
pub struct Calls<'a>(Vec<RemoteCall<'a>>);

impl<'a> Calls<'a> {
    /// The call, and the user's other calls that are like it.
    pub fn like(project: &'a Project, call: RemoteCall<'a>) -> Self {
        let package = call.source.identity(project.tool);
        let is_alike = |other: &RemoteCall| {
            other.is_own()
                && other.key() != call.key()
                && other.source.identity(project.tool) == package
                && other.wanted() == call.wanted()
        };
        let mut calls = vec![call];
        calls.extend(project.tree.remote_calls().filter(is_alike));
        Self(calls)
    }

    pub fn first(&self) -> RemoteCall<'a> {
        self.0[0]
    }

    pub fn keys(&self) -> Vec<String> {
        self.0.iter().map(RemoteCall::key).collect()
    }

    /// A call that works on the release in use may not work on another, so it stays where it is.
    pub fn keep_those_that_fail(&mut self, failing_keys: &[String]) {
        let first = self.first().key();
        self.0
            .retain(|call| call.key() == first || failing_keys.contains(&call.key()));
    }

    /// What they allow now. A branch allows everything.
    pub fn own_range(&self) -> Constraint {
        self.first().wanted().constraint().unwrap_or_default()
    }

    pub fn moves_to(&self, release: &ModuleRelease, pin: &Constraint) -> Result<Vec<Fix>> {
        let target = match &release.tag {
            Some(tag) => tag.name.clone(),
            None => format!("\"{pin}\""),
        };
        let mut fixes = Vec::new();
        for call in &self.0 {
            let name = call.name();
            let edits = module_call::set_release(&ModuleRequest::from(*call), release, pin)
                .with_context(|| format!("cannot write the release of {name}"))?;
            let summary = format!("pinned {name} to {target} at {}", call.location());
            fixes.push(Fix::safe(summary, edits));
        }
        Ok(fixes)
    }

    /// The files of a scratch copy in which the calls get one release.
    pub fn files_for(&self, release: &ModuleRelease) -> Result<Vec<Replacement>> {
        let mut pending = PendingEdits::default();
        pending.apply(&self.moves_to(release, &Constraint::exactly(&release.version))?)?;
        Ok(replacements(&pending))
    }

    /// Terraform keeps a download that its record says is allowed, and that record can be wrong.
    pub fn refetch(&self) -> Vec<Action> {
        let mut actions: Vec<Action> = self.keys().into_iter().map(Action::Refetch).collect();
        actions.push(Action::Init);
        actions
    }
}
