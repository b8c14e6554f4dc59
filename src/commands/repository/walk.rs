//! Finds the folders that hold a module.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use anyhow::{Context, Result, ensure};
use ignore::{WalkBuilder, WalkState};

use crate::model::is_configuration;

/// Hidden folders are skipped, `.terraform` and `.terragrunt-cache` among them, and links are not followed.
fn below(top: &Path) -> Result<Vec<PathBuf>> {
    let (sender, receiver) = mpsc::channel();
    let mut walk = WalkBuilder::new(top);
    walk.require_git(false)
        .git_global(false)
        .add_custom_ignore_filename(".tfguardignore");
    walk.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".terra"));
    walk.build_parallel().run(|| {
        let (sender, mut last) = (sender.clone(), PathBuf::new());
        Box::new(move |entry| {
            let is_code = |entry: &ignore::DirEntry| {
                is_configuration(entry.file_name())
                    && entry.file_type().is_some_and(|kind| !kind.is_dir())
            };
            match entry {
                Ok(entry) => {
                    if let Some(dir) = entry
                        .path()
                        .parent()
                        .filter(|dir| is_code(&entry) && dir.as_os_str() != last.as_os_str())
                    {
                        last = dir.into();
                        let _ = sender.send(Ok(last.clone()));
                    }
                }
                // A bad line in an ignore file hides nothing. A folder that cannot be listed may.
                Err(error) if error.is_io() => drop(sender.send(Err(error))),
                Err(_) => {}
            }
            WalkState::Continue
        })
    });
    drop(sender);
    Ok(receiver.into_iter().collect::<Result<_, _>>()?)
}

/// The folders are canonical. A file stands for the module that it is in.
pub(super) fn module_folders(paths: &[PathBuf]) -> Result<BTreeSet<PathBuf>> {
    let mut folders = BTreeSet::new();
    for path in paths {
        let cannot_read = || format!("cannot read {}", path.display());
        let found = if path.metadata().with_context(cannot_read)?.is_dir() {
            below(&path.canonicalize().with_context(cannot_read)?)?
        } else {
            let dir = Path::new(".")
                .join(path)
                .parent()
                .map(Path::canonicalize)
                .transpose()
                .with_context(cannot_read)?;
            dir.filter(|_| path.file_name().is_some_and(is_configuration))
                .into_iter()
                .collect()
        };
        ensure!(
            !found.is_empty(),
            "{} holds no Terraform module",
            path.display()
        );
        folders.extend(found);
    }
    Ok(folders)
}
