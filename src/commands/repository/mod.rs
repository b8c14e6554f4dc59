//! What `check`, `fix` and `list` do with a whole repository.

mod findings;
mod fix;
mod notes;
mod resolve;
mod untrusted;

pub use untrusted::distrust_checkouts_of;
