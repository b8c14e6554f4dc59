use std::path::PathBuf;

use anyhow::Result;

use super::ExitStatus;
use super::repository::Repository;
use crate::model::Loader;
use crate::report::Format;

#[derive(clap::Args)]
pub struct Options {
    /// Folders to search for modules, or files that stand for their module
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(Options { paths, format }: Options) -> Result<ExitStatus> {
    let (repository, loader) = (Repository::discover(&paths)?, Loader::default());
    let facts = repository.facts(&loader);
    let report = facts.report();
    super::print(&report.render(format))?;
    // The process is about to end, and freeing every file would take a tenth of its time.
    std::mem::forget((facts, loader));
    Ok(ExitStatus::failure_if(report.has_errors()))
}
