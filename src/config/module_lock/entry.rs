//! What the module lock holds for one call.

use std::path::{Component, Path};

use super::Listing;
use crate::config::{Call, CallVersion, Getter, RemoteSource, Tool, is_hash};
use crate::hcl::{Item, ReadError};
use crate::text::hcl_string;
use crate::version::{Version, parse_tolerantly};

/// These select a release. Any other parameter may hold a token, or only says how to fetch.
const RELEASE_PARAMETERS: [&str; 5] = ["digest", "ref", "rev", "tag", "version"];
const ARGUMENTS: [&str; 6] = ["source", "version", "commit", "branch", "folder", "hashes"];
const SHOWN_DIGITS: usize = 12;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LockedModule {
    /// As `public_source` gives it.
    pub source: String,
    /// The release, for a module from a registry.
    pub version: Option<Version>,
    pub commit: Option<String>,
    /// The source names no one release, so `init -upgrade` may move it.
    pub is_branch: bool,
    /// The module's folder in the package, where a registry leads elsewhere than the source says.
    pub folder: Option<String>,
    /// Of the package, and then of the package without its dot files. Empty while only the release
    /// is known.
    pub hashes: Vec<String>,
}

/// The source without its credentials, and the same for both tools.
pub fn public_source(source: &RemoteSource) -> String {
    let mut public = match source.getter {
        Getter::Registry => source.name(),
        _ => without_user(&source.package(Tool::Terraform)),
    };
    if !source.subdir.is_empty() {
        public += &format!("//{}", source.subdir);
    }
    let mut public = RemoteSource::parse(&public);
    for name in RELEASE_PARAMETERS {
        if let Some(value) = source.parameter(name) {
            public = public.with_parameter(name, Some(value));
        }
    }
    public.with_secrets().into()
}

fn without_user(url: &str) -> String {
    let (scheme, address) = url.split_at(url.find("://").map_or(0, |start| start + 3));
    let authority = address.split('/').next().unwrap_or_default();
    let host_start = authority.rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}{}", &address[host_start..])
}

fn short(digest: &str) -> &str {
    digest.get(..SHOWN_DIGITS).unwrap_or(digest)
}

impl LockedModule {
    /// An entry that knows nothing but its source yet.
    pub fn of_source(source: &RemoteSource) -> Self {
        let in_source = source.parameter("version").and_then(parse_tolerantly);
        Self {
            source: public_source(source),
            version: in_source.filter(|_| source.getter == Getter::Registry),
            ..Self::default()
        }
    }

    pub(super) fn read(block: Item) -> Result<Self, ReadError> {
        let is_known = |item: &Item| !item.is_block() && ARGUMENTS.contains(&&*item.name());
        if let Some(unknown) = block.items().find(|item| !is_known(item)) {
            let cause = format!("an entry of the module lock has no `{}`", unknown.name());
            return Err(unknown.head().error(cause));
        }
        let text = |text: &str| Some(text.to_owned());
        let commit = |hash: &str| is_hash(hash).then(|| hash.to_owned());
        let folder = |path: &str| stays_inside(path).then(|| path.to_owned());
        let source = argument(block, "source", "a string", text)?;
        let entry = Self {
            source: source.ok_or_else(|| block.head().error("this entry has no `source`"))?,
            version: argument(block, "version", "one exact version", parse_tolerantly)?,
            commit: argument(block, "commit", "the hash of a commit", commit)?,
            is_branch: block.get("branch").and_then(|value| value.boolean()) == Some(true),
            folder: argument(block, "folder", "a folder inside the package", folder)?,
            hashes: hashes_in(block)?,
        };
        if entry.remote().getter == Getter::Registry && entry.version.is_none() {
            return Err(block.head().error("this entry has no `version`"));
        }
        Ok(entry)
    }

