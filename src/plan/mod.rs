//! Parses and compares plans. Nothing here reads the disk or starts a process.
