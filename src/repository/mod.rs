//! Folders as Terraform runs them: projects, their roles, the graph of their calls, and their history.

mod graph;
mod history;
mod locked_calls;
mod module_request;
mod on_disk;
mod project;
mod role;

pub use graph::{Graph, Harm, Selection, Skipped};
pub use history::{EarlierRelease, EditsSince, Trace};
pub use module_request::ModuleRequest;
pub use project::Project;
pub use role::{Role, RoleReason, Usage};
mod surroundings;
pub use surroundings::Surroundings;
