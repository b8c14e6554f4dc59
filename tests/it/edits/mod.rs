//! What tfguard writes, and what it leaves.

mod faults;
mod properties;
mod saved_files;
mod template_story;
mod template_values;
mod where_to_write;
