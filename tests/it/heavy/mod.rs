//! The second tier: tests that need root or a provider of a gigabyte.
//!
//! `scripts/test` leaves this folder out, and `scripts/test --heavy` runs it alone.

mod image;
mod static_build;
