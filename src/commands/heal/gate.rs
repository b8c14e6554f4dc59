//! `heal` passes no command that the shim would stop.

use super::Healer;
use crate::analysis::rules::{
    Context, Finding, denied_module, denied_provider, outside_allowed_modules,
    outside_allowed_versions,
};
use crate::commands::shim::gate::{self, Stage};
use crate::invocation::Invocation;
use crate::policy::{Level, Policy};
use crate::repository::{Project, Role};

/// The policy's errors about which providers, modules and versions may be used.
pub(super) fn breaches(project: &Project, policy: &Policy) -> Vec<Finding> {
    let mut findings = Context::new(project, policy, Role::Root, &[]).findings();
    let is_locked_outside = |finding: &Finding| {
        finding.is(&outside_allowed_versions::RULE) && finding.path == project.lock_path()
    };
    let limits = [
        &denied_provider::RULE,
        &denied_module::RULE,
        &outside_allowed_modules::RULE,
    ];
    findings.retain(|finding| {
        let is_a_limit = limits.iter().any(|rule| finding.is(rule));
        finding.level == Level::Error && (is_a_limit || is_locked_outside(finding))
    });
    findings
}

pub(super) fn uses_what_is_denied(project: &Project, policy: &Policy) -> bool {
    breaches(project, policy).iter().any(gate::is_denial)
}

/// The policy's objections to one command.
pub(super) struct Stop {
    findings: Vec<Finding>,
    stage: Stage,
    command: String,
}

impl Healer<'_> {
    /// What keeps a command from starting. An `init` or a `validate` may go ahead in spite of an
    /// error that a cure could remove, but never to fetch or run what is denied.
    pub(super) fn stop_before(&self, command: &Invocation) -> Option<Stop> {
        if command.plans() {
            return self.stop_at(Stage::Plan, command);
        }
        let mut stop = self.stop_at(Stage::BeforeInit, command)?;
        stop.findings.retain(gate::is_denial);
        if stop.findings.is_empty() {
            return None;
        }
        Some(stop)
    }

    pub(super) fn stop_at(&self, stage: Stage, command: &Invocation) -> Option<Stop> {
        let project: Project = self.project();
        let role = self.policy.role_of(&project, self.last_goal().plans());
        let mut findings = gate::findings(&project, &self.policy, role, stage);
        findings.extend_from_slice(&self.binary_findings);
        let errors = gate::stopping(&findings, &self.policy);
        if errors.is_empty() {
            return None;
        }
        Some(Stop {
            findings: errors.into_iter().cloned().collect(),
            stage,
            command: command.command.clone(),
        })
    }

    pub(super) fn show_stop(&mut self, stop: Stop) {
        gate::show_stop(&stop.findings, &self.policy, stop.stage, &stop.command);
        self.report.findings = stop.findings;
    }
}
