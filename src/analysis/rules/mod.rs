//! The rules. Each is a pure function of the facts, in one file with its page.

mod finding;

use std::cell::OnceCell;

pub use finding::{Finding, sort_and_merge};

use crate::analysis::pin::RootProvider;
use crate::model::{Project, Role};
use crate::policy::{Level, Policy, ProviderPattern, Waiver};

pub struct Rule {
    pub name: &'static str,
    pub summary: &'static str,
    /// Markdown: an example, why it matters and how to fix it.
    pub page: &'static str,
    check: fn(&Context) -> Vec<Finding>,
}

pub mod archived_provider;
pub mod conflicting_constraints;
pub mod denied_provider;
pub mod incompatible_major;
pub mod legacy_collection_call;
pub mod legacy_provider_version;
pub mod lock_mismatch;
pub mod missing_lock_file;
pub mod missing_source;
pub mod module_boundary;
pub mod moved_provider;
pub mod outside_allowed_versions;
pub mod quoted_reference;
pub mod quoted_type;
pub mod unbounded_provider;
pub mod undeclared_provider;
pub mod unpinned_module;
pub mod unpinned_provider;
pub mod unpinned_terraform;
pub mod unreadable_file;
pub mod unused_provider;

pub static ALL: [&Rule; 21] = [
    &archived_provider::RULE,
    &conflicting_constraints::RULE,
    &denied_provider::RULE,
    &incompatible_major::RULE,
    &legacy_collection_call::RULE,
    &legacy_provider_version::RULE,
    &lock_mismatch::RULE,
    &missing_lock_file::RULE,
    &missing_source::RULE,
    &module_boundary::RULE,
    &moved_provider::RULE,
    &outside_allowed_versions::RULE,
    &quoted_reference::RULE,
    &quoted_type::RULE,
    &unbounded_provider::RULE,
    &undeclared_provider::RULE,
    &unpinned_module::RULE,
    &unpinned_provider::RULE,
    &unpinned_terraform::RULE,
    &unreadable_file::RULE,
    &unused_provider::RULE,
];

pub fn named(name: &str) -> Option<&'static Rule> {
    ALL.into_iter().find(|rule| rule.name == name)
}

/// One module, and how it is to be checked.
pub struct Context<'a> {
    pub project: &'a Project,
    pub policy: &'a Policy,
    pub role: Role,
    /// The other modules in sight that call this one, at any depth.
    pub callers: &'a [&'a Project],
    providers: OnceCell<Vec<RootProvider<'a>>>,
}

impl<'a> Context<'a> {
    pub fn new(
        project: &'a Project,
        policy: &'a Policy,
        role: Role,
        callers: &'a [&'a Project],
    ) -> Self {
        Self {
            project,
            policy,
            role,
            callers,
            providers: OnceCell::new(),
        }
    }

    /// Every provider that the tree needs.
    pub fn providers(&self) -> impl Iterator<Item = &RootProvider<'a>> {
        let all = || {
            self.project
                .tree
                .requirements
                .keys()
                .filter_map(|address| RootProvider::new(self.project, self.policy, address))
                .collect()
        };
        self.providers.get_or_init(all).iter()
    }

    /// The same, but none for a reusable module.
    fn root_providers(&self) -> impl Iterator<Item = &RootProvider<'a>> {
        self.providers().filter(|_| self.role == Role::Root)
    }

    fn covers(&self, waiver: &Waiver, finding: &Finding) -> bool {
        let locations = [
            self.project.governed_dir(),
            &finding.path,
            finding.path.parent().unwrap_or(&finding.path),
        ];
        let names_provider = |pattern: &ProviderPattern| {
            finding
                .provider
                .as_ref()
                .is_some_and(|address| pattern.matches(address, self.project.tool))
        };
        waiver.rule == finding.rule
            && waiver
                .paths
                .as_ref()
                .is_none_or(|paths| locations.iter().any(|location| paths.contain(location)))
            && waiver
                .providers
                .as_ref()
                .is_none_or(|patterns| patterns.iter().any(names_provider))
    }

    /// What the rules find that the policy neither turns off nor waives.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for rule in ALL {
            let level = self.policy.level(rule.name).value;
            if level == Level::Off {
                continue;
            }
            for finding in (rule.check)(self) {
                let mut finding = Finding {
                    rule: rule.name,
                    level,
                    ..finding
                };
                match self
                    .policy
                    .waivers()
                    .filter(|waiver| self.covers(waiver, &finding))
                    .max_by_key(|waiver| waiver.until)
                {
                    Some(waiver) if !waiver.has_expired() => continue,
                    Some(waiver) => finding.notes.push(format!(
                        "the waiver at {} expired after {}",
                        waiver.location, waiver.until
                    )),
                    None => {}
                }
                findings.push(finding);
            }
        }
        findings
    }
}
