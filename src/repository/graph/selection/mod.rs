//! The folders that the paths on a command line stand for.

mod skipping;

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use skipping::Filter;
pub use skipping::Skipped;

use super::Graph;
use crate::config::{LOCK_FILE, Tool, is_configuration, normalize};
use crate::git;
use crate::repository::Usage;
use crate::text::{self, pattern};

pub struct Selection {
    pub graph: Graph,
    /// Modules, roots and units.
    pub dirs: BTreeSet<PathBuf>,
    pub stack_dirs: BTreeSet<PathBuf>,
    pub skipped: Vec<Skipped>,
    /// The folders that were named, and the folders of the files that were.
    pub named_dirs: BTreeSet<PathBuf>,
}

enum Named {
    Dir(PathBuf),
    /// It may have been deleted.
    File(PathBuf),
}

impl Named {
    fn new(path: &Path) -> Result<Self> {
        let cannot_read = || format!("cannot read {}", path.display());
        if path.is_dir() {
            return Ok(Self::Dir(path.canonicalize().with_context(cannot_read)?));
        }
        if !was_deleted(path) {
            path.symlink_metadata().with_context(cannot_read)?;
        }
        let absolute = normalize(&std::path::absolute(path).with_context(cannot_read)?);
        let existing = absolute
            .ancestors()
            .skip(1)
            .find(|dir| dir.exists())
            .with_context(cannot_read)?;
        let real = existing.canonicalize().with_context(cannot_read)?;
        Ok(Self::File(real.join(absolute.strip_prefix(existing)?)))
    }

    fn dir(&self) -> &Path {
        match self {
            Self::Dir(dir) => dir,
            Self::File(path) => path.parent().unwrap_or(path),
        }
    }
}

/// A name with an ending is taken for a file. Git must know any other, which may be a folder's, misspelt.
fn was_deleted(path: &Path) -> bool {
    if path.symlink_metadata().is_ok() {
        return false;
    }
    let history = || {
        let log = ["log", "-1", "--format=%h", "--"].map(OsStr::new);
        git::output(Path::new("."), &[&log[..], &[path.as_os_str()]].concat())
    };
    path.extension().is_some() || history().is_some_and(|commits| !commits.is_empty())
}

impl Selection {
    /// A folder stands for all below it. A file stands for its module and for all that use it.
    /// `must_check` tells the folders that no ignore file and no name can keep out.
    pub fn new(paths: &[PathBuf], mut must_check: impl FnMut(&Path) -> bool) -> Result<Self> {
        let named: Vec<Named> = paths
            .iter()
            .map(|path| Named::new(path))
            .collect::<Result<_>>()?;
        let graph = Graph::around(named.iter().map(Named::dir));
        let filter = Filter::new(&graph);
        let mut chosen = BTreeSet::new();
        let mut skipped = Vec::new();
        for (path, named) in paths.iter().zip(&named) {
            let reached = graph.reached_by(named)?;
            let is_empty_folder = reached.is_empty() && matches!(named, Named::Dir(_));
            ensure!(
                !is_empty_folder,
                "{} holds no Terraform module",
                path.display()
            );
            for dir in graph.with_units_for_their_text(reached) {
                match filter.reason_to_skip(dir, named.dir()) {
                    Some(reason) if !must_check(dir) => {
                        tracing::debug!(dir = %dir.display(), ignore_file = ?reason.ignore_file, "skipped");
                        skipped.push(reason);
                    }
                    _ => _ = chosen.insert(dir.to_path_buf()),
                }
            }
        }
        skipped.retain(|skipped| !chosen.contains(&skipped.dir));
        skipped.sort_by(|a, b| a.dir.cmp(&b.dir));
        skipped.dedup_by(|a, b| a.dir == b.dir);

        let stack_dirs = chosen
            .iter()
            .filter(|dir| graph.stacks.contains_key(*dir))
            .cloned()
            .collect();
        chosen.retain(|dir| graph.found.module_dirs.contains(dir) || graph.units.contains_key(dir));
        let named_dirs = named.iter().map(|named| named.dir().into()).collect();
        Ok(Self {
            graph,
            dirs: chosen,
            stack_dirs,
            skipped,
            named_dirs,
        })
    }
}

