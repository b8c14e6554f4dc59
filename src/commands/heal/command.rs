use std::ffi::OsString;

use anyhow::Result;

use crate::commands::ExitStatus;
use crate::model::Invocation;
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

pub fn run(Options { yes, arguments }: Options, global: Vec<OsString>) -> Result<ExitStatus> {
    let by_default = || {
        vec![
            vec!["init".into(), "-input=false".into()],
            vec!["validate".into()],
        ]
    };
    let commands = if arguments.is_empty() {
        by_default()
    } else {
        vec![arguments]
    };
    let goals: Vec<Invocation> = commands
        .into_iter()
        .map(|command| Invocation::parse([global.clone(), command].concat()))
        .collect();
    let passes = super::heal(&Binary::find(None)?, &goals, yes)?;
    Ok(ExitStatus::failure_if(!passes))
}
