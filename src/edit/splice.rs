//! Makes the edits to one file, and checks that the result can be read.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::Edit;
use super::align::keep_alignment;
use crate::hcl::{File, Span};

/// Above this, a block is checked by its outline alone: hcl-edit's cost grows faster than its size.
const MAX_REPARSED_BYTES: usize = 64 << 10;
const CODE_EXTENSIONS: [&str; 5] = ["tf", "tofu", "hcl", "tfvars", "json"];

/// The replacements come in order and do not overlap.
pub(super) fn splice(
    bytes: &[u8],
    replacements: impl IntoIterator<Item = (Span, String)>,
) -> Vec<u8> {
    let mut spliced = Vec::with_capacity(bytes.len());
    let mut copied_up_to = 0;
    for (span, text) in replacements {
        spliced.extend_from_slice(&bytes[copied_up_to..span.start()]);
        spliced.extend_from_slice(text.as_bytes());
        copied_up_to = span.end();
    }
    spliced.extend_from_slice(&bytes[copied_up_to..]);
    spliced
}

fn top_level_blocks(file: &Arc<File>) -> impl Iterator<Item = &[u8]> {
    file.items().map(|block| file.slice(block.whole().span))
}

/// How many top-level blocks that `other` lacks are rejected by a full parser.
fn rejected_blocks(file: &Arc<File>, other: &Arc<File>) -> usize {
    let shared: HashSet<&[u8]> = top_level_blocks(other).collect();
    top_level_blocks(file)
        .filter(|block| !shared.contains(block) && block.len() <= MAX_REPARSED_BYTES)
        .filter(|block| hcl_edit::parser::parse_body(&String::from_utf8_lossy(block)).is_err())
        .count()
}

/// A version may also be kept in a file of data, such as YAML, or in a template for `templatefile`.
fn is_code(file: &Arc<File>) -> bool {
    let extension = file.path.extension().unwrap_or_default();
    let has_name_of_code = CODE_EXTENSIONS.iter().any(|known| extension == *known);
    let can_be_parsed =
        || file.bytes.is_empty() || File::parse(&file.path, file.bytes.clone()).is_ok();
    file.items().next().is_some() || has_name_of_code && can_be_parsed()
}

pub(super) fn edited(file: &Arc<File>, mut edits: Vec<&Edit>) -> Result<Arc<File>> {
    edits.sort_by_key(|edit| edit.location.span);
    let are_apart = edits.is_sorted_by(|a, b| a.location.span.end() <= b.location.span.start());
    ensure!(are_apart, "its parts overlap");

    let has_crlf = file.slice(file.line_span(1)).ends_with(b"\r\n");
    let line_end = if has_crlf { "\r\n" } else { "\n" };
    let replacements = edits.iter().map(|edit| {
        let text = edit.text.replace("\r\n", "\n").replace('\n', line_end);
        (edit.location.span, text)
    });
    let bytes = splice(&file.bytes, replacements);
    if !is_code(file) {
        return Ok(Arc::new(File::unparsed(&file.path, bytes)));
    }
    if file.is_json {
        return Ok(File::parse(&file.path, bytes)?);
    }
    let after = File::parse(&file.path, keep_alignment(&file.bytes, bytes))?;
    // The parser rejects some code that Terraform loads, so only new rejections count.
    let is_no_worse = rejected_blocks(&after, file) <= rejected_blocks(file, &after);
    ensure!(is_no_worse, "the result is not valid HCL");
    Ok(after)
}
