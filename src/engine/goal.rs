//! What a command wants, and what that comes to for one dependency of one root.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::core_version::CoreTarget;
use super::{Dependency, Move, Obstacle};
use crate::config::{ProviderAddress, Tool};
use crate::policy::ModulePattern;
use crate::repository::{ModuleRequest, Project};
use crate::version::{Constraint, Release, Tag, Version, parse_version};

pub struct Goal {
    pub subject: Subject,
    pub target: Target,
}

pub enum Subject {
    /// As the user typed it.
    Provider(String),
    Module(ModulePattern),
    Terraform(Arc<CoreTarget>),
    /// Every provider and module.
    All,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// The newest release of the major in use that passes.
    WithinMajor,
    Major(u64),
    /// The newest patch of a minor, as in `3.6`.
    Minor(Version),
    Release(Version),
}

pub enum Choice {
    Moves(Want),
    Stays(Stay),
    Blocked(Vec<Obstacle>),
}

#[derive(Clone, Debug)]
pub struct Want {
    /// To the newest release in the range.
    pub newest: Move,
    pub range: Constraint,
    pub aim: Aim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// The user named the range. The newest release that can be had must pass, and may take
    /// companions across a major.
    Named,
    /// The newest release that passes, or else the one in use.
    Newer,
    /// The newest release that passes, as the pin or the policy rules out the one in use.
    Other,
}

/// Why there is nothing to move.
#[derive(Clone, Debug)]
pub enum Stay {
    NothingLocked,
    AheadOfRange(Release, Constraint),
    AheadOfRelease(Release, Release),
    Newest {
        release: Release,
        range: Constraint,
        /// The newest release of a later major.
        beyond: Option<Release>,
        /// An older one that this machine has downloaded.
        downloaded: Option<Version>,
    },
    NoneFollows(Release),
    PolicyAllowsNoNewer(Release, Constraint),
    /// Nothing is locked, and the code allows this release and is valid for it.
    AllowsAlready(Release),
}

impl Goal {
    pub fn names_provider(&self, address: &ProviderAddress, tool: Tool) -> bool {
        match &self.subject {
            Subject::Provider(name) => {
                address.name == *name
                    || ProviderAddress::parse(name, tool).as_ref() == Some(address)
            }
            Subject::Module(_) | Subject::Terraform(_) => false,
            Subject::All => true,
        }
    }

    /// Those in the user's own code.
    pub fn requests_in<'p>(&self, project: &'p Project) -> Vec<ModuleRequest<'p>> {
        let mut requests = project.module_requests();
        requests.retain(|request| match &self.subject {
            Subject::Provider(_) | Subject::Terraform(_) => false,
            Subject::Module(pattern) => pattern.matches(request.source, project.tool),
            Subject::All => true,
        });
        requests.retain(ModuleRequest::is_own);
        requests
    }

    /// Whether a project uses what moves, as far as can be told without its downloads.
    pub fn concerns(&self, project: &Project) -> bool {
        let locked = project.all_locked().map(|(address, _)| address);
        let mut known = locked.chain(project.tree.requirements.keys());
        known.any(|address| self.names_provider(address, project.tool))
            || !self.requests_in(project).is_empty()
            || matches!(self.subject, Subject::Terraform(_))
    }

    /// As the user typed it.
    pub fn name(&self) -> &str {
        match &self.subject {
            Subject::Provider(name) => name,
            Subject::Module(pattern) => &pattern.written,
            Subject::Terraform(target) => target.tool.product(),
            Subject::All => "all",
        }
    }

    pub fn is_all(&self) -> bool {
        matches!(self.subject, Subject::All)
    }
}

impl Target {
    pub fn parse(text: Option<&str>) -> Result<Self> {
        let Some(text) = text else {
            return Ok(Self::WithinMajor);
        };
        // A tag such as `vpc-v1.2.0` counts by its version.
        if let Some(tag) = Tag::parse(text).filter(|tag| !tag.series().is_empty()) {
            return Ok(Self::Release(tag.version));
        }
        let numbers = text.strip_prefix('v').unwrap_or(text);
        if let Ok(major) = numbers.parse() {
            return Ok(Self::Major(major));
        }
        let version = parse_version(numbers).with_context(|| {
            format!("--to takes a major like 3 or a release like 3.6.3, not {text:?}")
        })?;
        if numbers.split('.').count() == 2 {
            return Ok(Self::Minor(version));
        }
        Ok(Self::Release(version))
    }

    pub fn named_range(&self) -> Option<Constraint> {
        match self {
            Self::WithinMajor => None,
            Self::Major(major) => Some(Constraint::major(*major)),
            Self::Minor(version) => Some(Constraint::pessimistic(version, 3)),
            Self::Release(version) => Some(Constraint::exactly(version)),
        }
    }

    /// Whether a constraint allows some of what is asked for.
    pub fn fits(&self, constraint: &Constraint) -> bool {
        self.named_range()
            .is_none_or(|range| range.overlaps(constraint))
    }
}

impl Stay {
    pub(super) fn newest(release: Release, range: Constraint) -> Self {
        Self::Newest {
            release,
            range,
            beyond: None,
            downloaded: None,
        }
    }
}

impl Want {
    pub fn dependency(&self) -> &Dependency {
        &self.newest.dependency
    }

    /// The release to stay on if no newer one passes.
    pub fn fallback(&self) -> Option<&Version> {
        self.newest.old_version().filter(|_| self.aim == Aim::Newer)
    }
}
