//! Keeps the module lock in step with a move.
