//! Moves providers and modules forward in many folders: the engine finds the moves, and this writes them.

mod conclusion;
mod goal;

use std::path::PathBuf;

use anyhow::{Result, ensure};
pub(super) use conclusion::{Mode, conclude};

use super::{ExitStatus, print_patch, write};
use crate::edit::Recovery;
use crate::engine::core_version::CoreTarget;
use crate::engine::real_plans::PlanOptions;
use crate::engine::{Engine, Outcome, Proof, Releases, Repository};
use crate::report::console;
use crate::report::upgrade::{Format, Upgrade};
use crate::repository::Role;
use crate::terraform::{Binary, Store};

const EXAMPLES: &str = "\
Examples:
  tfguard upgrade --all --yes --format markdown    The weekly job, with the text for its pull request
  tfguard upgrade aws --to 6 --diff                Read what a provider's next major takes
  tfguard upgrade --module acme/vpc/aws --to 5     Cross a module's major
  tfguard upgrade terraform --to 1.9.8             Move Terraform itself
  tfguard upgrade tls -- -var-file=prod.tfvars     Give the plans their variables

Exit codes: 0 if all that was asked for moved, 1 if a folder is blocked, 2 if the command could not run.
Manual: docs/weekly.md, docs/upgrade.md, docs/modules.md and docs/terraform-version.md";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// The provider, such as hashicorp/helm or helm, or else terraform or opentofu. Left out with --module and --all
    #[arg(required_unless_present_any = ["module", "all"])]
    provider: Option<String>,
    /// Folders to search for root modules, units and modules [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Move the calls of this module
    #[arg(long, value_name = "SOURCE")]
    module: Option<String>,
    /// Move every provider and module to the newest release of its major that keeps the plan
    #[arg(long, conflicts_with_all = ["module", "to"])]
    all: bool,
    /// Move the pin to this major or release, and rewrite the code for it. Without it, the major stays
    #[arg(long, value_name = "MAJOR|VERSION")]
    to: Option<String>,
    /// Rewrite code without asking. It never accepts a change to what exists
    #[arg(long, short)]
    yes: bool,
    /// Show the changes as a diff, and write nothing
    #[arg(long)]
    diff: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    plans: PlanOptions,
}

impl Options {
    fn paths(&self) -> Vec<PathBuf> {
        let mut paths = self.paths.clone();
        // With no provider to name, the first word is a path too.
        if self.module.is_some() || self.all {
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
    let mode = options.mode();
    let mut repository = discover(&options.paths(), mode)?;
    let terraform = goal::new_terraform(&options, &repository)?;
    let binary = binary_in_use(terraform.as_deref())?;
    repository.tool = Some(binary.tool);
    let goal = goal::of(&options, &repository, binary.tool, terraform.clone())?;
    let releases = Releases::new(&binary, None)?;
    let mut engine = Engine::new(&repository, &releases, options.plans.clone())?;
    if let Some(new) = terraform.as_ref().and_then(|target| target.binary.as_ref()) {
        engine.new_terraform = Some(Store::new(new, None)?);
    }

    let (mut outcomes, together) = engine.pursue(&goal)?;
    ensure!(
        !outcomes.is_empty() || goal.is_all(),
        "no root here uses {}; `tfguard list` shows what they use",
        goal.name()
    );
    let patch = conclude(&engine, &together, &mut outcomes, mode)?;
    let mut report = Upgrade::new(&goal, &outcomes, binary.tool);
    report.patch = (mode == Mode::Preview).then_some(patch);
    print_patch(&report.render(options.format))?;
    match mode {
        Mode::Preview => print_how_to_write(&outcomes),
        Mode::Ask | Mode::Write => print_next_step(&engine, &outcomes),
    }
    Ok(ExitStatus::failure_if(
        outcomes.iter().any(|outcome| outcome.fails(&goal)),
    ))
}

/// A team that moves Terraform itself may have only the new release at hand.
fn binary_in_use(terraform: Option<&CoreTarget>) -> Result<Binary> {
    let Some(target) = terraform else {
        return Binary::find(None);
    };
    let at_hand = target.earlier_binary.clone().or(target.binary.clone());
    at_hand.map_or_else(|| Binary::find(Some(target.tool)), Ok)
}

fn print_how_to_write(outcomes: &[Outcome]) {
    if outcomes.iter().any(Outcome::moves) {
        console::print_status("nothing was written; to make these changes, run it without --diff");
    }
}

fn print_next_step(engine: &Engine, outcomes: &[Outcome]) {
    let repository = engine.repository;
    let is_root = |outcome: &&Outcome| {
        let mut dirs = repository.dirs.iter();
        dirs.any(|dir| dir.dir == outcome.dir && dir.role() == Role::Root)
    };
    let moved = outcomes.iter().filter(|it| it.moves()).filter(is_root);
    let (units, plain): (Vec<_>, Vec<_>) =
        moved.partition(|it| repository.graph.unit(&it.dir).is_some());
    for (moved, program, kind) in [
        (plain, engine.tool().command(), "root"),
        (units, "terragrunt", "unit"),
    ] {
        let is_proved = moved
            .iter()
            .all(|it| it.decision.findings.proof == Some(Proof::SamePlan));
        let then = if is_proved { "" } else { ", and read its plan" };
        if !moved.is_empty() {
            console::print_status(&format!(
                "run `{program} init` in each {kind} that moved{then}"
            ));
        }
    }
}

pub(super) fn discover(paths: &[PathBuf], mode: Mode) -> Result<Repository> {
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
