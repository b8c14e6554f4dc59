//! The command line of `heal`.

use std::ffi::OsString;

use anyhow::{Context, Result};

use super::terragrunt::Terragrunt;
use crate::commands::ExitStatus;
use crate::invocation::Invocation;
use crate::terraform::Binary;

#[derive(clap::Args)]
pub struct Options {
    /// Apply cures without asking
    #[arg(long, short)]
    yes: bool,
    /// The init, validate or plan that must pass. Default: init, then validate
    #[arg(value_name = "ARGS", trailing_var_arg = true)]
    arguments: Vec<OsString>,
}

/// `global` is what came before `heal`, such as `-chdir`.
pub fn run(options: Options, global: Vec<OsString>) -> Result<ExitStatus> {
    let dir = Invocation::parse(global.clone()).dir();
    let terragrunt = Terragrunt::for_dir(&dir.context("cannot open the folder")?)?;
    let binary = match &terragrunt {
        Some(terragrunt) => terragrunt.binary.clone(),
        None => Binary::find(None)?,
    };
    let command_lines = if options.arguments.is_empty() {
        vec![
            vec!["init".into(), "-input=false".into()],
            vec!["validate".into()],
        ]
    } else {
        vec![options.arguments]
    };
    let mut goals = Vec::new();
    for line in command_lines {
        let goal = Invocation::parse([global.clone(), line].concat());
        goals.push(goal.run_by(&binary.path));
    }
    super::heal(&binary, terragrunt, &goals, options.yes)
}
