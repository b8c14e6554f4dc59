//! Turns an intent, such as "pin this provider", into edits.

pub mod expression;
pub mod generated;
mod indent;
pub mod lock;
pub mod migration;
pub mod module_call;
pub mod requirements;
pub mod template_file;
pub mod waivers;
