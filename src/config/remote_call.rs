//! The calls of modules that Terraform downloads, and which release each has.

use super::{Call, CallVersion, Download, ModuleId, ModuleSource, RemoteSource, Tree, Wanted};
use crate::git;
use crate::hcl::Location;
use crate::version::GitRefs;
use crate::version::Version;

#[derive(Clone, Copy)]
pub struct RemoteCall<'a> {
    pub tree: &'a Tree,
    pub caller: ModuleId,
    pub call: &'a Call,
    pub source: &'a RemoteSource,
}

impl Tree {
    /// Those in downloaded modules too. Calls nearer to the top come first.
    pub fn remote_calls(&self) -> impl Iterator<Item = RemoteCall<'_>> {
        self.ids().flat_map(move |caller| {
            self[caller].module.calls.iter().filter_map(move |call| {
                Some(RemoteCall {
                    tree: self,
                    caller,
                    call,
                    source: self.remote_source(caller, call)?,
                })
            })
        })
    }

    /// Only Terraform's record tells what an expression came to.
    fn remote_source<'a>(&'a self, caller: ModuleId, call: &'a Call) -> Option<&'a RemoteSource> {
        if call.source != ModuleSource::Computed {
            return call.source.remote();
        }
        self.manifest
            .get(&self.key_of(caller, call))?
            .source
            .as_ref()
    }

    pub fn key_of(&self, caller: ModuleId, call: &Call) -> String {
        match caller {
            ModuleId::TOP => call.name.clone(),
            caller => format!("{}.{}", self[caller].key, call.name),
        }
    }

    /// The calls through which the module with this key is downloaded. The user's own comes first.
    pub fn calls_that_download(&self, key: &str) -> Vec<RemoteCall<'_>> {
        let key = format!("{key}.");
        self.remote_calls()
            .filter(|call| key.starts_with(&format!("{}.", call.key())))
            .collect()
    }
}

impl<'a> RemoteCall<'a> {
    pub fn key(&self) -> String {
        self.tree.key_of(self.caller, self.call)
    }

    /// As in `module.network.module.subnets`.
    pub fn name(&self) -> String {
        format!("module.{}", self.key().replace('.', ".module."))
    }

    /// Whether it is written in the user's code, and not in a download.
    pub fn is_own(&self) -> bool {
        !self.tree[self.caller].is_downloaded
    }

    pub fn wanted(&self) -> Wanted {
        Wanted::from_call(self.call)
    }

    /// Where it says which release it wants.
    pub fn location(&self) -> &'a Location {
        match &self.call.version {
            CallVersion::Written(written) => &written.location,
            _ => &self.call.source_location,
        }
    }

    pub fn callee(&self) -> Option<ModuleId> {
        self.tree.callee(self.caller, &self.call.name)
    }

    /// The copy on disk, unless Terraform would fetch another.
    pub fn download(&self) -> Option<&'a Download> {
        let download = self.tree.manifest.get(&self.key())?;
        if self.callee().is_none() && !download.is_fresh() {
            return None;
        }
        Some(download)
    }

    /// The release in use, as far as the code and Terraform's record tell.
    pub fn version(&self) -> Option<Version> {
        let downloaded = self.download().and_then(Download::release);
        downloaded.or_else(|| self.wanted().constraint()?.only_version())
    }

    /// The downloaded release of a registry module, unless Terraform's record of it may be wrong.
    pub fn sound_version(&self) -> Option<Version> {
        let download = self.download()?;
        if download.is_newer_than_its_record() {
            return None;
        }
        download.version.clone()
    }

    /// What git knows of the copy on disk.
    pub fn downloaded_refs(&self) -> Option<GitRefs> {
        self.download()?;
        let url = self.source.git_url()?;
        // Terraform clones a package once, and gives its other calls a copy without `.git`.
        let twins = self.tree.remote_calls().filter(|other| {
            other.source.git_url() == Some(url) && other.source.revision() == self.source.revision()
        });
        let mut copies = std::iter::once(*self)
            .chain(twins)
            .filter_map(|call| call.download());
        let clone = copies.find(|copy| copy.package_dir.join(".git").exists())?;
        git::refs_of_clone(&clone.package_dir)
    }
}
