//! Runs a command, carries out the cure for its failure, and repeats until it passes.

mod all;
mod backup;
mod command;
mod cure;
mod gate;
mod goals;
mod harm;
mod lock_entries;
mod others;
mod releases;
mod rounds;
mod searches;
mod session;
mod state;
mod terragrunt;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use backup::Backup;
pub use command::{Options, run};
use rounds::CureId;
use session::Session;
use terragrunt::Terragrunt;

use crate::analysis::diagnose::Commands;
use crate::analysis::rules::Finding;
use crate::commands::shim::gate::binary_findings;
use crate::commands::{ExitStatus, write};
use crate::config::{Announced, LazyState, Loader, ProviderAddress, Tool};
use crate::edit::{Purpose, Transaction, WriteScope};
use crate::engine::cure::BrokenRoot;
use crate::engine::platforms::LostPlatforms;
use crate::engine::real_plans::PlanOptions;
use crate::engine::state::{of_command as state_of_command, of_root as state_of_root};
use crate::invocation::Invocation;
use crate::policy::{Policy, PolicyStore};
use crate::report::{Report, console};
use crate::repository::Project;
use crate::terraform::{Binary, Packages};
use crate::text;
use crate::version::Version;

struct Healer<'a> {
    session: &'a Session,
    binary: &'a Binary,
    /// `None` outside a unit.
    terragrunt: Option<Terragrunt>,
    /// The commands that must pass, in order.
    goals: &'a [Invocation],
    /// Whether the last cure calls for an `init` before the goals.
    needs_init: bool,
    /// Whether that `init` sets the backend up anew.
    reconfigures: bool,
    /// Whether the command that failed last was a plan.
    has_failed_in_a_plan: bool,
    dir: PathBuf,
    policy: Policy,
    original: Project,
    /// The policy's objections to the binary.
    binary_findings: Vec<Finding>,
    transaction: Transaction,
    backup: Option<Backup>,
    applied: HashSet<CureId>,
    has_restored_entries: bool,
    packages: Packages,
    lost_platforms: Vec<LostPlatforms>,
    /// The modules that the last `init` downloaded.
    announced: Vec<Announced>,
    searches: usize,
    /// The providers' releases that need no plan: those that were locked, or that one has judged since.
    proven: BTreeMap<ProviderAddress, Version>,
    /// The keys of the calls that were moved without a plan.
    unproven_calls: Vec<String>,
    /// The instances that the plan destroys on any release.
    users_own: Vec<String>,
    report: Report,
}

/// If the commands do not pass in the end, every file is as it was.
fn heal(
    session: &Session,
    terragrunt: Option<Terragrunt>,
    goals: &[Invocation],
) -> Result<(ExitStatus, Report)> {
    let binary = &session.binary;
    let first = &goals[0];
    ensure!(
        matches!(first.command.as_str(), "init" | "validate" | "plan"),
        "heal runs only init, validate or plan"
    );
    let init = first.matching_init();
    ensure!(
        !init.is_on("migrate-state") && !init.is_on("force-copy"),
        "heal does not move state between backends"
    );
    let dir = first.dir().context("cannot open the folder")?;
    let policy = PolicyStore::default().policy_for(&dir)?;
    // From here on, a signal ends in a rollback.
    let transaction = write::begin(&dir, Purpose::Heal)?;
    let original = load(&Loader::default(), &dir, binary.tool, first);
    ensure!(
        original.unit.is_some() || original.module().folder.holds_a_module(binary.tool),
        "{} holds no Terraform module; `tfguard heal --all` heals each root below it",
        text::folder(&dir)
    );
    let goals: Vec<Invocation> = goals
        .iter()
        .map(|goal| goal.for_unit(original.unit.as_deref()))
        .collect();
    let binary_findings = binary_findings(binary, &goals[0], &original, &policy);
    let locked = original.all_locked();
    let proven = locked
        .map(|(address, it)| (address.clone(), it.version.clone()))
        .collect();
    let mut healer = Healer {
        session,
        binary_findings,
        binary,
        terragrunt,
        goals: &goals,
        needs_init: false,
        reconfigures: false,
        has_failed_in_a_plan: false,
        dir,
        policy,
        original,
        transaction,
        backup: None,
        applied: HashSet::new(),
        has_restored_entries: false,
        packages: Packages::new()?,
        lost_platforms: Vec::new(),
        announced: Vec::new(),
        searches: 0,
        proven,
        unproven_calls: Vec::new(),
        users_own: Vec::new(),
        report: Report::default(),
    };
    let result = healer.rounds();
    if let Some(backup) = healer.backup.take() {
        backup.conclude(&healer.project(), &healer.commands());
    }
    if matches!(result, Ok(ExitStatus::Success)) {
        healer.transaction.commit();
    } else {
        healer.report.edits.clear();
        roll_back(healer.transaction)?;
    }
    Ok((result?, healer.report))
}

fn load(loader: &Loader, dir: &Path, tool: Tool, goal: &Invocation) -> Project {
    Project::unit_as_last_run(loader, dir, tool)
        .unwrap_or_else(|| Project::for_command(loader, dir, tool, goal, false))
}

fn roll_back(transaction: Transaction) -> Result<()> {
    let undone = transaction.roll_back()?;
    for path in &undone.left {
        console::print_status(&format!(
            "left {} as it is, as something else changed it",
            text::path(path)
        ));
    }
    if !undone.restored.is_empty() {
        console::print_status("the command does not pass, so the files are back as they were");
    }
    Ok(())
}

impl<'a> Healer<'a> {
    fn last_goal(&self) -> &'a Invocation {
        &self.goals[self.goals.len() - 1]
    }

    /// It is read only if something needs it.
    fn state(&self) -> LazyState {
        match &self.terragrunt {
            Some(terragrunt) => terragrunt.state(),
            // `--all` turns the backend off on its own, and must still read it before a move down.
            None if self.session.command.is_none() => state_of_root(&self.original),
            None => state_of_command(self.binary, &self.goals[0], &self.dir),
        }
    }

    /// The project as it is now.
    fn project(&self) -> Project {
        self.project_in(&Loader::default())
            .with_state(&self.state())
    }

    /// The project with the edits that `loader` assumes.
    fn project_in(&self, loader: &Loader) -> Project {
        load(loader, &self.dir, self.binary.tool, &self.goals[0])
    }

    fn scope(&self) -> WriteScope {
        WriteScope::for_moves(std::slice::from_ref(&self.dir))
    }

    /// A candidate is planned as the user's command would plan it.
    fn plan_options(&self) -> PlanOptions {
        let choices = self.session.choices;
        let goal = self.last_goal();
        let has_a_backend =
            self.original.unit.is_some() || self.original.module().backend_block().is_some();
        let shuns_the_backend = has_a_backend && self.goals[0].is_off("backend") && !choices.plan;
        let no_plan = choices.no_plan || shuns_the_backend;
        // The user's `init` is to set the backend up, and may fail before it gets that far.
        let names_the_backend = has_a_backend && self.goals[0].command == "init";
        PlanOptions {
            plan: !no_plan && (choices.plan || goal.plans() || names_the_backend),
            no_plan,
            ..PlanOptions::for_command(&self.goals[0])
        }
    }

    fn with_root<T>(&self, work: impl FnOnce(&BrokenRoot) -> Result<T>) -> Result<T> {
        self.session
            .with_root(&self.dir, self.plan_options(), Some(&self.state()), work)
    }

    fn commands(&self) -> Commands<'a> {
        Commands {
            tool: self.binary.tool,
            invocation: &self.goals[0],
        }
    }
}
