use std::path::PathBuf;

use anyhow::Result;

use super::ExitStatus;
use super::repository::Repository;
use crate::edit::is_lost_race;
use crate::model::Loader;
use crate::report::{Format, console};
use crate::terraform::Binary;

/// Somebody else may write a file between tfguard's reading and writing it.
const ATTEMPTS: usize = 5;

#[derive(clap::Args)]
pub struct Options {
    /// Folders to search for modules, or files that stand for their module
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show the changes as a diff, and write nothing
    #[arg(long, conflicts_with = "format")]
    diff: bool,
    /// Also apply fixes that can change a plan
    #[arg(long = "unsafe")]
    with_unsafe: bool,
    /// Ask Terraform for the versions that nothing else tells
    #[arg(long)]
    resolve: bool,
    /// The format of the report on what is left
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(options: Options) -> Result<ExitStatus> {
    let mut repository = Repository::discover(&options.paths)?;
    if options.resolve {
        repository.resolve(&Binary::find(None)?)?;
    }
    if options.diff {
        let (pending, _) = repository.fix(options.with_unsafe)?;
        super::print(&pending.diff())?;
        return Ok(ExitStatus::failure_if(
            repository.facts(&Loader::default()).report().has_errors(),
        ));
    }
    let mut attempts = 1..ATTEMPTS;
    let report = loop {
        let (pending, report) = repository.fix(options.with_unsafe)?;
        match pending.write_locking() {
            Err(error) if is_lost_race(&error) && attempts.next().is_some() => {}
            written => break written.map(|()| report)?,
        }
    };
    report.edits.iter().for_each(console::edited);
    super::print(&report.render(options.format))?;
    Ok(ExitStatus::failure_if(report.has_errors()))
}
