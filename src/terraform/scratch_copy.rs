//! A private copy of a project. Whatever Terraform writes there is the copy's own: no link leads to
//! the user's folders, and the record of downloaded modules points at copies.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use super::copier::{Copier, copy_folder};
use super::{MirrorCopies, Outcome, Output, Runner, supervise};
use crate::config::{Downloads, LOCK_FILE, Loader, Module, ModuleSource};
use crate::hcl::{allow_reading, read_bytes};
use crate::repository::Project;
use crate::sys;
use crate::sys::files::scratch;
use crate::terragrunt::Unit;

/// tfenv and tenv follow `-chdir`, and look for these from there upwards.
const VERSION_FILES: [&str; 4] = [
    ".terraform-version",
    ".opentofu-version",
    ".tfswitchrc",
    ".tool-versions",
];

/// A file's path among the user's files, and the bytes that its copy gets.
pub type Replacement = (PathBuf, Vec<u8>);

pub fn scratch_dir() -> Result<TempDir> {
    let dir = scratch::scratch_dir().context("cannot make a temporary folder")?;
    allow_reading(dir.path());
    Ok(dir)
}

pub struct ScratchCopy {
    /// The copy of the top module's folder.
    pub dir: PathBuf,
    /// The unit that it is a copy of, as the edits leave that.
    pub(super) unit: Option<Arc<Unit>>,
    runner: Runner,
    mirrors: MirrorCopies,
    copier: Copier,
    _top: TempDir,
}

impl ScratchCopy {
    /// The project with some files replaced or added: the lock file, or files of any of the
    /// repository's own modules. It has no state.
    pub fn new(
        runner: &Runner,
        mirrors: &MirrorCopies,
        project: &Project,
        replaced: &[Replacement],
    ) -> Result<Self> {
        ensure!(
            scratch::can_scratch_run_programs(),
            "no provider can run in {}, as it is mounted noexec; set TMPDIR to a folder that is not",
            std::env::temp_dir().display()
        );
        // A Terragrunt unit's code lies in another folder than its lock file.
        let mut runner = runner.clone();
        runner.dir = project.module().dir().into();
        let mut copy = Self::with_files(&runner, mirrors, &[])?;
        copy.fill(project, replaced)
            .context("cannot make a scratch copy")?;
        copy.unit = project.unit.clone();
        Ok(copy)
    }

    /// A folder that holds only these files, named relative to it, and sees the project's mirrors.
    pub fn with_files(
        runner: &Runner,
        mirrors: &MirrorCopies,
        files: &[Replacement],
    ) -> Result<Self> {
        let copy = Self::bare(runner, mirrors, files)?;
        for mirror in runner.relative_mirrors() {
            copy.offer_mirror(&mirror)
                .context("cannot copy the project's mirror of providers")?;
        }
        Ok(copy)
    }

    /// These files in the place of a module's code, beside the data that it may read.
    pub(super) fn with_other_code(
        runner: &Runner,
        module: &Module,
        files: &[Replacement],
    ) -> Result<Self> {
        let mut copy = Self::bare(runner, &MirrorCopies::default(), files)?;
        copy.copier.copy_data_of(module, &runner.dir)?;
        Ok(copy)
    }

    fn bare(runner: &Runner, mirrors: &MirrorCopies, files: &[Replacement]) -> Result<Self> {
        let top = scratch_dir()?;
        let copier = Copier::new(top.path());
        let dir = copier.place_of(&runner.dir);
        fs_err::create_dir_all(&dir)?;
        for folder in runner.dir.ancestors() {
            for name in VERSION_FILES {
                copier.copy_file(&folder.join(name))?;
            }
        }
        for (name, bytes) in files {
            copier.write(&runner.dir.join(name), bytes)?;
        }
        Ok(Self {
            dir,
            unit: None,
            runner: runner.clone(),
            mirrors: mirrors.clone(),
            copier,
            _top: top,
        })
    }

    fn offer_mirror(&self, mirror: &Path) -> Result<()> {
        let place = self.copier.make_room_for(mirror)?;
        if mirror.is_dir() && !place.exists() {
            let copy = self.mirrors.copy_of(mirror)?;
            sys::link_dir(&copy, &place)?;
        }
        Ok(())
    }

