//! Sends a command line to the real binary, or to one of tfguard's own commands.

mod about;
mod check;
mod explain;
mod fix;
mod heal;
mod policy;
mod rules;
mod upgrade;

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::environment;
use crate::report::console;
use crate::shim;
use crate::terraform::{Invocation, die_by, interruption};
use crate::workspace::Flavor;

/// Routing compares with these, as building the parser would slow every other command.
const OWN_WORDS: [&str; 10] = [
    "check",
    "fix",
    "explain",
    "heal",
    "upgrade",
    "policy",
    "rules",
    "about",
    "completions",
    "help",
];
const FOUND_ERRORS: u8 = 1;
const FAILED: u8 = 2;

const VARIABLES: &str = "\
Any other command goes to the real binary. init and plan get their providers pinned first, and a
failure is followed by its cure.

Variables:
  TFGUARD_TERRAFORM  The real binary. Default: the first terraform, then tofu, on PATH
  TFGUARD_MODE       fix (default), enforce, warn or off
  TFGUARD_POLICY     The organisation's policy file
  TFGUARD_REPORT     A file for the JSON report of a guarded run
  TFGUARD_LOG        A tracing filter, such as debug";

/// A drop-in terraform that pins providers, applies a team's policy and names the cure for a failure
#[derive(Parser)]
#[command(name = "tfguard", after_help = VARIABLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Judge every module below the paths; needs no Terraform
    Check(check::Options),
    /// Write pins and safe fixes
    Fix(fix::Options),
    /// Diagnose a saved log
    Explain(explain::Options),
    /// Run init, validate or plan, apply the cure, and repeat until it passes
    Heal(heal::Options),
    /// Move one provider in every root below the paths
    Upgrade(upgrade::Options),
    /// Show or draft the policy
    #[command(subcommand)]
    Policy(policy::Command),
    /// List the rules, or show one's page
    Rules(rules::Options),
    /// Show tfguard's version and the binary that it found
    About(about::Options),
    /// Print a completion script for tfguard's own commands
    Completions { shell: clap_complete::Shell },
}

/// A reader that has seen enough, as `head` does, is no failure.
fn print(text: &str) -> Result<()> {
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write the output")
        }
        _ => Ok(()),
    }
}

/// Says whether all is well. `global` is what came before the command.
fn run(command: Command, global: Vec<OsString>) -> Result<bool> {
    // These two print commands, which must carry the user's `-chdir`.
    let keeps_chdir = matches!(command, Command::Explain(_) | Command::Heal(_));
    if let Some(dir) = Invocation::parse(global.clone())
        .chdir
        .filter(|_| !keeps_chdir)
    {
        std::env::set_current_dir(&dir)
            .with_context(|| format!("cannot change to {}", dir.display()))?;
    }
    match command {
        Command::Check(options) => check::run(options),
        Command::Fix(options) => fix::run(options),
        Command::Explain(options) => explain::run(options, global),
        Command::Heal(options) => heal::run(options, global),
        Command::Upgrade(options) => upgrade::run(options),
        Command::Policy(command) => policy::run(command).map(|()| true),
        Command::Rules(options) => rules::run(options).map(|()| true),
        Command::About(options) => about::run(options).map(|()| true),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tfguard", &mut script);
            print(&String::from_utf8_lossy(&script)).map(|()| true)
        }
    }
}

pub fn main() -> ExitCode {
    if let Some(filter) = environment::variable("TFGUARD_LOG")
        .and_then(|filter| filter.to_str()?.parse::<Targets>().ok())
    {
        tracing_subscriber::registry()
            .with(tracing_subscriber::fmt::layer().with_writer(std::io::stderr))
            .with(filter)
            .init();
    }
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    let program = if arguments.is_empty() {
        OsString::new()
    } else {
        arguments.remove(0)
    };
    let link = [Flavor::Terraform, Flavor::Tofu]
        .into_iter()
        .find(|flavor| Path::new(&program).ends_with(flavor.command()));
    let global = arguments
        .iter()
        .take_while(|argument| argument.as_encoded_bytes().starts_with(b"-chdir="))
        .count();
    let is_own = arguments
        .get(global)
        .is_some_and(|word| OWN_WORDS.iter().any(|own| word == own));
    // A shell that asks for completions passes words too.
    if link.is_some() || !is_own || shim::is_completing() {
        return shim::run(arguments, link);
    }
    let own = arguments.split_off(global);
    match run(
        Cli::parse_from(["tfguard".into()].into_iter().chain(own)).command,
        arguments,
    ) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(FOUND_ERRORS),
        Err(error) => interruption().map(die_by).unwrap_or_else(|| {
            console::say(&format!("{error:#}"));
            ExitCode::from(FAILED)
        }),
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn routing_knows_every_command() {
        let mut parser = super::Cli::command();
        parser.build();
        assert_eq!(
            parser
                .get_subcommands()
                .map(clap::Command::get_name)
                .collect::<Vec<_>>(),
            super::OWN_WORDS
        );
    }
}
