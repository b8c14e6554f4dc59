//! What `heal` says.
