//! The facts: modules, providers, the lock file and the state, each with its place.

mod address;
mod declarations;
mod folder;
mod loader;
mod lock;
mod manifest;
mod module;
mod module_source;
mod project;
mod references;
mod state;
mod tree;

pub use address::{Address, Flavor};
pub use declarations::{Call, Entry, VersionSite};
pub use folder::{Folder, is_configuration, is_override, repository_top, terragrunt_unit};
pub use loader::Loader;
pub use lock::{LOCK_FILE, Lock, Locked};
pub use module::{Module, reference_to};
pub use module_source::ModuleSource;
pub use project::{Project, Role};
pub use references::Reference;
pub use state::{Backend, MAX_STATE_BYTES, State, StateResource};
pub use tree::{Need, Node, Tree};
