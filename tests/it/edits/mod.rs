//! What tfguard writes, and what it leaves.

mod faults;
mod properties;
mod saved_files;
mod template_story;
mod where_to_write;
