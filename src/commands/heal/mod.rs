//! Runs a command, carries out the cure for its failure, and repeats until it passes.

mod backup;
mod command;
mod cure;
mod gate;
mod goals;
mod limits;
mod state;
mod terragrunt;
mod trials;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use backup::Backup;
pub use command::{Options, run};
use cure::CureOutcome;
use goals::RunOutcome;
use terragrunt::Terragrunt;

use crate::analysis::diagnose::{self, Action, Commands, Diagnosis, FailureContext};
use crate::analysis::rules::Finding;
use crate::commands::shim::gate::binary_findings;
use crate::commands::{ExitStatus, write};
use crate::config::{Announced, Loader, RemoteSource, Tool};
use crate::diagnostic::Diagnostic;
use crate::edit::{PendingEdits, Purpose, Transaction};
use crate::invocation::Invocation;
use crate::policy::{Policy, PolicyStore};
use crate::report::lock::LostPlatforms;
use crate::report::{Report, console};
use crate::repository::Project;
use crate::terraform::{Binary, ModuleReleases, Packages, Runner};
use crate::text;

/// Bounds the whole. Each round applies one cure, and no cure is applied twice.
const MAX_ROUNDS: usize = 40;

/// Tells a cure from the others, so that one that did not help is not tried again.
#[derive(PartialEq, Eq, Hash)]
struct CureId {
    cause: String,
    edits: Vec<String>,
}

impl CureId {
    fn new(diagnosis: &Diagnosis) -> Self {
        let fixes = diagnosis.cure.iter().filter_map(Action::edit);
        Self {
            cause: diagnosis.cause.clone(),
            edits: fixes.map(|fix| fix.summary.clone()).collect(),
        }
    }
}

struct Healer<'a> {
    binary: &'a Binary,
    /// `None` outside a unit.
    terragrunt: Option<Terragrunt>,
    /// The commands that must pass, in order.
    goals: &'a [Invocation],
    /// Whether the last cure calls for an `init` before the goals.
    needs_init: bool,
    /// Whether that `init` sets the backend up anew.
    reconfigures: bool,
    has_consent: bool,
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
    report: Report,
}

