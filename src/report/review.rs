//! The verdict on somebody else's moves: for a terminal, a bot or a pull request.

use std::path::Path;

use super::markdown::{escaped, sentence};
use super::upgrade::{Format, Row, Upgrade};
use crate::config::Tool;
use crate::engine::review::{Addendum, Reviewed, Unjudged};
use crate::engine::{Cause, Move, Outcome, Proof};
use crate::text::{self, escape_controls};

/// A comment on a pull request holds 65,536 characters.
const MAX_MARKDOWN: usize = 60_000;

pub struct Review<'a> {
    /// The ref, as the user gave it.
    base: &'a str,
    rows: Vec<Row>,
    /// For each row, the lines that only a review has.
    advice: Vec<Vec<String>>,
    is_fixing: bool,
    /// What has changed and gets no verdict.
    pub notes: Vec<String>,
}

/// Folders of which the same is said.
struct Section<'a> {
    dirs: Vec<&'a Path>,
    is_blocked: bool,
    moves: Vec<String>,
    details: Vec<String>,
}

fn move_in_words(moved: &Move) -> String {
    let from = moved.from.as_ref().map(ToString::to_string);
    let from = from.as_deref().unwrap_or("an unknown release");
    format!("{} {from} -> {}", moved.dependency.name(), moved.to)
}

fn notes_on(reviewed: &Reviewed, tool: Tool) -> Vec<String> {
    let mut notes = Vec::new();
    for (why, dirs) in &reviewed.unjudged {
        let dirs = text::list(dirs.iter().map(|dir| text::folder(dir)));
        let not_judged = |why| format!("did not judge {dirs}: {why}");
        notes.push(match why {
            Unjudged::Expression => not_judged("an expression there may hide a move"),
            Unjudged::RemotePartOfAStack => not_judged("a stack's remote parts may have moved"),
            Unjudged::Submodule => not_judged("a submodule at another commit"),
            Unjudged::TerraformStays => format!(
                "the version of {} that {dirs} asks for has changed, but no other release follows from that",
                tool.product()
            ),
        });
    }
    notes
}

fn row_of(outcome: &Outcome, addendum: &Addendum, tool: Tool) -> Row {
    if addendum.files_to_fix.is_empty() || outcome.is_blocked() {
        return Row::new(outcome, tool);
    }
    let reason = "the new releases change a default or an address that the code relies on, and no real plan shows that to be harmless";
    let mut unfinished = Outcome::new(&outcome.dir, Default::default());
    unfinished
        .decision
        .moves
        .clone_from(&outcome.decision.moves);
    unfinished.block(vec![Cause::Failed(reason.into()).into()]);
    Row::new(&unfinished, tool)
}

impl<'a> Review<'a> {
    pub fn new(reviewed: &Reviewed, base: &'a str, is_fixing: bool, tool: Tool) -> Self {
        let mut review = Self {
            base,
            rows: Vec::new(),
            advice: Vec::new(),
            is_fixing,
            notes: notes_on(reviewed, tool),
        };
        for (outcome, addendum) in reviewed.outcomes.iter().zip(&reviewed.addenda) {
            review.rows.push(row_of(outcome, addendum, tool));
            review.advice.push(review.advice_of(addendum));
        }
        review
    }

    fn advice_of(&self, addendum: &Addendum) -> Vec<String> {
        let mut lines = Vec::new();
        if addendum.counts_other_edits {
            lines.push(format!(
                "note: the code no longer runs on the old releases, so the plan is compared with that of {}, and other edits count too",
                self.base
            ));
        }
        if !addendum.files_to_fix.is_empty() {
            let command = text::shell_command(["tfguard", "review", "--base", self.base, "--fix"]);
            lines.push(format!("`{command}` mends this"));
        }
        lines
    }

    pub fn fails(&self) -> bool {
        self.rows.iter().any(Row::is_blocked)
    }

    pub fn has_written(&self) -> bool {
        self.rows.iter().any(|row| !row.files.is_empty())
    }

    fn details(&self, row: &Row, advice: &[String]) -> Vec<String> {
        let mut lines = Vec::new();
        for obstacle in &row.obstacles {
            lines.push(obstacle.line());
            lines.extend(obstacle.detail.iter().map(|detail| format!("  {detail}")));
        }
        if !row.files.is_empty() {
            let files = row.files.iter().map(|file| text::path(file));
            lines.push(format!("fixed: {}", text::list(files)));
        }
        let mut plain = row.clone();
        (plain.moves, plain.proof) = (Vec::new(), None);
        lines.extend(plain.remarks());
        lines.extend(proof_of(row));
        lines.extend_from_slice(advice);
        lines
    }

