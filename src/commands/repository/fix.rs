//! Applies fixes until none is left.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::findings::Checked;
use crate::analysis::rules::Finding;
use crate::edit::{Edit, Fix, FixIdentity, FixOutcome, PendingEdits, WriteScope};
use crate::engine::Repository;
use crate::memo::Memo;
use crate::report::{Edited, Report};
use crate::text;

/// The reasons beyond these are only counted.
const SHOWN_REASONS: usize = 20;

/// Trying more would slow `check` down, and the first `fix` leaves fewer.
const MOST_FIXES_TRIED_BY_CHECK: usize = 20;

struct Fixer {
    scope: WriteScope,
    with_unsafe: bool,
    pending: PendingEdits,
    edits: Vec<Edited>,
    /// A fix that comes back unchanged has no effect, and would never end.
    applied: HashSet<FixIdentity>,
    reasons_to_decline: HashMap<FixIdentity, String>,
}

impl Repository {
    /// The edits, and a report of them and of what is left. Nothing is written.
    pub fn fix(&self, with_unsafe: bool) -> (PendingEdits, Report) {
        let mut fixer = Fixer {
            scope: self.scope_for_folders(),
            with_unsafe,
            pending: PendingEdits::in_graph(&self.graph),
            edits: Vec::new(),
            applied: HashSet::new(),
            reasons_to_decline: HashMap::new(),
        };
        let mut checked = self.check();
        while let Some(changed) = fixer.round(&checked) {
            let changed: Vec<&Path> = changed.iter().map(PathBuf::as_path).collect();
            checked.update(&fixer.pending.loader, &changed);
        }
        let mut report = checked.report();
        fixer.note_what_was_declined(&mut report);
        report.edits = fixer.edits;
        (fixer.pending, report)
    }

    /// So that `check` promises no fix that `fix` would decline.
    pub fn withdraw_declined_fixes(&self, findings: &mut [Finding]) {
        let scope = self.scope_for_folders();
        // A fix for a folder that was not named is one that `fix` makes there.
        let is_for_here = |fix: &Fix| dirs_of(fix).all(|dir| scope.holds(dir));
        // A file may have thousands of fixes, and each refusal asks the disk.
        let is_refused: Memo<Vec<PathBuf>, bool> = Memo::default();
        findings.par_iter_mut().for_each(|finding| {
            finding.fix.take_if(|fix| {
                let paths = fix.edits.iter().map(|edit| edit.path().into()).collect();
                is_for_here(fix) && is_refused.get(paths, || scope.refusal_of_fix(fix).is_some())
            });
        });
        let mut fixable: Vec<&mut Finding> = findings.iter_mut().collect();
        fixable.retain(|finding| finding.fix.as_ref().is_some_and(is_for_here));
        if fixable.is_empty() || fixable.len() > MOST_FIXES_TRIED_BY_CHECK {
            return;
        }
        let fixes: Vec<&Fix> = fixable.iter().flat_map(|finding| &finding.fix).collect();
        let outcomes = PendingEdits::in_graph(&self.graph).apply_within(&scope, &fixes);
        for (finding, outcome) in fixable.into_iter().zip(outcomes) {
            if matches!(outcome, FixOutcome::Declined(_)) {
                finding.fix = None;
            }
        }
    }
}

impl Fixer {
    /// Returns the files that it changed, or `None` if no fix was left to try.
    fn round(&mut self, checked: &Checked) -> Option<Vec<PathBuf>> {
        let mut seen = HashSet::new();
        let mut wanted: Vec<(&Finding, &Fix)> = Vec::new();
        for finding in checked.all_findings() {
            if let Some(fix) = &finding.fix
                && self.is_wanted(fix)
                && seen.insert(fix.identity())
            {
                wanted.push((finding, fix));
            }
        }
        if wanted.is_empty() {
            return None;
        }
        // New entries then stand in the order of their names.
        wanted.sort_by_key(|(finding, _)| (&finding.provider, &finding.path, finding.line));

        let fixes: Vec<&Fix> = wanted.iter().map(|(_, fix)| *fix).collect();
        let outcomes = self.pending.apply_within(&self.scope, &fixes);
        let mut changed = Vec::new();
        let mut has_progressed = false;
        for ((finding, fix), outcome) in wanted.into_iter().zip(outcomes) {
            match outcome {
                FixOutcome::Applied => {
                    self.applied.insert(fix.identity());
                    self.edits.push(Edited::new(fix, finding.provider.as_ref()));
                    changed.extend(fix.edits.iter().map(|edit| edit.path().to_path_buf()));
                }
                FixOutcome::Declined(reason) => {
                    self.reasons_to_decline
                        .insert(fix.identity(), reason.to_string());
                }
                FixOutcome::Outdated => continue,
            }
            has_progressed = true;
        }
        if !has_progressed {
            return None;
        }
        changed.sort();
        changed.dedup();
        Some(changed)
    }

    fn is_wanted(&self, fix: &Fix) -> bool {
        let identity = fix.identity();
        let is_new =
            !self.applied.contains(&identity) && !self.reasons_to_decline.contains_key(&identity);
        is_new && (fix.is_safe || self.with_unsafe) && dirs_of(fix).all(|dir| self.scope.holds(dir))
    }

    /// A declined fix is no longer offered, and the report says why.
    fn note_what_was_declined(&self, report: &mut Report) {
        let mut locations_by_reason: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for finding in &mut report.findings {
            let Some(reason) = finding
                .fix
                .as_ref()
                .and_then(|fix| self.reasons_to_decline.get(&fix.identity()))
            else {
                continue;
            };
            let location = format!("{}:{}", text::path(&finding.path), finding.line);
            locations_by_reason
                .entry(reason.clone())
                .or_default()
                .push(location);
            finding.fix = None;
        }
        for (reason, locations) in locations_by_reason.iter().take(SHOWN_REASONS) {
            report
                .notes
                .push(format!("not fixed: {reason} ({})", text::list(locations)));
        }
        if let Some(more @ 1..) = locations_by_reason.len().checked_sub(SHOWN_REASONS) {
            report.notes.push(format!(
                "not fixed for {more} more reasons; run `tfguard fix` on fewer folders to see them"
            ));
        }
    }
}

fn dirs_of(fix: &Fix) -> impl Iterator<Item = &Path> {
    fix.edits.iter().map(Edit::path).filter_map(Path::parent)
}
