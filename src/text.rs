//! Keeps users' text inert and their secrets hidden, and words lists.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use regex::Captures;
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

static USERS_DIR: OnceLock<PathBuf> = OnceLock::new();

/// Names the folder that the user is in, where another program started tfguard elsewhere.
pub fn show_paths_from(dir: PathBuf) {
    USERS_DIR.get_or_init(|| dir);
}

/// A path relative to the user's folder.
pub fn relative_path(path: &Path) -> String {
    let here = USERS_DIR.get_or_init(|| std::env::current_dir().unwrap_or_default());
    let relative = pathdiff::diff_paths(path, here).unwrap_or_else(|| path.into());
    if relative.as_os_str().is_empty() {
        return ".".into();
    }
    relative.to_string_lossy().into_owned()
}

/// A path as the user would type it: relative to the working directory, unless that is longer.
pub fn path(path: &Path) -> String {
    let relative = relative_path(path);
    if relative != "." && relative.len() > path.as_os_str().len() {
        return path.to_string_lossy().into_owned();
    }
    relative
}

/// A folder's name for a sentence, in which a lone dot would be lost.
pub fn folder(dir: &Path) -> String {
    match path(dir).as_str() {
        "." => "this folder".into(),
        name => name.into(),
    }
}

/// One word of a shell command. A flag's name stays outside the quotes, where people expect it.
pub fn shell_word(word: &str) -> String {
    if word.starts_with('-')
        && let Some((flag, value)) = word.split_once('=')
    {
        return format!("{}={}", shell_quoted(flag), shell_quoted(value));
    }
    shell_quoted(word)
}

fn shell_quoted(word: &str) -> String {
    // Only `$'...'` can spell a control character without printing it.
    if word.contains(char::is_control) {
        return shell_quote::Bash::quote(word);
    }
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

pub fn shell_command<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let words: Vec<String> = words
        .into_iter()
        .map(|word| shell_word(word.as_ref()))
        .collect();
    words.join(" ")
}

pub fn hcl_string(text: &str) -> String {
    hcl_edit::expr::Expression::from(text).to_string()
}

/// A list of strings, on one line.
pub fn hcl_list<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> String {
    let strings: Vec<String> = texts
        .into_iter()
        .map(|text| hcl_string(text.as_ref()))
        .collect();
    format!("[{}]", strings.join(", "))
}

/// Text for one line of a terminal or CI log: control characters are spelt out.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if character.is_control() {
            escaped.extend(character.escape_debug());
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

/// The same for several lines, which keep their ends and their tabs.
pub fn escape_controls_in_lines(text: &str) -> Cow<'_, str> {
    if !text.contains(|it: char| it.is_control() && it != '\n') {
        return text.into();
    }
    let control = pattern!(r"\r\n|[\x00-\x08\x0B-\x1F\x7F-\x9F]");
    control.replace_all(text, |found: &Captures| match &found[0] {
        "\r\n" => "\n".to_owned(),
        other => escape_controls(other).into_owned(),
    })
}

/// Masks the credentials that a module's address can carry. Every byte keeps its offset.
pub fn without_secrets(text: &str) -> Cow<'_, str> {
    if !text.contains(['@', '?']) {
        return text.into();
    }
    let user_or_parameter =
        pattern!(r#"://(?<user>[^/\s"]+)@|(?<key>(?-u:[?&][\w.-]+=))(?<value>[^&\s"]+)"#);
    user_or_parameter.replace_all(text, mask_secret)
}

/// These select a release or a format. Any other parameter may hold a token.
const PUBLIC_PARAMETERS: [&str; 7] = ["archive", "depth", "digest", "ref", "rev", "tag", "version"];

fn mask_secret(found: &Captures) -> String {
    if let Some(user) = found.name("user")
        && user.as_str() != "git"
    {
        return format!("://{}@", "*".repeat(user.len()));
    }
    if let Some(value) = found.name("value") {
        let key = &found["key"];
        if !PUBLIC_PARAMETERS.contains(&key[1..].trim_end_matches('=')) {
            return format!("{key}{}", "*".repeat(value.len()));
        }
    }
    found[0].into()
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
        return last;
    }
    format!("{} and {last}", words.join(", "))
}

/// "1 error" or "2 errors".
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

pub fn nearest<'a>(word: &str, valid: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    valid
        .into_iter()
        .min_by_key(|candidate| strsim::damerau_levenshtein(word, candidate))
}

/// The error for a word that is not among the valid ones, with the nearest of them.
pub fn unknown<'a>(what: &str, word: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    match nearest(word, valid) {
        Some(nearest) => format!("unknown {what} {word:?}; did you mean {nearest:?}?"),
        None => format!("unknown {what} {word:?}"),
    }
}

/// The valid word that `word` is a slip of the keys away from.
pub fn misspelling_of<'a>(word: &str, valid: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let most_slips = if word.len() > 7 { 2 } else { 1 };
    let candidate = nearest(word, valid)?;
    let slips = strsim::damerau_levenshtein(word, candidate);
    if slips == 0 || slips > most_slips {
        return None;
    }
    Some(candidate)
}
