//! Files that the code reads by a path that it puts together, which a copy may lack.

use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use super::Root;
use super::stage::Stage;
use crate::config::{is_configuration, normalize};
use crate::terraform::ScratchCopy;
use crate::text::pattern;

/// A word that only happens to name a folder must not cost much.
const MAX_FILES: usize = 2000;
const MAX_FILE_BYTES: u64 = 64 << 20;

/// The words of an error that may be paths.
pub(super) fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let words = pattern!(r#""([^"]+)"|([^\s":;,]*/[^\s":;,]+)"#).captures_iter(text);
    words.map(|found| found.extract::<1>().1[0])
}

/// Adds each of these paths that the user's folder has and the copy lacks. Says whether there was one.
pub(super) fn add_missing<'a>(
    stage: &mut Stage,
    root: &Root,
    copy: &ScratchCopy,
    paths: impl IntoIterator<Item = &'a str>,
) -> Result<bool> {
    let top_of_copy = copy.place_of("/".as_ref());
    let mut has_added = false;
    for path in paths.into_iter().map(Path::new) {
        let original = match path.strip_prefix(&top_of_copy) {
            Ok(inside) => Path::new("/").join(inside),
            Err(_) if path.is_relative() => normalize(&root.module.dir().join(path)),
            // Any other absolute path leads to the user's own file.
            Err(_) => continue,
        };
        if !original.exists() || copy.place_of(&original).exists() {
            continue;
        }
        for file in data_files_at(&original) {
            let place = copy.place_of(&file);
            if let Some(bytes) = std::fs::read(&file).ok().filter(|_| !place.exists()) {
                stage.put(&place, &bytes)?;
                has_added = true;
            }
        }
    }
    Ok(has_added)
}

fn data_files_at(path: &Path) -> impl Iterator<Item = PathBuf> {
    let for_tools = pattern!(r"^\.git$|^\.terraform$|^\.terragrunt-cache$|\.tfstate");
    let entries = WalkDir::new(path).follow_links(true).into_iter();
    entries
        .filter_entry(|entry| !for_tools.is_match(&entry.file_name().to_string_lossy()))
        .flatten()
        .filter(|entry| entry.file_type().is_file() && !is_configuration(entry.file_name()))
        .filter(|entry| entry.metadata().is_ok_and(|it| it.len() <= MAX_FILE_BYTES))
        .map(walkdir::DirEntry::into_path)
        .take(MAX_FILES)
}
