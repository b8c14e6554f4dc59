//! What an error says. This is the one place that knows Terraform's and OpenTofu's wording.

use super::Diagnostic;
use super::{ErrorKind, LockField, SchemaFault};
use crate::config::LOCK_FILE;
use crate::text::pattern;
use crate::version::{Constraint, parse_version};

/// How each summary starts.
const SCHEMA_FAULTS: [(&str, SchemaFault); 11] = [
    ("Unsupported argument", SchemaFault::UnknownArgument),
    (
        "Extraneous JSON object property",
        SchemaFault::UnknownArgument,
    ),
    ("Invalid or unknown key", SchemaFault::UnknownArgument),
    ("Unsupported block type", SchemaFault::UnknownBlock),
    ("Unsupported attribute", SchemaFault::UnknownAttribute),
    ("Invalid resource type", SchemaFault::UnknownType),
    ("Invalid data source", SchemaFault::UnknownType),
    ("Invalid ephemeral resource", SchemaFault::UnknownType),
    (
        "Invalid Configuration for Read-Only Attribute",
        SchemaFault::ReadOnly,
    ),
    ("Value for unconfigurable attribute", SchemaFault::ReadOnly),
    ("Computed attributes cannot be set", SchemaFault::ReadOnly),
];

const BAD_VALUE_SUMMARIES: [&str; 6] = [
    "Invalid",
    "Incorrect",
    "Inconsistent conditional",
    "Iteration over",
    "Error in function",
    "Reference to undeclared module",
];

/// One error can hold several phrases, so the order matters: the first that fits wins.
pub(super) fn classify(error: &Diagnostic) -> ErrorKind {
    about_the_lock(error)
        .or_else(|| about_fetching_a_module(error))
        .or_else(|| about_selection(error))
        .or_else(|| about_installation(error))
        .or_else(|| about_the_core(error))
        .or_else(|| about_the_state(error))
        .or_else(|| about_a_resources_state(error))
        .or_else(|| about_the_plan(error))
        .or_else(|| about_helm(error))
        .or_else(|| about_the_code(error))
        .unwrap_or_default()
}

fn captured(error: &Diagnostic, pattern: &regex::Regex) -> Option<String> {
    error.capture(pattern).map(String::from)
}

