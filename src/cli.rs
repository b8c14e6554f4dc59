//! Sends a command line to the real binary, or to one of tfguard's own commands.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, CommandFactory, Parser, Subcommand};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::commands::{
    self, ExitStatus, about, check, explain, fix, heal, list, lock, policy, review, rules, shim,
    upgrade,
};
use crate::report::progress::{self, Verbosity};
use crate::text;

/// Routing compares with these, as building the parser would slow every other command.
const OWN_WORDS: [&str; 13] = [
    "list",
    "check",
    "fix",
    "explain",
    "heal",
    "upgrade",
    "review",
    "lock",
    "policy",
    "rules",
    "about",
    "completions",
    "help",
];
const FOUND_ERRORS: u8 = 1;
const FAILED: u8 = 2;

const OVERVIEW: &str = "\
Any other command goes to the real binary. init, plan and apply are checked against the policy and
the module lock first, and a failure is followed by its cure.

Examples:
  tfguard list           See what runs where
  tfguard check          Find what will break, without Terraform
  tfguard upgrade --all  Take every update within its major that keeps the plan
  tfguard plan           Run terraform plan, guarded
  tfguard help upgrade   Show one command's flags and examples

Exit codes of tfguard's own commands:
  0  All is well
  1  It found errors, or something is still blocked
  2  It could not do its job, or the command line is wrong
A Terraform command ends with Terraform's code, with 1 if tfguard stopped it, and with 126 or 127 if
the real binary cannot be run or found.

Variables:
  TFGUARD_TERRAFORM       The real binary. Default: the first terraform, then tofu, on PATH
  TFGUARD_MODE            fix (default), enforce, warn or off
  TFGUARD_POLICY          The organisation's policy file
  TFGUARD_REPORT          A file for the JSON report of a guarded run
  TFGUARD_LOG             A tracing filter, such as debug
  TFGUARD_EPHEMERAL_HOME  If set, as in the image, state backups go beside the code

The manual is README.md and the docs folder of tfguard's source; `man tfguard` has every flag.";

/// A drop-in terraform that pins versions, upgrades them without changing what exists, and cures failing runs
#[derive(Parser)]
#[command(name = "tfguard", after_help = OVERVIEW)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show what runs where, and who is behind; needs no Terraform
    List(LongWork<list::Options>),
    /// Check every module below the paths; needs no Terraform
    Check(check::Options),
    /// Write pins and safe fixes
    Fix(LongWork<fix::Options>),
    /// Diagnose a saved log
    Explain(explain::Options),
    /// Run init, validate or plan, apply the cure, and repeat until it passes
    Heal(LongWork<heal::Options>),
    /// Move a provider or a module forward, and rewrite the code for it
    Upgrade(LongWork<upgrade::Options>),
    /// Judge the version moves since a git ref, such as those of a bot's pull request
    Review(LongWork<review::Options>),
    /// Lock each root's modules, and its providers for the policy's platforms
    Lock(LongWork<lock::Options>),
    /// Show the policy, draft one, or waive today's errors
    #[command(subcommand)]
    Policy(policy::Command),
    /// List the rules, or show one's page
    Rules(rules::Options),
    /// Show tfguard's version and the binary that it found
    About(about::Options),
    /// Print a completion script for tfguard's own commands
    #[command(after_help = "Example:\n  source <(tfguard completions bash)")]
    Completions { shell: clap_complete::Shell },
}

// A doc comment here would replace each command's own line of help.
#[derive(Args)]
struct LongWork<T: Args> {
    #[command(flatten)]
    options: T,
    /// Show no progress
    #[arg(short, long, conflicts_with = "verbose")]
    quiet: bool,
    /// Show a line of progress for each step
    #[arg(short, long)]
    verbose: bool,
}

impl<T: Args> LongWork<T> {
    /// Shows the progress that was asked for, and returns the command's own options.
    fn begin(self) -> T {
        if self.quiet {
            progress::set_verbosity(Verbosity::Quiet);
        }
        if self.verbose {
            progress::set_verbosity(Verbosity::Verbose);
        }
        self.options
    }
}

