use std::path::PathBuf;

use anyhow::Result;

use super::repository::distrust_checkouts_of;
use super::{ExitStatus, write};
use crate::edit::Recovery;
use crate::engine::Repository;
use crate::report::{Format, console};
use crate::terraform::Binary;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tfguard fix --diff         Show what would change
  tfguard fix --resolve web  Also pin the providers that nothing is locked for

Exit codes: 0 if no error is left, 1 if one is, 2 if the command could not run.
Manual: docs/adopt.md")]
pub struct Options {
    /// Folders to search for modules, or files that stand for all that use them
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

impl Options {
    fn read_repository(&self) -> Result<Repository> {
        let mut repository = Repository::discover(&self.paths)?;
        if !self.diff
            && write::recover_from_kills(repository.dirs.iter().map(|each| each.dir.as_path()))?
                == Recovery::FilesRestored
        {
            repository = Repository::discover(&self.paths)?;
        }
        if self.resolve {
            repository.resolve(&Binary::find(None)?)?;
        }
        repository.allow_reading_states();
        Ok(repository)
    }
}

pub fn run(options: Options) -> Result<ExitStatus> {
    if !options.resolve {
        distrust_checkouts_of(&options.paths);
    }
    if options.diff {
        let repository = options.read_repository()?;
        let (pending, report) = repository.fix(options.with_unsafe);
        super::print_patch(&pending.diff())?;
        report
            .notes
            .iter()
            .for_each(|note| console::print_status(note));
        // Nothing was written, so the errors are those that are on disk.
        return Ok(ExitStatus::failure_if(
            repository.check().report().has_errors(),
        ));
    }
    let report = write::retrying(|| {
        let repository = options.read_repository()?;
        let (pending, report) = repository.fix(options.with_unsafe);
        write::approve_and_save(pending, &repository.scope_for_folders())?;
        Ok(report)
    })?;
    report.edits.iter().for_each(console::edited);
    super::print(&report.render(options.format))?;
    Ok(ExitStatus::failure_if(report.has_errors()))
}
