//! The order of the steps of `upgrade`.

use std::path::PathBuf;

use anyhow::Result;

use super::conclusion::Mode;
use super::provider;
use crate::commands::{ExitStatus, print_patch, upgrade_module, write};
use crate::config::Tool;
use crate::edit::Recovery;
use crate::engine::{ModuleDir, Repository};
use crate::report::console;
use crate::report::upgrade::{Format, Row, Upgrade};
use crate::repository::Role;
use crate::terraform::Binary;

#[derive(clap::Args)]
pub struct Options {
    /// The provider, such as hashicorp/helm or helm. Left out with --module
    #[arg(required_unless_present = "module")]
    provider: Option<String>,
    /// Folders to search for root modules, units and modules [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Move the calls of this module, and no provider
    #[arg(long, value_name = "SOURCE")]
    module: Option<String>,
    /// Move the pin to this major or release, and rewrite the code for it. Without it, the pin stays
    #[arg(long, value_name = "MAJOR|VERSION")]
    to: Option<String>,
    /// Rewrite code without asking
    #[arg(long, short)]
    yes: bool,
    /// Show the changes as a diff, and write nothing
    #[arg(long)]
    diff: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Options {
    fn paths(&self) -> Vec<PathBuf> {
        let mut paths = self.paths.clone();
        // With no provider to name, the first word is a path too.
        if self.module.is_some() {
            paths.extend(self.provider.iter().map(PathBuf::from));
        }
        if paths.is_empty() {
            paths.push(".".into());
        }
        paths
    }

    fn mode(&self) -> Mode {
        if self.diff {
            return Mode::Preview;
        }
        if self.yes { Mode::Write } else { Mode::Ask }
    }
}

pub fn run(options: Options) -> Result<ExitStatus> {
    let binary = Binary::find(None)?;
    let tool = binary.tool;
    let mode = options.mode();
    let mut repository = discover(&options.paths(), mode)?;
    repository.tool = Some(tool);
    let to = options.to.as_deref();
    let upgrade = match &options.module {
        Some(source) => upgrade_module::upgrade(&repository, binary, source, to, mode)?,
        None => {
            let provider = options.provider.as_deref().unwrap_or_default();
            provider::upgrade(&repository, binary, provider, to, mode)?
        }
    };

    print_patch(&upgrade.render(options.format))?;
    if mode != Mode::Preview {
        print_next_step(&repository, &upgrade, tool);
    }
    Ok(ExitStatus::failure_if(
        upgrade.rows.iter().any(Row::is_blocked),
    ))
}

fn print_next_step(repository: &Repository, upgrade: &Upgrade, tool: Tool) {
    let has_moved = |dir: &&ModuleDir| {
        upgrade
            .rows
            .iter()
            .any(|row| row.is_moved() && row.dir == dir.dir)
    };
    let moved = repository.dirs.iter().filter(has_moved);
    let roots = moved.filter(|dir| dir.role() == Role::Root);
    let (units, plain): (Vec<_>, Vec<_>) =
        roots.partition(|dir| repository.graph.unit(&dir.dir).is_some());
    for (dirs, program, kind) in [
        (plain, tool.command(), "root"),
        (units, "terragrunt", "unit"),
    ] {
        if !dirs.is_empty() {
            console::print_status(&format!(
                "run `{program} init` in each {kind} that moved, and read its plan"
            ));
        }
    }
}

fn discover(paths: &[PathBuf], mode: Mode) -> Result<Repository> {
    let repository = Repository::discover(paths)?;
    if mode == Mode::Preview {
        return Ok(repository);
    }
    let dirs = repository.dirs.iter().map(|dir| dir.dir.as_path());
    if write::recover_from_kills(dirs)? == Recovery::FilesRestored {
        return Repository::discover(paths);
    }
    Ok(repository)
}
