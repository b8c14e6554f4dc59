//! Where a unit's code comes from.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobMatcher};

use super::config::Setting;
use super::value::{HOLE, Value};
use crate::hcl::Location;
use crate::model::{ModuleSource, normalize};
use crate::text::pattern;

#[derive(Clone, Debug)]
pub enum SourceKind {
    /// It is canonical if it exists.
    Local(PathBuf),
    /// `ModuleSource::Computed` if part of the address is unknown.
    Remote(ModuleSource),
    /// It may be any folder that matches.
    Unknown(GlobMatcher),
}

/// One value that a `source` may have.
#[derive(Clone, Debug)]
pub struct UnitSource {
    pub kind: SourceKind,
    /// With `*` for each part that is unknown.
    pub text: String,
    /// The expression.
    pub location: Location,
}

impl UnitSource {
    /// Relative paths start at `dir`.
    pub(super) fn possibilities(setting: &Setting, dir: &Path) -> Vec<Self> {
        let mut sources = Vec::new();
        for value in setting.value.alternatives() {
            if *value != Value::Null {
                let text = value.in_template();
                sources.push(Self {
                    kind: kind_of(&text, dir),
                    text: text.replace(HOLE, "*"),
                    location: setting.location.clone(),
                });
            }
        }
        sources
    }

    pub fn local_dir(&self) -> Option<&Path> {
        match &self.kind {
            SourceKind::Local(dir) => Some(dir),
            _ => None,
        }
    }
}

fn kind_of(text: &str, dir: &Path) -> SourceKind {
    let remote = pattern!(
        r"::|://|^[\w.-]+@|^(github\.com|gitlab\.com|bitbucket\.org|[\w.-]+\.(amazonaws|googleapis)\.com)/|\?(ref|version)="
    );
    if remote.is_match(text) {
        if text.contains(HOLE) {
            return SourceKind::Remote(ModuleSource::Computed);
        }
        return SourceKind::Remote(ModuleSource::parse(text.into()));
    }
    let Some((_, known_end)) = text.rsplit_once(HOLE) else {
        let path = normalize(&dir.join(text));
        return SourceKind::Local(path.canonicalize().unwrap_or(path));
    };
    // An unknown part may hold `..`, so only the names behind the last one say anything.
    let known_names = known_end.split('/').skip(1);
    let mut names: Vec<&str> = known_names
        .filter(|name| !["", "."].contains(name))
        .collect();
    if names.contains(&"..") {
        names.clear();
    }
    let ending: String = names
        .iter()
        .map(|name| format!("/{}", globset::escape(name)))
        .collect();
    let glob = Glob::new(&format!("**{ending}")).expect("the names are escaped");
    SourceKind::Unknown(glob.compile_matcher())
}
