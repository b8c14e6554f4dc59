//! Terraform Stacks, read as the root module that would run the same code on the same versions.
//!
//! Each file of a Stack becomes a generated `.tf` file whose text knows its places in the original.
//! So rules, `validate` and rewrites treat a Stack as any root, and their edits lead back to it.

mod translation;

use std::ffi::OsStr;
use std::sync::Arc;

use self::translation::Translation;
use crate::hcl::{File, ReadError};

/// `tfstack` is the older name.
const ENDINGS: [&str; 4] = [
    ".tfcomponent.hcl",
    ".tfcomponent.json",
    ".tfstack.hcl",
    ".tfstack.json",
];

/// The variable that stands for all that only a Stack has, such as another component's outputs.
pub const STAND_IN: &str = "tfguard_stack";

pub fn is_stack_file(name: &OsStr) -> bool {
    let name = name.as_encoded_bytes();
    !name.starts_with(b".") && ENDINGS.iter().any(|it| name.ends_with(it.as_bytes()))
}

/// Puts Terraform's own language in the place of each file of a Stack. Other files stay.
pub(super) fn translate(files: &mut [Result<Arc<File>, ReadError>]) {
    let mut is_first = true;
    for slot in files {
        if let Ok(file) = slot
            && file.path.file_name().is_some_and(is_stack_file)
        {
            *slot = Translation::of(file, is_first);
            is_first = false;
        }
    }
}
