//! The files by which version managers choose the binary for a folder.

use std::path::Path;
use std::sync::Arc;

use crate::config::{Loader, Tool};
use crate::hcl::{File, Location, Span};
use crate::version::{Constraint, Version, parse_tolerantly};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    /// One version of this tool: tfenv, tenv, tofuenv and tfswitch.
    Plain(Tool),
    /// asdf and mise.
    ToolVersions,
    Mise,
}

/// Within a folder, the first that names a tool wins over the others of its manager.
const FILES: [(&str, Format); 11] = [
    (".terraform-version", Format::Plain(Tool::Terraform)),
    (".tfswitchrc", Format::Plain(Tool::Terraform)),
    (".opentofu-version", Format::Plain(Tool::Tofu)),
    ("mise.toml", Format::Mise),
    (".mise.toml", Format::Mise),
    ("mise/config.toml", Format::Mise),
    (".mise/config.toml", Format::Mise),
    (".config/mise.toml", Format::Mise),
    (".config/mise/config.toml", Format::Mise),
    (".rtx.toml", Format::Mise),
    (".tool-versions", Format::ToolVersions),
];

/// What one file says of one tool.
#[derive(Clone, Debug)]
pub struct VersionFile {
    pub tool: Tool,
    /// The version as it is written, without quotes.
    pub location: Location,
    /// Files of one manager hide each other, and those of different ones do not.
    manager: &'static str,
}

fn tool_named(name: &str) -> Option<Tool> {
    // mise can also name a backend and an owner, as in `aqua:hashicorp/terraform`.
    match name.rsplit([':', '/']).next()? {
        "terraform" => Some(Tool::Terraform),
        "opentofu" | "tofu" => Some(Tool::Tofu),
        _ => None,
    }
}

/// The words of each line that come before a comment.
fn lines_of_words(text: &str) -> impl Iterator<Item = Vec<&str>> {
    let lines = text.trim_start_matches('\u{feff}').lines();
    lines.map(|line| {
        let before_comment = line.split('#').next().unwrap_or_default();
        before_comment.split_whitespace().collect()
    })
}

fn span_in(text: &str, word: &str) -> Span {
    let start = word.as_ptr().addr() - text.as_ptr().addr();
    Span::new(start, start + word.len())
}

/// A tool's value is a string, a table with a `version`, or a list of those, of which the first counts.
fn mise_version(value: &toml_edit::Item) -> Option<&toml_edit::Value> {
    let first = value.get(0).unwrap_or(value);
    first.get("version").unwrap_or(first).as_value()
}

fn mise_versions(text: &str) -> Option<Vec<(Tool, Span)>> {
    let document = toml_edit::Document::parse(text).ok()?;
    let tools = document.get("tools")?.as_table_like()?;
    let versions = tools.iter().filter_map(|(name, value)| {
        let quoted = mise_version(value).filter(|it| it.is_str())?.span()?;
        Some((
            tool_named(name)?,
            Span::new(quoted.start + 1, quoted.end - 1),
        ))
    });
    Some(versions.collect())
}

impl Format {
    fn versions_in(self, text: &str) -> Vec<(Tool, Span)> {
        match self {
            Self::Plain(tool) => {
                let first = lines_of_words(text).flatten().next();
                Vec::from_iter(first.map(|word| (tool, span_in(text, word))))
            }
            Self::ToolVersions => lines_of_words(text)
                .filter_map(|words| {
                    Some((tool_named(words.first()?)?, span_in(text, words.get(1)?)))
                })
                .collect(),
            Self::Mise => mise_versions(text).unwrap_or_default(),
        }
    }
}

impl VersionFile {
    pub fn may_be_at(path: &Path) -> bool {
        FILES.iter().any(|(name, _)| path.ends_with(name))
    }

    /// For each manager and tool, the nearest file in the repository that names the tool.
    pub fn all_for(loader: &Loader, dir: &Path) -> Vec<Self> {
        let mut found: Vec<Self> = Vec::new();
        for folder in dir.ancestors().flat_map(|above| loader.folder(above)) {
            for (name, format) in FILES {
                if !folder.has(name.split('/').next().unwrap_or_default()) {
                    continue;
                }
                for file in Self::read(loader, dir, &folder.path.join(name), name, format) {
                    let hides =
                        |near: &Self| near.tool == file.tool && near.manager == file.manager;
                    if !found.iter().any(hides) {
                        found.push(file);
                    }
                }
            }
            if folder.has(".git") {
                break;
            }
        }
        found
    }

    fn read(
        loader: &Loader,
        dir: &Path,
        path: &Path,
        name: &'static str,
        format: Format,
    ) -> Vec<Self> {
        let Ok(bytes) = loader.bytes_for(dir, path) else {
            return Vec::new();
        };
        let versions = format.versions_in(str::from_utf8(&bytes).unwrap_or_default());
        let file = Arc::new(File::unparsed(path, bytes));
        let manager = if format == Format::Mise { "mise" } else { name };
        let version_file = |(tool, span)| Self {
            tool,
            location: file.location(span),
            manager,
        };
        versions.into_iter().map(version_file).collect()
    }

    pub fn written(&self) -> &str {
        self.location.file.word(self.location.span)
    }

    /// The lowest release that it names. `None` for a keyword, such as `latest`.
    pub fn version(&self) -> Option<Version> {
        parse_tolerantly(self.written())
    }

    /// How many numbers it gives. With fewer than three, it names a whole series.
    pub fn precision(&self) -> usize {
        self.written().split('.').count().min(3)
    }

    /// The releases that the manager may choose.
    pub fn releases(&self) -> Option<Constraint> {
        let version = self.version()?;
        Some(match self.precision() {
            // `required_version` takes a pre-release for its release.
            3 => Constraint::exactly(&Version::new(version.major, version.minor, version.patch)),
            precision => Constraint::pessimistic(&version, precision + 1),
        })
    }
}
