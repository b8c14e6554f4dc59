//! Releases of providers that break code.

mod trials;
