//! Judges the moves between a git ref and the work tree.
