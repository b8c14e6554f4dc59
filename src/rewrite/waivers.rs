//! Writes waivers that cover some findings and nothing else, in as few blocks as that allows.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;

use crate::text;

/// Lists are wrapped to stay within this.
const LINE_WIDTH: usize = 100;

/// What tells a finding from others of its rule at the same path.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Provider(String),
    Module(String),
    Block(String),
    WholeFile,
}

/// One finding, in a waiver's terms.
pub struct Waived {
    pub rule: &'static str,
    pub path: String,
    pub subject: Subject,
}

/// What the findings of one waiver have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Group {
    rule: &'static str,
    list_name: Option<&'static str>,
    paths: BTreeSet<String>,
}

/// A waiver covers each of its subjects at each of its paths, so only subjects with the very same
/// paths share one.
pub fn waiver_blocks(waived: Vec<Waived>, until: Date, reason: &str) -> Vec<String> {
    let mut paths_by_subject: BTreeMap<(&str, Subject), BTreeSet<String>> = BTreeMap::new();
    for Waived {
        rule,
        path,
        subject,
    } in waived
    {
        paths_by_subject
            .entry((rule, subject))
            .or_default()
            .insert(path);
    }

    let mut groups: BTreeMap<Group, Vec<String>> = BTreeMap::new();
    for ((rule, subject), paths) in paths_by_subject {
        let (list_name, entry) = match subject {
            Subject::Provider(address) => (Some("providers"), Some(address)),
            Subject::Module(source) => (Some("modules"), Some(source)),
            Subject::Block(block) => (Some("blocks"), Some(block)),
            Subject::WholeFile => (None, None),
        };
        let group = Group {
            rule,
            list_name,
            paths,
        };
        groups.entry(group).or_default().extend(entry);
    }

    let mut blocks = Vec::new();
    for (group, subjects) in groups {
        let mut attributes = vec![
            ("until", text::hcl_string(&until.to_string())),
            ("reason", text::hcl_string(reason)),
        ];
        if let Some(list_name) = group.list_name {
            attributes.push((list_name, wrapped_list(&subjects)));
        }
        attributes.push(("paths", wrapped_list(&Vec::from_iter(group.paths))));
        blocks.push(block(group.rule, &attributes));
    }
    blocks
}

/// Aligned as `terraform fmt` does: a value of several lines stands apart from its neighbours.
fn block(rule: &str, attributes: &[(&str, String)]) -> String {
    let mut block = format!("waiver {} {{\n", text::hcl_string(rule));
    let are_single_lines =
        |a: &(&str, String), b: &(&str, String)| !a.1.contains('\n') && !b.1.contains('\n');
    for aligned in attributes.chunk_by(are_single_lines) {
        let width = aligned
            .iter()
            .map(|(name, _)| name.len())
            .max()
            .unwrap_or(0);
        for (name, value) in aligned {
            block += &format!("  {name:width$} = {value}\n");
        }
    }
    block + "}\n"
}

fn wrapped_list(entries: &[String]) -> String {
    const LONGEST_KEY: &str = "  providers = ";
    const INDENT: &str = "   ";
    let one_line = text::hcl_list(entries);
    if LONGEST_KEY.len() + one_line.len() <= LINE_WIDTH {
        return one_line;
    }
    let mut list = "[\n".to_owned();
    let mut line = INDENT.to_owned();
    for entry in entries {
        let entry = format!(" {},", text::hcl_string(entry));
        if line != INDENT && line.len() + entry.len() > LINE_WIDTH {
            list += &format!("{line}\n");
            line = INDENT.to_owned();
        }
        line += &entry;
    }
    format!("{list}{line}\n  ]")
}
