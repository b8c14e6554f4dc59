//! tfguard is a program. Its commands, variables and reports are its interface; this library is not.

mod analysis;
mod cli;
mod commands;
mod config;
mod diagnostic;
mod edit;
mod engine;
mod git;
mod hcl;
#[cfg(any(test, fuzzing))]
pub mod invariants;
mod invocation;
#[cfg(test)]
mod layers;
mod memo;
mod plan;
mod policy;
mod report;
mod repository;
mod rewrite;
mod schema;
mod sys;
mod terraform;
mod terragrunt;
mod text;
mod version;

#[doc(hidden)]
pub use cli::main;
