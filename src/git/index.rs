//! Which files git tracks.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::command::{command_at, stdout_of};
use crate::memo::Memo;

/// Paths from a repository's top, sorted by their bytes.
type Listing = Arc<Vec<Vec<u8>>>;

/// Asks git once for each repository, and only when there is a question.
#[derive(Default)]
pub struct Index(Memo<PathBuf, Option<Listing>>);

fn listing_of(top: &Path) -> Option<Listing> {
    let output = stdout_of(command_at(top, top).args(["ls-files", "-z"]))?;
    let mut paths: Vec<Vec<u8>> = output.split(|&byte| byte == 0).map(Vec::from).collect();
    paths.sort();
    Some(Arc::new(paths))
}

impl Index {
    /// Whether the repository at `top` tracks a file, or any below a folder. `None` if git cannot say.
    pub fn tracks(&self, top: &Path, path: &Path) -> Option<bool> {
        let listing = self.0.get(top.into(), || listing_of(top))?;
        let file = path.strip_prefix(top).ok()?.as_os_str().as_encoded_bytes();
        let folder = [file, b"/"].concat();
        let first_below = listing.get(listing.partition_point(|it| *it < folder));
        let is_listed = listing.binary_search_by(|it| it[..].cmp(file)).is_ok();
        Some(is_listed || first_below.is_some_and(|it| it.starts_with(&folder)))
    }
}
