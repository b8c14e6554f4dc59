use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::waivers::{WaiverMatch, WaiverPart};
use super::{Finding, Rule, outside_allowed_terraform};
use crate::policy::{Level, Paths, Policy, Waiver};
use crate::text;

pub static RULE: Rule = Rule {
    name: "unused-waiver",
    summary: "A waiver, or an entry of one, matches no finding, or a final policy ignores it.",
    page: r#"
A waiver that outlives its finding would hide the next one in the same place.

Delete the waiver, or the entries that the finding names. Below a policy with `final = true` no
waiver has any effect; ask that policy's owners for one.

`check` reports a waiver only if it has read all that the waiver can reach: every folder, and every
module that those folders call.
"#,
    // No single folder can tell. `findings` gets the result of all.
    check: |_| Vec::new(),
};

/// How much of the repository a run has seen.
pub struct Coverage {
    /// Every folder below these was checked.
    pub searched: Vec<PathBuf>,
    /// Folders below those that were skipped, or whose callers or modules were not all read.
    pub incomplete: Vec<PathBuf>,
}

impl Coverage {
    fn has_seen(&self, reach: &Path) -> bool {
        let is_searched = self.searched.iter().any(|dir| reach.starts_with(dir));
        is_searched && !self.incomplete.iter().any(|dir| dir.starts_with(reach))
    }
}

pub fn findings<'a>(
    policies: impl IntoIterator<Item = &'a Policy>,
    all_findings: impl IntoIterator<Item = &'a Finding>,
    coverage: &Coverage,
) -> Vec<Finding> {
    let used: HashSet<&WaiverMatch> = all_findings
        .into_iter()
        .flat_map(|finding| &finding.waiver_matches)
        .collect();
    let mut findings = Vec::new();
    let mut seen = HashSet::new();
    for policy in policies {
        let level = policy.level(RULE.name).value;
        if level == Level::Off {
            continue;
        }
        let mut found = Vec::new();
        for waiver in policy.waivers() {
            if seen.insert(WaiverMatch::new(waiver, WaiverPart::Whole)) {
                found.extend(unused(waiver, &used, coverage));
            }
        }
        for waiver in policy.ignored_waivers() {
            if seen.insert(WaiverMatch::new(waiver, WaiverPart::Whole)) {
                found.extend(ignored(waiver, policy));
            }
        }
        for mut finding in found {
            finding.rule = RULE.name;
            finding.level = level;
            findings.push(finding);
        }
    }
    findings
}

fn ignored(waiver: &Waiver, policy: &Policy) -> Option<Finding> {
    let final_policy = &policy.first_final_layer()?.name;
    let message = format!("this waiver is ignored, as {final_policy} is final");
    let help = "delete it, and ask that policy's owners for a waiver";
    Some(Finding::new(waiver.location.clone(), message).help(help))
}

fn unused<'a>(
    waiver: &'a Waiver,
    used: &HashSet<&WaiverMatch>,
    coverage: &Coverage,
) -> Option<Finding> {
    // It may be there for the binary, which only a run sees.
    if waiver.rule == outside_allowed_terraform::RULE.name {
        return None;
    }
    let is_used = |part: WaiverPart| used.contains(&WaiverMatch::new(waiver, part));
    let mut unused_entries = Vec::new();
    let mut has_seen_all = true;
    let mut look_at = |list: &'a Option<Paths>, part: fn(String) -> WaiverPart| {
        let Some(paths) = list else { return };
        for path in &paths.written {
            if !coverage.has_seen(&paths.reach_of(path)) {
                has_seen_all = false;
            } else if !is_used(part(path.clone())) {
                unused_entries.push(path);
            }
        }
    };
    look_at(&waiver.folders, WaiverPart::Folder);
    look_at(&waiver.paths, WaiverPart::Path);
    if waiver.paths.is_none() && waiver.folders.is_none() {
        has_seen_all = coverage.has_seen(waiver.location.file.path.parent()?);
    }

    if has_seen_all {
        if !is_used(WaiverPart::Whole) {
            let finding = Finding::new(waiver.location.clone(), "this waiver matches no finding");
            return Some(finding.help("delete it"));
        }
        for pattern in waiver.providers.iter().flatten() {
            if !is_used(WaiverPart::Provider(pattern.written.clone())) {
                unused_entries.push(&pattern.written);
            }
        }
        for pattern in waiver.modules.iter().flatten() {
            if !is_used(WaiverPart::Module(pattern.written.clone())) {
                unused_entries.push(&pattern.written);
            }
        }
        for block in waiver.blocks.iter().flatten() {
            if !is_used(WaiverPart::Block(block.clone())) {
                unused_entries.push(block);
            }
        }
    } else {
        tracing::debug!(waiver = %waiver.location, "reaches beyond what was checked");
    }

    if unused_entries.is_empty() {
        return None;
    }
    let entries = text::list(unused_entries.iter().map(|entry| text::hcl_string(entry)));
    let message = format!("this waiver matches no finding for {entries}");
    Some(Finding::new(waiver.location.clone(), message).help("delete that from its list"))
}