fn about_the_lock(error: &Diagnostic) -> Option<ErrorKind> {
    if error.says_any(&[
        "plan file was created with a different set of external dependency",
        "with the configuration in the saved plan",
    ]) {
        return Some(ErrorKind::SavedPlanOutdated);
    }
    if error.says("Provider dependency changes detected") {
        return Some(ErrorKind::ReadOnlyLock);
    }
    let points_into_lock = matches!(&error.location, Some((file, _)) if file.ends_with(LOCK_FILE));
    if !points_into_lock && !error.says("read dependency lock file") {
        return None;
    }
    let field = if error.says("recorded version constraints") {
        LockField::Constraints
    } else if error.says("selected version number") {
        LockField::Version
    } else {
        return Some(ErrorKind::UnreadableLock);
    };
    let normal_form = captured(error, pattern!(r#"normalized form: "([^"]*)""#));
    Some(ErrorKind::MisspeltLockField { field, normal_form })
}

fn about_fetching_a_module(error: &Diagnostic) -> Option<ErrorKind> {
    let missing_folder = pattern!(
        r"^(?:Unreadable module (?:sub)?directory|Module subdirectory not found|Failed to expand subdir globs)"
    );
    if missing_folder.is_match(&error.summary) {
        return Some(ErrorKind::MissingModuleFolder);
    }
    let from_the_source = pattern!(
        r"^(?:Failed to download module|Module not found|(?:Error accessing|Invalid response from) remote module registry)"
    );
    if !from_the_source.is_match(&error.summary) {
        return None;
    }
    if error.says_any(&[
        "invalid ref",
        "did not match any file",
        "not found in upstream",
    ]) {
        return Some(ErrorKind::RefNotFound);
    }
    if pattern!(r#"response code: (?:404|410)|version "[^"]+" not found"#).is_match(&error.text) {
        return Some(ErrorKind::ModuleFilesGone);
    }
    Some(ErrorKind::ModuleSourceFailed)
}

fn constraint_in(error: &Diagnostic) -> Option<Constraint> {
    let written = pattern!(r#"constraints? "?((?:[<>=!~]* ?[0-9][\w.+-]*(?:, )?)+)"#);
    Constraint::parse(error.capture(written)?).ok()
}

fn about_selection(error: &Diagnostic) -> Option<ErrorKind> {
    if error.says_any(&[
        "does not match configured version constraint",
        "doesn't match the updated version constraints",
    ]) {
        let wanted = constraint_in(error);
        return Some(ErrorKind::LockExcluded { wanted });
    }
    if error.says("previously-selected version") && error.says("is no longer available") {
        return Some(ErrorKind::LockedReleaseGone);
    }
    if error.says("no available releases match") {
        let wanted = constraint_in(error);
        return Some(ErrorKind::NoMatchingRelease { wanted });
    }
    if error.says_any(&[
        "was not found in any of the search locations",
        "does not have a provider named",
    ]) {
        let suggestion = captured(error, pattern!(r"Did you intend to use ([^ ?]+)\?"));
        return Some(ErrorKind::ProviderNotFound { suggestion });
    }
    let no_build = pattern!(r"does not have a package available for your current platform, (\w+)");
    if let Some(platform) = captured(error, no_build) {
        let version = error.capture(pattern!(r" v([0-9]\S*) does not have"));
        let version = version.and_then(parse_version);
        return Some(ErrorKind::NoBuild { platform, version });
    }
    if error.says("Incompatible provider version") && error.says("is not compatible with") {
        return Some(ErrorKind::IncompatibleProtocol);
    }
    None
}

fn about_installation(error: &Diagnostic) -> Option<ErrorKind> {
    let gone = pattern!(
        r"Error while installing \S+ v([0-9][\w.+-]*\w): .*(?:404 Not Found|410 Gone|response code: (?:404|410))"
    );
    if let Some(version) = error.capture(gone).and_then(parse_version) {
        return Some(ErrorKind::ReleaseFilesGone { version });
    }
    if error.says("doesn't match any of the checksums") {
        return Some(ErrorKind::ChecksumMismatch);
    }
    if error.says_any(&[
        "there is no package for",
        "does not match any of the checksums recorded",
        "missing or corrupted provider plugins",
    ]) {
        return Some(ErrorKind::PluginNotInstalled);
    }
    if error.says("no version is selected") {
        return Some(ErrorKind::ProviderNotLocked);
    }
    if error.says_any(&["but that provider isn't available", "unavailable provider"]) {
        return Some(ErrorKind::ProviderNotLoaded);
    }
    if error.says_any(&[
        "Module not installed",
        "Module source has changed",
        "Module version requirements have changed",
        "Initial configuration of the requested backend",
    ]) {
        return Some(ErrorKind::NeedsInit);
    }
    None
}

fn about_the_core(error: &Diagnostic) -> Option<ErrorKind> {
    let refusal = pattern!(
        r"(?:does not support|module is not compatible with) (?:Terraform|OpenTofu) (?:version |v)([0-9][\w.+-]*\w)"
    );
    let running = parse_version(error.capture(refusal)?)?;
    Some(ErrorKind::UnsupportedCore { running })
}

fn about_the_state(error: &Diagnostic) -> Option<ErrorKind> {
    let named_writer =
        pattern!(r"(?:was created|was written) by (?:Terraform|OpenTofu) v?([0-9][\w.+-]*\w)");
    let writer = error.capture(named_writer).and_then(parse_version);
    // Without a writer, an unknown format is more likely a damaged file.
    let has_newer_format = error.says("The state file uses format version") && writer.is_some();
    let phrases = [
        "which is newer than current",
        "unsupported checkable object kind",
    ];
    if has_newer_format || error.says_any(&phrases) {
        return Some(ErrorKind::StateFromNewerCore { writer });
    }
    let legacy = pattern!(r#"refers to the unqualified provider "([\w-]+)""#);
    if let Some(name) = captured(error, legacy) {
        return Some(ErrorKind::LegacyProviderAddress { name });
    }
    let newer = pattern!(r"The current state of (.+?) was created by a newer provider version");
    if let Some(instance) = captured(error, newer) {
        return Some(ErrorKind::StateFromNewerProvider { instance });
    }
    let orphan = pattern!(
        r"\(orphan\) its original provider configuration at ((?:module\.[\w-]+\.)*module\.[\w-]+)\.provider"
    );
    let module = captured(error, orphan)?;
    Some(ErrorKind::ProviderBlockGone { module })
}

fn about_a_resources_state(error: &Diagnostic) -> Option<ErrorKind> {
    if error.says("failed to decode identity") {
        return Some(ErrorKind::UnknownIdentity);
    }
    let named = [
        pattern!(r"no schema available for (.+?) while reading state"),
        pattern!(r#"Error decoding "?(.+?)"?(?: from (?:previous|prior) state)?: "#),
        pattern!(r"Instance (.+?) data could not be decoded from the state"),
    ];
    let instance = named.into_iter().find_map(|it| captured(error, it));
    // Providers on the old plugin SDK pass on what their decoder says, and no more.
    let unnamed = pattern!(
        r#"^(?:Unable to (?:Read Previously Saved State|Upgrade Resource State)|missing expected [{\[]|unsupported attribute ")"#
    );
    if instance.is_none() && !unnamed.is_match(&error.summary) {
        return None;
    }
    Some(ErrorKind::UnreadableState {
        instance: instance.map(|quoted| quoted.replace("\\\"", "\"")),
        may_be_too_old: error.summary.starts_with("Unable to Upgrade"),
    })
}

fn about_the_plan(error: &Diagnostic) -> Option<ErrorKind> {
    let name = captured(
        error,
        pattern!(r"The terraform-provider-([a-z0-9-]+)\S* plugin crashed"),
    );
    if name.is_some() || error.summary.starts_with("Plugin did not respond") {
        return Some(ErrorKind::PluginCrashed { name });
    }
    if pattern!(r"^Provider (?:produced|returned) ").is_match(&error.summary) {
        return Some(ErrorKind::ProviderContradictsItself);
    }
    let protected =
        pattern!(r"Resource (?:instance )?(.+?) has (?:lifecycle\.)?prevent_destroy set");
    let instance = captured(error, protected)?;
    Some(ErrorKind::DestroyPrevented { instance })
}

impl Diagnostic {
    /// Whether it reads as the fault of the network, the credentials or a missing value.
    pub fn is_about_the_surroundings(&self) -> bool {
        let surroundings = pattern!(
            r"(?ix-u) connection\ (?:refused|reset) | no\ such\ host | timeout | deadline\ exceeded
            | x509: | credential | expired | unauthori[sz]ed | authenticat(?:e|ion)\ | access\ ?denied
            | forbidden | permission | \b(?:40[13]|429|50[234])\b | throttl | rate\ limit | quota
            | state\ lock | already\ ?exists | no\ value\ for\ required\ variable"
        );
        surroundings.is_match(&self.text)
    }

    /// Whether no plan shows it.
    pub fn needs_an_apply(&self) -> bool {
        let applying = pattern!(
            r"after apply|final plan|^(?:[Ee]rror:? )?(?i-u:creating|updating|deleting|modifying|waiting for) "
        );
        applying.is_match(&self.summary)
    }
}

fn about_helm(error: &Diagnostic) -> Option<ErrorKind> {
    let not_a_list = pattern!(r"at <\$?(?:\.Values)?\.([\w.-]+)>: range can't iterate over");
    if let Some(path) = captured(error, not_a_list) {
        return Some(ErrorKind::HelmValueNotAList { path });
    }
    let comma = pattern!(r#"(?:parsing k|value K)ey "(.+?)" with value .* has no value"#);
    let key = captured(error, comma)?;
    Some(ErrorKind::HelmValueWithComma { key })
}

fn about_the_code(error: &Diagnostic) -> Option<ErrorKind> {
    if error.says("Invalid quoted type constraints") {
        return Some(ErrorKind::QuotedType);
    }
    let removed_function =
        pattern!(r#""(list|map)" function was deprecated|no function named "(list|map)""#);
    if removed_function.is_match(&error.text) {
        return Some(ErrorKind::LegacyCollectionCall);
    }
    for (start, fault) in SCHEMA_FAULTS {
        if error.summary.starts_with(start) {
            let name = pattern!(r#"(?:named|Blocks of type|value for) "([\w-]+)""#);
            return Some(ErrorKind::Schema {
                fault,
                name: captured(error, name),
                has_suggestion: error.says("Did you mean \""),
            });
        }
    }
    let is_bad_value = |start: &&str| error.summary.starts_with(start);
    if BAD_VALUE_SUMMARIES.iter().any(is_bad_value) {
        return Some(ErrorKind::BadValue);
    }
    None
}
