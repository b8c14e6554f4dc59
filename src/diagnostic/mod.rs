//! Terraform's errors: found in its output, sorted into kinds, and traced to the code.

mod classify;
mod destructions;
mod instance;
mod kind;
mod reader;
mod suspect_calls;
mod suspects;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

pub use destructions::{DestroyReason, Destruction, with_destructions};
pub use instance::InstanceSite;
pub use kind::{ErrorKind, LockField, SchemaFault};
pub use reader::{errors_in, shows_a_failure};
pub use suspect_calls::{ModuleFault, SuspectCall};
pub use suspects::Suspect;

use crate::config::{ModuleId, ProviderAddress, Tool};
use crate::hcl::{File, Item, Location};
use crate::repository::Project;
use crate::terragrunt::is_signed_copy;
use crate::text::{self, pattern};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostic {
    pub kind: ErrorKind,
    pub summary: String,
    /// The summary and the detail on one line.
    pub text: String,
    /// A file, relative to the root module, and a line.
    pub location: Option<(String, usize)>,
    /// The block that the line is in, as in `resource "aws_eip" "nat"`.
    pub context: Option<String>,
    /// The resource instance or provider configuration that was being worked on.
    pub subject: Option<String>,
    /// The name of the argument on that line. Its value may be a secret, and is not kept.
    pub argument: Option<String>,
}

/// The place in a project that an error points at.
#[derive(Clone, Copy)]
pub struct ErrorSite<'a> {
    pub module: ModuleId,
    /// The top-level block that holds the line.
    pub block: Item<'a>,
    pub line: usize,
}

impl<'a> ErrorSite<'a> {
    pub fn location(&self) -> Location {
        let file = self.block.file;
        file.location(file.line_span(self.line))
    }

    /// The arguments, at any depth, that the line is a part of.
    pub fn arguments(&self) -> impl Iterator<Item = Item<'a>> + use<'a> {
        let line = self.line;
        self.block
            .descendants()
            .filter(move |item| !item.is_block() && item.whole().covers_line(line))
    }
}

impl Diagnostic {
    /// Whether the error quotes something of the user's. For Terraform's own words, see `classify`.
    pub fn says(&self, phrase: &str) -> bool {
        self.text.contains(phrase)
    }

    pub fn says_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.says(phrase))
    }

    /// What the pattern's first group matches.
    pub fn capture(&self, pattern: &regex::Regex) -> Option<&str> {
        Some(pattern.captures(&self.text)?.get(1)?.as_str())
    }

    /// The providers that the error names, in order.
    pub fn providers(&self, tool: Tool) -> Vec<ProviderAddress> {
        let named = pattern!(
            r#"(?:[Pp]rovider|installing|package for) "?((?:[\w.-]+(?::[0-9]+)?/)?[\w-]+/[\w-]+)"#
        );
        let mut seen = HashSet::new();
        named
            .captures_iter(&self.text)
            .filter_map(|found| ProviderAddress::parse(&found[1], tool))
            .filter(|address| seen.insert(address.clone()))
            .collect()
    }

    /// The provider that the error is about.
    pub fn provider(&self, tool: Tool) -> Option<ProviderAddress> {
        self.providers(tool).into_iter().next()
    }

    /// The summary and the place. The detail may quote values, so it stays out.
    pub fn brief(&self) -> String {
        let summary = text::without_secrets(&self.summary);
        match &self.location {
            Some((file, line)) => format!("{summary} at {file}:{line}"),
            None => summary.into_owned(),
        }
    }

    pub fn site_in<'a>(&self, project: &'a Project) -> Option<ErrorSite<'a>> {
        let (relative, line) = self.location.as_ref()?;
        ErrorSite::at(project, relative.as_ref(), *line)
    }
}

impl<'a> ErrorSite<'a> {
    /// The place that Terraform means by a file, relative to its working folder, and a line.
    pub fn at(project: &'a Project, relative: &Path, mut line: usize) -> Option<Self> {
        let (module, file) = file_at(project, &project.file_in_message(relative))?;
        // Terragrunt puts its signature above the code that it generates.
        if file.generated_at.is_some() && is_signed_copy(&project.working_dir().join(relative)) {
            line = line.saturating_sub(1);
        }
        let block = file.items().find(|block| block.whole().covers_line(line))?;
        Some(ErrorSite {
            module,
            block,
            line,
        })
    }
}

fn file_at<'a>(project: &'a Project, path: &Path) -> Option<(ModuleId, &'a Arc<File>)> {
    let path = path.parent()?.canonicalize().ok()?.join(path.file_name()?);
    project.tree.ids().find_map(|id| {
        let mut files = project.tree[id].module.files.iter();
        Some((id, files.find(|file| file.path == path)?))
    })
}
