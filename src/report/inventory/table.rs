//! Tables and lists that fit a screen.

use std::collections::BTreeMap;
use std::path::Path;

use unicode_width::UnicodeWidthStr;

use crate::text;

/// How many columns a cell that lists things may take.
const LIST_WIDTH: usize = 64;

type Row = Vec<String>;

/// Aligned columns under a heading, or nothing if there is no row.
pub(super) fn table(heading: &[&str], mut rows: Vec<Row>, most: usize) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let more = rows.len().saturating_sub(most);
    rows.truncate(most);
    rows.insert(0, heading.iter().map(|cell| cell.to_string()).collect());
    for cell in rows.iter_mut().flatten() {
        *cell = text::escape_controls(cell).into();
    }
    let width_of = |column: usize| {
        rows.iter()
            .map(|row| row[column].width())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> = (0..heading.len()).map(width_of).collect();

    let mut table = String::new();
    for row in &rows {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell}{}  ", " ".repeat(width - cell.width())));
        table += cells.collect::<String>().trim_end();
        table.push('\n');
    }
    if more > 0 {
        table += &format!("and {more} more; --format csv and json have everything\n");
    }
    table
}

/// As many items as fit a cell, and a count of what the others stand for.
fn weighted_list(items: &[(String, usize)]) -> String {
    let mut list = String::new();
    for (index, (item, _)) in items.iter().enumerate() {
        if index > 0 && list.width() + item.width() > LIST_WIDTH {
            let others: usize = items[index..].iter().map(|(_, weight)| weight).sum();
            return format!("{list} and {others} more");
        }
        if index > 0 {
            list += ", ";
        }
        list += item;
    }
    list
}

/// "6.x in 33, 5.x in 54"
pub(super) fn spread(counts: impl Iterator<Item = (String, usize)>) -> String {
    let items = counts.map(|(what, count)| (format!("{what} in {count}"), count));
    weighted_list(&items.collect::<Vec<_>>())
}

/// Folders with a common parent are named together, the largest group first.
pub(super) fn folder_list(dirs: &[&Path]) -> String {
    let mut by_parent: BTreeMap<Option<&Path>, Vec<&Path>> = BTreeMap::new();
    for dir in dirs {
        by_parent.entry(dir.parent()).or_default().push(dir);
    }
    let mut groups: Vec<_> = by_parent.into_iter().collect();
    groups.sort_by_key(|(_, group)| std::cmp::Reverse(group.len()));
    let mut names = Vec::new();
    for (parent, group) in &groups {
        match parent {
            Some(parent) if group.len() > 3 && groups.len() > 1 => {
                names.push((
                    format!("{} in {}/", group.len(), text::path(parent)),
                    group.len(),
                ));
            }
            _ => names.extend(group.iter().map(|dir| (text::path(dir), 1))),
        }
    }
    weighted_list(&names)
}
