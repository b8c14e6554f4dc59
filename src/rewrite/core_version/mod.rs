//! Edits that take code from one release of Terraform or OpenTofu to another.

mod constraint;
mod removed;
mod role;

pub use constraint::{admitting, admitting_in_unit, moved_file, with_floor};
pub use removed::replacement;
