//! Sources that Terraform fetches, but that may lead back to a folder of this repository.

use std::path::{Path, PathBuf};

use super::{Call, Getter, ModuleSource, RemoteSource, Wanted, normalize};
use crate::hcl::Location;

/// How the path of the folder that a source may be ends. An empty ending fits every folder.
#[derive(Clone, Debug)]
pub struct PathEnding(PathBuf);

impl PathEnding {
    /// For a source with an unknown part, by the text that follows the last such part.
    pub fn after_unknown(known_end: &str) -> Self {
        // The first name may be only the end of one.
        let names: PathBuf = known_end.split('/').skip(1).collect();
        if names.iter().any(|name| name == "..") {
            return Self(PathBuf::new());
        }
        Self(normalize(&names))
    }

    /// An absolute path gets an edit at once, and a branch once it is merged. A release never does.
    pub fn from_remote(source: &RemoteSource, location: &Location) -> Option<Self> {
        if source.getter == Getter::Other {
            let written = source.with_secrets();
            let path = Path::new(written.strip_prefix("file://").unwrap_or(written));
            if !path.is_absolute() {
                return None;
            }
            return Some(Self(path.canonicalize().ok()?));
        }
        let follows_a_branch = matches!(Wanted::from_source(source, location), Wanted::Branch(_));
        if !follows_a_branch || source.subdir.is_empty() {
            return None;
        }
        Some(Self(normalize(Path::new(&source.subdir))))
    }

    /// `None` for a call that is known to be local, or known not to be.
    pub fn from_call(call: &Call) -> Option<Self> {
        let location = &call.source_location;
        match &call.source {
            ModuleSource::Local(_) => None,
            ModuleSource::Remote(source) => Self::from_remote(source, location),
            ModuleSource::Computed => {
                let written = location.file.word(location.span);
                let template = written
                    .strip_suffix('"')
                    .and_then(|text| text.rsplit_once('}'));
                Some(Self::after_unknown(
                    template.map_or("", |(_, known_end)| known_end),
                ))
            }
        }
    }

    pub fn fits(&self, dir: &Path) -> bool {
        dir.ends_with(&self.0)
    }
}
