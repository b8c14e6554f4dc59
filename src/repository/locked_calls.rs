//! What a project's module lock says of its calls.

use std::path::Path;

use super::{ModuleRequest, Project};
use crate::config::Getter;
use crate::config::module_lock::{LockedModule, ModuleLock, UNIT_SOURCE, own_remote_calls};
use crate::terragrunt::Unit;

impl<'a> ModuleRequest<'a> {
    /// `None` unless the unit has one source, which is remote and known. Only Terragrunt knows which
    /// release it takes from a registry if the source names none.
    pub fn of_only_source(unit: &'a Unit) -> Option<Self> {
        let [only] = &unit.sources[..] else {
            return None;
        };
        let request = Self::from_unit(only)?;
        let is_open = request.source.getter == Getter::Registry && request.wanted.can_move();
        (!is_open).then_some(request)
    }
}

impl Project {
    /// The folder that holds its lock files.
    pub fn lock_dir(&self) -> &Path {
        match &self.unit {
            Some(unit) => unit.files_dir(),
            None => self.dir(),
        }
    }

    /// `None` also if it cannot be read.
    pub fn readable_module_lock(&self) -> Option<&ModuleLock> {
        self.module_lock.as_ref().ok()?.as_ref()
    }

    pub fn has_modules_to_lock(&self) -> bool {
        let unit = self.unit.as_deref();
        unit.and_then(ModuleRequest::of_only_source).is_some()
            || !own_remote_calls(&self.tree).is_empty()
    }

    /// The entry of a call or of the unit's source, if that still asks for it.
    pub fn locked_module(&self, request: &ModuleRequest) -> Option<&LockedModule> {
        let entries = &self.readable_module_lock()?.entries;
        let entry = match request.call {
            Some(call) => entries.get(&call.key()).filter(|it| it.fits(call.call)),
            None => entries.get(UNIT_SOURCE),
        };
        entry.filter(|entry| entry.is_for(request.source))
    }
}
