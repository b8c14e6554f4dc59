//! Runs a command, carries out the cure for its failure, and repeats until it passes.

mod command;
mod cure;

mod limits;
mod search;
mod state;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
pub use command::{Options, run};

use crate::analysis::diagnose::{self, Action, Commands, Diagnosis, FailureContext};
use crate::commands::write;
use crate::edit::{PendingEdits, Purpose, Transaction};
use crate::model::{Diagnostic, Invocation, Project};
use crate::policy::{Policy, PolicyStore};
use crate::report::{Report, console};
use crate::sys::{install_handlers, interruption};
use crate::terraform::{Binary, Output, pull_state, supervise};
use crate::text;

/// Bounds the whole. Each round applies one cure, and no cure is applied twice.
const MAX_ROUNDS: usize = 40;

struct Healer<'a> {
    binary: &'a Binary,
    /// The commands that must pass, in order.
    goals: &'a [Invocation],
    /// The `init` that a cure calls for.
    init: Invocation,
    needs_init: bool,
    has_consent: bool,
    dir: PathBuf,
    policy: Policy,
    original: Project,
    transaction: Transaction,
    applied: HashSet<Vec<String>>,
    trials: usize,
    report: Report,
}

/// The `init` that goes with a command. Without input, it cannot be talked into moving state.
fn init_for(goal: &Invocation) -> Invocation {
    let chdir = goal
        .arguments
        .iter()
        .take_while(|argument| **argument != *goal.command)
        .cloned();
    let own = ["init", "-input=false"]
        .into_iter()
        .chain((goal.command == "validate").then_some("-backend=false"));
    Invocation::parse(
        chdir
            .chain(own.map(OsString::from))
            .chain(goal.flags_named(&["no-color"]))
            .collect(),
    )
}

