//! The kinds of error that tfguard tells apart.

use super::Destruction;
use crate::version::{Constraint, Version};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ErrorKind {
    /// A saved plan was made under another lock file.
    SavedPlanOutdated,
    /// The lock file cannot be read.
    UnreadableLock,
    /// A field of a lock entry is not spelt as Terraform writes it.
    MisspeltLockField {
        field: LockField,
        normal_form: Option<String>,
    },
    /// `-lockfile=readonly` is on, and the lock file would have to change.
    ReadOnlyLock,
    /// The constraints exclude the locked version of a provider.
    LockExcluded {
        wanted: Option<Constraint>,
    },
    /// No release of a provider meets the constraints.
    NoMatchingRelease {
        wanted: Option<Constraint>,
    },
    /// The source no longer offers the locked version.
    LockedReleaseGone,
    /// No source knows the provider. The registry may suggest another address.
    ProviderNotFound {
        suggestion: Option<String>,
    },
    /// The selected release has no package for this platform.
    NoBuild {
        platform: String,
        version: Option<Version>,
    },
    /// The selected release speaks another plugin protocol than this Terraform.
    IncompatibleProtocol,
    /// The source lists this release, but answers that its files are not there.
    ReleaseFilesGone {
        version: Version,
    },
    /// A download matches no checksum in the lock file.
    ChecksumMismatch,
    /// A locked provider is not installed, or not as the lock file has it.
    PluginNotInstalled,
    /// The code needs a provider that the lock file lacks.
    ProviderNotLocked,
    /// The code or the state needs a provider that `init` has not installed.
    ProviderNotLoaded,
    /// A module or the backend has changed since the last `init`.
    NeedsInit,
    /// A module's repository has no branch, tag or commit of the name that its source gives.
    RefNotFound,
    /// A module's host answers that the files of this release are not there.
    ModuleFilesGone,
    /// A module's registry or host is down, wants credentials, or does not know the module.
    ModuleSourceFailed,
    /// A module's folder is not there, in a download or among the user's files.
    MissingModuleFolder,
    /// A module does not accept the Terraform that runs.
    UnsupportedCore {
        running: Version,
    },
    /// The state is in a form that only a newer Terraform writes. Old releases name the writer.
    StateFromNewerCore {
        writer: Option<Version>,
    },
    /// The state names a provider without a namespace.
    LegacyProviderAddress {
        name: String,
    },
    /// A newer release of its provider wrote the state of this resource instance.
    StateFromNewerProvider {
        instance: String,
    },
    /// The state holds a resource's identity, of which the provider knows less than its writer did.
    UnknownIdentity,
    /// The provider cannot read a resource's state. Without `instance`, the error's place names it.
    UnreadableState {
        instance: Option<String>,
        /// The provider has no way from the stored format to its own.
        may_be_too_old: bool,
    },
    /// The provider block of this module, as in `module.a.module.b`, is gone with the module.
    ProviderBlockGone {
        module: String,
    },
    /// A provider's process died. One of these errors gives the provider's name.
    PluginCrashed {
        name: Option<String>,
    },
    /// A provider's result differs from its plan, or its plan from the code.
    ProviderContradictsItself,
    /// The plan would destroy an instance that has `prevent_destroy`.
    DestroyPrevented {
        instance: String,
    },
    /// No error of Terraform's: the plan destroys something that nobody asked it to.
    Destroys(Destruction),
    QuotedType,
    /// The code calls `list()` or `map()`.
    LegacyCollectionCall,
    /// A chart ranges over a string. Inside a `with`, the path is only the end of the name.
    HelmValueNotAList {
        path: String,
    },
    /// helm took a comma in a value for the start of another key.
    HelmValueWithComma {
        key: String,
    },
    /// The code uses a name that a provider, a module or Terraform itself does not accept.
    Schema {
        fault: SchemaFault,
        name: Option<String>,
        /// Terraform suggests a name that is spelt almost the same.
        has_suggestion: bool,
    },
    /// An expression gave a value that does not fit.
    BadValue,
    #[default]
    Other,
}

impl ErrorKind {
    pub fn is_about_reading_the_state(&self) -> bool {
        matches!(
            self,
            Self::StateFromNewerProvider { .. }
                | Self::UnreadableState { .. }
                | Self::UnknownIdentity
        )
    }

    /// Whether the folder only lacks what `init` installs.
    pub fn calls_for_init(&self) -> bool {
        matches!(
            self,
            Self::NeedsInit
                | Self::PluginNotInstalled
                | Self::ProviderNotLocked
                | Self::ProviderNotLoaded
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockField {
    Version,
    Constraints,
}

impl LockField {
    pub fn name(self) -> &'static str {
        match self {
            Self::Version => "version",
            Self::Constraints => "constraints",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SchemaFault {
    UnknownArgument,
    UnknownBlock,
    /// An expression reads an attribute that is not there.
    UnknownAttribute,
    /// The type of a resource, of any mode.
    UnknownType,
    /// The code sets what only the provider may.
    ReadOnly,
}