impl Graph {
    pub(in crate::repository::graph) fn holds_code(&self, dir: &Path) -> bool {
        self.found.module_dirs.contains(dir)
            || self.units.contains_key(dir)
            || self.stacks.contains_key(dir)
    }

    /// A folder of files that units read into `generate` is no module. Those units stand for it.
    fn with_units_for_their_text<'a>(&'a self, dirs: BTreeSet<&'a Path>) -> BTreeSet<&'a Path> {
        let mut all = BTreeSet::new();
        for dir in dirs {
            match self.units_reading_all_of(dir) {
                Some(units) => {
                    tracing::debug!(dir = %dir.display(), "only holds text for units to generate");
                    all.extend(units);
                }
                None => _ = all.insert(dir),
            }
        }
        all
    }

    fn units_reading_all_of(&self, dir: &Path) -> Option<BTreeSet<&Path>> {
        if self.units.is_empty() || self.usage(dir) != Usage::Uncalled {
            return None;
        }
        let mut units = BTreeSet::new();
        for file in self
            .loader
            .folder(dir)
            .ok()?
            .configuration_files(Tool::Tofu)
        {
            let readers = self.readers.get(&file)?.iter().map(PathBuf::as_path);
            let reading: Vec<&Path> = readers
                .filter(|reader| {
                    self.unit(reader)
                        .is_some_and(|unit| unit.read_files.contains(&file))
                })
                .collect();
            if reading.is_empty() {
                return None;
            }
            units.extend(reading);
        }
        if units.is_empty() || self.runs_on_its_own(dir) || !self.is_generated_by(dir, &units) {
            return None;
        }
        Some(units)
    }

    /// Whether the units' code has all the providers and calls of a folder. A unit that only reads
    /// the files must not keep them from being checked.
    fn is_generated_by(&self, dir: &Path, units: &BTreeSet<&Path>) -> bool {
        let load = |dir: &Path| self.project(&self.loader, dir, Tool::Tofu);
        let (own, units) = (
            load(dir),
            Vec::from_iter(units.iter().map(|unit| load(unit))),
        );
        let has_provider = |it| {
            units
                .iter()
                .any(|unit| unit.tree.requirements.contains_key(it))
        };
        let calls = || units.iter().flat_map(|unit| &unit.module().calls);
        own.tree.requirements.keys().all(has_provider)
            && own
                .module()
                .calls
                .iter()
                .all(|own| calls().any(|it| it.name == own.name))
    }

    fn dirs_below(&self, top: &Path) -> BTreeSet<&Path> {
        let all = self
            .found
            .module_dirs
            .iter()
            .chain(self.units.keys())
            .chain(self.stacks.keys());
        all.filter(|dir| dir.starts_with(top))
            .map(PathBuf::as_path)
            .collect()
    }

    fn reached_by<'a>(&'a self, named: &'a Named) -> Result<BTreeSet<&'a Path>> {
        let path = match named {
            Named::File(path) => path,
            Named::Dir(dir) => {
                for (path, error) in &self.found.unreadable {
                    if path.starts_with(dir) {
                        bail!("cannot read {}: {error}", text::path(path));
                    }
                }
                return Ok(self.dirs_below(dir));
            }
        };
        let name = path.file_name().unwrap_or_default();
        let is_test = pattern!(r"\.(tf|tofu)test\.(hcl|json)$").is_match(&name.to_string_lossy());
        let mut reached = if name == ".tfguard.hcl" {
            self.dirs_below(named.dir())
        } else if name == LOCK_FILE {
            BTreeSet::from([named.dir()])
        } else if is_test {
            // Tests lie in their module's folder, or in one below it.
            named
                .dir()
                .ancestors()
                .take(2)
                .find(|dir| self.holds_code(dir))
                .into_iter()
                .collect()
        } else if is_configuration(name) || self.readers.contains_key(path) {
            self.affected_by(path)
        } else {
            tracing::debug!(path = %path.display(), "no module reads this file");
            BTreeSet::new()
        };
        reached.retain(|dir| self.holds_code(dir));
        Ok(reached)
    }
}
