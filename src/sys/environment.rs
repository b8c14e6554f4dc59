//! Environment variables.

use std::ffi::OsString;

/// An empty variable counts as unset, since that is how a pipeline passes an input that was left out.
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}
