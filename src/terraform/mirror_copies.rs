//! Private copies of the mirrors that lie relative to a project. The scratch copies of a run share them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use tempfile::TempDir;

use super::copier::copy_folder;
use super::scratch_dir;
use crate::memo::Answers;

/// The copies go with the last clone.
#[derive(Clone, Default)]
pub struct MirrorCopies(Arc<Answers<PathBuf, Arc<TempDir>>>);

impl MirrorCopies {
    pub(super) fn copy_of(&self, mirror: &Path) -> Result<PathBuf> {
        let copy = self.0.get(mirror.canonicalize()?, || {
            let copy = scratch_dir()?;
            copy_folder(mirror, copy.path())?;
            Ok(Arc::new(copy))
        })?;
        Ok(copy.path().into())
    }
}
