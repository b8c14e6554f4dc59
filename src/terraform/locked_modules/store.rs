//! Has Terraform fetch packages without loading their code. Each is fetched once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::config::module_lock::{Checkout, Listing, LockedModule};
use crate::config::{Call, CallVersion, Getter, RemoteSource, Tool};
use crate::diagnostic::Diagnostic;
use crate::sys;
use crate::terraform::{
    MirrorCopies, Outcome, Output, Runner, ScratchCopy, scratch_dir, supervise,
};
use crate::text::{self, hcl_string, pattern};
use crate::version::Version;

/// Asked for this folder, Terraform downloads the package and then fails. So it reads none of the
/// code, and does not go on to the newest releases of what that calls.
const NO_FOLDER: &str = "//tfguard-fetches-only";
const LINES_OF_A_CALL: usize = 4;

/// One release of a whole package. It may hold a token.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Request {
    address: String,
    version: Option<Version>,
}

impl Request {
    pub fn new(source: &RemoteSource, version: Option<&Version>, tool: Tool) -> Self {
        Self {
            address: source.whole_package(tool),
            version: version
                .filter(|_| source.getter == Getter::Registry)
                .cloned(),
        }
    }

    pub fn for_commit(source: &RemoteSource, commit: &str, tool: Tool) -> Option<Self> {
        if !matches!(source.getter, Getter::Git | Getter::Mercurial) {
            return None;
        }
        let at_commit = source.with_parameter(source.revision_parameter()?, Some(commit));
        // A shallow clone can only start at a name.
        Some(Self::new(
            &at_commit.with_parameter("depth", None),
            None,
            tool,
        ))
    }

    fn call(&self, name: &str) -> String {
        let query_start = self.address.find('?').unwrap_or(self.address.len());
        let (package, query) = self.address.split_at(query_start);
        let source = hcl_string(&format!("{package}{NO_FOLDER}{query}"));
        let version = self.version.iter().map(|it| format!("version = \"{it}\""));
        let version: String = version.collect();
        format!("module \"{name}\" {{\nsource = {source}\n{version}\n}}\n")
    }
}

pub(super) struct Package {
    /// Where its files are now.
    dir: Mutex<PathBuf>,
    pub listing: Listing,
    checkout: OnceLock<Checkout>,
}

/// The error is Terraform's message.
pub(super) type Fetched = Result<Arc<Package>, String>;

#[derive(Default)]
struct Contents {
    fetched: HashMap<Request, Fetched>,
    folders: Vec<TempDir>,
}

/// The packages that one run has fetched. The default serves many folders, and gives each a copy.
#[derive(Default)]
pub struct ModuleStore {
    /// A folder beside the downloads of the one folder that it serves, to which it moves packages.
    home: Option<PathBuf>,
    contents: Mutex<Contents>,
    /// The releases that Terraform has selected, by what a call asked for.
    selected: Mutex<HashMap<(RemoteSource, String), LockedModule>>,
}

impl Package {
    /// This starts git, which a package with the locked contents is spared.
    pub fn checkout(&self) -> &Checkout {
        self.checkout.get_or_init(|| Checkout::in_dir(&self.dir()))
    }

    pub fn dir(&self) -> PathBuf {
        self.dir.lock().expect("no thread panicked").clone()
    }
}

impl ModuleStore {
    pub fn for_one_folder(data_dir: &Path) -> Self {
        Self {
            home: Some(super::receipts::folder_in(data_dir)),
            ..Self::default()
        }
    }

    /// The answers are in the order of the requests. One run of Terraform fetches all that is new.
    pub(super) fn fetch(&self, runner: &Runner, requests: &[Request]) -> Result<Vec<Fetched>> {
        let mut contents = self.contents.lock().expect("no thread panicked");
        let mut new: Vec<&Request> = Vec::new();
        for request in requests {
            if !contents.fetched.contains_key(request) && !new.contains(&request) {
                new.push(request);
            }
        }
        if !new.is_empty() {
            let data_dir = self.new_folder()?;
            let fetched = download(runner, &new, data_dir.path())?;
            contents
                .fetched
                .extend(new.into_iter().cloned().zip(fetched));
            contents.folders.push(data_dir);
        }
        let answer = |request| contents.fetched[request].clone();
        Ok(requests.iter().map(answer).collect())
    }

    /// Spares the next folder with the same call a download of its own.
    pub(super) fn note_selection(
        &self,
        source: &RemoteSource,
        call: &Call,
        release: &LockedModule,
    ) {
        let mut selected = self.selected.lock().expect("no thread panicked");
        selected.extend(question(source, call).map(|it| (it, release.clone())));
    }

