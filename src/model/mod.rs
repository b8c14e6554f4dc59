//! The facts: modules, providers, the lock file and the state, each with its place.

mod address;
mod backend;
mod cli_config;
mod core_version;
mod declarations;
mod diagnostic;
mod flag;
mod flow;
mod folder;
mod git_ignore;
mod git_refs;
mod graph;
mod history;
mod invocation;
mod loader;
mod lock_file;
mod manifest;
mod memo;
mod module;
mod module_request;
mod module_source;
mod on_disk;
mod paths;
mod platform;
mod project;
mod references;
mod remote_call;
mod requirement;
mod role;
mod state;
mod terragrunt;
mod tree;
mod wanted;

pub use address::{ProviderAddress, Tool};
pub use backend::{Backend, BackendSettings, DEFAULT_WORKSPACE};
pub use cli_config::{ProviderSource, filesystem_mirrors, mirror_flag, provider_sources};
pub use declarations::{Call, CallVersion, RequiredProvider, WrittenConstraint};
pub use diagnostic::{
    Diagnostic, ErrorKind, ErrorSite, LockField, ModuleFault, SchemaFault, Suspect, SuspectCall,
    errors_in, shows_a_failure,
};
pub use folder::{Folder, is_configuration, is_override};
pub use git_refs::GitRefs;
pub use graph::{Graph, Harm, Selection, Skipped};
pub use history::{EarlierRelease, Trace};
pub use invocation::Invocation;
pub use loader::Loader;
pub use lock_file::{LOCK_FILE, Lock, Locked};
pub use manifest::{Announced, Download, Manifest};
pub use module::{Module, reference_to};
pub use module_request::{ModuleRelease, ModuleRequest};
pub use module_source::{Getter, ModuleSource, RemoteSource};
pub use paths::{is_downloaded, is_repository_top, nearest_git_top, normalize, repository_top};
pub use platform::{COMMON_PLATFORMS, host_platform};
pub use project::{Downloads, Project};
pub use references::Reference;
pub use remote_call::RemoteCall;
pub use requirement::{InModule, ProviderRequirement};
pub use role::{Role, RoleReason, Usage};
pub use state::{LazyState, State, StateResource};
pub use terragrunt::{
    Gap, SourceKind, Stack, UNIT_FILES, Unit, UnitSource, is_terragrunt_copy, terragrunt_unit,
};
pub use tree::{ModuleId, Node, Tree};
pub use wanted::{Wanted, is_hash, tag_comment};
