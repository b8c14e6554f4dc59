//! How the modules in a folder can differ from its lock.

use crate::config::module_lock::LockedModule;

/// It keeps the code from running.
#[derive(Clone, Debug)]
pub struct Problem {
    pub key: String,
    pub fault: Fault,
}

#[derive(Clone, Debug)]
pub enum Fault {
    /// The call is new, or asks for something else than its entry.
    Unlocked { locked: Option<LockedModule> },
    /// The cause is Terraform's message.
    Unavailable { locked: LockedModule, cause: String },
    /// The source serves other contents under the locked release.
    OtherContents {
        locked: LockedModule,
        came: Box<LockedModule>,
    },
    /// `-upgrade` selects another release, in a run that may not write the lock.
    WouldMove {
        locked: LockedModule,
        came: Box<LockedModule>,
    },
    /// What is on disk is not what is locked.
    OtherDownload { locked: LockedModule, found: Found },
}

#[derive(Clone, Debug)]
pub enum Found {
    Release(String),
    ChangedFiles(Vec<String>),
}

/// The locked release was installed, but a person should hear how.
#[derive(Clone, Debug)]
pub enum Notice {
    /// The tag is gone, or leads to `commit` now.
    TagMoved {
        key: String,
        locked: LockedModule,
        commit: Option<String>,
    },
    /// These files of the download were not the locked ones.
    Restored { key: String, files: Vec<String> },
}
