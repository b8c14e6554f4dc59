//! Edits to the dependency lock file.

use std::path::Path;
use std::sync::Arc;

use crate::edit::Edit;
use crate::edit::layout::{append_to_file, remove};
use crate::hcl::File;
use crate::model::{Lock, Locked, ProviderAddress};

pub fn drop_entry(locked: &Locked) -> Edit {
    remove(&locked.location)
}

/// Puts a block that Terraform wrote elsewhere in the place of a provider's entry.
pub fn put_entry(lock: Option<&Lock>, path: &Path, address: &ProviderAddress, block: &str) -> Edit {
    let file = lock.map_or_else(
        || Arc::new(File::unparsed(path, Vec::new())),
        |lock| lock.file.clone(),
    );
    match lock.and_then(|lock| lock.providers.get(address)) {
        Some(locked) => Edit::replace(locked.location.clone(), block),
        None => append_to_file(&file, &format!("{block}\n")),
    }
}
