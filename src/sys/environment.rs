//! Environment variables, and the folder in which tfguard was started.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

static STARTING_DIR: LazyLock<PathBuf> =
    LazyLock::new(|| std::env::current_dir().unwrap_or_default());

/// An empty variable counts as unset, since that is how a pipeline passes an input that was left out.
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// A variable that holds a path. A relative one starts where the user typed the command.
pub fn path(name: &str) -> Option<PathBuf> {
    Some(STARTING_DIR.join(variable(name)?))
}

/// A variable split as a shell would split it. One with unbalanced quotes has no words.
pub fn words(name: &str) -> Vec<OsString> {
    let text = variable(name).unwrap_or_default();
    let words = shlex::bytes::split(text.as_encoded_bytes()).unwrap_or_default();
    words.into_iter().map(OsString::from_vec).collect()
}

/// Splits an argument such as `-out=plan` at its first `=`. Neither part need be UTF-8.
pub fn split_at_equals(argument: &OsStr) -> (OsString, Option<OsString>) {
    let mut parts = argument.as_encoded_bytes().splitn(2, |&byte| byte == b'=');
    let name = parts.next().unwrap_or_default();
    let value = parts.next().map(|value| OsString::from_vec(value.into()));
    (OsString::from_vec(name.into()), value)
}

pub fn change_dir(dir: &Path) -> std::io::Result<()> {
    LazyLock::force(&STARTING_DIR);
    std::env::set_current_dir(dir)
}
