//! Asks the real binary for its version.

use anyhow::{Context, Result, ensure};

use super::{Output, Runner, supervise};
use crate::text::pattern;
use crate::version::{Version, parse_version};

/// Before it there is no lock file, and no `-chdir`.
const FIRST_FOR_TRIALS: Version = Version::new(0, 14, 0);

/// Fails if the binary is known to be too old to try a release with.
pub fn ensure_fit_for_trials(runner: &Runner) -> Result<()> {
    if let Ok(version) = core_version(runner) {
        ensure!(
            version >= FIRST_FOR_TRIALS,
            "trials need Terraform 0.14 or newer, and this is {version}"
        );
    }
    Ok(())
}

/// The version that runs in the runner's folder, which a version manager may pick.
pub fn core_version(runner: &Runner) -> Result<Version> {
    let outcome = supervise(runner.command(&["version"]), Output::Captured)?;
    let printed = String::from_utf8_lossy(&outcome.stdout);
    let found = pattern!(r"(?m)^(?:Terraform|OpenTofu) v(\S+)").captures(&printed);
    let version = found.and_then(|found| parse_version(&found[1]));
    tracing::debug!(?version, "asked the binary for its version");
    version.with_context(|| format!("`version` names none ({})", outcome.complaint()))
}