    fn fill(&mut self, project: &Project, replaced: &[Replacement]) -> Result<()> {
        let own_nodes = project.tree.nodes.iter().filter(|node| !node.is_downloaded);
        let own_modules: Vec<&Module> = own_nodes.map(|node| &*node.module).collect();
        for module in &own_modules {
            self.copy_code(module, replaced)?;
        }
        let top_dir = project.module().dir();
        for module in &own_modules {
            self.copier.copy_data_of(module, top_dir)?;
        }
        for relative in &project.tree.test_files {
            self.copier.copy_file(&top_dir.join(relative))?;
        }
        let lock_path = top_dir.join(LOCK_FILE);
        match &project.lock {
            Some(lock) => self.copier.write(&lock_path, &lock.file.bytes)?,
            None => self.copier.copy_file(&project.lock_path())?,
        }
        let real_lock = project.lock_path().canonicalize().ok();
        for (path, bytes) in replaced {
            match path.file_name() {
                _ if real_lock.is_some() && path.canonicalize().ok() == real_lock => {
                    self.copier.write(&lock_path, bytes)?;
                }
                Some(name) if path.parent() == Some(project.dir()) => {
                    self.copier.write(&top_dir.join(name), bytes)?;
                }
                _ => self.copier.write(path, bytes)?,
            }
        }
        self.copy_downloaded_modules(project)
    }

    /// A module's files may come from other folders than its own, or from no file at all.
    fn copy_code(&self, module: &Module, replaced: &[Replacement]) -> Result<()> {
        for file in &module.files {
            let link_target = file.path.canonicalize().ok();
            let is_same_target =
                |path: &Path| link_target.is_some() && path.canonicalize().ok() == link_target;
            let replacement = replaced
                .iter()
                .find(|(path, _)| *path == file.path || is_same_target(path));
            let bytes = replacement.map_or(&file.bytes, |(_, bytes)| bytes);
            let name = file.path.file_name().unwrap_or_default();
            self.copier.write(&module.dir().join(name), bytes)?;
        }
        // Terraform must see a file that tfguard could not read.
        for error in &module.errors {
            self.copier.copy_file(&error.path)?;
        }
        for call in &module.calls {
            if let ModuleSource::Local(relative) = &call.source {
                self.copier.pave(module.dir(), relative.as_ref())?;
            }
        }
        Ok(())
    }

    fn copy_downloaded_modules(&self, project: &Project) -> Result<()> {
        let downloads = project.data_dir.join("modules");
        let bytes = read_bytes(&downloads.join("modules.json")).unwrap_or_default();
        let Ok(mut manifest) = serde_json::from_slice::<Value>(&bytes) else {
            return Ok(());
        };
        let own_downloads = Path::new(".terraform/modules");
        copy_folder(&downloads, &self.dir.join(own_downloads))?;

        let downloads_place = self.copier.place_of(&downloads);
        let records = manifest.get_mut("Modules").and_then(Value::as_array_mut);
        for record in records.into_iter().flatten() {
            let Some(dir) = record.get_mut("Dir") else {
                continue;
            };
            let original = project.working_dir().join(dir.as_str().unwrap_or_default());
            let place = self.copier.place_of(&original);
            let relative = match place.strip_prefix(&downloads_place) {
                Ok(inside) => own_downloads.join(inside),
                Err(_) if place == self.dir => ".".into(),
                Err(_) => pathdiff::diff_paths(&place, &self.dir).unwrap_or(place),
            };
            *dir = relative.to_string_lossy().into();
        }
        let path = self.dir.join(own_downloads).join("modules.json");
        Ok(fs_err::write(path, manifest.to_string())?)
    }

    /// Where the copy of one of the user's files lies.
    pub fn place_of(&self, original: &Path) -> PathBuf {
        self.copier.place_of(original)
    }

    /// The copy as it is on disk now.
    pub fn project(&self) -> Project {
        let downloads = Downloads {
            data_dir: self.dir.join(".terraform"),
            ..Downloads::in_dir(&self.dir)
        };
        let tool = self.runner.binary.tool;
        Project::load_with(&Loader::default(), &self.dir, &downloads, tool)
    }

    pub fn command<S: AsRef<std::ffi::OsStr>>(&self, arguments: &[S]) -> Command {
        self.runner.scratch_command(&self.dir, arguments)
    }

    /// Runs a command such as `["validate", "-json"]`.
    pub fn run(&self, arguments: &[&str]) -> Result<Outcome> {
        Ok(supervise(self.command(arguments), Output::Captured)?)
    }
}
