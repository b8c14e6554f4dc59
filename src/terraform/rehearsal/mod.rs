//! Rehearses a module's move where there is no state.
