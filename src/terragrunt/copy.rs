//! Terragrunt runs the real binary in a copy. This leads from a copy to its unit, and back.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::generate::SIGNATURE;
use crate::git::{self, repository_top};
use crate::hcl::read_bytes;
use crate::sys::environment;

const CACHE_DIR: &str = ".terragrunt-cache";
/// Terragrunt writes it into each folder that it copies.
pub const MANIFEST: &str = ".terragrunt-source-manifest";
/// Terragrunt writes it into the one folder in which it runs the binary.
const WORKING_DIR_MANIFEST: &str = ".terragrunt-module-manifest";

/// A manifest that was committed makes no copy, or a commit could pick the policy that governs it.
pub fn is_terragrunt_copy(dir: &Path) -> bool {
    let has_manifest = |name: &str| dir.join(name).exists() && !git::is_tracked(&dir.join(name));
    dir.iter().any(|name| name == CACHE_DIR)
        || has_manifest(MANIFEST)
        || has_manifest(WORKING_DIR_MANIFEST)
}

/// Whether a file in a copy starts with Terragrunt's signature.
pub fn is_signed_copy(path: &Path) -> bool {
    let bytes = read_bytes(path).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    text.lines()
        .next()
        .is_some_and(|line| line.contains(SIGNATURE))
}

/// The name of the folder in which a unit's copies lie, whatever the download folder is.
fn folder_name_for(unit_dir: &Path) -> String {
    let digest = sha1_smol::Sha1::from(unit_dir.as_os_str().as_encoded_bytes()).digest();
    URL_SAFE_NO_PAD.encode(digest.bytes())
}

/// The unit that a Terragrunt copy was made for. `None` for any other folder.
pub fn terragrunt_unit(dir: &Path) -> Option<PathBuf> {
    if let Some(cache) = dir
        .ancestors()
        .filter(|folder| folder.ends_with(CACHE_DIR))
        .last()
    {
        let beside_cache = cache.parent()?;
        // `TG_DOWNLOAD_DIR` may name a shared folder that has this name too.
        if super::UNIT_FILES
            .iter()
            .any(|name| beside_cache.join(name).exists())
        {
            return Some(beside_cache.into());
        }
    }
    if !is_terragrunt_copy(dir) {
        return None;
    }
    // The search may walk the whole repository, and one run asks for the same copy many times.
    static LAST: Mutex<Option<(PathBuf, Option<PathBuf>)>> = Mutex::new(None);
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if last.as_ref().is_none_or(|(copy, _)| copy != dir) {
        *last = Some((dir.into(), find_by_name(dir)));
    }
    last.as_ref()?.1.clone()
}

/// Terragrunt leaves `PWD` where the user ran it, so the unit lies there or in that repository.
fn find_by_name(copy: &Path) -> Option<PathBuf> {
    let start = PathBuf::from(environment::variable("PWD")?);
    let real_start = start.canonicalize().ok()?;
    // Terragrunt names the unit by the path as typed, which may lead through a link.
    let as_typed = |unit: &Path| match unit.strip_prefix(&real_start) {
        Ok(below) => start.join(below).components().collect(),
        Err(_) => unit.to_path_buf(),
    };
    let has_this_copy = |unit: &PathBuf| {
        let names = [folder_name_for(unit), folder_name_for(&as_typed(unit))];
        copy.iter()
            .any(|part| names.iter().any(|name| part == name.as_str()))
    };
    if has_this_copy(&real_start) {
        return Some(real_start);
    }
    let top = repository_top(&real_start).unwrap_or(&real_start);
    let found = unit_dirs_below(top).find(has_this_copy);
    if found.is_none() {
        tracing::debug!(
            "no unit has this copy, so the policy is that of the folder where Terragrunt ran"
        );
    }
    found.or(Some(real_start))
}

/// The folder in which Terragrunt last ran the binary for a unit.
pub fn copy_of_unit(unit_dir: &Path) -> Option<PathBuf> {
    let downloads = environment::variable("TG_DOWNLOAD_DIR").unwrap_or(CACHE_DIR.into());
    let copies = unit_dir.join(downloads).join(folder_name_for(unit_dir));
    let mut search = ignore::WalkBuilder::new(copies);
    search
        .standard_filters(false)
        .filter_entry(|entry| entry.file_name() != ".terraform" && entry.file_name() != ".git");
    let manifests = search
        .build()
        .flatten()
        .filter(|entry| entry.file_name() == WORKING_DIR_MANIFEST);
    // Subfolders get a manifest too, but only the working folder gets the unit file.
    let newest = manifests
        .filter(|entry| {
            super::UNIT_FILES
                .iter()
                .any(|name| entry.path().with_file_name(name).exists())
        })
        .max_by_key(|entry| {
            entry
                .metadata()
                .ok()
                .and_then(|metadata| metadata.modified().ok())
        })?;
    newest.path().parent()?.canonicalize().ok()
}

fn unit_dirs_below(top: &Path) -> impl Iterator<Item = PathBuf> {
    let mut walk = ignore::WalkBuilder::new(top);
    walk.standard_filters(false).filter_entry(|entry| {
        let name = entry.file_name();
        name == ".terragrunt-stack" || !name.as_encoded_bytes().starts_with(b".")
    });
    walk.build()
        .flatten()
        .filter(|entry| {
            super::UNIT_FILES
                .iter()
                .any(|name| entry.file_name() == *name)
        })
        .filter_map(|entry| Some(entry.path().parent()?.to_path_buf()))
}
