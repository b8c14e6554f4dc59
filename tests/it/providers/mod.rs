//! Releases of providers that break code.

mod registry;
mod trials;
