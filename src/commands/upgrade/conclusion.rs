//! From the outcomes of all folders to the files: consent, the gate and the transactions.

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::path::Path;

use anyhow::Result;

use crate::analysis::diagnose::Commands;
use crate::commands::consent::{self, Answer};
use crate::commands::write;
use crate::edit::{self, PendingEdits};
use crate::engine::{Cause, Engine, Obstacle, Outcome, Together};
use crate::invocation::Invocation;
use crate::report::console;
use crate::report::upgrade::Row;
use crate::{sys, text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Preview,
    /// Ask before a move that needs consent is written.
    Ask,
    Write,
}

/// Writes each group of folders in one transaction, unless this is a preview. Returns the patch.
pub fn conclude(
    engine: &Engine,
    together: &Together,
    outcomes: &mut [Outcome],
    mode: Mode,
) -> Result<Vec<u8>> {
    if mode == Mode::Ask && ask(engine, together, outcomes)? == Answer::No {
        for outcome in outcomes
            .iter_mut()
            .filter(|outcome| outcome.needs_consent())
        {
            outcome.block(vec![
                Cause::NoConsent(outcome.decision.changed_files()).into(),
            ]);
        }
        together.block_those_held_back(outcomes);
    }
    let mut patch = Vec::new();
    for group in together.groups(outcomes) {
        let diff = group.edits.diff();
        let obstacles = save(engine, group.edits, mode)?;
        if obstacles.is_empty() {
            patch.extend(diff);
        }
        for index in group.members {
            outcomes[index].block(obstacles.clone());
        }
    }
    if mode != Mode::Preview {
        print_lost_platforms(engine, outcomes);
    }
    Ok(patch)
}

/// On a terminal, shows the changes and what they mean, and asks once for all.
fn ask(engine: &Engine, together: &Together, outcomes: &[Outcome]) -> Result<Answer> {
    if !outcomes.iter().any(Outcome::needs_consent) {
        return Ok(Answer::Yes);
    }
    if !std::io::stdin().is_terminal() {
        return Ok(Answer::No);
    }
    for group in together.groups(outcomes) {
        for line in String::from_utf8_lossy(&group.edits.diff()).lines() {
            let line = line.replace('\t', "    ");
            console::show(&format!("{}\n", text::escape_controls(&line)));
        }
    }
    for outcome in outcomes.iter().filter(|outcome| outcome.needs_consent()) {
        let remarks = Row::new(outcome, engine.tool()).remarks();
        console::print_paragraph(&text::path(&outcome.dir), &remarks);
    }
    consent::ask("Make these changes?")
}

/// Returns what kept the edits from being written.
fn save(engine: &Engine, edits: PendingEdits, mode: Mode) -> Result<Vec<Obstacle>> {
    let approved = match edit::approve(edits, &engine.scope) {
        Ok(approved) => approved,
        Err(refusals) => {
            return Ok(refusals
                .into_iter()
                .map(|it| Cause::Refused(it).into())
                .collect());
        }
    };
    if mode == Mode::Preview {
        return Ok(Vec::new());
    }
    match write::save(&approved) {
        Ok(()) => Ok(Vec::new()),
        Err(error) if sys::interruption().is_some() => Err(error),
        Err(error) => Ok(vec![Cause::failed(&error).into()]),
    }
}

/// Each provider's loss is told in full for its first folder, as a whole estate may share it.
fn print_lost_platforms(engine: &Engine, outcomes: &[Outcome]) {
    let mut by_provider: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for outcome in outcomes.iter().filter(|it| it.moves()) {
        for lost in &outcome.decision.lost_platforms {
            let folders = by_provider.entry(&lost.provider).or_default();
            folders.push((outcome.dir.as_path(), lost));
        }
    }
    for folders in by_provider.into_values() {
        let (dir, lost) = folders[0];
        let chdir = format!("-chdir={}", text::path(dir));
        lost.print(&Commands {
            tool: engine.tool(),
            invocation: &Invocation::parse(vec![chdir.into()]),
        });
        let others: Vec<&Path> = folders[1..].iter().map(|(dir, _)| *dir).collect();
        lost.print_other_folders(&others);
    }
}
