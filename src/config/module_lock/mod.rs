//! The lock file for modules.
