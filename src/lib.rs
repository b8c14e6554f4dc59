//! tfguard is a program. Its commands, variables and reports are its interface; this library is not.

mod analysis;
mod cli;
mod commands;
mod edit;
mod hcl;
#[cfg(any(test, fuzzing))]
pub mod invariants;
#[cfg(test)]
mod layers;
mod model;
mod policy;
mod report;
mod rewrite;
mod schema;
mod sys;
mod terraform;
mod text;
mod version;

#[doc(hidden)]
pub use cli::main;
