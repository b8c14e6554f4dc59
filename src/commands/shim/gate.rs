//! Which findings stop a run of Terraform. The shim and `heal` both go by this.

use crate::analysis::rules::{
    self, Context, Finding, Scope, denied_module, denied_provider, lock_mismatch,
    missing_lock_file, outside_allowed_modules, outside_allowed_terraform,
    outside_allowed_versions, stale_module_lock, unbounded_module, unpinned_module,
    unpinned_provider, unreadable_file,
};
use crate::config::Loader;
use crate::invocation::Invocation;
use crate::policy::{Level, Mode, Policy, Word};
use crate::report::console;
use crate::repository::{ModuleRequest, Project, Role};
use crate::terraform::{Binary, Runner, core_version};
use crate::terragrunt::{Unit, terragrunt_unit};
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    BeforeInit,
    AfterInit,
    /// Before a `plan` or an `apply`.
    Plan,
}

/// What the rules find at one stage of a run.
pub fn findings(project: &Project, policy: &Policy, role: Role, stage: Stage) -> Vec<Finding> {
    let mut findings = Context::new(project, policy, role, &[]).findings();
    findings.retain(|finding| !is_about_a_leftover(project, finding, stage));
    // In a run the binary itself counts, whatever `required_version` would allow.
    findings.retain(|finding| !finding.is(&outside_allowed_terraform::RULE));
    findings.extend(unit_source_findings(project, policy));
    if !matches!(project.module_lock, Ok(None)) {
        drop_what_the_module_lock_settles(&mut findings);
    }
    if stage != Stage::BeforeInit && policy.mode().value == Mode::Enforce {
        findings.extend(unreadable_file::unread_modules(project));
    }
    if role == Role::Reusable {
        // Only `check` minds the lock file of a module, which none of its callers reads.
        findings.retain(|finding| finding.path != project.lock_path());
    }
    if stage == Stage::BeforeInit {
        findings.retain(|finding| !is_settled_by_init(project, finding));
        if policy.mode().value == Mode::Fix {
            drop_what_module_pins_settle(&mut findings);
        }
    }
    rules::sort_and_merge(&mut findings);
    findings
}

/// The policy's objections to the binary. It is asked for its version only if the policy limits that.
pub fn binary_findings(
    binary: &Binary,
    invocation: &Invocation,
    project: &Project,
    policy: &Policy,
) -> Vec<Finding> {
    let is_off = policy.level(outside_allowed_terraform::RULE.name).value == Level::Off;
    if is_off || !policy.core(binary.tool).is_limited() {
        return Vec::new();
    }
    let version = core_version(&Runner::for_command(binary, project, invocation));
    let version = version.map_err(|error| format!("{error:#}"));
    let mut findings = Scope::new(project, policy).binary_findings(project, version);
    findings.retain(|finding| !finding.is_waived);
    findings
}

/// Whether `get` would fetch a module that the policy stops a run for.
pub fn denies_a_module(project: &Project, policy: &Policy) -> bool {
    let context = Context::new(project, policy, Role::Root, &[]);
    let mut findings = context.findings_of(&denied_module::RULE);
    // A download that calls a denied module may be about to give way to one that does not.
    let mut own_requests = project.module_requests();
    own_requests.retain(ModuleRequest::is_own);
    findings.retain(|finding| {
        let is_about = |request: &ModuleRequest| finding.module.as_ref() == Some(request.source);
        !finding.is_waived && own_requests.iter().any(is_about)
    });
    !stopping(&findings, policy).is_empty()
}

/// Terragrunt's copy does not show where its code came from, but the unit does.
fn unit_source_findings(project: &Project, policy: &Policy) -> Vec<Finding> {
    if project.unit.is_some() || !policy.has_module_blocks() {
        return Vec::new();
    }
    let unit_dir = terragrunt_unit(project.dir());
    let Some(unit) = unit_dir.and_then(|dir| Unit::in_dir(&Loader::default(), &dir)) else {
        return Vec::new();
    };
    let mut findings = Scope::new(project, policy).source_findings(&unit.sources);
    findings.retain(|finding| !finding.is_waived && !finding.is(&unpinned_module::RULE));
    findings
}

