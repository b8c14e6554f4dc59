//! Carries changes to a generated file back to where its text is written: a `generate` block, a file
//! that one reads, a constant, or the file of a Stack.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::constant::{Constants, replace_part, without_repeats};
use crate::config::stacks::STAND_IN;
use crate::edit::{Edit, Fix, PendingEdits};
use crate::hcl::File;
use crate::hcl::eval::{HOLE, Text};
use crate::text::pattern;

/// The edits that make a generated file read `after`. `None` if a part that must change is computed.
pub fn carry_back(before: &File, after: &[u8]) -> Option<Vec<Edit>> {
    let text = before.generated_text.as_ref()?;
    let old: Vec<&str> = text.split_inclusive('\n').collect();
    let new: Vec<&str> = str::from_utf8(after).ok()?.split_inclusive('\n').collect();
    let mut starts = vec![0];
    for line in &old {
        starts.push(starts[starts.len() - 1] + line.len());
    }

    let mut edits = Vec::new();
    for operation in capture_diff_slices(Algorithm::Myers, &unspaced(&old), &unspaced(&new)) {
        let (tag, old_lines, new_lines) = operation.as_tag_tuple();
        if old_lines.len() != new_lines.len() {
            let range = starts[old_lines.start]..starts[old_lines.end];
            edits.extend(change(text, range, &new[new_lines].concat())?);
            continue;
        }
        for (line, new_line) in old_lines.zip(&new[new_lines]) {
            match change(text, starts[line]..starts[line + 1], new_line) {
                Some(more) => edits.extend(more),
                // Only its alignment differs.
                None if tag == DiffTag::Equal => {}
                None => return None,
            }
        }
    }
    without_repeats(edits)
}

fn unspaced(lines: &[&str]) -> Vec<String> {
    lines
        .iter()
        .map(|line| line.split_whitespace().collect())
        .collect()
}

fn change(text: &Text, lines: Range<usize>, new: &str) -> Option<Vec<Edit>> {
    let old = &text[lines.clone()];
    if old == new {
        return Some(Vec::new());
    }
    let names_a_version =
        pattern!(r#"version"?\s*[=:]|^\s*source\s*=|^\s*[\w-]+\s*=\s*"[\s<>=~!]*\d+\.\d"#);
    let constants = match names_a_version.is_match(old) {
        true => Constants::MayChange,
        false => Constants::Stay,
    };
    let edits = replace_part(text, lines, new, constants)?;
    let is_made_up = |edit: &Edit| edit.text.contains(HOLE) || edit.text.contains(STAND_IN);
    (!edits.iter().any(is_made_up)).then_some(edits)
}

/// The same edits, with those of generated files carried back. `None` if one cannot be.
pub fn at_source(all: Vec<Edit>) -> Option<Vec<Edit>> {
    let mut at_source = Vec::new();
    let mut by_file: BTreeMap<PathBuf, Vec<Edit>> = BTreeMap::new();
    for edit in all {
        match edit.location.file.generated_at {
            Some(_) => by_file.entry(edit.path().into()).or_default().push(edit),
            None => at_source.push(edit),
        }
    }
    if by_file.is_empty() {
        return Some(at_source);
    }
    for in_file in by_file.into_values() {
        let before = in_file[0].location.file.clone();
        let mut pending = PendingEdits::default();
        pending.apply_edits(in_file).ok()?;
        let after = &pending.changes().next()?.after;
        at_source.extend(carry_back(&before, &after.bytes)?);
    }
    without_repeats(at_source)
}

/// A fix that cannot be carried back stays as it is, so that the refusal to write it tells why.
pub fn fix_at_source(mut fix: Fix) -> Fix {
    if let Some(edits) = at_source(fix.edits.clone()).filter(|edits| !edits.is_empty()) {
        fix.edits = edits;
    }
    fix
}
