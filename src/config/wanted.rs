//! What a module call, or a unit's source, says of the release that it wants.

use super::{Call, CallVersion, Getter, RemoteSource};
use crate::hcl::{Location, Span};
use crate::text::pattern;
use crate::version::{Constraint, Tag};

const BRANCH_PREFIXES: [&str; 7] = [
    "feature/",
    "feat/",
    "fix/",
    "bugfix/",
    "hotfix/",
    "heads/",
    "refs/heads/",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// Releases of a registry. With no `version`, the constraint is open.
    Range(Constraint),
    /// A tag, or another name that looks as if it stays put.
    Tag(String),
    /// A hash, with the tag that a comment beside it names.
    Commit { hash: String, tag: Option<Tag> },
    /// A name that can move, or else the default branch or the tag `latest`.
    Branch(Option<String>),
    /// An archive, or a `version` that only Terraform can work out.
    Unknown,
}

impl Wanted {
    pub fn from_call(call: &Call) -> Self {
        let Some(source) = call.source.remote() else {
            return Self::Unknown;
        };
        match &call.version {
            CallVersion::Written(written) => Self::Range(written.constraint.clone()),
            CallVersion::Unknown => Self::Unknown,
            CallVersion::Absent => Self::from_source(source, &call.source_location),
        }
    }

    /// `location` is that of the source's string.
    pub fn from_source(source: &RemoteSource, location: &Location) -> Self {
        match (source.getter, source.revision()) {
            (Getter::Other, _) => Self::Unknown,
            (Getter::Registry, None) => Self::Range(Constraint::default()),
            (Getter::Registry, Some(version)) => {
                Constraint::parse_for_module(version).map_or(Self::Unknown, Self::Range)
            }
            (_, None) => Self::Branch(None),
            (_, Some(hash)) if is_hash(hash) => Self::Commit {
                hash: hash.into(),
                tag: tag_comment_of(source, location).map(|(tag, _)| tag),
            },
            (_, Some(name)) if looks_like_a_tag(name) => Self::Tag(name.into()),
            (_, Some(name)) => Self::Branch(Some(name.into())),
        }
    }

    /// The tag that names the release, if there is one.
    pub fn tag(&self) -> Option<Tag> {
        match self {
            Self::Tag(name) => Tag::parse(name),
            Self::Commit { tag, .. } => tag.clone(),
            _ => None,
        }
    }

    /// The releases that it allows. `None` where no version number tells.
    pub fn constraint(&self) -> Option<Constraint> {
        match self {
            Self::Range(constraint) => Some(constraint.clone()),
            _ => Some(Constraint::exactly(&self.tag()?.version)),
        }
    }

    /// Whether a fresh checkout can get other code than the last one did.
    pub fn can_move(&self) -> bool {
        match self {
            Self::Range(constraint) => constraint.only_version().is_none(),
            Self::Branch(_) => true,
            Self::Tag(_) | Self::Commit { .. } | Self::Unknown => false,
        }
    }
}

/// A commit, or the digest of an image.
pub fn is_hash(revision: &str) -> bool {
    let hash = revision.strip_prefix("sha256:").unwrap_or(revision);
    hash.len() >= 7 && hash.chars().all(|c| c.is_ascii_hexdigit())
}

/// Only the repository knows which names are tags, so this goes by their look.
fn looks_like_a_tag(name: &str) -> bool {
    if name.contains("tags/") {
        return true;
    }
    // `release-1.x` is the branch of a series.
    if name.ends_with(".x") || BRANCH_PREFIXES.iter().any(|start| name.starts_with(start)) {
        return false;
    }
    name.split(['-', '_', '/', '@']).any(|word| {
        let number = word.trim_start_matches(['v', 'V']);
        number.starts_with(|c: char| c.is_ascii_digit())
    })
}

/// The comment may stand beside the source, or beside the constant that holds its revision.
fn tag_comment_of(source: &RemoteSource, location: &Location) -> Option<(Tag, Location)> {
    let beside_constant = || tag_comment(&source.revision_location()?);
    tag_comment(location).or_else(beside_constant)
}

/// The tag in a comment after a source, as in `# v1.2.0` or `# commit of version 1.2.0`, and its place.
pub fn tag_comment(source: &Location) -> Option<(Tag, Location)> {
    let file = &source.file;
    let start = source.span.end();
    let rest = file.word(Span::new(start, file.line_around(start).end()));
    if !rest.trim_start().starts_with(['#', '/']) {
        return None;
    }
    pattern!(r"(?-u)\w[\w./@+-]*\w")
        .find_iter(rest)
        .find_map(|word| {
            let span = Span::new(start + word.start(), start + word.end());
            Some((Tag::parse(word.as_str())?, file.location(span)))
        })
}