/// The lock file may list a provider that the code has left. A run must be able to clear it away.
fn is_about_a_leftover(project: &Project, finding: &Finding, stage: Stage) -> bool {
    let Some(address) = &finding.provider else {
        return false;
    };
    let may_be_unused = project.tree.is_complete() || stage == Stage::BeforeInit;
    may_be_unused && !project.tree.requirements.contains_key(address)
}

/// Whether `init` may change what a finding is about. The look after it decides.
fn is_settled_by_init(project: &Project, finding: &Finding) -> bool {
    let Some(address) = &finding.provider else {
        return finding.is(&missing_lock_file::RULE);
    };
    if finding.is(&lock_mismatch::RULE) {
        let foreign_entry = project
            .lock
            .as_ref()
            .and_then(|lock| lock.foreign_entry(address, project.tool));
        return foreign_entry.is_none();
    }
    let awaits_pin = project
        .tree
        .requirements
        .get(address)
        .is_some_and(|requirement| !requirement.is_pinned());
    finding.is(&outside_allowed_versions::RULE) && awaits_pin && finding.path != project.lock_path()
}

/// A guarded run gets the locked releases or stops, so for it no range or branch can move.
fn drop_what_the_module_lock_settles(findings: &mut Vec<Finding>) {
    // A pin is still how a call gets within what the policy allows.
    let outside = findings
        .iter()
        .filter(|it| it.is(&outside_allowed_modules::RULE));
    let needs_a_pin: Vec<_> = outside.map(|finding| finding.module.clone()).collect();
    findings.retain(|finding| {
        let can_move = finding.is(&unpinned_module::RULE) || finding.is(&unbounded_module::RULE);
        let is_held = can_move && !needs_a_pin.contains(&finding.module);
        !is_held && !finding.is(&stale_module_lock::RULE)
    });
}

/// A registry module gets its pin after `init`, and that pin is within what the policy allows.
fn drop_what_module_pins_settle(findings: &mut Vec<Finding>) {
    let mut pinned_sources = Vec::new();
    for finding in findings.iter() {
        if finding.is(&unpinned_module::RULE) && finding.fix.as_ref().is_some_and(|fix| fix.is_safe)
        {
            pinned_sources.extend(finding.module.clone());
        }
    }
    findings.retain(|finding| {
        let is_about_a_pin =
            finding.is(&unpinned_module::RULE) || finding.is(&outside_allowed_modules::RULE);
        let gets_a_pin = pinned_sources
            .iter()
            .any(|source| finding.module.as_ref() == Some(source));
        !is_about_a_pin || !gets_a_pin
    });
}

pub fn stopping<'f>(findings: &'f [Finding], policy: &Policy) -> Vec<&'f Finding> {
    let stops = |finding: &&Finding| match policy.mode().value {
        Mode::Enforce => true,
        Mode::Fix => !finding.is(&unpinned_provider::RULE) && !finding.is(&unreadable_file::RULE),
        Mode::Warn | Mode::Off => false,
    };
    findings
        .iter()
        .filter(|finding| finding.level == Level::Error)
        .filter(stops)
        .collect()
}

/// Whether a finding is about something that may not even be downloaded or run.
pub fn is_denial(finding: &Finding) -> bool {
    finding.is(&denied_provider::RULE)
        || finding.is(&denied_module::RULE)
        || finding.is(&outside_allowed_terraform::RULE)
}

pub fn show_stop(findings: &[Finding], policy: &Policy, stage: Stage, command: &str) {
    let errors = stopping(findings, policy);
    console::errors(&errors);
    let moment = if stage == Stage::AfterInit {
        "after"
    } else {
        "before"
    };
    let mode = policy.mode();
    console::print_status(&format!(
        "stopped {moment} {command} by {}; the mode is {} ({})",
        text::count(errors.len(), "error"),
        mode.value.word(),
        mode.origin
    ));
}
