//! Edits to the module lock.

use std::path::Path;

use anyhow::Result;

use crate::config::RemoteSource;
use crate::config::module_lock::{Entries, ModuleLock, public_source};
use crate::edit::{Edit, PendingEdits};
use crate::hcl::File;
use crate::text::hcl_string;

/// Makes the lock in a folder hold these entries. One that holds them already keeps every byte.
pub fn write_entries(pending: &mut PendingEdits, dir: &Path, entries: &Entries) -> Result<()> {
    let path = ModuleLock::path_in(dir);
    let mut text = ModuleLock::text_of(entries);
    let Some(lock) = ModuleLock::read_in(&pending.loader, dir)? else {
        let nothing = File::unparsed(&path, Vec::new());
        pending.replace_file(&nothing, File::parse(&path, text.into())?);
        return Ok(());
    };
    if lock.entries == *entries {
        return Ok(());
    }
    if lock.file.slice(lock.file.line_span(1)).ends_with(b"\r\n") {
        text = text.replace('\n', "\r\n");
    }
    pending.replace_file(&lock.file, File::parse(&path, text.into())?);
    Ok(())
}

/// For a call that now names by tag or commit what it had through a branch.
pub fn follow_pin(lock: &ModuleLock, key: &str, pinned: &RemoteSource) -> Vec<Edit> {
    let Some(block) = lock.block_of(key) else {
        return Vec::new();
    };
    let source = hcl_string(&public_source(pinned));
    let mut edits = Vec::new();
    edits.extend(
        block
            .get("source")
            .map(|old| Edit::replace(old.location(), source)),
    );
    edits.extend(block.items().attribute("branch").and_then(Edit::remove));
    edits
}
