//! Whether a folder is a root module or a reusable one, and why.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::config::{Loader, Module};
use crate::git::repository_top;
use crate::text;

/// A Terragrunt unit is a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Root,
    Reusable,
}

/// How the rest of the repository uses a folder. Of several users, it names the first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Usage {
    Unit,
    RunByUnit(PathBuf),
    CalledBy(PathBuf),
    Uncalled,
}

/// In the order in which they apply. `docs/versions.md` has the same list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RoleReason {
    NamedByPolicy(Role),
    Unit,
    RunByUnit(PathBuf),
    CalledAndHasBackend(PathBuf),
    CalledBy(PathBuf),
    Stack,
    HasBackend,
    HasProviderBlock,
    HasState,
    IsPlanned,
    BelowModules,
    HasLockFile,
    HasVariableValues,
    HasNoVariables,
    HasVariables,
}

impl RoleReason {
    /// For a folder that the policy does not name. `is_planned` if a `plan` runs in it now.
    pub fn find(loader: &Loader, module: &Module, usage: Usage, is_planned: bool) -> Self {
        let has_block = |kind| module.blocks(kind).next().is_some();
        let has_backend = module.backend_block().is_some();
        match usage {
            Usage::Unit => Self::Unit,
            Usage::RunByUnit(unit) => Self::RunByUnit(unit),
            Usage::CalledBy(caller) if has_backend => Self::CalledAndHasBackend(caller),
            Usage::CalledBy(caller) => Self::CalledBy(caller),
            Usage::Uncalled if module.folder.is_stack() => Self::Stack,
            Usage::Uncalled if has_backend => Self::HasBackend,
            Usage::Uncalled if has_block("provider") => Self::HasProviderBlock,
            Usage::Uncalled if module.folder.has_state() => Self::HasState,
            Usage::Uncalled if is_planned => Self::IsPlanned,
            Usage::Uncalled if lies_below_modules(module.dir()) => Self::BelowModules,
            Usage::Uncalled if module.folder.has_variable_values() => Self::HasVariableValues,
            Usage::Uncalled if !has_block("variable") => Self::HasNoVariables,
            // A lock file that git ignores is only the trace of somebody's `init`.
            Usage::Uncalled
                if module
                    .folder
                    .lock_path()
                    .is_some_and(|lock| !loader.is_ignored_by_git(&lock)) =>
            {
                Self::HasLockFile
            }
            Usage::Uncalled => Self::HasVariables,
        }
    }

    pub fn role(&self) -> Role {
        match self {
            Self::NamedByPolicy(role) => *role,
            Self::RunByUnit(_) | Self::CalledBy(_) | Self::BelowModules | Self::HasVariables => {
                Role::Reusable
            }
            _ => Role::Root,
        }
    }
}

impl fmt::Display for RoleReason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::RunByUnit(unit) => {
                return write!(f, "it is the source of the unit {}", text::path(unit));
            }
            Self::CalledBy(caller) => return write!(f, "{} calls it", text::folder(caller)),
            Self::CalledAndHasBackend(caller) => {
                return write!(
                    f,
                    "it has a backend, although {} calls it",
                    text::folder(caller)
                );
            }
            Self::NamedByPolicy(_) => "the policy says so",
            Self::Unit => "Terragrunt runs it",
            Self::Stack => "it is a Terraform Stack",
            Self::HasBackend => "it has a backend",
            Self::HasProviderBlock => "it has a provider block",
            Self::HasState => "it has a state",
            Self::IsPlanned => "a plan runs in it",
            Self::BelowModules => "it lies below a folder named modules",
            Self::HasLockFile => "it has a lock file",
            Self::HasVariableValues => "it has a tfvars file",
            Self::HasNoVariables => "it has no variables",
            Self::HasVariables => "it has variables, and nothing shows that it is run",
        })
    }
}

/// A folder named `modules` above the repository does not count.
fn lies_below_modules(dir: &Path) -> bool {
    let has_modules_above = |path: &Path| {
        path.parent()
            .is_some_and(|above| above.iter().any(|name| name == "modules"))
    };
    if !has_modules_above(dir) {
        return false;
    }
    match repository_top(dir) {
        Some(top) => dir.strip_prefix(top).is_ok_and(has_modules_above),
        None => true,
    }
}
