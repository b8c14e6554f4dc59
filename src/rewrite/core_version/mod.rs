//! Edits that take code from one release of Terraform or OpenTofu to another.

mod constraint;
mod removed;
mod role;

pub use constraint::{admitting, moved_file, with_floor};
pub use removed::replacement;

use super::generated;
use crate::edit::Edit;

/// Edits of a file that Terragrunt generates go into its `generate` block.
pub fn as_written(mut edits: Vec<Edit>) -> Option<Vec<Edit>> {
    let file = edits.first()?.location.file.clone();
    let Some(origin) = &file.generated_at else {
        return Some(edits);
    };
    let mut after = file.bytes.clone();
    edits.sort_by_key(|edit| edit.location.span);
    for edit in edits.into_iter().rev() {
        after.splice(edit.location.span.range(), edit.text.into_bytes());
    }
    generated::edits(origin, &file.bytes, &after)
}
