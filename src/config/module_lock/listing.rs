//! The files of a package with their digests, and the one hash of them all.
//!
//! What differs between machines stays out: a clone's own data, line ends, modes and empty folders.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Result;
use std::path::Path;

use memchr::memmem;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::config::{Folder, Loader, Tool, is_configuration};

const SCHEME: &str = "sha256:";
const CLONE_DATA: [&str; 2] = [".git", ".hg"];
/// The resources and data sources that write a file, each with the argument that names it.
const WRITERS: [(&str, &str); 3] = [
    ("archive_file", "output_path"),
    ("local_file", "filename"),
    ("local_sensitive_file", "filename"),
];

/// By path, with `/` between its names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Listing(BTreeMap<String, String>);

fn in_hex(hasher: Sha256) -> String {
    let digest = hasher.finalize();
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A link counts as the text of its target, which is what git writes where there are no links.
fn digest_of(path: &Path) -> Result<String> {
    let kind = fs_err::symlink_metadata(path)?.file_type();
    let mut bytes = Vec::new();
    if kind.is_symlink() {
        bytes = fs_err::read_link(path)?
            .into_os_string()
            .into_encoded_bytes();
    } else if kind.is_file() {
        bytes = fs_err::read(path)?;
    }
    let mut hasher = Sha256::new();
    let mut start = 0;
    for carriage_return in memmem::find_iter(&bytes, b"\r\n") {
        hasher.update(&bytes[start..carriage_return]);
        start = carriage_return + 1;
    }
    hasher.update(&bytes[start..]);
    Ok(in_hex(hasher))
}

fn is_dot_file(path: &str) -> bool {
    path.split('/').any(|name| name.starts_with('.'))
}

/// The folder, with its last `/`, and the name.
fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

impl Listing {
    pub fn of(package_dir: &Path) -> Result<Self> {
        let walk = walkdir::WalkDir::new(package_dir).min_depth(1).into_iter();
        let is_clone_data = |name: &std::ffi::OsStr| CLONE_DATA.iter().any(|data| name == *data);
        let mut files = BTreeMap::new();
        for entry in walk.filter_entry(|entry| !is_clone_data(entry.file_name())) {
            let entry = entry?;
            if entry.file_type().is_dir() {
                continue;
            }
            let relative = entry.path().strip_prefix(package_dir);
            let names = relative.unwrap_or(entry.path()).iter();
            let names: Vec<_> = names.map(|name| name.to_string_lossy()).collect();
            files.insert(names.join("/"), digest_of(entry.path())?);
        }
        Ok(Self(files))
    }

    pub fn is_hash(text: &str) -> bool {
        let digits = text.strip_prefix(SCHEME).unwrap_or_default();
        digits.len() == 64 && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
    }

    /// The digest of what `sha256sum` prints for the files, in the order of their paths.
    pub fn hash(&self) -> String {
        let mut hasher = Sha256::new();
        for (path, digest) in &self.0 {
            let path = path.replace('\\', "\\\\").replace('\n', "\\n");
            hasher.update(format!("{digest}  {path}\n"));
        }
        format!("{SCHEME}{}", in_hex(hasher))
    }

    /// When two calls share a package, Terraform gives the second a copy without the dot files.
    pub fn hashes(&self) -> Vec<String> {
        let mut visible = self.clone();
        visible.0.retain(|path, _| !is_dot_file(path));
        let mut hashes = vec![self.hash(), visible.hash()];
        hashes.dedup();
        hashes
    }

    /// Its files that another package lacks, or has with other contents.
    pub fn paths_unlike<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a str> {
        let files = self.0.iter();
        let unlike = files.filter(|(path, digest)| other.0.get(*path) != Some(digest));
        unlike.map(|(path, _)| path.as_str())
    }

    /// The files by which a folder that has been in use is not this package. What a module writes
    /// into its own folder is none of them, unless it is new code that Terraform would load.
    pub fn differences_in(&self, package_dir: &Path) -> Vec<String> {
        let mut changed = Vec::new();
        let mut code_folders = BTreeSet::new();
        for (path, digest) in &self.0 {
            let (folder, name) = split(path);
            if is_configuration(name.as_ref()) {
                code_folders.insert(folder);
            }
            match digest_of(&package_dir.join(path)) {
                Ok(found) if found == *digest => {}
                Err(_) if is_dot_file(path) => {}
                _ => changed.push(path.clone()),
            }
        }
        if !changed.is_empty() {
            let written = written_paths(package_dir, &code_folders);
            changed.retain(|path| {
                let (_, name) = split(path);
                let names_it = |text: &String| {
                    text.ends_with(&format!("/{name}\"")) || *text == format!("\"{name}\"")
                };
                is_configuration(name.as_ref()) || !written.iter().any(names_it)
            });
        }
        for folder in code_folders {
            let listed = Folder::list(&package_dir.join(folder)).unwrap_or_default();
            let code = listed.files.iter().filter(|name| is_configuration(name));
            let paths = code.map(|name| format!("{folder}{}", name.to_string_lossy()));
            changed.extend(paths.filter(|path| !self.0.contains_key(path)));
        }
        changed
    }
}

/// The expressions that say where the package's code writes. Some packages ship such a file.
fn written_paths(package_dir: &Path, code_folders: &BTreeSet<&str>) -> Vec<String> {
    let loader = Loader::default();
    let mut paths = Vec::new();
    for folder in code_folders {
        let module = loader.module(&package_dir.join(folder), Tool::Terraform);
        for block in module.blocks("resource").chain(module.blocks("data")) {
            let writer = WRITERS.iter().find(|(kind, _)| block.label(0) == *kind);
            let path = writer.and_then(|(_, argument)| block.get(argument));
            paths.extend(path.map(|path| path.source().into_owned()));
        }
    }
    paths
}
