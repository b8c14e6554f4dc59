use std::path::PathBuf;

use anyhow::Result;

use super::repository::Repository;
use super::{ExitStatus, write};

use crate::model::Loader;
use crate::report::{Format, console};
use crate::terraform::Binary;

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
    if !options.diff {
        write::recover_from_kills(repository.sites.iter().map(|site| site.dir.as_path()))?;
    }
    if options.resolve {
        repository.resolve(&Binary::find(None)?)?;
    }
    if options.diff {
        let (pending, _) = repository.fix(options.with_unsafe)?;
        super::print_patch(&pending.diff())?;
        return Ok(ExitStatus::failure_if(
            repository.facts(&Loader::default()).report().has_errors(),
        ));
    }
    let report = write::retrying(|| {
        let (pending, report) = repository.fix(options.with_unsafe)?;
        write::commit(&pending)?;
        Ok(report)
    })?;
    report.edits.iter().for_each(console::edited);
    super::print(&report.render(options.format))?;
    Ok(ExitStatus::failure_if(report.has_errors()))
}