/// Says whether the commands pass in the end. If they do not, every file is as it was.
fn heal(binary: &Binary, goals: &[Invocation], has_consent: bool) -> Result<bool> {
    let first = &goals[0];
    ensure!(
        matches!(first.command.as_str(), "init" | "validate" | "plan"),
        "heal runs only init, validate or plan"
    );
    ensure!(
        !first.is_on("migrate-state") && !first.is_on("force-copy"),
        "heal does not move state between backends"
    );
    let dir = first.dir().context("cannot open the folder")?;
    let policy = PolicyStore::default().policy_for(&dir)?;
    // From here on, a signal ends in a rollback.
    let transaction = write::begin(&dir, Purpose::Heal)?;
    let original = Project::read(&dir, binary.tool);
    ensure!(
        original.module().folder.holds_a_module(binary.tool),
        "{} holds no Terraform module",
        text::path(&dir)
    );
    let (init, needs_init, applied, trials, report) =
        (init_for(first), false, HashSet::new(), 0, Report::default());
    let mut healer = Healer {
        binary,
        goals,
        init,
        needs_init,
        has_consent,
        dir,
        policy,
        original,
        transaction,
        applied,
        trials,
        report,
    };
    let result = healer.rounds();
    if matches!(result, Ok(true)) {
        healer.transaction.commit();
    } else {
        healer.report.edits.clear();
        roll_back(healer.transaction)?;
    }
    healer.report.save_if_asked();
    result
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

    fn project(&self) -> Project {
        Project::read(&self.dir, self.binary.tool)
    }

    fn commands(&self) -> Commands<'_> {
        Commands {
            tool: self.binary.tool,
            invocation: &self.goals[0],
        }
    }

    fn rounds(&mut self) -> Result<bool> {
        if let Some(diagnosis) = diagnose::foreign_lock(&FailureContext::new(
            &self.original,
            &self.policy,
            &self.goals[0],
            &|| None,
        )) {
            return Ok(self.give_up(vec![diagnosis]));
        }
        self.transaction.track(&self.original.lock_path())?;
        for _ in 0..MAX_ROUNDS {
            let Some(errors) = self.run()? else {
                return self.finish();
            };
            let project = self.project();
            let pull = || pull_state(self.binary, &project, &self.goals[0]);
            let policy = self.policy.clone();
            let diagnoses = diagnose::diagnose(
                &FailureContext::new(&project, &policy, self.last_goal(), &pull),
                &errors,
            );
            let is_untried = |diagnosis: &&Diagnosis| {
                !diagnosis.cure.is_empty() && !self.applied.contains(&fingerprint(diagnosis))
            };
            let Some(diagnosis) = diagnoses.iter().find(is_untried).cloned() else {
                return Ok(self.give_up(diagnoses));
            };
            self.applied.insert(fingerprint(&diagnosis));
            console::show("\n");
            console::print_status(&diagnosis.cause);
            let is_applied = match &diagnosis.cure[..] {
                [
                    Action::Trial {
                        provider,
                        only_newer,
                    },
                ] => self.try_releases(&project, provider, *only_newer)?,
                actions => self.apply(&project, actions)?,
            };
            self.report.diagnoses.push(diagnosis);
            if !is_applied {
                return Ok(false);
            }
        }
        bail!("gave up after {MAX_ROUNDS} cures")
    }

    /// The errors of the first command that fails.
    fn run(&mut self) -> Result<Option<Vec<Diagnostic>>> {
        let init =
            Some(self.init.clone()).filter(|_| self.needs_init && self.goals[0].command != "init");
        for goal in init.iter().chain(self.goals) {
            let outcome = supervise(
                self.binary.command(&goal.arguments),
                Output::Shown {
                    is_json: goal.is_on("json"),
                },
            );
            self.transaction.track(&self.original.lock_path())?;
            let outcome = outcome?;
            ensure!(interruption().is_none(), "interrupted");
            let has_changes = outcome.status.code() == Some(2) && goal.is_on("detailed-exitcode");
            if !outcome.status.success() && !has_changes {
                return Ok(Some(outcome.errors()));
            }
            let restored = if goal.command == "init" {
                limits::restored_entries(&self.original, &self.project())
            } else {
                Vec::new()
            };
            if !restored.is_empty() && self.applied.insert(vec!["restored lock entries".into()]) {
                let mut pending = PendingEdits::default();
                pending.apply(&restored)?;
                self.transaction.write(&pending)?;
                return self.run();
            }
            ensure!(
                restored.is_empty(),
                "init replaces the checksums of a locked version, which is a person's decision"
            );
            self.needs_init = false;
        }
        Ok(None)
    }

    fn finish(&mut self) -> Result<bool> {
        let project = self.project();
        let known: Vec<String> = limits::breaches(&self.original, &self.policy)
            .into_iter()
            .map(|finding| finding.message)
            .collect();
        let breaches = limits::breaches(&project, &self.policy);
        let new: Vec<_> = breaches
            .iter()
            .filter(|finding| !known.contains(&finding.message))
            .collect();
        if !new.is_empty() {
            console::errors(&new);
            return Ok(false);
        }
        for (address, step) in limits::lost_hashes(&self.original, &project, &self.commands()) {
            console::lost_hashes(&address, step);
        }
        if !self.report.diagnoses.is_empty() {
            console::print_status(&format!("healed: {} passes", self.last_goal().command));
        }
        Ok(true)
    }

    fn give_up(&mut self, diagnoses: Vec<Diagnosis>) -> bool {
        let diagnoses: Vec<Diagnosis> = diagnoses
            .into_iter()
            .filter(|diagnosis| !diagnosis.is_quiet)
            .collect();
        console::advise(&diagnoses);
        console::print_status(if diagnoses.is_empty() {
            "heal knows no cure for this"
        } else {
            "heal cannot do this for you"
        });
        self.report.diagnoses.extend(diagnoses);
        false
    }
}

fn fingerprint(diagnosis: &Diagnosis) -> Vec<String> {
    let summaries = diagnosis
        .cure
        .iter()
        .filter_map(Action::edit)
        .map(|fix| fix.summary.clone());
    [diagnosis.cause.clone()]
        .into_iter()
        .chain(summaries)
        .collect()
}