/// `global` is what came before the command.
fn run(command: Command, global: Vec<OsString>) -> Result<ExitStatus> {
    // These two print commands, which must carry the user's `-chdir`.
    let keeps_chdir = matches!(command, Command::Explain(_) | Command::Heal(_));
    if !keeps_chdir {
        commands::change_dir(&global)?;
    }
    let runs_terraform_often = !matches!(
        command,
        Command::Check(_) | Command::Explain(_) | Command::Rules(_) | Command::Completions { .. }
    );
    if runs_terraform_often {
        commands::keep_pipes_of_environment()?;
    }
    match command {
        Command::Check(options) => return check::run(options),
        Command::Fix(work) => return fix::run(work.begin()),
        Command::Explain(options) => return explain::run(options, global),
        Command::Heal(work) => return heal::run(work.begin(), global),
        Command::Upgrade(work) => return upgrade::run(work.begin()),
        Command::Review(work) => return review::run(work.begin()),
        Command::Lock(work) => return lock::run(work.begin()),
        Command::List(work) => list::run(work.begin())?,
        Command::Policy(command) => return policy::run(command),
        Command::Rules(options) => rules::run(options)?,
        Command::About(options) => about::run(options, Cli::command())?,
        Command::Completions { shell } => print_completions(shell)?,
    }
    Ok(ExitStatus::Success)
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "tfguard", &mut script);
    commands::print(&String::from_utf8_lossy(&script))
}

fn start_logging() {
    let Some(Ok(filter)) = commands::log_filter().map(|text| text.parse::<Targets>()) else {
        return;
    };
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(std::io::stderr))
        .with(filter)
        .init();
}

/// What to tell somebody who typed `tfguard` and is about to get Terraform's answer. Terraform's own
/// spellings, `-help` and `-version`, are left alone, as scripts use them.
fn pointer_for(words: &[OsString]) -> Option<String> {
    let first = words.first().map(|word| word.to_string_lossy());
    match first.as_deref() {
        None | Some("--help" | "-h") if words.len() <= 1 => Some(
            "that is the real binary's help; `tfguard help` lists tfguard's own commands".into(),
        ),
        Some("--version") if words.len() == 1 => Some(format!(
            "that is the real binary's version; this is tfguard {}, and `tfguard help` lists its commands",
            env!("CARGO_PKG_VERSION")
        )),
        word => {
            let word = word.filter(|word| !word.starts_with('-'))?;
            let meant = text::misspelling_of(word, OWN_WORDS)?;
            Some(format!(
                "did you mean `tfguard {meant}`? `tfguard help` lists its commands"
            ))
        }
    }
}

pub fn main() -> ExitCode {
    start_logging();
    progress::start();
    let mut arguments = std::env::args_os();
    let program = arguments.next().unwrap_or_default();
    let mut arguments: Vec<OsString> = arguments.collect();

    let link = shim::called_as(&program);
    let global_count = arguments
        .iter()
        .take_while(|argument| argument.as_encoded_bytes().starts_with(b"-chdir="))
        .count();
    let is_own_command = arguments
        .get(global_count)
        .is_some_and(|word| OWN_WORDS.iter().any(|own| word == own));
    // A shell that asks for completions passes words too.
    if link.is_some() || shim::is_completing() {
        return shim::run(arguments, link);
    }
    if !is_own_command {
        return match pointer_for(&arguments[global_count..]) {
            Some(pointer) => shim::run_and_then_say(arguments, &pointer),
            None => shim::run(arguments, None),
        };
    }

    let own_arguments = arguments.split_off(global_count);
    let cli = Cli::parse_from(["tfguard".into()].into_iter().chain(own_arguments));
    match run(cli.command, arguments) {
        Ok(ExitStatus::Success) => ExitCode::SUCCESS,
        Ok(ExitStatus::Failure) => ExitCode::from(FOUND_ERRORS),
        Err(error) => commands::exit_after(&error, FAILED),
    }
}

#[cfg(test)]
mod documented;

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn no_command_of_terraform_passes_for_a_slip() {
        let commands = "init validate plan apply destroy console fmt force-unlock get graph import \
            login logout metadata modules output providers query refresh show stacks state taint \
            test untaint version workspace env push";
        for command in commands.split(' ') {
            assert_eq!(super::pointer_for(&[command.into()]), None, "{command}");
        }
    }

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
