//! One folder's outcome, in words.

use std::path::PathBuf;

use super::obstacles::{Group, Said};
use super::{at, notes};
use crate::config::Tool;
use crate::engine::real_plans::PlanVerdict;
use crate::engine::{
    Cause, ConsentReason, Dependency, Findings, HeldBack, Move, Obstacle, Outcome, Place, Proof,
};
use crate::plan::Change;
use crate::report::plans;
use crate::text;

/// One root module, unit or module.
#[derive(Clone)]
pub struct Row {
    pub dir: PathBuf,
    pub result: RowResult,
    /// For a blocked folder, those that were tried.
    pub moves: Vec<Move>,
    pub files: Vec<PathBuf>,
    pub proof: Option<Proof>,
    /// Why no real plan was made.
    pub unplanned: Option<String>,
    pub changes: Vec<Change>,
    pub consent_for: Vec<ConsentReason>,
    pub obstacles: Vec<Said>,
    pub notes: Vec<Remark>,
    pub held_back: Vec<Held>,
    pub waiting: Vec<Move>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum RowResult {
    Moved,
    AlreadyThere(String),
    /// The folder may move, but no release passes.
    HeldBack,
    Blocked,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub place: Option<Place>,
    pub text: String,
}

/// A release that was left out.
#[derive(Clone)]
pub struct Held {
    pub dependency: Dependency,
    pub moved: Option<Move>,
    pub obstacles: Vec<Said>,
    pub needs_the_user: bool,
}

/// A package may hold many modules, so a module is named with its folder.
pub(super) fn name_in_full(dependency: &Dependency) -> String {
    match dependency {
        Dependency::Module(call) if !call.source.subdir.is_empty() => {
            format!("{}//{}", dependency.name(), call.source.subdir)
        }
        _ => dependency.name(),
    }
}

/// As in "hashicorp/tls 3.1.0 -> 4.1.0".
pub fn move_in_full(moved: &Move) -> String {
    format!("{} {}", name_in_full(&moved.dependency), releases_of(moved))
}

fn releases_of(moved: &Move) -> String {
    let from = moved.from.as_ref().map(ToString::to_string);
    format!(
        "{} -> {}",
        from.as_deref().unwrap_or(if moved.terraform().is_some() {
            "any"
        } else {
            "nothing locked"
        }),
        moved.to
    )
}

/// Where a call does not fit a release, Terraform's errors in the caller only say so again.
fn without_echoes(obstacles: &[Obstacle]) -> Vec<Obstacle> {
    let is_a_misfit = |obstacle: &Obstacle| matches!(obstacle.cause, Cause::ModuleCall(_));
    let is_an_echo = |obstacle: &Obstacle| {
        let is_in_caller = obstacle
            .place
            .as_ref()
            .is_some_and(|it| it.module.is_none());
        is_in_caller && matches!(obstacle.cause, Cause::Invalid(_))
    };
    let mut kept = obstacles.to_vec();
    if obstacles.iter().any(is_a_misfit) {
        kept.retain(|obstacle| !is_an_echo(obstacle));
    }
    kept
}

impl Held {
    fn new(held: &HeldBack) -> Self {
        let mut causes = held
            .findings
            .obstacles
            .iter()
            .map(|obstacle| &obstacle.cause);
        Self {
            dependency: held.dependency.clone(),
            moved: held.moved.clone(),
            obstacles: Said::all(&without_echoes(&held.findings.obstacles)),
            needs_the_user: held.must_move || causes.any(|cause| cause.needs_the_user()),
        }
    }

    /// As in "hashicorp/tls 4.2.0".
    pub fn name(&self) -> String {
        let name = name_in_full(&self.dependency);
        match &self.moved {
            Some(moved) => format!("{name} {}", moved.to),
            None => name,
        }
    }

    /// Each follows the release's name.
    pub fn reasons(&self) -> impl Iterator<Item = String> {
        let release = self
            .moved
            .as_ref()
            .map(|moved| moved.to.to_string())
            .unwrap_or_default();
        let named_again = format!("cannot install {} {release}:", self.dependency.name());
        let lines = self.obstacles.iter().map(Said::line);
        lines.map(move |line| line.replacen(&named_again, "cannot install it:", 1))
    }
}

impl Row {
    pub fn new(outcome: &Outcome, tool: Tool) -> Self {
        let findings = &outcome.decision.findings;
        let mut row = Self {
            dir: outcome.dir.clone(),
            result: RowResult::Blocked,
            moves: outcome.decision.moves.clone(),
            files: Vec::new(),
            proof: None,
            unplanned: None,
            changes: findings.changes().into(),
            consent_for: Vec::new(),
            obstacles: Said::all(&findings.obstacles),
            notes: Vec::new(),
            held_back: outcome.held_back.iter().map(Held::new).collect(),
            waiting: outcome.waiting.clone(),
        };
        if !outcome.decision.passes() {
            // Whoever is asked for consent should hear what it is for.
            if row.obstacles.iter().all(|it| it.group == Group::Consent) {
                row.add_notes(findings);
            }
            return row;
        }
        row.add_notes(findings);
        if outcome.moves() {
            row.result = RowResult::Moved;
            row.files = outcome.decision.changed_files();
            row.proof.clone_from(&findings.proof);
            row.consent_for.clone_from(&findings.consent_for);
        } else if outcome.is_blocked() {
            row.result = RowResult::HeldBack;
            for held in &outcome.held_back {
                row.obstacles.extend(Said::all(&held.findings.obstacles));
                row.changes.extend_from_slice(held.findings.changes());
                row.moves.extend(held.moved.clone());
            }
            row.obstacles.sort();
            row.obstacles.dedup();
        } else {
            let mut reasons: Vec<String> = outcome
                .stays
                .iter()
                .map(|it| notes::stay(it, tool))
                .collect();
            reasons.sort();
            reasons.dedup();
            row.result = RowResult::AlreadyThere(reasons.join("; "));
        }
        row
    }

