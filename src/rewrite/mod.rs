//! Turns an intent, such as "pin this provider", into edits.

pub mod constant;
pub mod core_version;
pub mod expression;
pub mod generated;
mod indent;
pub mod lock;
pub mod migration;
pub mod module_call;
pub mod module_lock;
pub mod module_major;
pub mod requirements;
pub mod template_file;
pub mod waivers;
