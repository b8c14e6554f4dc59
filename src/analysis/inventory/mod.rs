//! What runs where: each folder with the providers, modules and Terraform that it asks for.

mod module_entry;
mod next_major;
mod summary;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use module_entry::ModuleEntry;
pub use next_major::NextMajor;
pub use summary::{Lagging, ModuleSummary, ProviderSummary, Series};

use super::pin::RootProvider;
use crate::config::module_lock::UNIT_SOURCE;
use crate::config::{Call, ProviderAddress};
use crate::hcl::Location;
use crate::policy::Policy;
use crate::repository::{ModuleRequest, Project, Role, RoleReason};
use crate::terragrunt::Stack;
use crate::version::{Constraint, Version, series_start};

#[derive(Default)]
pub struct Inventory {
    pub folders: Vec<FolderEntry>,
    /// What limits the result.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FolderKind {
    Root,
    Unit,
    Reusable,
}

pub struct FolderEntry {
    pub dir: PathBuf,
    pub kind: FolderKind,
    pub why: RoleReason,
    pub has_lock_file: bool,
    /// Its own `required_version`, as written.
    pub required_version: Option<String>,
    pub providers: Vec<ProviderEntry>,
    pub modules: Vec<ModuleEntry>,
}

pub struct ProviderEntry {
    pub address: ProviderAddress,
    /// What the folder and the modules below it ask for together.
    pub constraint: Constraint,
    pub locked: Option<Version>,
    /// Known only if Terraform was asked.
    pub newest: Option<Version>,
    pub newest_in_major: Option<Version>,
    /// Where the folder's own constraint is kept.
    pub written_at: Option<Location>,
    /// `None` in a reusable module, and where the series is open.
    pub next_major: Option<NextMajor>,
}

impl ProviderEntry {
    /// The first version of the series in use: the locked one, or else the only one that is allowed.
    pub fn series(&self) -> Option<Version> {
        if let Some(locked) = &self.locked {
            return Some(series_start(locked));
        }
        let lowest = series_start(&self.constraint.lowest()?);
        let highest = series_start(&self.constraint.highest()?);
        if lowest != highest {
            return None;
        }
        Some(lowest)
    }

    /// Whether it runs an older release than this one, as it has locked one or allows no newer.
    pub fn is_below(&self, release: &Version) -> bool {
        let highest = self.locked.clone().or_else(|| self.constraint.highest());
        highest.is_some_and(|highest| highest < *release)
    }
}

impl FolderEntry {
    pub fn new(project: &Project, policy: &Policy, why: RoleReason) -> Self {
        let kind = match why.role() {
            Role::Reusable => FolderKind::Reusable,
            Role::Root if project.unit.is_some() => FolderKind::Unit,
            Role::Root => FolderKind::Root,
        };
        let unit_sources = project.unit.iter().flat_map(|unit| &unit.sources);
        let mut modules: Vec<ModuleEntry> =
            unit_sources.map(ModuleEntry::from_unit_source).collect();
        // The calls of a unit's source stand in that folder's own entry.
        let is_own = |call: &&Call| {
            project.module().dir() == project.dir()
                || call.location.file.path.parent() == Some(project.dir())
        };
        modules.extend(
            project
                .module()
                .calls
                .iter()
                .filter(is_own)
                .map(ModuleEntry::from_call),
        );
        for request in project.module_requests().iter().filter(|it| it.is_at_top()) {
            if let Some(entry) = modules.iter_mut().find(|entry| entry.is_for(request)) {
                entry.add_release(request, project.locked_module(request));
            }
        }
        let lock = project.readable_module_lock();
        for (key, locked) in lock.iter().flat_map(|lock| &lock.entries) {
            if key != UNIT_SOURCE && modules.iter().all(|entry| entry.name != *key) {
                modules.push(ModuleEntry::from_lock(key, locked));
            }
        }
        Self {
            dir: project.dir().into(),
            kind,
            why,
            has_lock_file: project.lock.is_some(),
            required_version: required_version(project),
            providers: providers(project, policy, kind),
            modules,
        }
    }

    /// A stack stands for those of its units that nobody can read before Terragrunt fetches them.
    pub fn from_stack(dir: &Path, stack: &Stack) -> Option<Self> {
        let mut modules = Vec::new();
        for template in stack.remote_templates() {
            let mut entry = ModuleEntry::from_unit_source(template);
            if let Some(request) = ModuleRequest::from_unit(template) {
                entry.add_release(&request, None);
            }
            modules.push(entry);
        }
        if modules.is_empty() {
            return None;
        }
        Some(Self {
            dir: dir.into(),
            kind: FolderKind::Unit,
            why: RoleReason::Unit,
            has_lock_file: false,
            required_version: None,
            providers: Vec::new(),
            modules,
        })
    }

    /// Whether people run it, so that its versions are in use.
    pub fn is_run(&self) -> bool {
        self.kind != FolderKind::Reusable
    }
}

fn required_version(project: &Project) -> Option<String> {
    let values = project.module().core_version_values(project.tool);
    let mut written: Vec<_> = values.iter().filter_map(|value| value.string()).collect();
    let of_unit = project
        .unit
        .iter()
        .flat_map(|unit| &unit.version_constraint);
    written.extend(of_unit.filter_map(|it| it.value.text()).map(Into::into));
    if written.is_empty() {
        return None;
    }
    Some(written.join(", "))
}

/// The lock file also lists what the modules that were not read bring in.
fn providers(project: &Project, policy: &Policy, kind: FolderKind) -> Vec<ProviderEntry> {
    let mut addresses: BTreeSet<&ProviderAddress> = project.tree.requirements.keys().collect();
    addresses.extend(project.all_locked().map(|(address, _)| address));
    let mut entries = Vec::new();
    for address in addresses {
        let requirement = project.tree.requirements.get(address);
        let constraint = requirement.map(|requirement| requirement.constraint());
        let own = requirement.and_then(|requirement| requirement.own_constraints().next());
        let mut entry = ProviderEntry {
            address: address.clone(),
            constraint: constraint.unwrap_or_default(),
            locked: project.locked(address).map(|locked| locked.version.clone()),
            newest: None,
            newest_in_major: None,
            written_at: own.map(|written| written.location.as_written()),
            next_major: None,
        };
        if kind != FolderKind::Reusable
            && let Some(series) = entry.series()
        {
            let provider = RootProvider::new(project, policy, address);
            entry.next_major = Some(NextMajor::find(provider.as_ref(), &series));
        }
        entries.push(entry);
    }
    entries
}
