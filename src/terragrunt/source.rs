//! Where a unit's code comes from.

use std::path::{Path, PathBuf};

use super::config::Setting;
use crate::config::PathEnding;
use crate::config::{ModuleSource, RemoteSource, normalize};
use crate::hcl::eval::{HOLE, Text, TextBuilder, Value};
use crate::hcl::{Location, may_read};
use crate::text::pattern;

#[derive(Clone, Debug)]
pub enum SourceKind {
    /// It is canonical if it exists.
    Local(PathBuf),
    /// `ModuleSource::Computed` if part of the address is unknown.
    Remote(ModuleSource),
    /// It may be any folder whose path ends so.
    Unknown(PathEnding),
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

    /// Which folders it may be, although it does not name one as local.
    pub(super) fn possible_dirs(&self) -> Option<PathEnding> {
        match &self.kind {
            SourceKind::Local(_) => None,
            SourceKind::Remote(source) => PathEnding::from_remote(source.remote()?, &self.location),
            SourceKind::Unknown(ending) => Some(ending.clone()),
        }
    }

    pub fn local_dir(&self) -> Option<&Path> {
        match &self.kind {
            SourceKind::Local(dir) => Some(dir),
            _ => None,
        }
    }
}

/// A `version` beside a source from a registry means what the parameter of that name does.
pub(super) fn with_version(source: &Setting, version: &Setting) -> Setting {
    let both = [source.value.clone(), version.value.clone()];
    let value = Value::for_each_case(&both, |both| match both {
        [Value::Text(source), version]
            if source.starts_with("tfr://") && *version != Value::Null =>
        {
            let mut text = TextBuilder::default();
            text.push(source);
            text.push_str(if source.contains('?') { "&" } else { "?" });
            text.push_str("version=");
            text.push(&version.in_template());
            Value::Text(text.finish())
        }
        _ => both[0].clone(),
    });
    let location = source.location.clone();
    Setting { value, location }
}

fn kind_of(text: &Text, dir: &Path) -> SourceKind {
    let remote = pattern!(
        r"::|://|^[\w.-]+@|^(github\.com|gitlab\.com|bitbucket\.org|[\w.-]+\.(amazonaws|googleapis)\.com)/|\?(ref|version)="
    );
    if remote.is_match(text) {
        if text.contains(HOLE) {
            return SourceKind::Remote(ModuleSource::Computed);
        }
        return SourceKind::Remote(ModuleSource::Remote(RemoteSource::evaluated(text)));
    }
    let Some((_, known_end)) = text.rsplit_once(HOLE) else {
        let path = normalize(&dir.join(&**text));
        if !may_read(&path) {
            return SourceKind::Local(path);
        }
        return SourceKind::Local(path.canonicalize().unwrap_or(path));
    };
    SourceKind::Unknown(PathEnding::after_unknown(known_end))
}
