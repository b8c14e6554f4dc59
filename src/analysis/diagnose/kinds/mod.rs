//! The kinds of diagnosis. Each is a pure function of an error and the facts, in one file with its page.

pub mod checksum_mismatch;
pub mod code_too_new;
pub mod conflicting_constraints;
pub mod core_version;
pub mod destroyed_after_move;
pub mod failure_after_move;
pub mod foreign_lock;
pub mod helm_set_comma;
pub mod helm_set_list;
pub mod incompatible_major;
pub mod incompatible_module;
pub mod incompatible_source;
pub mod legacy_address;
pub mod legacy_collection_call;
pub mod lock_behind;
pub mod lock_lacks_provider;
pub mod lock_merge_conflict;
pub mod locked_release_gone;
pub mod malformed_lock;
pub mod missing_source;
pub mod misspelt_provider;
pub mod module_boundary;
pub mod module_ref_gone;
pub mod moved_provider;
pub mod no_build;
pub mod no_matching_release;
pub mod not_initialised;
pub mod provider_block_removed;
pub mod provider_only_in_state;
pub mod provider_unavailable;
pub mod quoted_reference;
pub mod quoted_type;
pub mod read_only_lock;
pub mod release_files_gone;
pub mod removed_feature;
pub mod saved_plan;
pub mod stale_module;
pub mod stale_plugins;
pub mod state_from_newer_core;
pub mod state_from_newer_provider;
pub mod unknown_major;
pub mod unreadable_state;

use super::{Commands, Diagnosis, FailureContext};
use crate::config::ProviderAddress;
use crate::diagnostic::Diagnostic;

pub struct Kind {
    /// The name in the JSON report.
    pub name: &'static str,
    /// Terraform's words, by which a reader finds the page.
    pub errors: &'static [&'static str],
    /// Markdown: the cause and the cure.
    pub page: &'static str,
    pub heal: Heal,
    pub(super) check: Check,
    /// What can be said from the error alone, when the project is not at hand.
    pub(super) check_log: Option<fn(&Commands, &Diagnostic) -> Option<Diagnosis>>,
}

/// Whether `tfguard heal` carries out the cure.
#[derive(Clone, Copy)]
pub enum Heal {
    Yes,
    /// In part, or on a condition, as in "for data sources".
    Only(&'static str),
    /// A person must decide.
    No,
}

/// Gives a diagnosis only if the facts confirm the cause: no advice beats wrong advice.
#[derive(Clone, Copy)]
pub(super) enum Check {
    Error(fn(&FailureContext, &Diagnostic) -> Option<Diagnosis>),
    /// For an error that can list several providers.
    EachProvider(fn(&FailureContext, &Diagnostic, &ProviderAddress) -> Option<Diagnosis>),
}

pub fn named(name: &str) -> Option<&'static Kind> {
    ALL.iter().copied().find(|kind| kind.name == name)
}

/// The first kind that has something to say about an error speaks for it.
pub static ALL: &[&Kind] = &[
    &destroyed_after_move::KIND,
    &saved_plan::KIND,
    &lock_merge_conflict::KIND,
    &malformed_lock::KIND,
    &foreign_lock::KIND,
    &stale_module::KIND,
    &module_ref_gone::KIND,
    &conflicting_constraints::KIND,
    &lock_behind::KIND,
    &locked_release_gone::KIND,
    &release_files_gone::KIND,
    &no_matching_release::KIND,
    &moved_provider::KIND,
    &misspelt_provider::KIND,
    &missing_source::KIND,
    &legacy_address::KIND,
    &provider_unavailable::KIND,
    &no_build::KIND,
    &checksum_mismatch::KIND,
    &read_only_lock::KIND,
    &stale_plugins::KIND,
    &lock_lacks_provider::KIND,
    &provider_only_in_state::KIND,
    &not_initialised::KIND,
    &core_version::KIND,
    &code_too_new::KIND,
    &removed_feature::KIND,
    &state_from_newer_core::KIND,
    &state_from_newer_provider::KIND,
    &unreadable_state::KIND,
    &provider_block_removed::KIND,
    &quoted_type::KIND,
    &legacy_collection_call::KIND,
    &module_boundary::KIND,
    &quoted_reference::KIND,
    &helm_set_list::KIND,
    &helm_set_comma::KIND,
    &failure_after_move::KIND,
    &incompatible_module::KIND,
    &incompatible_major::KIND,
    &unknown_major::KIND,
    &incompatible_source::KIND,
];
