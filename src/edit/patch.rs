//! Shows a change as a patch that `git apply` and `patch -p1` take.

use similar::TextDiff;

use super::Change;
use crate::text::{self, pattern};

const CONTEXT_LINES: usize = 3;

fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n').collect()
}

/// A name with a control character goes in quotes, with octal escapes. A tab ends one with a space.
fn file_name(prefix: &str, path: &str) -> String {
    let needs_escape = |byte: u8| byte.is_ascii_control() || byte == b'"' || byte == b'\\';
    if !path.bytes().any(needs_escape) {
        let end = if path.contains(' ') { "\t" } else { "" };
        return format!("{prefix}/{path}{end}");
    }
    let escape = |byte: u8| {
        if needs_escape(byte) || !byte.is_ascii() {
            format!("\\{byte:03o}")
        } else {
            char::from(byte).into()
        }
    };
    format!(
        "\"{prefix}/{}\"",
        path.bytes().map(escape).collect::<String>()
    )
}

fn unified(change: &Change, context_lines: usize) -> Vec<u8> {
    let path = text::path(&change.target);
    let old_name = match change.before {
        Some(_) => file_name("a", &path),
        None => "/dev/null".into(),
    };
    let before = lines(change.before.as_deref().unwrap_or_default());
    let after = lines(&change.after.bytes);
    let mut patch = Vec::new();
    TextDiff::configure()
        .newline_terminated(true)
        .diff_slices(&before, &after)
        .unified_diff()
        .context_radius(context_lines)
        .header(&old_name, &file_name("b", &path))
        .to_writer(&mut patch)
        .expect("writing to memory cannot fail");
    patch
}

/// Masks the credentials in the address of a module. Other lines are the user's code, and stay.
fn masked(patch: &[u8]) -> Vec<u8> {
    let mut result = Vec::new();
    for line in lines(patch) {
        let shown = String::from_utf8_lossy(line);
        let without_secrets = text::without_secrets(&shown);
        if without_secrets != shown && pattern!(r#"(?-u:\b)source"?\s*[=:]"#).is_match(&shown) {
            result.extend(without_secrets.bytes());
        } else {
            result.extend(line);
        }
    }
    result
}

pub(super) fn patch(change: &Change) -> Vec<u8> {
    // A masked line would not apply, so the context shrinks to leave such a line out.
    for context_lines in (1..=CONTEXT_LINES).rev() {
        let patch = unified(change, context_lines);
        if masked(&patch) == patch {
            return patch;
        }
    }
    masked(&unified(change, CONTEXT_LINES))
}
