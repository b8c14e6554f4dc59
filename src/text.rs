//! Keeps users' text inert and their secrets hidden, and words lists.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use shell_quote::Quote;

/// A regular expression that is compiled on first use.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($source).expect("a valid pattern"));
        &*PATTERN
    }};
}
pub(crate) use pattern;

/// A path as the user would type it: relative to the working directory, unless that is longer.
pub fn path(path: &Path) -> String {
    static HERE: LazyLock<PathBuf> = LazyLock::new(|| std::env::current_dir().unwrap_or_default());
    let relative = pathdiff::diff_paths(path, &*HERE)
        .filter(|relative| relative.as_os_str().len() <= path.as_os_str().len());
    match relative.as_deref().unwrap_or(path).to_string_lossy() {
        shown if shown.is_empty() => ".".into(),
        shown => shown.into_owned(),
    }
}

/// One word of a shell command. A flag's name stays outside the quotes, where people expect it.
pub fn shell_word(word: &str) -> String {
    let quote = |word: &str| match word.contains(char::is_control) {
        // Only `$'...'` can spell a control character without printing it.
        true => shell_quote::Bash::quote(word),
        false => shlex::try_quote(word).unwrap_or_default().into_owned(),
    };
    match word.split_once('=') {
        Some((flag, value)) if flag.starts_with('-') => format!("{}={}", quote(flag), quote(value)),
        _ => quote(word),
    }
}

pub fn shell_command<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    words
        .into_iter()
        .map(|word| shell_word(word.as_ref()))
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn hcl_string(text: &str) -> String {
    hcl_edit::expr::Expression::from(text).to_string()
}

/// Text for one line of a terminal or CI log: control characters are spelt out.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    text.chars()
        .map(|c| {
            if c.is_control() {
                c.escape_debug().to_string()
            } else {
                c.into()
            }
        })
        .collect()
}

/// Masks the credentials that a module's address can carry. Every byte keeps its offset.
pub fn without_secrets(text: &str) -> Cow<'_, str> {
    if !text.contains(['@', '?']) {
        return text.into();
    }
    let secret: &Regex = pattern!(r#"(?-u:(://))([^/\s"]+)@|(?-u:([?&][\w.-]+=))([^&\s"]+)"#);
    secret.replace_all(text, |found: &Captures| {
        match (found.get(2), found.get(4)) {
            (Some(user), _) if user.as_str() != "git" => format!("://{}@", "*".repeat(user.len())),
            (_, Some(value)) if !matches!(&found[3][1..], "ref=" | "depth=") => {
                format!("{}{}", &found[3], "*".repeat(value.len()))
            }
            _ => found[0].into(),
        }
    })
}

/// "a, b and c", cut short after a few.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 6;
    let mut items = items.into_iter();
    let mut words: Vec<String> = items
        .by_ref()
        .take(SHOWN)
        .map(|item| item.to_string())
        .collect();
    let last = match items.count() {
        0 => words.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    if words.is_empty() {
        last
    } else {
        format!("{} and {last}", words.join(", "))
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn nearest<'a>(word: &str, valid: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    valid
        .into_iter()
        .min_by_key(|candidate| strsim::damerau_levenshtein(word, candidate))
}

/// The valid word that `word` is a slip of the keys away from.
pub fn misspelling_of<'a>(word: &str, valid: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let slips = if word.len() > 7 { 2 } else { 1 };
    nearest(word, valid)
        .filter(|candidate| (1..=slips).contains(&strsim::damerau_levenshtein(word, candidate)))
}
