//! Questions for Terraform that leave the user's folder untouched.

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tempfile::TempDir;

use super::{Output, PluginCache, Runner, ScratchCopy, scratch_dir, supervise};
use crate::model::ProviderAddress;
use crate::version::{Constraint, Version};

/// The release that Terraform selects under a constraint.
pub fn resolve(
    runner: &Runner,
    address: &ProviderAddress,
    constraint: &Constraint,
    cache: &PluginCache,
) -> Result<Version> {
    let mut entry = json!({ "source": address.to_string() });
    if !constraint.is_open() {
        entry["version"] = constraint.to_string().into();
    }
    let module = json!({ "terraform": { "required_providers": { "probe": entry } } });
    let files = [("main.tf.json".into(), module.to_string().into())];
    let probe = ScratchCopy::with_files(runner, cache, &files)?;
    let outcome = probe.init()?;
    ensure!(
        outcome.status.success(),
        "cannot install {address}: {}",
        outcome.complaint()
    );
    let project = probe.project();
    let locked = project.locked(address).context("init wrote no lock file")?;
    Ok(locked.version.clone())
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