/// If the commands do not pass in the end, every file is as it was.
fn heal(
    binary: &Binary,
    terragrunt: Option<Terragrunt>,
    goals: &[Invocation],
    has_consent: bool,
) -> Result<ExitStatus> {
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
        "{} holds no Terraform module",
        text::path(&dir)
    );
    let goals: Vec<Invocation> = goals
        .iter()
        .map(|goal| goal.for_unit(original.unit.as_deref()))
        .collect();
    let binary_findings = binary_findings(binary, &goals[0], &original, &policy);
    let mut healer = Healer {
        binary_findings,
        binary,
        terragrunt,
        goals: &goals,
        needs_init: false,
        reconfigures: false,
        has_consent,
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
    healer.report.save_if_asked();
    result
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

    /// The project as it is now. Its state is read only if something needs it.
    fn project(&self) -> Project {
        let state = match &self.terragrunt {
            Some(terragrunt) => terragrunt.state(),
            None => crate::engine::state::of_command(self.binary, &self.goals[0], &self.dir),
        };
        self.project_in(&Loader::default()).with_state(&state)
    }

    /// The project with the edits that `loader` assumes.
    fn project_in(&self, loader: &Loader) -> Project {
        load(loader, &self.dir, self.binary.tool, &self.goals[0])
    }

    /// A cure may move the versions of this root, and of no other.
    fn new_edits(&self) -> PendingEdits {
        let mut pending = PendingEdits::default();
        pending.allow_moving(&self.dir);
        pending
    }

    fn commands(&self) -> Commands<'a> {
        Commands {
            tool: self.binary.tool,
            invocation: &self.goals[0],
        }
    }

    fn rounds(&mut self) -> Result<ExitStatus> {
        // `init` would drop the other tool's versions without an error.
        let context = FailureContext::new(&self.original, &self.policy, &self.goals[0]);
        if let Some(diagnosis) = diagnose::foreign_lock(&context) {
            return Ok(self.give_up(&self.project(), vec![diagnosis]));
        }
        self.transaction.track(&self.original.lock_path())?;
        for _ in 0..MAX_ROUNDS {
            let errors = match self.run_goals()? {
                RunOutcome::Passed => return Ok(self.finish()),
                RunOutcome::Failed(errors) => errors,
                RunOutcome::Stopped(stop) => {
                    self.show_stop(stop);
                    return Ok(ExitStatus::Failure);
                }
            };
            let project = self.project().with_announced(&self.announced);
            let diagnoses = self.diagnose(&project, &errors);
            let Some(diagnosis) = self.first_untried(&diagnoses) else {
                return Ok(self.give_up(&project, diagnoses));
            };
            self.applied.insert(CureId::new(&diagnosis));
            console::show("\n");
            console::print_status(&diagnosis.cause);
            let outcome = self.cure(&project, &diagnosis.cure)?;
            self.report.diagnoses.push(diagnosis);
            if outcome != CureOutcome::Applied {
                return Ok(ExitStatus::Failure);
            }
        }
        bail!("gave up after {MAX_ROUNDS} cures")
    }

    fn diagnose(&self, project: &Project, errors: &[Diagnostic]) -> Vec<Diagnosis> {
        let runner = Runner::for_command(self.binary, project, &self.goals[0]);
        let list_refs = |source: &RemoteSource| ModuleReleases::refs_of(&runner, source);
        let context = FailureContext::new(project, &self.policy, self.last_goal());
        diagnose::diagnose(&context.with_git(&list_refs), errors)
    }

    fn first_untried(&self, diagnoses: &[Diagnosis]) -> Option<Diagnosis> {
        for diagnosis in diagnoses {
            if diagnosis.cure.is_empty() {
                tracing::debug!(kind = diagnosis.kind, "only a person can apply this cure");
            } else if self.terragrunt.is_some() && diagnosis.changes_state() {
                tracing::debug!(
                    kind = diagnosis.kind,
                    "only Terragrunt knows where a unit's state is"
                );
            } else if self.applied.contains(&CureId::new(diagnosis)) {
                tracing::debug!(
                    kind = diagnosis.kind,
                    "this cure was applied, and did not help"
                );
            } else {
                return Some(diagnosis.clone());
            }
        }
        None
    }

    /// The commands pass. That counts unless the way there broke the policy.
    fn finish(&self) -> ExitStatus {
        let project = self.project();
        let known = limits::breaches(&self.original, &self.policy);
        let mut breaches = limits::breaches(&project, &self.policy);
        breaches.retain(|breach| known.iter().all(|old| old.message != breach.message));
        if !breaches.is_empty() {
            console::errors(&Vec::from_iter(&breaches));
            return ExitStatus::Failure;
        }
        let mut moved = limits::not_carried_over(&self.original, &project);
        let diagnoses = &self.report.diagnoses;
        moved.retain(|&address| {
            !diagnoses
                .iter()
                .any(|cured| cured.provider.as_ref() == Some(address))
        });
        if !moved.is_empty() && !self.goals[0].matching_init().is_on("upgrade") {
            console::print_status(&format!(
                "this OpenTofu does not keep the version of {} that Terraform locked; 1.10 and later do",
                text::list(moved)
            ));
            return ExitStatus::Failure;
        }
        for lost in &self.lost_platforms {
            lost.print(&self.commands());
        }
        if !self.report.diagnoses.is_empty() {
            console::print_status(&format!("healed: {} passes", self.last_goal().command));
        }
        ExitStatus::Success
    }

    fn give_up(&mut self, project: &Project, mut diagnoses: Vec<Diagnosis>) -> ExitStatus {
        diagnoses.retain(|diagnosis| !diagnosis.is_quiet);
        console::advise(&diagnoses);
        console::print_status(if project.has_unreadable_state() {
            "heal cannot do this without the state"
        } else if diagnoses.is_empty() {
            "heal knows no cure for this"
        } else {
            "heal cannot do this for you"
        });
        self.report.diagnoses.extend(diagnoses);
        ExitStatus::Failure
    }
}
