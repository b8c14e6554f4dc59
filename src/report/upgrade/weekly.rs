//! The text of `upgrade --all`. It goes by dependency, and starts with what a reviewer must decide.

use std::collections::BTreeMap;

use super::notes::{command, major_of, proof_level};
use super::pages::fence_for;
use super::row::{RowResult, name_in_full};
use super::{Row, Upgrade, at};
use crate::engine::{ConsentReason, Move, Proof};
use crate::report::markdown::{escaped, sentence};
use crate::report::plans;
use crate::text::{self, escape_controls};

/// GitHub refuses a longer description of a pull request.
const MAX_PAGE_BYTES: usize = 65_000;
const MAX_SECTION_BYTES: usize = 12_000;

/// What is the same for several folders is said once.
#[derive(Default)]
struct Section {
    /// By the line's text, and the command that goes with it.
    dirs_by_line: BTreeMap<(String, Option<String>), Vec<String>>,
}

impl Section {
    fn add(&mut self, row: &Row, line: String) {
        self.add_with_command(row, line, None);
    }

    fn add_with_command(&mut self, row: &Row, line: String, command: Option<String>) {
        let dirs = self.dirs_by_line.entry((line, command)).or_default();
        let dir = text::folder(&row.dir);
        if dirs.last() != Some(&dir) {
            dirs.push(dir);
        }
    }

    fn items(&self) -> impl Iterator<Item = (String, Option<&str>)> {
        let lines = self.dirs_by_line.iter();
        lines.map(|((line, command), dirs)| {
            (
                format!("{line} (in {})", text::list(dirs)),
                command.as_deref(),
            )
        })
    }
}

#[derive(Default)]
struct Sections {
    to_decide: Section,
    moved: Section,
    held_back: Section,
    waiting: Section,
    notes: Section,
}

/// As in "hashicorp/tls 4.0.6 to 4.1.0".
fn told(moved: &Move) -> String {
    let name = name_in_full(&moved.dependency);
    match &moved.from {
        Some(from) => format!("{name} {from} to {}", moved.to),
        None => format!("{name} to {}", moved.to),
    }
}

impl Sections {
    fn of(rows: &[Row]) -> Self {
        let mut sections = Self::default();
        for row in rows {
            if row.is_moved() {
                sections.add_moves(row);
            }
            sections.add_obstacles(row);
            for moved in &row.waiting {
                let from = moved.old_version().map(major_of).unwrap_or_default();
                let line = format!(
                    "{} {from}.x to {}",
                    name_in_full(&moved.dependency),
                    moved.to
                );
                let command = text::shell_command(command(moved, &major_of(&moved.to.version)));
                sections.waiting.add_with_command(row, line, Some(command));
            }
            for note in &row.notes {
                // With no real plan, a note may be all that warns of a change.
                let is_unproved = row.is_moved() && row.proof != Some(Proof::SamePlan);
                let section = if is_unproved {
                    &mut sections.to_decide
                } else {
                    &mut sections.notes
                };
                section.add(row, at(&note.place, &note.text));
            }
        }
        sections
    }

    fn add_moves(&mut self, row: &Row) {
        let proof = row.proof.as_ref().map_or("none", proof_level);
        for moved in row.distinct_moves() {
            self.moved
                .add(row, format!("{}, proof: {proof}", told(moved)));
            if moved.goes_down() || moved.crosses_a_major() {
                let line = format!(
                    "{}, as the pin or the policy rules the old release out",
                    told(moved)
                );
                self.to_decide.add(row, line);
            }
        }
        for change in &row.changes {
            let needs_a_look = change.needs_consent() || change.is_harm();
            let section = if needs_a_look {
                &mut self.to_decide
            } else {
                &mut self.notes
            };
            section.add(row, format!("the next plan {}", plans::change(change)));
        }
        if row.consent_for.contains(&ConsentReason::RewritesCode) {
            self.to_decide
                .add(row, "code was rewritten, so read the diff".into());
        }
        if let Some(why) = &row.unplanned {
            self.to_decide
                .add(row, format!("moved with no real plan: {why}"));
        }
    }

