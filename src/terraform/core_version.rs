//! Asks the real binary for its version.

use anyhow::{Context, Result};

use super::{Output, Runner, supervise};
use crate::text::pattern;
use crate::version::{Version, parse_version};

/// The version that runs in the runner's folder, which a version manager may pick.
pub fn core_version(runner: &Runner) -> Result<Version> {
    let outcome = supervise(runner.command(&["version"]), Output::Captured)?;
    let printed = String::from_utf8_lossy(&outcome.stdout);
    let found = pattern!(r"(?m)^(?:Terraform|OpenTofu) v(\S+)").captures(&printed);
    let version = found.and_then(|found| parse_version(&found[1]));
    tracing::debug!(?version, "asked the binary for its version");
    version.with_context(|| format!("`version` names none ({})", outcome.complaint()))
}
