//! Which commit a downloaded package is, if it is a clone.

use std::path::Path;

use crate::config::{RemoteSource, Wanted, is_hash};
use crate::git;
use crate::hcl::read_bytes;
use crate::version::GitRefs;

const MERCURIAL_HASH_BYTES: usize = 20;

#[derive(Clone, Default)]
pub struct Checkout {
    pub commit: Option<String>,
    git_refs: Option<GitRefs>,
}

impl Checkout {
    pub fn in_dir(package_dir: &Path) -> Self {
        if !package_dir.join(".git").exists() {
            return Self {
                commit: mercurial_commit(package_dir),
                git_refs: None,
            };
        }
        let git_refs = git::refs_of_clone(package_dir);
        Self {
            commit: git_refs.as_ref().and_then(|refs| refs.head.clone()),
            git_refs,
        }
    }

    /// A clone knows its tags. Without one, the look of the name decides.
    pub fn is_of_a_branch(&self, source: &RemoteSource, wanted: &Wanted) -> bool {
        let is_git = source.git_url().is_some();
        match (&self.git_refs, source.revision()) {
            (Some(refs), Some(name)) if is_git && !is_hash(name) => {
                let tag = name.trim_start_matches("refs/").trim_start_matches("tags/");
                refs.commit_of(tag).is_none()
            }
            _ => matches!(wanted, Wanted::Branch(_)),
        }
    }
}

/// The commit that is checked out in a clone from Mercurial.
fn mercurial_commit(clone: &Path) -> Option<String> {
    let state = read_bytes(&clone.join(".hg/dirstate")).ok()?;
    // Both formats of this file start with the commit, the newer one after a line with its name.
    let state = state.strip_prefix(b"dirstate-v2\n").unwrap_or(&state);
    let bytes = state.get(..MERCURIAL_HASH_BYTES)?;
    Some(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}
