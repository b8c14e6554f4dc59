//! A provider as a dependency: its pin, its lock entry, and the code for its new major.

mod choice;
mod code;
mod companion;
mod crossing;
mod lock;
mod pins;

pub(super) use choice::{choose, dependencies, in_use};
pub(super) use code::rewrite;
pub(in crate::engine) use companion::companion;
pub use crossing::Crossing;
pub(super) use lock::lock;

use crate::analysis::pin::RootProvider;
use crate::config::ModuleId;
use crate::engine::{Move, Root};
use crate::repository::Role;

/// One provider's move in one root. `provider` is that of the code with the edits so far.
struct ProviderMove<'a> {
    root: &'a Root<'a>,
    provider: RootProvider<'a>,
    moved: &'a Move,
}

/// Whether a module's constraints are the pin of a root or unit, and no limits for its callers.
fn is_own_pin(root: &Root, module: ModuleId) -> bool {
    let graph = &root.engine.repository.graph;
    let is_called = graph.callers(&root.dir.dir).next().is_some();
    module == ModuleId::TOP && root.dir.role() == Role::Root && !is_called
}
