//! The command line of `heal`.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::session::{Choices, Session};
use super::terragrunt::Terragrunt;
use crate::commands::{self, ExitStatus};
use crate::invocation::{Invocation, keep_pipes_of_environment};
use crate::terraform::Binary;

const EXAMPLES: &str = "\
A cure may edit the code and the lock files. It may also take data sources out of the state, or give
a provider its new address there, after a backup. If the command does not pass in the end, the files
go back as they were. heal never applies anything.

Examples:
  tfguard heal                                 Get init and validate passing
  tfguard heal -- plan -var-file=prod.tfvars   Get this plan passing, and keep what a move would destroy
  tfguard heal --all --yes live                Every root and unit below live that fails

Exit code: 0 if the command passes, 1 if it does not, 2 if heal could not do its job.
Manual: docs/heal.md";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// Apply cures without asking
    #[arg(long, short)]
    yes: bool,
    /// Heal each root and unit below the paths whose init or validate fails
    #[arg(long)]
    all: bool,
    /// Plan each candidate release, also where the backend is not set up yet
    #[arg(long, conflicts_with = "no_plan")]
    plan: bool,
    /// Make no plan of a candidate release
    #[arg(long)]
    no_plan: bool,
    /// After --, the init, validate or plan that must pass. Default: init, then validate. With --all, the paths
    #[arg(value_name = "ARGS")]
    arguments: Vec<OsString>,
}

/// `global` is what came before `heal`, such as `-chdir`.
pub fn run(options: Options, global: Vec<OsString>) -> Result<ExitStatus> {
    let choices = Choices {
        has_consent: options.yes,
        plan: options.plan,
        no_plan: options.no_plan,
    };
    if options.all {
        commands::change_dir(&global)?;
        keep_pipes_of_environment()?;
        let paths = options.arguments.into_iter().map(PathBuf::from).collect();
        return super::all::run(paths, choices);
    }
    let typed = Invocation::parse([&global[..], &options.arguments].concat());
    typed.keep_pipes_for_reruns()?;
    let dir = typed.dir();
    let terragrunt = Terragrunt::for_dir(&dir.context("cannot open the folder")?)?;
    let binary = binary_for(terragrunt.as_ref())?;
    let command_lines = if options.arguments.is_empty() {
        init_and_validate()
    } else {
        vec![options.arguments]
    };
    let goals = goals(&global, command_lines, &binary);
    if typed.command.is_empty() {
        // `TF_CLI_ARGS_init` may name a pipe too.
        goals[0].keep_pipes_for_reruns()?;
    }
    let session = Session::new(binary, choices, Some(&goals[0]));
    let (status, report) = super::heal(&session, terragrunt, &goals)?;
    report.save_if_asked();
    Ok(status)
}

pub(super) fn binary_for(terragrunt: Option<&Terragrunt>) -> Result<Binary> {
    match terragrunt {
        Some(terragrunt) => Ok(terragrunt.binary.clone()),
        None => Binary::find(None),
    }
}

pub(super) fn init_and_validate() -> Vec<Vec<OsString>> {
    vec![
        vec!["init".into(), "-input=false".into()],
        vec!["validate".into()],
    ]
}

pub(super) fn goals(
    global: &[OsString],
    lines: Vec<Vec<OsString>>,
    binary: &Binary,
) -> Vec<Invocation> {
    let goal =
        |line: Vec<OsString>| Invocation::parse([global, &line].concat()).run_by(&binary.path);
    lines.into_iter().map(goal).collect()
}
