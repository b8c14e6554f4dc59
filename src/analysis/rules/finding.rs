//! What a rule reports.

use std::path::PathBuf;

use super::waivers::WaiverMatch;
use crate::config::{ProviderAddress, RemoteSource};
use crate::edit::Fix;
use crate::hcl::{Location, ReadError, Value};
use crate::policy::Level;
use crate::version::Constraint;

#[derive(Clone)]
pub struct Finding {
    pub rule: &'static str,
    pub level: Level,
    pub path: PathBuf,
    pub line: usize,
    /// `None` for a file that could not be read.
    pub location: Option<Location>,
    pub message: String,
    pub provider: Option<ProviderAddress>,
    pub module: Option<RemoteSource>,
    /// The versions that it objects to.
    pub versions: Option<Constraint>,
    pub notes: Vec<String>,
    pub help: Option<String>,
    pub fix: Option<Fix>,
    /// Terraform rejects the code as it stands, not only on some later release.
    pub fails_now: bool,
    /// It rests on this machine's cache, so it is never an error.
    pub is_advisory: bool,
    pub is_waived: bool,
    /// The parts of waivers that match it, also of expired ones.
    pub waiver_matches: Vec<WaiverMatch>,
}

impl Finding {
    pub fn unreadable(error: ReadError) -> Self {
        Self {
            rule: "",
            level: Level::Off,
            path: error.path,
            line: error.line,
            location: None,
            message: error.cause,
            provider: None,
            module: None,
            versions: None,
            notes: Vec::new(),
            help: None,
            fix: None,
            fails_now: false,
            is_advisory: false,
            is_waived: false,
            waiver_matches: Vec::new(),
        }
    }

    pub fn new(location: Location, message: impl Into<String>) -> Self {
        let finding = Self::unreadable(location.error(message));
        Self {
            location: Some(location.as_written()),
            ..finding
        }
    }

    pub fn about(self, provider: &ProviderAddress) -> Self {
        Self {
            provider: Some(provider.clone()),
            ..self
        }
    }

    pub fn about_module(self, source: &RemoteSource) -> Self {
        Self {
            module: Some(source.clone()),
            ..self
        }
    }

    pub fn about_versions(self, versions: Option<Constraint>) -> Self {
        Self { versions, ..self }
    }

    pub fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }

    /// Adds a team's reason, as part of the message so that every format carries it.
    pub fn because(mut self, reason: Option<String>) -> Self {
        if let Some(reason) = reason {
            self.message += &format!(": {}", reason.trim());
        }
        self
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }

    pub fn fixed_by(self, fix: Option<Fix>) -> Self {
        Self { fix, ..self }
    }

    pub fn failing_now_if(self, fails_now: bool) -> Self {
        Self { fails_now, ..self }
    }

    pub fn is(&self, rule: &super::Rule) -> bool {
        self.rule == rule.name
    }

    /// The top-level block that it lies in, by its kind and labels, such as `module.vpc`.
    pub fn block(&self) -> Option<String> {
        let location = self.location.as_ref()?;
        let block = location.file.top_level_item_at(location.span.start())?;
        let mut words = vec![block.name()];
        words.extend(
            (0..)
                .map_while(|position| block.label_value(position))
                .map(Value::key),
        );
        Some(words.join("."))
    }

    fn identity(&self) -> impl Ord {
        // Each unit generates its own text from a shared block, so there only the line tells.
        let written = self
            .location
            .as_ref()
            .filter(|location| location.file.generated_at.is_none());
        (
            self.path.as_os_str(),
            self.line,
            written.map(|location| location.span),
            self.rule,
            &self.provider,
            self.module.as_ref().map(RemoteSource::name),
        )
    }
}

/// Several roots can find one fault in a module that they share. The gravest report of it stays.
pub fn sort_and_merge(findings: &mut Vec<Finding>) {
    let rank = |finding: &Finding| (std::cmp::Reverse(finding.level), finding.fix.is_none());
    findings.sort_by(|a, b| {
        a.identity()
            .cmp(&b.identity())
            .then_with(|| rank(a).cmp(&rank(b)))
    });
    findings.dedup_by(|a, b| a.identity() == b.identity());
}
