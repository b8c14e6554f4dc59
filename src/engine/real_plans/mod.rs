//! Judges a move by the root's real plan.
