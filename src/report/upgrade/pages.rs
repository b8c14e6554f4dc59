//! The result for people: on a terminal, and in a pull request.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::{Outcome, Row, Upgrade, at};
use crate::report::markdown::escaped;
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
        let mut noun = "note";
        if let Outcome::Blocked(obstacles) = &mut shorter.outcome {
            noun = "obstacle";
            obstacles.retain(|obstacle| obstacle.place.is_none() || is_new(obstacle.line()));
        }
        let line =
            |(dir, count)| format!("{} as for {}", text::count(count, noun), text::folder(dir));
        (shorter, counts.into_iter().map(line).collect())
    }
}

impl Upgrade {
    fn result(&self, row: &Row) -> &'static str {
        match row.outcome {
            Outcome::Moved { .. } if self.is_preview => "would move",
            Outcome::Moved { .. } => "moved",
            Outcome::AlreadyThere(_) => "already there",
            Outcome::Blocked(_) => "blocked",
        }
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
        let name = |row: &Row| escape_controls(&text::path(&row.dir)).into_owned();
        let widths = self.rows.iter().map(|row| name(row).chars().count());
        let width = widths.chain(["root".len()]).max().unwrap_or(0);
        lines.push(format!("{:width$}  {:13}  detail", "root", "result"));
        for row in &self.rows {
            let result = self.result(row);
            lines.push(format!(
                "{:width$}  {result:13}  {}",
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
                escaped(&row.detail())
            );
        }
        let mut told = Told::default();
        for row in &self.rows {
            let (row, repeats) = told.without_repeats(row);
            let mut items: Vec<String> = row.remarks().iter().map(|line| escaped(line)).collect();
            for obstacle in row.obstacles() {
                let mut item = escaped(&obstacle.line());
                if let Some(detail) = &obstacle.detail {
                    item += &format!("\n  - {}", escaped(detail));
                }
                items.push(item);
            }
            items.extend(repeats.iter().map(|line| escaped(line)));
            if !items.is_empty() {
                let dir = escaped(&text::path(&row.dir));
                page += &format!("\n#### {dir}\n\n- {}\n", items.join("\n- "));
            }
        }
        if self.is_preview && !self.patch.is_empty() {
            let patch = String::from_utf8_lossy(&self.patch);
            let mut fence = String::from("```");
            while patch.contains(&fence) {
                fence.push('`');
            }
            page += &format!("\n{fence}diff\n{patch}{fence}\n");
        }
        page
    }
}
