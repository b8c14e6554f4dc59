//! The result for people: on a terminal, and in a pull request.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use unicode_width::UnicodeWidthStr;

use super::row::RowResult;
use super::{Row, Upgrade, at};
use crate::engine::Proof;
use crate::report::markdown::{escaped, sentence};
use crate::text::{self, escape_controls};

/// What is said of a shared module is said for its first caller only.
#[derive(Default)]
struct Told<'a>(HashMap<String, &'a Path>);

impl<'a> Told<'a> {
    /// The row with only what is new, and a line for each earlier row that has the rest.
    fn without_repeats(&mut self, row: &'a Row) -> (Row, Vec<String>) {
        let mut counts: BTreeMap<&Path, usize> = BTreeMap::new();
        let mut is_new = |line: String| {
            let first = *self.0.entry(line).or_insert(&row.dir);
            if first != row.dir {
                *counts.entry(first).or_default() += 1;
            }
            first == row.dir
        };
        let mut shorter = row.clone();
        shorter
            .notes
            .retain(|note| is_new(at(&note.place, &note.text)));
        shorter
            .obstacles
            .retain(|obstacle| obstacle.place.is_none() || is_new(obstacle.line()));
        let noun = if row.is_blocked() { "obstacle" } else { "note" };
        let line =
            |(dir, count)| format!("{} as for {}", text::count(count, noun), text::folder(dir));
        (shorter, counts.into_iter().map(line).collect())
    }
}

impl Upgrade {
    fn result(&self, row: &Row) -> &'static str {
        match row.result {
            RowResult::Moved if self.is_preview() => "would move",
            RowResult::Moved => "moved",
            RowResult::AlreadyThere(_) => "already there",
            RowResult::Blocked | RowResult::HeldBack => "blocked",
        }
    }

    /// Which folders a real plan vouches for, and why the others have none.
    pub(super) fn plan_lines(&self) -> Vec<String> {
        let mut dirs_by_line: BTreeMap<Option<&str>, Vec<String>> = BTreeMap::new();
        for row in self.rows.iter().filter(|row| row.is_moved()) {
            if row.unplanned.is_some() || row.proof == Some(Proof::SamePlan) {
                let dirs = dirs_by_line.entry(row.unplanned.as_deref()).or_default();
                dirs.push(text::folder(&row.dir));
            }
        }
        let line = |(unplanned, dirs): (Option<&str>, Vec<String>)| match unplanned {
            None => format!("The same plan on the real state in {}.", text::list(dirs)),
            Some(why) => format!("No real plan in {}: {why}.", text::list(dirs)),
        };
        dirs_by_line.into_iter().map(line).collect()
    }

    pub(super) fn text(&self) -> String {
        let mut lines = Vec::new();
        let mut told = Told::default();
        for row in &self.rows {
            let (row, repeats) = told.without_repeats(row);
            let mut details = row.remarks();
            for group in row.groups() {
                details.push(format!("{}:", group[0].group.title()));
                for obstacle in group {
                    details.push(format!("  {}", obstacle.line()));
                    details.extend(obstacle.detail.iter().map(|said| format!("    {said}")));
                }
            }
            details.extend(repeats);
            if details.is_empty() {
                continue;
            }
            let verb = if row.is_blocked() { "is " } else { "" };
            lines.push(format!(
                "{} {verb}{}",
                text::path(&row.dir),
                self.result(&row)
            ));
            lines.extend(details.iter().map(|line| format!("  {line}")));
            lines.push(String::new());
        }
        for line in self.plan_lines() {
            lines.extend([line, String::new()]);
        }
        let name = |row: &Row| escape_controls(&text::path(&row.dir)).into_owned();
        let widths = self.rows.iter().map(|row| name(row).width());
        let width = widths.chain(["root".len()]).max().unwrap_or(0);
        lines.push(format!("{:width$}  {:13}  detail", "root", "result"));
        for row in &self.rows {
            let result = self.result(row);
            let padding = " ".repeat(width - name(row).width());
            lines.push(format!(
                "{}{padding}  {result:13}  {}",
                name(row),
                row.detail()
            ));
        }
        let lines = lines.iter().map(|line| escape_controls(line) + "\n");
        lines.collect()
    }

    pub(super) fn markdown(&self) -> String {
        let mut page = format!("### Upgrade of {}\n\n", escaped(&self.subject));
        page += "| Folder | Result | Detail |\n| --- | --- | --- |\n";
        for row in &self.rows {
            let dir = escaped(&text::path(&row.dir));
            page += &format!(
                "| {dir} | {} | {} |\n",
                self.result(row),
                sentence(&row.detail())
            );
        }
        for line in self.plan_lines() {
            page += &format!("\n{}\n", sentence(&line));
        }
        let mut told = Told::default();
        for row in &self.rows {
            let (row, repeats) = told.without_repeats(row);
            let mut items: Vec<String> = row.remarks().iter().map(|line| sentence(line)).collect();
            for obstacle in &row.obstacles {
                let mut item = sentence(&obstacle.line());
                if let Some(detail) = &obstacle.detail {
                    item += &format!("\n  - {}", sentence(detail));
                }
                items.push(item);
            }
            items.extend(repeats.iter().map(|line| sentence(line)));
            if !items.is_empty() {
                let dir = escaped(&text::path(&row.dir));
                page += &format!("\n#### {dir}\n\n- {}\n", items.join("\n- "));
            }
        }
        page
    }

    pub(super) fn patch_in_markdown(&self) -> String {
        let Some(patch) = self.patch.as_ref().filter(|patch| !patch.is_empty()) else {
            return String::new();
        };
        let patch = String::from_utf8_lossy(patch);
        let fence = fence_for(&patch, "```");
        format!("\n{fence}diff\n{patch}{fence}\n")
    }
}

/// More backticks than the text has in a row.
pub(super) fn fence_for(text: &str, shortest: &str) -> String {
    let mut fence = String::from(shortest);
    while text.contains(&fence) {
        fence.push('`');
    }
    fence
}
