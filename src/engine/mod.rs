//! Proposes moves, tries them and judges them.

pub mod core_version;
pub mod module_lock;
pub mod module_majors;
pub mod platforms;
pub mod progress;
pub mod real_plans;
mod repository;
pub mod search;
pub mod state;
pub mod workers;

pub use repository::{ModuleDir, Repository};
