//! Edits a version in the constant that holds it.
