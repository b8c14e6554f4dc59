//! Questions for Terraform that leave the user's folder untouched.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use tempfile::TempDir;

use super::module_fetch::complaint_in_full;
use super::{
    MirrorCopies, ModuleReleases, Outcome, Output, Replacement, Runner, ScratchCopy, scratch_dir,
    supervise,
};
use crate::config::{ProviderAddress, RemoteSource};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::hcl::eval::HOLE;
use crate::text::pattern;
use crate::version::GitRefs;
use crate::version::{Constraint, Release, parse_version};

/// Terraform waits without end for a source that takes the request and never answers.
const LISTING_TIME: Duration = Duration::from_secs(120);

/// A module that needs one provider and nothing else.
pub(super) fn requiring(address: &ProviderAddress, constraint: &Constraint) -> Replacement {
    let mut entry = json!({ "source": address.to_string() });
    if !constraint.is_open() {
        entry["version"] = constraint.to_string().into();
    }
    let module = json!({ "terraform": { "required_providers": { "probe": entry } } });
    ("main.tf.json".into(), module.to_string().into())
}

/// The release that Terraform selects under a constraint. `None` if none fits.
///
/// Only `init` follows every CLI configuration, so this runs one that can store nothing: it names
/// the release and fails. Old releases of Terraform start the download, and drop it at once.
pub fn newest_release(
    runner: &Runner,
    address: &ProviderAddress,
    constraint: &Constraint,
    mirrors: &MirrorCopies,
) -> Result<Option<Release>> {
    // Each empty file stands where Terraform needs a folder.
    let files = [
        requiring(address, constraint),
        (".terraform/providers".into(), Vec::new()),
        (
            Path::new("cache").join(address.host(runner.binary.tool)),
            Vec::new(),
        ),
    ];
    let probe = ScratchCopy::with_files(runner, mirrors, &files)?;
    let init = |temporary_dir: Option<&Path>| {
        let mut init = probe.command(&["init", "-backend=false", "-no-color"]);
        // A plugin cache would take the download, so the probe has one that is blocked too.
        init.env("TF_PLUGIN_CACHE_DIR", probe.dir.join("cache"));
        if let Some(dir) = temporary_dir {
            init.env("TMPDIR", dir).env("TMP", dir);
        }
        supervise(init, Output::CapturedWithin(LISTING_TIME))
    };
    let mut outcome = init(Some(&probe.dir.join("missing")))?;
    if outcome.errors().is_empty() {
        tracing::debug!("this Terraform, or its wrapper, cannot start without a temporary folder");
        outcome = init(None)?;
    }
    let offer = offer_in(&outcome);
    if offer.is_err() {
        super::ensure_fit_for_trials(runner)?;
    }
    offer.with_context(|| format!("cannot list the releases of {address}"))
}

fn offer_in(outcome: &Outcome) -> Result<Option<Release>> {
    let errors = outcome.errors();
    let printed = String::from_utf8_lossy(&outcome.stdout);
    let installing = pattern!(r"(?m)^- Installing \S+ v(\S+?)(?:\.\.\.| )").captures(&printed);
    if let Some(version) = installing.and_then(|found| parse_version(&found[1])) {
        return Ok(Some(Release::in_registry(version)));
    }
    for error in &errors {
        match error.kind {
            ErrorKind::NoMatchingRelease { .. } => return Ok(None),
            ErrorKind::NoBuild { .. }
            | ErrorKind::IncompatibleProtocol
            | ErrorKind::ReleaseFilesGone { .. } => {
                let named = error.capture(pattern!(r"/[\w-]+ v([0-9][\w.+-]*\w)"));
                let version = named.and_then(parse_version).context(error.brief())?;
                return Ok(Some(Release::in_registry(version)));
            }
            _ => {}
        }
    }
    bail!(complaint_in_full(outcome))
}

impl ModuleReleases {
    /// The branches and tags of a git module. `None` if git cannot list them.
    pub fn refs_of(runner: &Runner, source: &RemoteSource) -> Option<GitRefs> {
        let releases = Self::ask(runner, &MirrorCopies::default(), source);
        let releases = releases.inspect_err(|error| tracing::debug!("{error:#}"));
        releases.ok()?.git_refs().cloned()
    }
}

/// The errors of a `validate -json`. It is an error if it failed before it could look at the code.
fn errors_of_validate(outcome: &Outcome) -> Result<Vec<Diagnostic>> {
    let errors = outcome.errors();
    ensure!(
        outcome.status.success() == errors.is_empty(),
        "validate cannot run: {}",
        outcome.complaint()
    );
    Ok(errors)
}

impl ScratchCopy {
    /// The errors of `validate`, once the copy is set up.
    pub fn validate(&self) -> Result<Vec<Diagnostic>> {
        let mut errors = errors_of_validate(&self.run(&["validate", "-json"])?)?;
        // In generated code this stands for a value that only Terragrunt knows.
        let escaped_hole = format!("\\u{:04x}", u32::from(HOLE));
        errors.retain(|error| !error.text.contains(HOLE) && !error.says(&escaped_hole));
        Ok(errors)
    }
}

/// The errors of `validate` in the user's folder, where `init` has run. It writes nothing.
pub fn validate(runner: &Runner) -> Result<Vec<Diagnostic>> {
    let outcome = supervise(runner.command(&["validate", "-json"]), Output::Captured)?;
    errors_of_validate(&outcome)
}

/// Downloads a folder's modules into a data folder of their own.
pub fn download_modules(runner: &Runner) -> Result<TempDir> {
    let data_dir = scratch_dir()?;
    let mut get = runner.command(&["get"]);
    get.env("TF_DATA_DIR", data_dir.path());
    let outcome = supervise(get, Output::Captured)?;
    ensure!(
        outcome.status.success(),
        "cannot fetch the modules: {}",
        outcome.complaint()
    );
    Ok(data_dir)
}
