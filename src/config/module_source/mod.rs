//! Where a module comes from.

mod normalise;

use std::fmt;
use std::ops::Range;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::Tool;
use crate::hcl::eval::Text;
use crate::hcl::{Location, Span};
use crate::text;

/// What a value in a query must not hold as it is.
const QUERY_SPECIALS: &AsciiSet = &CONTROLS.add(b'%').add(b'&').add(b'+').add(b'#').add(b';');

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ModuleSource {
    Local(String),
    Remote(RemoteSource),
    /// An expression.
    Computed,
}

/// What fetches a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Getter {
    Registry,
    Git,
    Mercurial,
    Oci,
    /// An archive, a bucket or an absolute path. None of them has releases.
    Other,
}

/// A source that Terraform downloads. It may hold a token, so it shows only masked.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RemoteSource {
    written: Text,
    pub getter: Getter,
    /// The normalised address, without subfolder and query. In the tool's own registry it has no host.
    package: String,
    /// The module's folder within the package. Empty for its top.
    pub subdir: String,
    query: Vec<(String, String)>,
}

impl ModuleSource {
    pub fn parse(source: String) -> Self {
        let is_local = ["./", "../", ".\\", "..\\"]
            .iter()
            .any(|start| source.starts_with(start));
        if is_local {
            return Self::Local(source.replace('\\', "/"));
        }
        Self::Remote(RemoteSource::parse(&source))
    }

    pub fn remote(&self) -> Option<&RemoteSource> {
        match self {
            Self::Remote(source) => Some(source),
            Self::Local(_) | Self::Computed => None,
        }
    }
}

impl RemoteSource {
    /// Also reads the `tfr://` sources of Terragrunt.
    pub fn parse(written: &str) -> Self {
        normalise::remote_source(written)
    }

    /// A source that an expression came to, which knows where its parts are written.
    pub fn evaluated(text: &Text) -> Self {
        Self {
            written: text.clone(),
            ..Self::parse(text)
        }
    }

    /// The address of the whole package, for Terraform to fetch. It may hold a token.
    pub fn package(&self, tool: Tool) -> String {
        let has_no_host = self.getter == Getter::Registry && self.package.split('/').count() == 3;
        if has_no_host {
            return format!("{}/{}", tool.host(), self.package);
        }
        self.package.clone()
    }

    /// The source of the whole package at this revision, for Terraform. It may hold a token.
    pub fn whole_package(&self, tool: Tool) -> String {
        match self.written.split_once('?') {
            Some((_, query)) if self.getter != Getter::Registry => {
                format!("{}?{query}", self.package(tool))
            }
            _ => self.package(tool),
        }
    }

    /// Names the package however it is reached, as in `github.com/acme/vpc`. It holds no secret.
    pub fn identity(&self, tool: Tool) -> String {
        without_access(&self.package(tool)).to_lowercase()
    }

    /// The package in a message or a policy. It holds no secret.
    pub fn name(&self) -> String {
        match self.getter {
            Getter::Registry => self.package.clone(),
            _ => without_access(&self.package),
        }
    }

    /// The address that git itself takes. It may hold a token.
    pub fn git_url(&self) -> Option<&str> {
        if self.getter != Getter::Git {
            return None;
        }
        Some(self.package.strip_prefix("git::").unwrap_or(&self.package))
    }

    /// Whether its releases can be looked up.
    pub fn can_be_listed(&self) -> bool {
        matches!(self.getter, Getter::Registry | Getter::Git)
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        let (_, value) = self.query.iter().find(|(key, _)| key == name)?;
        Some(value.as_str()).filter(|value| !value.is_empty())
    }

    /// The parameter that selects a branch, tag or commit. A registry has one only under Terragrunt.
    pub fn revision_parameter(&self) -> Option<&'static str> {
        match self.getter {
            Getter::Git => Some("ref"),
            Getter::Mercurial => Some("rev"),
            Getter::Oci if self.parameter("digest").is_some() => Some("digest"),
            Getter::Oci => Some("tag"),
            Getter::Registry if self.written.starts_with("tfr://") => Some("version"),
            Getter::Registry | Getter::Other => None,
        }
    }

    pub fn revision(&self) -> Option<&str> {
        self.parameter(self.revision_parameter()?)
    }

    /// Where its revision is in `text`.
    pub fn revision_range(&self) -> Option<Range<usize>> {
        let name = format!("{}=", self.revision_parameter()?);
        let mut start = self.written.find('?')? + 1;
        for parameter in self.written[start..].split('&') {
            if parameter.starts_with(&name) {
                return Some(start + name.len()..start + parameter.len());
            }
            start += parameter.len() + 1;
        }
        None
    }

    /// Where an evaluated source has the end of its revision from, with any quote that closes it.
    pub fn revision_location(&self) -> Option<Location> {
        let end = self.revision_range()?.end;
        let Location { file, span } = self.written.place_of(end - 1..end)?;
        let has_quote = matches!(file.bytes.get(span.end()), Some(b'"' | b'\''));
        Some(file.location(Span::new(span.start(), span.end() + usize::from(has_quote))))
    }

    /// It may hold a token.
    pub fn text(&self) -> &Text {
        &self.written
    }

    /// The source as it is written, but for one parameter, which `None` removes.
    pub fn with_parameter(&self, name: &str, value: Option<&str>) -> Self {
        let (address, query) = self.written.split_once('?').unwrap_or((&self.written, ""));
        let mut new =
            value.map(|value| format!("{name}={}", utf8_percent_encode(value, QUERY_SPECIALS)));
        let mut parameters = Vec::new();
        for written in query.split('&').filter(|written| !written.is_empty()) {
            if written.split('=').next() == Some(name) {
                parameters.extend(new.take());
            } else {
                parameters.push(written.to_owned());
            }
        }
        parameters.extend(new);
        if parameters.is_empty() {
            return Self::parse(address);
        }
        Self::parse(&format!("{address}?{}", parameters.join("&")))
    }

    /// The text for a file or for Terraform, never for a message.
    pub fn with_secrets(&self) -> &str {
        &self.written
    }

    /// Whether Terraform takes a source in its record of downloads for this one.
    pub fn is_recorded_as(&self, recorded: &str, tool: Tool) -> bool {
        let recorded = Self::parse(recorded);
        self.package(tool) == recorded.package(tool)
            && self.subdir == recorded.subdir
            && self.query == recorded.query
    }
}

/// The host and the path: no scheme, user or `.git`.
fn without_access(url: &str) -> String {
    let (_, address) = url.split_once("://").unwrap_or(("", url));
    let (_, address) = address.split_at(end_of_user(address));
    let address = address.trim_end_matches('/');
    address.strip_suffix(".git").unwrap_or(address).into()
}

fn end_of_user(address: &str) -> usize {
    let authority = address.split('/').next().unwrap_or_default();
    authority.rfind('@').map_or(0, |at| at + 1)
}

impl fmt::Display for RemoteSource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&text::without_secrets(&self.written))
    }
}

impl fmt::Debug for RemoteSource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests;
