//! Terragrunt's units, read from their files. Nothing is run: what only a run could tell is unknown.

mod config;
mod copy;
mod generate;
mod overlay;
mod path_functions;
mod reader;
mod scope;
mod source;
mod stack;
mod unit;

pub use copy::{MANIFEST as COPY_MANIFEST, is_signed_copy};
pub use copy::{copy_of_unit, is_terragrunt_copy, terragrunt_unit};
pub use overlay::Overlay;
pub use reader::SharedReading;
pub use source::{SourceKind, UnitSource};
pub use stack::{STACK_FILE, Stack};
pub use unit::{Gap, GapKind, Unit};

/// The file that makes a folder a unit, in its two syntaxes.
pub const UNIT_FILES: [&str; 2] = ["terragrunt.hcl", "terragrunt.hcl.json"];
