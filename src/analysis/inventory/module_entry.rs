//! One module call, or one unit's source, in the inventory.

use crate::config::module_lock::LockedModule;
use crate::config::{Call, CallVersion, ModuleSource};
use crate::hcl::{Location, Value};
use crate::repository::ModuleRequest;
use crate::terragrunt::{SourceKind, UnitSource};
use crate::text;
use crate::version::{Constraint, Release, Version};

const UNITS_SOURCE: &str = "source";

#[derive(Default)]
pub struct ModuleEntry {
    pub name: String,
    /// As written or evaluated, without credentials.
    pub source: String,
    /// Its package and subfolder, however it is reached. `None` unless it is remote and known.
    package: Option<String>,
    pub is_local: bool,
    /// Another module makes the call, and only the module lock tells of it. Its name is its key.
    pub is_nested: bool,
    /// Its `version`, or the `ref` of a git source.
    pub version: Option<String>,
    /// Where that is kept.
    pub written_at: Option<Location>,
    /// The release in the module lock.
    pub locked: Option<String>,
    /// The locked version, or else the highest that it may get.
    pub highest_in_use: Option<Version>,
    /// Known only if its source was asked.
    pub newest: Option<Release>,
    pub newest_in_major: Option<Release>,
}

fn revision(source: &ModuleSource) -> Option<String> {
    Some(source.remote()?.revision()?.into())
}

impl ModuleEntry {
    pub(super) fn from_call(call: &Call) -> Self {
        let written = Value::new(&call.source_location.file, call.source_location.span);
        let source = match call.source.remote() {
            Some(remote) => remote.with_secrets().into(),
            None => written.string().unwrap_or_else(|| written.source()),
        };
        let version = match &call.version {
            CallVersion::Written(written) => Some(written.constraint.to_string()),
            CallVersion::Absent | CallVersion::Unknown => revision(&call.source),
        };
        Self {
            name: call.name.clone(),
            source: text::without_secrets(&source).into(),
            is_local: matches!(call.source, ModuleSource::Local(_)),
            version,
            ..Self::default()
        }
    }

    pub(super) fn from_unit_source(source: &UnitSource) -> Self {
        let version = match &source.kind {
            SourceKind::Remote(remote) => revision(remote),
            _ => None,
        };
        Self {
            name: UNITS_SOURCE.into(),
            source: text::without_secrets(&source.text).into(),
            is_local: !matches!(source.kind, SourceKind::Remote(_)),
            version,
            ..Self::default()
        }
    }

    pub(super) fn from_lock(key: &str, locked: &LockedModule) -> Self {
        Self {
            name: key.into(),
            source: locked.source.clone(),
            is_nested: true,
            locked: Some(locked.release()),
            ..Self::default()
        }
    }

    /// What it is called on a screen: without its version, and the way to fetch it.
    pub fn short_source(&self) -> &str {
        let without_query = self.source.split('?').next().unwrap_or_default();
        self.package.as_deref().unwrap_or(without_query)
    }

    pub fn is_for(&self, request: &ModuleRequest) -> bool {
        match request.call {
            Some(call) => self.name == call.call.name,
            None => self.name == UNITS_SOURCE && self.source == request.source.to_string(),
        }
    }

    pub(super) fn add_release(&mut self, request: &ModuleRequest, locked: Option<&LockedModule>) {
        let allowed = || {
            request
                .wanted
                .constraint()
                .filter(Constraint::is_bounded)?
                .highest()
        };
        self.highest_in_use = locked.and_then(|it| it.version.clone()).or_else(allowed);
        self.package = Some(match request.source.subdir.as_str() {
            "" => request.source.name(),
            subdir => format!("{}//{subdir}", request.source.name()),
        });
        self.locked = locked.map(LockedModule::release);
        self.written_at = self.version.as_ref().map(|_| request.version_location());
    }

    /// The newest release of its major, if it runs an older one.
    pub fn missed_release(&self) -> Option<&Release> {
        let newest = self.newest_in_major.as_ref()?;
        (self.highest_in_use.as_ref()? < &newest.version).then_some(newest)
    }
}
