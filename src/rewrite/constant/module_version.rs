//! Moves a module whose version is not written in its call.

use super::{Constants, replace, replace_part};
use crate::config::{Call, RemoteSource};
use crate::edit::Edit;
use crate::version::Constraint;

/// `None` unless the call's `version` is an expression that leads to a constant.
pub fn set_version(call: &Call, constraint: &Constraint) -> Option<Vec<Edit>> {
    replace(call.evaluated_version.as_ref()?, &constraint.to_string())
}

/// Changes the branch, tag, commit or version in a source that is built from constants.
pub fn set_revision(source: &RemoteSource, revision: &str) -> Option<Vec<Edit>> {
    let new = source.with_parameter(source.revision_parameter()?, Some(revision));
    let written = &new.text()[new.revision_range()?];
    replace_part(
        source.text(),
        source.revision_range()?,
        written,
        Constants::MayChange,
    )
}
