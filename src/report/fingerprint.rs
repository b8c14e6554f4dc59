//! Names by which a CI service knows a finding again in the next run.

use std::collections::HashMap;

use super::repository_path;
use crate::analysis::rules::Finding;

/// One for each finding, all different. They hold no line number and no wording, so that a
/// finding stays the same one when the lines above it or its message change.
pub(super) fn fingerprints(findings: &[Finding]) -> Vec<String> {
    let mut repeats: HashMap<String, usize> = HashMap::new();
    let mut fingerprints = Vec::new();
    for finding in findings {
        let mut identity = format!("{}:{}:", finding.rule, repository_path(&finding.path));
        if let Some(provider) = &finding.provider {
            identity += &provider.to_string();
        } else if let Some(block) = finding.block() {
            identity += &block;
        }
        let earlier = repeats.entry(identity.clone()).or_default();
        fingerprints.push(format!("{identity}:{earlier}"));
        *earlier += 1;
    }
    fingerprints
}
