//! Puts several changes to one file together, line by line.

use std::collections::BTreeSet;
use std::sync::Arc;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::edit::Change;
use crate::hcl::File;

pub struct Merged {
    pub before: File,
    pub after: Arc<File>,
}

fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|byte| *byte == b'\n').collect()
}

/// `None` if two of them change the same lines in different ways.
pub fn merged<'a>(changes: impl IntoIterator<Item = &'a Change>) -> Option<Merged> {
    let changes: Vec<&Change> = changes.into_iter().collect();
    let first = changes.first()?;
    let before = File::unparsed(first.path(), first.before.clone().unwrap_or_default());
    if changes.len() == 1 {
        let after = first.after.clone();
        return Some(Merged { before, after });
    }
    let texts = changes.iter().map(|change| change.after.bytes.as_slice());
    let bytes = merged_text(&before.bytes, texts)?;
    // A file of data is no HCL.
    let unparsed = |_| Arc::new(File::unparsed(first.path(), bytes.clone()));
    let after = File::parse(first.path(), bytes.clone()).unwrap_or_else(unparsed);
    Some(Merged { before, after })
}

fn merged_text<'a>(before: &[u8], texts: impl Iterator<Item = &'a [u8]>) -> Option<Vec<u8>> {
    let old = lines(before);
    // Each is a range of old lines, and the text that takes its place.
    let mut hunks: BTreeSet<(usize, usize, Vec<u8>)> = BTreeSet::new();
    for text in texts {
        let new = lines(text);
        for operation in capture_diff_slices(Algorithm::Myers, &old, &new) {
            let (tag, from, to) = operation.as_tag_tuple();
            if tag == DiffTag::Replace && from.len() == to.len() {
                // Neighbouring lines may each be another folder's.
                hunks.extend(
                    from.zip(to)
                        .map(|(old, index)| (old, old + 1, new[index].to_vec())),
                );
            } else if tag != DiffTag::Equal {
                hunks.insert((from.start, from.end, new[to].concat()));
            }
        }
    }
    let mut bytes = Vec::new();
    let mut previous = None;
    let mut next_line = 0;
    for (start, end, text) in hunks {
        if start < next_line || previous == Some((start, end)) {
            return None;
        }
        bytes.extend(old[next_line..start].concat());
        bytes.extend(text);
        previous = Some((start, end));
        next_line = end;
    }
    bytes.extend(old[next_line..].concat());
    Some(bytes)
}

#[cfg(test)]
mod tests {
    fn merged(texts: &[&str]) -> Option<String> {
        let texts = texts.iter().map(|text| text.as_bytes());
        let bytes = super::merged_text(b"a: 1\r\nb: 1\r\nc: 1", texts)?;
        String::from_utf8(bytes).ok()
    }

    #[test]
    fn changes_to_different_lines_add_up() {
        let texts = ["a: 2\r\nb: 3\r\nc: 1", "a: 1\r\nb: 3\r\nc: 4"];
        assert_eq!(merged(&texts).unwrap(), "a: 2\r\nb: 3\r\nc: 4");
    }

    #[test]
    fn different_changes_to_one_place_clash() {
        assert_eq!(
            merged(&["a: 2\r\nb: 1\r\nc: 1", "a: 3\r\nb: 1\r\nc: 1"]),
            None
        );
        let inserted = ["x\na: 1\r\nb: 1\r\nc: 1", "y\na: 1\r\nb: 1\r\nc: 1"];
        assert_eq!(merged(&inserted), None);
    }
}
