//! What a run found and did, in every format that tfguard speaks.

pub mod console;
mod github;
mod gitlab;
mod json;
mod markdown;
mod sarif;
mod snippets;

use std::path::{Path, PathBuf};

use crate::analysis::diagnose::Diagnosis;
use crate::analysis::rules::Finding;
use crate::edit::Fix;
use crate::model::{ProviderAddress, repository_top};
use crate::policy::Level;
use crate::sys::environment;
use crate::text;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// A Code Quality report
    Gitlab,
    /// A job summary
    Markdown,
}

/// A fix that was written, or under `--diff` would be.
pub struct Edited {
    pub path: PathBuf,
    pub line: usize,
    pub summary: String,
    pub why: Option<String>,
    pub provider: Option<ProviderAddress>,
}

impl Edited {
    pub fn new(fix: &Fix, provider: Option<&ProviderAddress>) -> Self {
        let (location, summary, why) = (fix.location(), fix.summary.clone(), fix.why.clone());
        Self {
            path: location.file.path.clone(),
            line: location.line(),
            summary,
            why,
            provider: provider.cloned(),
        }
    }
}

#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub edits: Vec<Edited>,
    pub diagnoses: Vec<Diagnosis>,
    /// What limits the result, such as modules that were not there to be read.
    pub notes: Vec<String>,
    pub module_count: usize,
}

impl Report {
    fn count(&self, level: Level) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.level == level)
            .count()
    }

    pub fn has_errors(&self) -> bool {
        self.count(Level::Error) > 0
    }

    fn tally(&self) -> String {
        let (errors, warnings) = (
            text::count(self.count(Level::Error), "error"),
            text::count(self.count(Level::Warning), "warning"),
        );
        format!(
            "{errors} and {warnings} in {}",
            text::count(self.module_count, "module")
        )
    }

    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => snippets::render(self),
            Format::Json => format!("{:#}\n", json::render(self)),
            Format::Sarif => format!("{:#}\n", sarif::render(self)),
            Format::Github => github::render(self),
            Format::Gitlab => format!("{:#}\n", gitlab::render(self)),
            Format::Markdown => markdown::render(self),
        }
    }

    /// Writes the file that `TFGUARD_REPORT` names. A failure must not change the run's result.
    pub fn save_if_asked(&self) {
        let Some(path) = environment::variable("TFGUARD_REPORT") else {
            return;
        };
        if let Err(error) = std::fs::write(&path, self.render(Format::Json)) {
            console::print_status(&format!(
                "cannot write the report to {}: {error}",
                path.display()
            ));
        }
    }
}

/// The message with its notes and help, for formats that have one field for all.
fn full_message(finding: &Finding) -> String {
    let lines = [&finding.message]
        .into_iter()
        .chain(&finding.notes)
        .chain(&finding.help);
    lines
        .map(|line| text::escape_controls(line))
        .collect::<Vec<_>>()
        .join("\n")
}

/// CI systems want paths from the top of the repository, wherever tfguard runs.
fn repository_path(path: &Path) -> String {
    static TOP: std::sync::LazyLock<PathBuf> = std::sync::LazyLock::new(|| {
        let here = std::env::current_dir().unwrap_or_default();
        repository_top(&here).unwrap_or(&here).into()
    });
    path.strip_prefix(&*TOP).map_or_else(
        |_| text::path(path),
        |relative| relative.to_string_lossy().into(),
    )
}