    fn add_notes(&mut self, findings: &Findings) {
        let mut notes: Vec<Remark> = Vec::new();
        for remark in &findings.remarks {
            notes.push(Remark {
                place: remark.place.clone(),
                text: notes::note(&remark.note),
            });
        }
        match &findings.plan {
            Some(PlanVerdict::NotPlanned { reason, .. }) => {
                self.unplanned = Some(plans::not_planned(reason))
            }
            Some(verdict) => notes.extend(
                plans::notes(verdict)
                    .into_iter()
                    .map(|text| Remark { place: None, text }),
            ),
            None => {}
        }
        for note in notes {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
    }

    pub fn is_moved(&self) -> bool {
        self.result == RowResult::Moved
    }

    pub fn is_blocked(&self) -> bool {
        matches!(self.result, RowResult::Blocked | RowResult::HeldBack)
    }

    pub(super) fn groups(&self) -> impl Iterator<Item = &[Said]> {
        self.obstacles
            .chunk_by(|first, second| first.group == second.group)
    }

    /// Calls of one module that make the same move are told once.
    pub(super) fn distinct_moves(&self) -> Vec<&Move> {
        let mut moves: Vec<&Move> = Vec::new();
        for moved in &self.moves {
            if moves
                .iter()
                .all(|known| move_in_full(known) != move_in_full(moved))
            {
                moves.push(moved);
            }
        }
        moves
    }

    pub(super) fn detail(&self) -> String {
        let summary = |group: &[Said]| match group {
            [only] if only.group == Group::Other => only.reason.clone(),
            [only] if only.group == Group::Consent => only.group.title().into(),
            _ => format!("{} ({})", group[0].group.title(), group.len()),
        };
        let parts: Vec<String> = match (&self.result, &self.distinct_moves()[..]) {
            (RowResult::Moved, [only]) => vec![releases_of(only)],
            (RowResult::Moved, moves) => moves.iter().copied().map(move_in_full).collect(),
            (RowResult::AlreadyThere(why), _) => vec![why.clone()],
            (RowResult::Blocked | RowResult::HeldBack, _) => self.groups().map(summary).collect(),
        };
        parts.join(", ")
    }

    /// A line for each release that was passed over.
    pub(super) fn held_back_notes(&self) -> Vec<String> {
        if self.result == RowResult::HeldBack {
            return Vec::new();
        }
        let mut lines = Vec::new();
        for held in &self.held_back {
            lines.extend(
                held.reasons()
                    .map(|reason| format!("left out {}: {reason}", held.name())),
            );
        }
        lines.dedup();
        lines
    }

    /// What a row tells beyond its line in the table and its obstacles.
    pub fn remarks(&self) -> Vec<String> {
        let mut lines = Vec::new();
        let moves = self.distinct_moves();
        if moves.len() > 1 || self.result == RowResult::HeldBack && !moves.is_empty() {
            let label = if self.is_moved() { "moves" } else { "tried" };
            lines.push(format!(
                "{label}: {}",
                text::list(moves.into_iter().map(move_in_full))
            ));
        }
        if let Some(proof) = &self.proof
            && (!self.consent_for.is_empty()
                || !matches!(proof, Proof::Validated | Proof::SamePlan))
        {
            let files = self.files.iter().map(|file| text::path(file));
            lines.push(format!("files: {}", text::list(files)));
            lines.push(format!("proof: {}", notes::proof(proof, &self.changes)));
        }
        let listed = self.changes.iter().filter(|change| !change.blocks());
        lines.extend(listed.map(|change| format!("plan: {}", plans::change(change))));
        for note in &self.notes {
            lines.push(format!("note: {}", at(&note.place, &note.text)));
        }
        lines.extend(
            self.held_back_notes()
                .iter()
                .map(|line| format!("note: {line}")),
        );
        lines
    }
}