    fn add_obstacles(&mut self, row: &Row) {
        if row.result == RowResult::Blocked {
            for obstacle in &row.obstacles {
                self.to_decide
                    .add(row, format!("blocked: {}", obstacle.line()));
            }
        }
        // One source that is down, or one error, may hold back every move of a folder.
        let mut names_by_reason: BTreeMap<(bool, String), Vec<String>> = BTreeMap::new();
        for held in &row.held_back {
            for reason in held.reasons() {
                let names = names_by_reason
                    .entry((held.needs_the_user, reason))
                    .or_default();
                names.push(held.name());
                names.dedup();
            }
        }
        for ((needs_the_user, reason), names) in names_by_reason {
            let section = if needs_the_user {
                &mut self.to_decide
            } else {
                &mut self.held_back
            };
            section.add(row, format!("{}: {reason}", text::list(names)));
        }
    }

    fn titled(&self) -> impl Iterator<Item = (&'static str, &Section)> {
        let all = [
            ("To decide", &self.to_decide),
            ("Moves", &self.moved),
            ("Held back", &self.held_back),
            ("Majors that wait", &self.waiting),
            ("Notes", &self.notes),
        ];
        all.into_iter()
            .filter(|(_, section)| !section.dirs_by_line.is_empty())
    }
}

impl Upgrade {
    fn tally(&self) -> String {
        let count =
            |is_counted: fn(&Row) -> bool| self.rows.iter().filter(|row| is_counted(row)).count();
        let (moved, blocked) = (count(Row::is_moved), count(Row::is_blocked));
        let folders = text::count(self.rows.len(), "folder");
        if moved + blocked == 0 {
            return format!("Nothing to move in {folders}.");
        }
        let verb = if self.is_preview() {
            "would move"
        } else {
            "moved"
        };
        let current = self.rows.len() - moved - blocked;
        format!("Of {folders}: {moved} {verb}, {blocked} could not, {current} up to date.")
    }

    pub(super) fn weekly_text(&self) -> String {
        let mut lines = Vec::new();
        for (title, section) in Sections::of(&self.rows).titled() {
            lines.push(format!("{title}:"));
            for (line, command) in section.items() {
                lines.push(format!("  {line}"));
                lines.extend(command.map(|command| format!("    run: {command}")));
            }
            lines.push(String::new());
        }
        lines.push(self.tally());
        lines
            .iter()
            .map(|line| escape_controls(line) + "\n")
            .collect()
    }

    pub(super) fn weekly_markdown(&self) -> String {
        let mut page = format!(
            "### Updates within each major\n\n{}\n",
            escaped(&self.tally())
        );
        for (title, section) in Sections::of(&self.rows).titled() {
            page += &format!("\n#### {title}\n\n{}", markdown_list(section));
        }
        if self.rows.iter().any(Row::is_moved) {
            page += "\n`same-plan` means that the plan on the real state stays as it was. Any other proof has seen no state.\n";
        }
        let patch = self.patch_in_markdown();
        if page.len() + patch.len() <= MAX_PAGE_BYTES {
            page += &patch;
        }
        page
    }
}

fn markdown_list(section: &Section) -> String {
    let mut list = String::new();
    let mut left_out = 0;
    for (line, command) in section.items() {
        let mut item = format!("- {}", sentence(&line));
        if let Some(command) = command.map(escape_controls) {
            let fence = fence_for(&command, "`");
            item += &format!(": {fence}{command}{fence}");
        }
        if list.len() + item.len() > MAX_SECTION_BYTES {
            left_out += 1;
        } else {
            list += &format!("{item}\n");
        }
    }
    if left_out > 0 {
        list += &format!("- and {left_out} more, which `--format json` lists\n");
    }
    list
}
