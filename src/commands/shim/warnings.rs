//! The findings that did not stop a run, each in one line after it.

use super::pins::{Pinned, Unwritten};
use super::preflight::Preflight;
use super::proof::Objection;
use crate::analysis::diagnose::Diagnosis;
use crate::analysis::rules::{Finding, incompatible_major, unpinned_provider, unreadable_file};
use crate::config::LOCK_FILE;
use crate::diagnostic::ErrorSite;
use crate::policy::{Level, Mode};
use crate::report::console;
use crate::terragrunt::is_terragrunt_copy;

fn lacks_a_pin(finding: &Finding) -> bool {
    Pinned::from_finding(finding).is_some() && !finding.is(&incompatible_major::RULE)
}

impl Preflight<'_> {
    /// In Terragrunt's copy, points each finding at the file that people edit.
    pub fn name_files_as_written(&mut self) {
        if self.findings.is_empty() || !is_terragrunt_copy(self.dir) {
            return;
        }
        let unit = self.project().into_written();
        for finding in &mut self.findings {
            let Ok(relative) = finding.path.strip_prefix(self.dir) else {
                continue;
            };
            if relative == LOCK_FILE {
                finding.path = unit.lock_path();
            } else if let Some(site) = ErrorSite::at(&unit, relative, finding.line) {
                let written = site.location().error("");
                finding.path = written.path;
                finding.line = written.line;
            }
        }
    }

    pub fn show_warnings(&self, diagnoses: &[Diagnosis]) {
        let mut warnings = Vec::new();
        for finding in &self.findings {
            if self.is_worth_a_line(finding, diagnoses) {
                warnings.push(self.as_warning(finding));
            }
        }
        warnings.sort_by_key(|finding| !lacks_a_pin(finding));
        console::warnings(&warnings);
    }

    fn is_worth_a_line(&self, finding: &Finding, diagnoses: &[Diagnosis]) -> bool {
        if !diagnoses.is_empty() {
            // Beside a diagnosis, only a pin that could not be written is.
            return finding.is(&unpinned_provider::RULE) && self.obstacle_to_pin(finding).is_some();
        }
        if let Some(Unwritten::Unproven(objection)) = self.pins.why_unwritten(finding) {
            return matches!(objection, Objection::Rejected(_));
        }
        let is_left_to_terraform =
            finding.is(&unreadable_file::RULE) && self.policy.mode().value == Mode::Fix;
        !is_left_to_terraform
    }

    /// A warning has one line, so what there is to say of a missing pin goes into its message.
    fn as_warning(&self, finding: &Finding) -> Finding {
        let mut warning = Finding {
            level: Level::Warning,
            ..finding.clone()
        };
        if !lacks_a_pin(finding) {
            return warning;
        }
        let way_out = match finding.fix {
            Some(_) => finding.help.as_ref(),
            None => finding.notes.first(),
        };
        if let Some(way_out) = way_out {
            warning.message += &format!("; {way_out}");
        }
        if let Some(obstacle) = self.obstacle_to_pin(finding) {
            warning.message += &format!(" (not written: {obstacle})");
        }
        warning
    }

    /// What kept tfguard from editing the file.
    fn obstacle_to_pin(&self, finding: &Finding) -> Option<String> {
        if let Some(refusal) = self.scope().refusal_of_fix(finding.fix.as_ref()?) {
            return Some(refusal.to_string());
        }
        match self.pins.why_unwritten(finding)? {
            Unwritten::Declined(reason) => Some(reason.clone()),
            Unwritten::Withdrawn | Unwritten::Unproven(_) => None,
        }
    }
}