    /// What fails comes first.
    fn sections(&self) -> Vec<Section<'_>> {
        let mut sections: Vec<Section> = Vec::new();
        for (row, advice) in self.rows.iter().zip(&self.advice) {
            let mut moves: Vec<String> = row.moves.iter().map(move_in_words).collect();
            moves.sort();
            moves.dedup();
            let details = self.details(row, advice);
            let is_alike = |it: &&mut Section| it.moves == moves && it.details == details;
            match sections.iter_mut().find(is_alike) {
                Some(section) => section.dirs.push(&row.dir),
                None => sections.push(Section {
                    dirs: vec![&row.dir],
                    is_blocked: row.is_blocked(),
                    moves,
                    details,
                }),
            }
        }
        sections.sort_by_key(|section| !section.is_blocked);
        sections
    }

    fn summary(&self) -> String {
        let blocked = self.rows.iter().filter(|row| row.is_blocked()).count();
        let all = text::count(self.rows.len(), "folder");
        match (self.rows.len(), blocked) {
            (0, _) => format!("No provider or module has moved since {}.", self.base),
            (_, 0) => format!("The moves since {} pass in {all}.", self.base),
            _ => format!("The moves since {} fail in {blocked} of {all}.", self.base),
        }
    }

    fn text(&self) -> String {
        let mut lines = Vec::new();
        for section in self.sections() {
            let dirs: Vec<String> = section.dirs.iter().map(|dir| text::path(dir)).collect();
            lines.push(format!("{}: {}", section.verdict(), dirs.join(", ")));
            let details = section.moves.iter().chain(&section.details);
            lines.extend(details.map(|line| format!("  {line}")));
            lines.push(String::new());
        }
        lines.push(self.summary());
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        let lines = lines.iter().map(|line| escape_controls(line) + "\n");
        lines.collect()
    }

    fn markdown(&self) -> String {
        let mut page = format!("### Review of versions\n\n{}\n", escaped(&self.summary()));
        for note in &self.notes {
            page += &format!("\nNote: {}.\n", sentence(note));
        }
        let sections = self.sections();
        for (index, section) in sections.iter().enumerate() {
            let dirs = text::list(section.dirs.iter().map(|dir| text::folder(dir)));
            let mut part = format!("\n#### {}: {}\n\n", section.verdict(), escaped(&dirs));
            for line in section.moves.iter().chain(&section.details) {
                let indent = if line.starts_with(' ') { "  " } else { "" };
                let item = format!("{indent}- {}\n", sentence(line.trim_start()));
                if page.len() + part.len() + item.len() > MAX_MARKDOWN {
                    let folders: usize = sections[index..].iter().map(|it| it.dirs.len()).sum();
                    let rest = text::count(folders, "folder");
                    return format!(
                        "{page}{part}\nThere is no room for the rest, on {rest}. `--format text` has it all.\n"
                    );
                }
                part += &item;
            }
            page += &part;
        }
        page
    }

    pub fn render(&self, format: Format) -> Vec<u8> {
        match format {
            Format::Text => self.text().into(),
            Format::Markdown => self.markdown().into(),
            Format::Json => Upgrade {
                subject: format!("the moves since {}", self.base),
                is_all: false,
                rows: self.rows.clone(),
                patch: (!self.is_fixing).then(Vec::new),
            }
            .render(format),
        }
    }
}

impl Section<'_> {
    fn verdict(&self) -> &'static str {
        if self.is_blocked { "fails" } else { "passes" }
    }
}

fn proof_of(row: &Row) -> Option<String> {
    let proof = match row.proof.as_ref()? {
        Proof::SamePlan if row.changes.is_empty() => "the plan on the real state is the same",
        Proof::SamePlan => "the plan on the real state is the same, but for what is listed",
        Proof::EqualPlans { .. } => "validate passes, and mock providers plan the same values",
        _ => "validate passes",
    };
    Some(match &row.unplanned {
        Some(why) => format!("proof: {proof}; no real plan: {why}"),
        None => format!("proof: {proof}"),
    })
}
