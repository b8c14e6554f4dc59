//! What a run found and did, in every format that tfguard speaks.

pub mod console;
pub mod failures_page;
mod fingerprint;
mod github;
mod gitlab;
pub mod heal;
pub mod inventory;
mod json;
pub mod lock;
mod markdown;
pub mod migration;
pub mod module_lock;
pub mod module_major;
pub mod plans;
pub mod progress;
pub mod review;
mod sarif;
mod snippets;
pub mod upgrade;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::analysis::diagnose::Diagnosis;
use crate::analysis::rules::Finding;
use crate::config::ProviderAddress;
use crate::edit::Fix;
use crate::git::repository_top;
use crate::policy::{Level, Word};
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
        let location = fix.location();
        Self {
            path: location.file.path.clone(),
            line: location.line(),
            summary: fix.summary.clone(),
            why: fix.why.clone(),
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
    pub waived_count: usize,
}

impl Report {
    pub fn count(&self, level: Level) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.level == level)
            .count()
    }

    pub fn has_errors(&self) -> bool {
        self.count(Level::Error) > 0
    }

    fn tally(&self) -> String {
        let errors = text::count(self.count(Level::Error), "error");
        let warnings = text::count(self.count(Level::Warning), "warning");
        let modules = text::count(self.module_count, "module");
        let mut tally = format!("{errors} and {warnings} in {modules}");
        if self.waived_count > 0 {
            tally += &format!(", and {} waived", text::count(self.waived_count, "finding"));
        }
        tally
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

/// A finding in one line.
fn headline(finding: &Finding, path: &str) -> String {
    format!(
        "{}: {path}:{}: {} [{}]",
        finding.level.word(),
        finding.line,
        finding.message,
        finding.rule
    )
}

/// The message with its notes and help, for formats that have one field for all.
fn full_message(finding: &Finding) -> String {
    let mut message = text::escape_controls(&finding.message).into_owned();
    for detail in finding.notes.iter().chain(&finding.help) {
        message.push('\n');
        message += &text::escape_controls(detail);
    }
    message
}

/// CI systems want paths from the top of the repository, wherever tfguard runs.
fn repository_path(path: &Path) -> String {
    static TOP: LazyLock<PathBuf> = LazyLock::new(|| {
        let here = std::env::current_dir().unwrap_or_default();
        repository_top(&here).unwrap_or(&here).into()
    });
    match path.strip_prefix(&*TOP) {
        Ok(relative) => relative.to_string_lossy().into(),
        Err(_) => text::path(path),
    }
}
