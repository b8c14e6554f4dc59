//! A module as a dependency: a call, or a unit's source.

mod choice;
mod companion;

mod version;

pub(super) use choice::{choose, dependencies, in_use};
pub(in crate::engine) use companion::companion;
pub(super) use version::rewrite;