    /// Keeps a copy of a package that Terraform has fetched into one of many folders.
    pub(super) fn adopt(&self, request: Request, dir: &Path, listing: Listing) -> Result<()> {
        let mut contents = self.contents.lock().expect("no thread panicked");
        if self.home.is_some() || contents.fetched.contains_key(&request) {
            return Ok(());
        }
        let folder = self.new_folder()?;
        copy_package(dir, folder.path())?;
        let package = Package {
            dir: Mutex::new(folder.path().into()),
            listing,
            checkout: Checkout::in_dir(dir).into(),
        };
        contents.fetched.insert(request, Ok(Arc::new(package)));
        contents.folders.push(folder);
        Ok(())
    }

    pub(super) fn selection_for(&self, source: &RemoteSource, call: &Call) -> Option<LockedModule> {
        let selected = self.selected.lock().expect("no thread panicked");
        selected.get(&question(source, call)?).cloned()
    }

    fn new_folder(&self) -> Result<TempDir> {
        let Some(home) = &self.home else {
            return scratch_dir();
        };
        fs_err::create_dir_all(home)?;
        Ok(sys::private_dir_in(home, "fetch-")?)
    }

    /// Makes a folder hold the package, and nothing else.
    pub(super) fn put(&self, package: &Package, place: &Path) -> Result<()> {
        if place.symlink_metadata().is_ok() {
            fs_err::remove_dir_all(place)?;
        }
        let dir = package.dir();
        if !self.home.as_ref().is_some_and(|home| dir.starts_with(home)) {
            return copy_package(&dir, place);
        }
        fs_err::rename(dir, place)?;
        *package.dir.lock().expect("no thread panicked") = place.into();
        Ok(())
    }
}

fn question(source: &RemoteSource, call: &Call) -> Option<(RemoteSource, String)> {
    let range = match &call.version {
        CallVersion::Absent => String::new(),
        CallVersion::Written(written) => written.constraint.to_string(),
        CallVersion::Unknown => return None,
    };
    Some((source.clone(), range))
}

fn download(runner: &Runner, requests: &[&Request], data_dir: &Path) -> Result<Vec<Fetched>> {
    let name = |index: usize| format!("package{index}");
    let calls = requests.iter().enumerate();
    let code: String = calls.map(|(index, it)| it.call(&name(index))).collect();
    let files = [("main.tf".into(), code.into())];
    let probe = ScratchCopy::with_files(runner, &MirrorCopies::default(), &files)?;
    let mut get = probe.command(&["get", "-no-color"]);
    get.env("TF_DATA_DIR", data_dir);
    let outcome = supervise(get, Output::Captured)?;
    ensure!(sys::interruption().is_none(), "interrupted");

    let mut errors = outcome.errors();
    errors.retain(|error| !is_about_the_folder(error));
    let mut fetched = Vec::new();
    for index in 0..requests.len() {
        let dir = data_dir.join("modules").join(name(index));
        let is_its_own = |error: &&Diagnostic| {
            let line = error.location.as_ref().map(|(_, line)| *line);
            line.is_some_and(|line| line.saturating_sub(1) / LINES_OF_A_CALL == index)
        };
        // Older releases of Terraform leave the clone of a failed checkout behind.
        let own_error = errors.iter().find(is_its_own);
        if own_error.is_some() || !dir.is_dir() {
            fetched.push(Err(cause_of(own_error.or(errors.first()), &outcome)));
            continue;
        }
        fetched.push(Ok(Arc::new(Package {
            listing: Listing::of(&dir)?,
            checkout: OnceLock::new(),
            dir: Mutex::new(dir),
        })));
    }
    Ok(fetched)
}

fn is_about_the_folder(error: &Diagnostic) -> bool {
    error.summary.contains("subdir") || error.summary == "Unreadable module directory"
}

/// Without what only concerns the probe.
fn cause_of(error: Option<&Diagnostic>, outcome: &Outcome) -> String {
    let text = error.map_or_else(|| outcome.complaint(), |error| error.text.clone());
    let of_the_probe = pattern!(r#"( "package[0-9]+")? \((from )?main\.tf:[0-9]+\)"#);
    let text = of_the_probe.replace_all(&text, "").replace(NO_FOLDER, "");
    text::without_secrets(&text).into_owned()
}

fn copy_package(from: &Path, to: &Path) -> Result<()> {
    fs_err::create_dir_all(to)?;
    let walk = walkdir::WalkDir::new(from).min_depth(1).into_iter();
    for entry in walk.filter_entry(|entry| entry.file_name() != ".git") {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs_err::create_dir(copy)?;
        } else {
            copy_file_or_link(entry.path(), &copy)?;
        }
    }
    Ok(())
}

/// A link stays a link, as the hash tells it from its target.
pub(super) fn copy_file_or_link(from: &Path, to: &Path) -> Result<()> {
    if from.is_symlink() {
        sys::link_dir(&fs_err::read_link(from)?, to)?;
    } else if from.is_file() {
        fs_err::copy(from, to)?;
    }
    Ok(())
}
