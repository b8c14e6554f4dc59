//! The rules. Each is a pure function of the facts, in one file with its page.

mod context;
mod core_facts;
mod failing_now;
mod finding;
mod missing_output;
mod unit_inputs;
mod waivers;

pub use context::{Context, Scope, stack_findings};
pub use core_facts::terragrunt_constraint;
pub use finding::{Finding, sort_and_merge};

use crate::policy::Policy;
use crate::repository::{ModuleRequest, Project};
use crate::text;

pub struct Rule {
    pub name: &'static str,
    pub summary: &'static str,
    /// Markdown: an example, why it matters and how to fix it.
    pub page: &'static str,
    check: fn(&Context) -> Vec<Finding>,
}

pub mod archived_provider;
pub mod broken_call;
pub mod conflicting_constraints;
pub mod conflicting_terraform;
pub mod denied_module;
pub mod denied_provider;
pub mod incompatible_major;
pub mod invalid_lock;
pub mod legacy_collection_call;
pub mod legacy_provider_version;
pub mod lock_mismatch;
pub mod missing_lock_file;
pub mod missing_module_lock;
pub mod missing_source;
pub mod module_boundary;
pub mod moved_provider;
pub mod outgrown_provider;
pub mod outgrown_terraform;
pub mod outside_allowed_modules;
pub mod outside_allowed_terraform;
pub mod outside_allowed_versions;
pub mod quoted_reference;
pub mod quoted_type;
pub mod removed_feature;
pub mod stale_module_lock;
pub mod unbounded_module;
pub mod unbounded_provider;
pub mod undeclared_provider;
pub mod unpinned_module;
pub mod unpinned_provider;
pub mod unpinned_terraform;
pub mod unreadable_file;
pub mod unused_provider;
pub mod unused_waiver;

pub static ALL: &[&Rule] = &[
    &archived_provider::RULE,
    &broken_call::RULE,
    &conflicting_constraints::RULE,
    &conflicting_terraform::RULE,
    &denied_module::RULE,
    &denied_provider::RULE,
    &incompatible_major::RULE,
    &invalid_lock::RULE,
    &legacy_collection_call::RULE,
    &legacy_provider_version::RULE,
    &lock_mismatch::RULE,
    &missing_lock_file::RULE,
    &missing_source::RULE,
    &missing_module_lock::RULE,
    &module_boundary::RULE,
    &moved_provider::RULE,
    &outgrown_provider::RULE,
    &outgrown_terraform::RULE,
    &outside_allowed_modules::RULE,
    &outside_allowed_terraform::RULE,
    &outside_allowed_versions::RULE,
    &quoted_reference::RULE,
    &quoted_type::RULE,
    &removed_feature::RULE,
    &stale_module_lock::RULE,
    &unbounded_module::RULE,
    &unbounded_provider::RULE,
    &undeclared_provider::RULE,
    &unpinned_module::RULE,
    &unpinned_provider::RULE,
    &unpinned_terraform::RULE,
    &unreadable_file::RULE,
    &unused_provider::RULE,
    &unused_waiver::RULE,
];

/// Where their level is the default one, `check` fails on what these find if Terraform is sure to.
static FAIL_WHERE_TERRAFORM_WOULD: &[&Rule] = &[
    &broken_call::RULE,
    &conflicting_constraints::RULE,
    &conflicting_terraform::RULE,
    &incompatible_major::RULE,
    &invalid_lock::RULE,
    &legacy_collection_call::RULE,
    &lock_mismatch::RULE,
    &module_boundary::RULE,
    &outgrown_terraform::RULE,
    &quoted_type::RULE,
    &removed_feature::RULE,
];

/// These tell what a run will do. In a run, Terraform itself tells it, so the shim leaves them out.
static ONLY_FOR_CHECK: &[&Rule] = &[
    &broken_call::RULE,
    &conflicting_terraform::RULE,
    &invalid_lock::RULE,
    &outgrown_provider::RULE,
    &outgrown_terraform::RULE,
    &removed_feature::RULE,
];

impl Rule {
    fn is_among(&self, rules: &[&Rule]) -> bool {
        rules.iter().any(|rule| rule.name == self.name)
    }

    /// Whether `check` turns a warning into an error where Terraform is sure to reject the code.
    pub fn fails_where_terraform_would(&self, policy: &Policy) -> bool {
        self.is_among(FAIL_WHERE_TERRAFORM_WOULD) && policy.has_default_level(self.name)
    }
}

pub fn named(name: &str) -> Option<&'static Rule> {
    ALL.iter().copied().find(|rule| rule.name == name)
}

/// A finding about a remote module, at a place that the user can edit.
fn module_finding(request: &ModuleRequest, message: String) -> Finding {
    let finding =
        Finding::new(request.editable_location().clone(), message).about_module(request.source);
    if request.is_own() {
        return finding;
    }
    finding.with_notes([format!(
        "a downloaded module makes this call ({})",
        request.location
    )])
}

/// A finding in a unit's source would not show whose it is.
fn unit_note(project: &Project) -> Option<String> {
    if project.module().dir() == project.dir() {
        return None;
    }
    Some(format!(
        "this is the root module of the Terragrunt unit {}",
        text::path(project.dir())
    ))
}
