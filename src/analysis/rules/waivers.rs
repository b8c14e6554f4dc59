//! Applies the policy's waivers to a finding, and records which of their entries it needs.

use std::path::PathBuf;

use super::Finding;
use super::context::Scope;
use crate::config::Tool;
use crate::hcl::Span;
use crate::policy::Waiver;

/// A waiver that names one tool's registry also holds where the other tool runs the same code.
const TOOLS: [Tool; 2] = [Tool::Terraform, Tool::Tofu];

/// A part of a waiver that can outlive its findings.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum WaiverPart {
    Whole,
    Path(String),
    Folder(String),
    Provider(String),
    Module(String),
    Block(String),
}

/// A part of one particular waiver.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct WaiverMatch {
    policy_file: PathBuf,
    span: Span,
    part: WaiverPart,
}

impl WaiverMatch {
    pub fn new(waiver: &Waiver, part: WaiverPart) -> Self {
        Self {
            policy_file: waiver.location.file.path.clone(),
            span: waiver.location.span,
            part,
        }
    }
}

impl Scope<'_> {
    pub(super) fn apply_waivers(&self, finding: &mut Finding) {
        let mut longest: Option<&Waiver> = None;
        for waiver in self.policy.waivers() {
            let Some(parts) = self.matching_parts(waiver, finding) else {
                continue;
            };
            // Whether a waiver is in use must be the same on every machine.
            if !finding.is_advisory {
                let matches = parts.into_iter().map(|part| WaiverMatch::new(waiver, part));
                finding.waiver_matches.extend(matches);
            }
            if longest.is_none_or(|earlier| earlier.until <= waiver.until) {
                longest = Some(waiver);
            }
        }

        if let Some(waiver) = longest {
            if !waiver.has_expired() {
                tracing::debug!(rule = finding.rule, waiver = %waiver.location, "waived");
                finding.is_waived = true;
                return;
            }
            finding.notes.push(format!(
                "the waiver at {} expired after {}",
                waiver.location, waiver.until
            ));
        }
        finding.notes.extend(self.ignored_waiver_note(finding));
    }

    fn ignored_waiver_note(&self, finding: &Finding) -> Option<String> {
        let final_layer = self.policy.first_final_layer()?;
        let mut ignored = self.policy.ignored_waivers();
        let waiver = ignored.find(|waiver| self.matching_parts(waiver, finding).is_some())?;
        Some(format!(
            "the waiver at {} is ignored, as {} is final",
            waiver.location, final_layer.name
        ))
    }

    /// `None` if the waiver does not cover the finding.
    fn matching_parts(&self, waiver: &Waiver, finding: &Finding) -> Option<Vec<WaiverPart>> {
        if waiver.rule != finding.rule {
            return None;
        }
        let mut parts = vec![WaiverPart::Whole];

        if let Some(patterns) = &waiver.providers {
            let address = finding.provider.as_ref()?;
            let matching: Vec<WaiverPart> = patterns
                .iter()
                .filter(|pattern| TOOLS.iter().any(|&tool| pattern.matches(address, tool)))
                .map(|pattern| WaiverPart::Provider(pattern.written.clone()))
                .collect();
            if matching.is_empty() {
                return None;
            }
            parts.extend(matching);
        }

        if let Some(patterns) = &waiver.modules {
            let source = finding.module.as_ref()?;
            let matching: Vec<WaiverPart> = patterns
                .iter()
                .filter(|pattern| TOOLS.iter().any(|&tool| pattern.matches(source, tool)))
                .map(|pattern| WaiverPart::Module(pattern.written.clone()))
                .collect();
            if matching.is_empty() {
                return None;
            }
            parts.extend(matching);
        }

        if let Some(paths) = &waiver.paths {
            let mut matching = paths.matching(&self.dir);
            matching.extend(paths.matching(&finding.path));
            if let Some(dir) = finding.path.parent() {
                matching.extend(paths.matching(dir));
            }
            if matching.is_empty() {
                return None;
            }
            for pattern in matching {
                parts.push(WaiverPart::Path(pattern.into()));
            }
        }

        if let Some(folders) = &waiver.folders {
            let matching = folders.matching(&self.dir);
            if matching.is_empty() {
                return None;
            }
            parts.extend(matching.into_iter().map(|it| WaiverPart::Folder(it.into())));
        }

        if let Some(waived) = &waiver.versions {
            let found = finding.versions.as_ref()?;
            if !found.is_within(waived) {
                return None;
            }
        }

        if let Some(blocks) = &waiver.blocks {
            let block = finding.block()?;
            if !blocks.contains(&block) {
                return None;
            }
            parts.push(WaiverPart::Block(block));
        }
        Some(parts)
    }
}
