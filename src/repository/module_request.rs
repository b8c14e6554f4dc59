//! Each place that asks for a remote module: a call in any module of the tree, or a unit's source.

use std::path::Path;

use super::Project;
use crate::config::{ModuleId, ModuleSource, RemoteCall, RemoteSource, Wanted};
use crate::git;
use crate::hcl::Location;
use crate::terragrunt::{SourceKind, UnitSource, copy_of_unit};
use crate::version::{Constraint, GitRefs, Version};

#[derive(Clone)]
pub struct ModuleRequest<'a> {
    pub source: &'a RemoteSource,
    pub wanted: Wanted,
    /// Where it says which release it wants.
    pub location: &'a Location,
    /// `None` for a unit's source.
    pub call: Option<RemoteCall<'a>>,
}

impl<'a> From<RemoteCall<'a>> for ModuleRequest<'a> {
    fn from(call: RemoteCall<'a>) -> Self {
        Self {
            source: call.source,
            wanted: call.wanted(),
            location: call.location(),
            call: Some(call),
        }
    }
}

impl Project {
    pub fn module_requests(&self) -> Vec<ModuleRequest<'_>> {
        let unit_sources = self.unit.iter().flat_map(|unit| &unit.sources);
        let mut requests: Vec<ModuleRequest> =
            unit_sources.filter_map(ModuleRequest::from_unit).collect();
        requests.extend(self.tree.remote_calls().map(ModuleRequest::from));
        requests
    }

    /// What git knows of the code that Terragrunt last fetched for this unit, if that came from a source.
    pub fn refs_of_unit_source(&self, source: &RemoteSource) -> Option<GitRefs> {
        let copy = copy_of_unit(self.dir())?;
        let clone = copy
            .ancestors()
            .nth(Path::new(&source.subdir).iter().count())?;
        let origin = git::output(clone, &["--git-dir=.git", "config", "remote.origin.url"])?;
        if origin.trim_ascii() != source.git_url()?.as_bytes() {
            return None;
        }
        let refs = git::refs_of_clone(clone)?;
        // Terragrunt keeps one copy for every revision of a source.
        let branch = refs.default_branch.as_deref()?;
        if source.revision().is_some_and(|wanted| wanted != branch) {
            return None;
        }
        Some(refs)
    }
}

impl<'a> ModuleRequest<'a> {
    /// The source of a unit, or of a stack's template.
    pub fn from_unit(unit_source: &'a UnitSource) -> Option<Self> {
        let SourceKind::Remote(ModuleSource::Remote(source)) = &unit_source.kind else {
            return None;
        };
        Some(Self {
            source,
            wanted: Wanted::from_source(source, &unit_source.location),
            location: &unit_source.location,
            call: None,
        })
    }

    pub fn name(&self) -> String {
        match &self.call {
            Some(call) => call.name(),
            None => "the unit's source".into(),
        }
    }

    /// Whether the folder itself makes it, and not a module that the folder calls.
    pub fn is_at_top(&self) -> bool {
        self.call.is_none_or(|call| call.caller == ModuleId::TOP)
    }

    /// Whether it is written in the user's code, and not in a download.
    pub fn is_own(&self) -> bool {
        self.call.is_none_or(|call| call.is_own())
    }

    /// Its place, or else that of the call which downloads it.
    pub fn editable_location(&self) -> &'a Location {
        let Some(call) = self.call.filter(|call| !call.is_own()) else {
            return self.location;
        };
        let calls = call.tree.calls_that_download(&call.key());
        calls.first().map_or(self.location, RemoteCall::location)
    }

    /// Where its version is kept, which may be a constant in another file.
    pub fn version_location(&self) -> Location {
        let evaluated = self.call.and_then(|it| it.call.evaluated_version.as_ref());
        let constant = match evaluated {
            Some(text) => text.place_of(text.len().saturating_sub(1)..text.len()),
            None => self.source.revision_location(),
        };
        constant.unwrap_or_else(|| self.location.as_written())
    }

    /// The releases that it can get, where anything tells.
    pub fn releases(&self) -> Option<Constraint> {
        let got = || Some(Constraint::exactly(&self.version()?));
        self.wanted.constraint().or_else(got)
    }

    /// The release in use, as far as the code and Terraform's record tell.
    pub fn version(&self) -> Option<Version> {
        match &self.call {
            Some(call) => call.version(),
            None => self.wanted.constraint()?.only_version(),
        }
    }
}
