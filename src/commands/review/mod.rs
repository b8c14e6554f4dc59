//! `tfguard review`: judges the version moves between a git ref and the work tree.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::upgrade::{Mode, conclude, discover};
use super::{ExitStatus, print_patch};
use crate::engine::real_plans::PlanOptions;
use crate::engine::review::{Base, Purpose};
use crate::engine::{Engine, Goal, Releases, Subject, Target, Together};
use crate::report::console;
use crate::report::review::Review;
use crate::report::upgrade::Format;
use crate::terraform::Binary;

const EXAMPLES: &str = "\
Examples:
  tfguard review                                        Judge the moves that are not committed yet
  tfguard review --base origin/main --format markdown   The verdict on a bot's pull request
  tfguard review --base origin/main --fix --yes         Add what the bot left out

It runs Terraform on the work tree's code, so give it credentials only where you trust that code.

Exit codes: 0 if every move passes, 1 if one harms or is unfinished, 2 if the command could not run.
Manual: docs/review.md";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// Folders to search for root modules, units and modules
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The branch or commit that the work tree started from
    #[arg(long, default_value = "HEAD", value_name = "REF")]
    base: String,
    /// Write the rewrites, old defaults, moved blocks and lock entries that upgrade would have
    #[arg(long)]
    fix: bool,
    /// Let --fix rewrite code without asking. It never accepts a change to what exists
    #[arg(long, short)]
    yes: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    plans: PlanOptions,
}

pub fn run(options: Options) -> Result<ExitStatus> {
    let (purpose, mode) = match (options.fix, options.yes) {
        (false, _) => (Purpose::Verdict, Mode::Preview),
        (true, false) => (Purpose::Fix, Mode::Ask),
        (true, true) => (Purpose::Fix, Mode::Write),
    };
    let binary = Binary::find(None)?;
    let mut repository = discover(&options.paths, mode)?;
    repository.tool = Some(binary.tool);
    let base = Base::read(&repository, &options.base)?;
    let releases = Releases::new(&binary, None)?;
    let engine = Engine::new(&repository, &releases, options.plans.clone())?;

    let mut reviewed = engine.review(&base, purpose, &options.plans)?;
    if options.fix {
        let goal = Goal {
            subject: Subject::All,
            target: Target::WithinMajor,
        };
        let together = Together::new(&engine, &goal, BTreeSet::new());
        together.block_those_held_back(&mut reviewed.outcomes);
        conclude(&engine, &together, &mut reviewed.outcomes, mode)?;
    }
    let report = Review::new(&reviewed, &options.base, options.fix, binary.tool);
    print_patch(&report.render(options.format))?;
    if options.format == Format::Json {
        report
            .notes
            .iter()
            .for_each(|note| console::print_status(note));
    }
    if report.has_written() {
        console::print_status("commit the fixed files to the branch");
    }
    Ok(ExitStatus::failure_if(report.fails()))
}
