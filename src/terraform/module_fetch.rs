//! Has Terraform fetch one module into a scratch folder, and tells a source's failure from the code's.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::{MirrorCopies, Outcome, Runner, ScratchCopy};
use crate::config::{Getter, RemoteSource};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::text;
use crate::version::{Constraint, Release};

const PROVIDER_FAILURES: [&str; 2] = [
    "Failed to query available provider packages",
    "Failed to install provider",
];
const PROBE_DIR: &str = ".terraform/modules/probe";

/// One release of a package. Its files go when this is dropped.
pub struct FetchedModule {
    pub package_dir: PathBuf,
    _probe: ScratchCopy,
}

/// A folder that calls the whole package, and nothing else. `version` is for a registry's module.
pub(super) fn module_probe(
    runner: &Runner,
    mirrors: &MirrorCopies,
    source: &RemoteSource,
    version: &Constraint,
) -> Result<ScratchCopy> {
    let address = source.whole_package(runner.binary.tool);
    // JSON syntax reads a string as a template.
    let mut call = json!({ "source": address.replace("${", "$${").replace("%{", "%%{") });
    if source.getter == Getter::Registry && !version.is_open() {
        call["version"] = version.to_string().into();
    }
    let code = json!({ "module": { "probe": call } }).to_string();
    ScratchCopy::with_files(runner, mirrors, &[("main.tf.json".into(), code.into())])
}

/// Fetches a package whether or not its code loads.
pub(super) fn fetch_module(
    runner: &Runner,
    mirrors: &MirrorCopies,
    source: &RemoteSource,
    version: &Constraint,
) -> Result<FetchedModule> {
    let probe = module_probe(runner, mirrors, source, version)?;
    let outcome = probe.run(&["get"])?;
    fail_if_a_source_failed(&outcome)?;
    let package_dir = probe.dir.join(PROBE_DIR);
    ensure!(package_dir.is_dir(), complaint_in_full(&outcome));
    Ok(FetchedModule {
        package_dir,
        _probe: probe,
    })
}

/// The files of one release, or else of what the source itself asks for, as a unit's does.
pub fn fetch_release(
    runner: &Runner,
    mirrors: &MirrorCopies,
    source: &RemoteSource,
    release: Option<&Release>,
) -> Result<FetchedModule> {
    let Some(release) = release else {
        let named = source.revision().map(Constraint::parse_for_module);
        let version = named.and_then(Result::ok).unwrap_or_default();
        return fetch_module(runner, mirrors, source, &version);
    };
    let source = match &release.tag {
        Some(tag) => source.with_parameter("ref", Some(&tag.name)),
        None => source.clone(),
    };
    fetch_module(
        runner,
        mirrors,
        &source,
        &Constraint::exactly(&release.version),
    )
}

/// Whether the host answered, and said that it does not have this release of a module.
pub(super) fn is_a_missing_release(error: &Diagnostic) -> bool {
    matches!(
        error.kind,
        ErrorKind::ModuleFilesGone | ErrorKind::RefNotFound
    )
}

/// Whether an error comes from a registry or a host, whatever the code says.
fn is_a_sources_failure(error: &Diagnostic) -> bool {
    let is_about_providers = PROVIDER_FAILURES
        .iter()
        .any(|summary| error.summary.starts_with(summary));
    let is_unexplained = error.kind == ErrorKind::Other;
    is_a_missing_release(error)
        || error.kind == ErrorKind::ModuleSourceFailed
        || is_about_providers && is_unexplained
}

pub(super) fn fail_if_a_source_failed(outcome: &Outcome) -> Result<()> {
    if let Some(error) = outcome.errors().iter().find(|it| is_a_sources_failure(it)) {
        bail!(message_of(error));
    }
    Ok(())
}

/// Terraform's own words. An error about a source quotes no value but its address.
pub(super) fn message_of(error: &Diagnostic) -> String {
    let detail = error.text.strip_prefix(&error.summary).unwrap_or_default();
    let message = match detail.trim_start_matches([':', ' ']) {
        "" => error.text.clone(),
        detail => format!("{}: {detail}", error.summary),
    };
    text::without_secrets(&message).into_owned()
}

pub(super) fn complaint_in_full(outcome: &Outcome) -> String {
    match outcome.errors().first() {
        Some(error) => message_of(error),
        None => text::without_secrets(&outcome.complaint()).into_owned(),
    }
}
