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
    Block(String),
    WholeFile,
}

/// One finding, in a waiver's terms.
pub struct Waived {
    pub terms: Terms,
    pub subject: Subject,
    /// The root, unit or module whose check gave it.
    pub folder: String,
    /// Its file, unless it may move within the folder's code.
    pub file: Option<String>,
}

/// What must be the same for all the findings of one waiver.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Terms {
    pub rule: &'static str,
    /// The source of the call that a `Subject::Block` names.
    pub module: Option<String>,
    pub versions: Option<String>,
}

#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Places {
    folders: BTreeSet<String>,
    files: BTreeSet<String>,
}

/// A waiver covers each of its subjects in each of its places, so only subjects with the very same
/// places share one.
pub fn waiver_blocks(waived: Vec<Waived>, until: Date, reason: &str) -> Vec<String> {
    let mut places_by_subject: BTreeMap<(Terms, Subject), Places> = BTreeMap::new();
    for each in waived {
        let places = places_by_subject
            .entry((each.terms, each.subject))
            .or_default();
        places.folders.insert(each.folder);
        places.files.extend(each.file);
    }

    let mut groups: BTreeMap<(Terms, Option<&str>, Places), Vec<String>> = BTreeMap::new();
    for ((terms, subject), places) in places_by_subject {
        let (list_name, entry) = match subject {
            Subject::Provider(address) => (Some("providers"), Some(address)),
            Subject::Block(block) => (Some("blocks"), Some(block)),
            Subject::WholeFile => (None, None),
        };
        groups
            .entry((terms, list_name, places))
            .or_default()
            .extend(entry);
    }

    let mut blocks = Vec::new();
    for ((terms, list_name, places), subjects) in groups {
        let mut attributes = vec![
            ("until", text::hcl_string(&until.to_string())),
            ("reason", text::hcl_string(reason)),
        ];
        attributes.extend(list_name.map(|name| (name, wrapped_list(&subjects))));
        attributes.extend(terms.module.map(|it| ("modules", text::hcl_list([it]))));
        attributes.extend(terms.versions.map(|it| ("versions", text::hcl_string(&it))));
        attributes.push(("folders", wrapped_list(&Vec::from_iter(places.folders))));
        if !places.files.is_empty() {
            attributes.push(("paths", wrapped_list(&Vec::from_iter(places.files))));
        }
        blocks.push(block(terms.rule, &attributes));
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
