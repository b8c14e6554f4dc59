//! A scratch copy of a project, made of links, in which relative paths lead where they do in the original.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::scratch_dir;
use crate::edit::PendingEdits;
use crate::model::{LOCK_FILE, Project, repository_top};

pub struct ScratchCopy {
    pub dir: PathBuf,
    _top: TempDir,
}

fn link_entries(
    from: &Path,
    into: &Path,
    is_wanted: impl Fn(&std::ffi::OsStr) -> bool,
) -> std::io::Result<()> {
    std::fs::create_dir_all(into)?;
    let mut entries = from
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| is_wanted(&entry.file_name()));
    entries.try_for_each(|entry| symlink(entry.path(), into.join(entry.file_name())))
}

/// The highest folder that the code can be expected to reach.
fn reach(project: &Project) -> &Path {
    let dir = project.dir();
    let own = || project.tree.nodes.iter().filter(|node| !node.is_downloaded);
    let holds_all = |top: &&Path| own().all(|node| node.module.dir().starts_with(top));
    // Two levels more allow for `file("../../x")` and for a linked folder of modules.
    let start = repository_top(dir)
        .or_else(|| dir.ancestors().take(3).last())
        .unwrap_or(dir);
    start.ancestors().find(holds_all).unwrap_or(start)
}

impl ScratchCopy {
    /// The project as it would be after a draft's changes.
    pub fn new(project: &Project, pending: &PendingEdits) -> Result<Self> {
        Self::build(project, pending, scratch_dir()?).context("cannot make a scratch copy")
    }

    fn build(project: &Project, pending: &PendingEdits, top: TempDir) -> Result<Self> {
        let (mut real, mut dir) = (reach(project).to_path_buf(), top.path().join("top"));
        for name in project.dir().strip_prefix(&real)?.iter() {
            link_entries(&real, &dir, |entry| entry != name)?;
            real.push(name);
            dir.push(name);
        }
        // Whatever Terraform writes must be a file of the copy's own.
        let is_own = |name: &std::ffi::OsStr| {
            name == ".terraform"
                || name == LOCK_FILE
                || name.to_string_lossy().contains(".tfstate")
                || pending
                    .changes()
                    .any(|change| change.path() == real.join(name))
        };
        link_entries(&real, &dir, |name| !is_own(name))?;
        let lock = project.lock.iter().map(|lock| &lock.file);
        for file in lock.chain(pending.changes().map(|change| &change.after)) {
            std::fs::write(dir.join(file.path.strip_prefix(&real)?), &file.bytes)?;
        }
        let (modules, own_modules) = (
            project.data_dir.join("modules"),
            dir.join(".terraform/modules"),
        );
        link_entries(&modules, &own_modules, |name| name != "modules.json")?;
        let _ = std::fs::copy(
            modules.join("modules.json"),
            own_modules.join("modules.json"),
        );
        for (address, locked) in project.all_locked() {
            let release =
                Path::new(&address.in_full(project.tool)).join(locked.version.to_string());
            let is_kept = pending
                .loader
                .file(&project.lock_path())?
                .items()
                .any(|block| block.label(0) == address.in_full(project.tool));
            link_entries(
                &project.data_dir.join("providers").join(&release),
                &dir.join(".terraform/providers").join(&release),
                |_| is_kept,
            )?;
        }
        Ok(Self { dir, _top: top })
    }
}
