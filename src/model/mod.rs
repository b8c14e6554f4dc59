//! The facts: modules, providers, the lock file and the state, each with its place.

mod address;
mod cli_config;
mod declarations;
mod diagnostic;
mod flag;
mod folder;
mod invocation;
mod loader;
mod lock_file;
mod manifest;
mod module;
mod module_source;
mod on_disk;
mod project;
mod references;
mod requirement;
mod state;
mod tree;

pub use address::{ProviderAddress, Tool};
pub use cli_config::{filesystem_mirrors, mirror_flag};
pub use declarations::{Call, RequiredProvider, WrittenConstraint};
pub use diagnostic::{Diagnostic, ErrorKind, ErrorSite, LockField, SchemaFault, errors_in};
pub use folder::{Folder, is_configuration, is_override, repository_top, terragrunt_unit};
pub use invocation::Invocation;
pub use loader::Loader;
pub use lock_file::{LOCK_FILE, Lock, Locked};
pub use module::{Module, reference_to};
pub use module_source::ModuleSource;
pub use project::{Project, Role};
pub use references::Reference;
pub use requirement::{InModule, ProviderRequirement};
pub use state::{Backend, State, StateResource};
pub use tree::{ModuleId, Node, Tree};
