//! tfguard is a program. Its commands, variables and reports are its interface; this library is not.

mod catalog;
mod cli;
mod diagnose;
mod edit;
mod environment;
mod hcl;
mod heal;
#[cfg(any(test, fuzzing))]
pub mod invariants;
mod pin;
mod policy;
mod report;
mod rules;
mod shim;
mod survey;
mod terraform;
mod text;
mod trial;
mod upgrade;
mod version;
mod workspace;

#[doc(hidden)]
pub use cli::main;
