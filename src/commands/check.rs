use std::path::PathBuf;

use anyhow::Result;

use super::ExitStatus;
use super::repository::distrust_checkouts_of;
use crate::engine::Repository;
use crate::report::Format;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tfguard check
  tfguard check --format github $(git diff --name-only main)

Exit codes: 0 if it finds no error, 1 if it does, 2 if the command could not run.
Manual: docs/adopt.md, and docs/pipelines.md for CI")]
pub struct Options {
    /// Folders to search for modules, or files that stand for all that use them
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(Options { paths, format }: Options) -> Result<ExitStatus> {
    distrust_checkouts_of(&paths);
    let repository = Repository::discover(&paths)?;
    let checked = repository.check();
    let mut report = checked.report();
    repository.withdraw_declined_fixes(&mut report.findings);
    super::print(&report.render(format))?;
    // The process is about to end, and freeing every file would take a tenth of its time.
    std::mem::forget(checked);
    std::mem::forget(repository);
    Ok(ExitStatus::failure_if(report.has_errors()))
}
