//! Many folders at once.

mod check;
mod finding_providers;
