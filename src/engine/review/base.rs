//! The repository as it was at a git ref: the work tree, with the old text of each file that differs.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use crate::config::core_releases::VersionFile;
use crate::config::module_lock::{Entries, MODULE_LOCK_FILE, ModuleLock};
use crate::config::{is_configuration, is_variable_file};
use crate::edit::PendingEdits;
use crate::engine::Repository;
use crate::git;
use crate::hcl::{File, read_bytes};
use crate::text;

const SUBMODULE_MODE: &str = "160000";
const FILE_MODES: [&str; 2] = ["100644", "100755"];
const NO_FILE_MODE: &str = "000000";

pub struct Base {
    /// Empty for a file that is new.
    texts: BTreeMap<PathBuf, Vec<u8>>,
    /// They take the whole work tree back.
    pub(super) edits: PendingEdits,
    /// Those that are at another commit. What changed in them is not seen.
    pub(super) submodules: Vec<PathBuf>,
}

/// A file that differs. `blob` is `None` if the ref lacks it.
struct Changed {
    path: PathBuf,
    blob: Option<String>,
}

fn ask_git(top: &Path, arguments: &[&str]) -> Option<String> {
    let output = git::output(top, arguments)?;
    Some(String::from_utf8_lossy(&output).into_owned())
}

/// Where the work tree left the ref. What the ref has gained since is no move of this branch.
fn commit_of(top: &Path, reference: &str) -> Result<String> {
    let name = format!("{reference}^{{commit}}");
    let commit = ask_git(top, &["rev-parse", "--verify", "--end-of-options", &name]);
    let commit = commit.with_context(|| {
        format!("git knows no commit {reference:?} here; in a shallow clone, fetch it first")
    })?;
    let fork = ask_git(top, &["merge-base", commit.trim(), "HEAD"]);
    Ok(fork.unwrap_or(commit).trim().into())
}

/// In the order of the names. They are read as stored, so no filter of the repository's runs.
fn read_blobs(top: &Path, names: &[&str]) -> Result<Vec<Vec<u8>>> {
    let mut input = tempfile::tempfile()?;
    names
        .iter()
        .try_for_each(|name| writeln!(input, "{name}"))?;
    input.rewind()?;
    let mut git = git::command_in(top).context("git does not trust this repository")?;
    let output = git.args(["cat-file", "--batch"]).stdin(input).output()?;

    let mut rest = &output.stdout[..];
    let mut read_one = || {
        let header_end = memchr::memchr(b'\n', rest)?;
        let header = str::from_utf8(&rest[..header_end]).ok()?;
        let size: usize = header.rsplit(' ').next()?.parse().ok()?;
        let blob = rest.get(header_end + 1..)?.get(..size)?;
        rest = rest.get(header_end + size + 2..)?;
        Some(blob.to_vec())
    };
    let blobs: Option<Vec<_>> = names.iter().map(|_| read_one()).collect();
    blobs.context("git cannot read the files of the base")
}

impl Base {
    pub fn read(repository: &Repository, reference: &str) -> Result<Self> {
        let mut tops = BTreeSet::new();
        for dir in &repository.named_dirs {
            let top = git::nearest_git_top(dir);
            let folder = text::folder(dir);
            tops.insert(top.with_context(|| format!("{folder} is in no git repository"))?);
        }
        let graph = &repository.graph;
        let units = repository.dirs.iter().flat_map(|dir| graph.unit(&dir.dir));
        let read_by_units: BTreeSet<&PathBuf> = units.flat_map(|unit| &unit.read_files).collect();
        let may_hold_a_version = |changed: &Changed| {
            let name = changed.path.file_name().unwrap_or_default();
            is_configuration(name)
                || name.as_encoded_bytes().ends_with(b".hcl")
                || is_variable_file(name)
                || VersionFile::may_be_at(&changed.path)
                || read_by_units.contains(&changed.path)
        };

        let mut base = Self {
            texts: BTreeMap::new(),
            edits: PendingEdits::in_graph(graph),
            submodules: Vec::new(),
        };
        for top in tops {
            let mut changed = base.changed_files(top, &commit_of(top, reference)?)?;
            changed.retain(may_hold_a_version);
            let names: Vec<&str> = changed.iter().flat_map(|it| it.blob.as_deref()).collect();
            let mut blobs = read_blobs(top, &names)?.into_iter();
            for Changed { path, blob } in changed {
                let text = blob.and_then(|_| blobs.next()).unwrap_or_default();
                assume(&mut base.edits, &path, text.clone());
                base.texts.insert(path, text);
            }
        }
        Ok(base)
    }

    fn changed_files(&mut self, top: &Path, commit: &str) -> Result<Vec<Changed>> {
        let diff = [
            "diff",
            "--raw",
            "-z",
            "--no-renames",
            "--no-abbrev",
            commit,
            "--",
        ];
        let listing = ask_git(top, &diff).context("git cannot compare the work tree")?;
        let untracked = ask_git(top, &["ls-files", "-z", "--others", "--exclude-standard"]);
        let untracked = untracked.unwrap_or_default();

        let mut changed = BTreeMap::new();
        for path in untracked.split_terminator('\0') {
            changed.insert(top.join(path), None);
        }
        let mut fields = listing.split_terminator('\0');
        while let Some((record, path)) = fields.next().zip(fields.next()) {
            let words: Vec<&str> = record.trim_start_matches(':').split(' ').collect();
            ensure!(words.len() == 5, "git printed {record:?} for a change");
            let (old_mode, old_blob) = (words[0], words[2]);
            match old_mode {
                SUBMODULE_MODE => self.submodules.push(top.join(path)),
                NO_FILE_MODE => _ = changed.insert(top.join(path), None),
                mode if FILE_MODES.contains(&mode) => {
                    changed.insert(top.join(path), Some(old_blob.into()));
                }
                _ => {}
            }
        }
        // The text behind a link is that of another file, which has its own record.
        changed.retain(|path, _| !path.is_symlink());
        let as_changed = |(path, blob)| Changed { path, blob };
        Ok(changed.into_iter().map(as_changed).collect())
    }

    pub fn is_the_work_tree(&self) -> bool {
        self.texts.is_empty()
    }

    /// The file that a path leads to, with its text at the ref. `None` if it has not changed.
    pub(super) fn old_text(&self, path: &Path) -> Option<(&Path, &[u8])> {
        let through_link = || self.texts.get_key_value(&path.canonicalize().ok()?);
        let (path, text) = self.texts.get_key_value(path).or_else(through_link)?;
        Some((path, text))
    }
}

/// Lets a text stand for a file of any kind. An empty one stands for a file that is not there.
pub(super) fn assume(edits: &mut PendingEdits, path: &Path, mut text: Vec<u8>) {
    if text.is_empty() && path.ends_with(MODULE_LOCK_FILE) {
        text = ModuleLock::text_of(&Entries::new()).into();
    }
    let on_disk = File::unparsed(path, read_bytes(path).unwrap_or_default());
    let unparsed = |_| Arc::new(File::unparsed(path, text.clone()));
    let file = File::parse(path, text.clone()).unwrap_or_else(unparsed);
    edits.replace_file(&on_disk, file);
}
