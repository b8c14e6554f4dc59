//! Releases of providers that break code.

mod cache;
mod registry;
mod trials;
