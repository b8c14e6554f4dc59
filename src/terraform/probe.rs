//! Questions for Terraform that leave the user's folder untouched.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tempfile::TempDir;

use super::{Binary, Output, supervise};
use crate::model::{Project, ProviderAddress};
use crate::version::{Constraint, Version};

pub fn scratch_dir() -> Result<TempDir> {
    let temporary = std::env::temp_dir()
        .canonicalize()
        .and_then(|dir| tempfile::Builder::new().prefix("tfguard-").tempdir_in(dir));
    temporary.context("cannot make a temporary folder")
}

/// Lets the scratch folders of one run download each release once.
pub struct PluginCache(TempDir);

impl PluginCache {
    pub fn new() -> Result<Self> {
        scratch_dir().map(Self)
    }

    /// An errand in a scratch folder, which keeps its own data and needs no backend.
    pub fn internal_command(&self, binary: &Binary, dir: &Path, arguments: &[&str]) -> Command {
        let mut command = binary.internal_command(dir, arguments);
        command
            .env_remove("TF_DATA_DIR")
            .env_remove("TF_WORKSPACE")
            .env("TF_PLUGIN_CACHE_DIR", self.0.path());
        // Without this, a release that the lock file does not hold yet is downloaded again.
        command.env("TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE", "1");
        command
    }
}

/// The release that Terraform selects under a constraint.
pub fn resolve(
    binary: &Binary,
    address: &ProviderAddress,
    constraint: &Constraint,
    cache: &PluginCache,
) -> Result<Version> {
    let scratch = scratch_dir()?;
    let mut entry = json!({ "source": address.to_string() });
    if !constraint.is_open() {
        entry["version"] = constraint.to_string().into();
    }
    let module = json!({ "terraform": { "required_providers": { "probe": entry } } });
    std::fs::write(scratch.path().join("main.tf.json"), module.to_string())?;
    let outcome = supervise(
        cache.internal_command(binary, scratch.path(), &["init", "-backend=false"]),
        Output::Captured,
    )?;
    ensure!(
        outcome.status.success(),
        "cannot install {address}: {}",
        outcome.complaint()
    );
    let project = Project::read(scratch.path(), binary.tool);
    Ok(project
        .locked(address)
        .context("init wrote no lock file")?
        .version
        .clone())
}

/// Downloads a folder's modules into a data folder of their own.
pub fn download_modules(binary: &Binary, dir: &Path) -> Result<TempDir> {
    let data_dir = scratch_dir()?;
    let mut get = binary.internal_command(dir, &["get"]);
    get.env("TF_DATA_DIR", data_dir.path());
    let outcome = supervise(get, Output::Captured)?;
    ensure!(
        outcome.status.success(),
        "cannot fetch the modules: {}",
        outcome.complaint()
    );
    Ok(data_dir)
}
