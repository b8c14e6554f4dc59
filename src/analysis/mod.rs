//! Facts in, values out. Nothing here reads the disk or starts a process.

pub mod diagnose;
pub mod inventory;
pub mod pin;
pub mod rules;