    /// The lines of its block, aligned as `terraform fmt` would.
    pub(super) fn body(&self) -> String {
        let quoted = |text: &String| hcl_string(text);
        let version = self.version.as_ref().map(Version::to_string);
        let arguments = [
            ("source", Some(quoted(&self.source))),
            ("version", version.as_ref().map(quoted)),
            ("commit", self.commit.as_ref().map(quoted)),
            ("branch", self.is_branch.then(|| "true".into())),
            ("folder", self.folder.as_ref().map(quoted)),
        ];
        let width = version.map_or("source".len(), |_| "version".len());
        let mut body = String::new();
        for (name, value) in arguments {
            body.extend(value.map(|value| format!("  {name:width$} = {value}\n")));
        }
        body += "  hashes = [\n";
        for hash in &self.hashes {
            body += &format!("    {},\n", quoted(hash));
        }
        body + "  ]\n"
    }

    pub fn remote(&self) -> RemoteSource {
        RemoteSource::parse(&self.source)
    }

    pub fn is_for(&self, source: &RemoteSource) -> bool {
        self.source == public_source(source)
    }

    /// Whether the call still asks for this release, as far as the code tells.
    pub fn fits(&self, call: &Call) -> bool {
        let has_its_source = call.source.remote().is_none_or(|it| self.is_for(it));
        match (&call.version, &self.version) {
            (CallVersion::Written(wanted), Some(version)) => {
                has_its_source && wanted.constraint.keeps(version)
            }
            _ => has_its_source,
        }
    }

    /// Whether both name one release of one package, which must then hold the same.
    pub fn is_same_release(&self, other: &Self) -> bool {
        if self.version != other.version {
            return false;
        }
        let (own, others) = (self.remote(), other.remote());
        let tool = Tool::Terraform;
        if own.identity(tool) != others.identity(tool) {
            return false;
        }
        if self.is_branch {
            return self.commit.is_some() && self.commit == other.commit;
        }
        let is_equal = |name: &&str| own.parameter(name) == others.parameter(name);
        self.version.is_some() || RELEASE_PARAMETERS.iter().all(is_equal)
    }

    pub fn holds(&self, listing: &Listing) -> bool {
        self.hashes.contains(&listing.hash())
    }

    /// The module's folder in the package.
    pub fn subfolder(&self) -> String {
        self.folder.clone().unwrap_or_else(|| self.remote().subdir)
    }

    /// As in `1.2.0`, `v1.2.0 (commit 0a1b2c3d4e5f)` or `the archive`.
    pub fn release(&self) -> String {
        if let Some(version) = &self.version {
            return version.to_string();
        }
        let remote = self.remote();
        let name = remote.revision().filter(|name| !is_hash(name));
        match (name, self.commit.as_deref().or(remote.revision())) {
            (Some(name), Some(commit)) if name != commit => {
                format!("{name} (commit {})", short(commit))
            }
            (Some(name), _) => name.into(),
            (None, Some(commit)) => format!("commit {}", short(commit)),
            (None, None) => "its package".into(),
        }
    }
}

fn stays_inside(path: &str) -> bool {
    let mut steps = Path::new(path).components();
    steps.all(|step| matches!(step, Component::Normal(_)))
}

fn argument<T>(
    block: Item,
    name: &str,
    expected: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, ReadError> {
    let Some(value) = block.get(name) else {
        return Ok(None);
    };
    match value.string().and_then(|text| parse(&text)) {
        Some(parsed) => Ok(Some(parsed)),
        None => Err(value
            .location()
            .error(format!("`{name}` must be {expected}"))),
    }
}

fn hashes_in(block: Item) -> Result<Vec<String>, ReadError> {
    let elements = block.get("hashes").and_then(|list| list.elements());
    let mut hashes = Vec::new();
    for element in elements.unwrap_or_default() {
        let Some(hash) = element.string().filter(|hash| Listing::is_hash(hash)) else {
            let cause = "a hash must be `sha256:` and 64 hexadecimal digits";
            return Err(element.location().error(cause));
        };
        hashes.push(hash.into());
    }
    if hashes.is_empty() {
        return Err(block.head().error("this entry has no `hashes`"));
    }
    Ok(hashes)
}
