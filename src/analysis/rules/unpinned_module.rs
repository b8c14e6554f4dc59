use std::collections::HashMap;

use super::{Context, Finding, Rule};
use crate::model::{Call, ModuleSource};
use crate::text;

pub static RULE: Rule = Rule {
    name: "unpinned-module",
    summary: "A registry module has no version, or a git module no tag or commit.",
    page: r#"
```hcl
module "vpc" {
  source = "git::https://example.com/vpc.git?ref=main"
}
```

The lock file does not cover modules, so each fresh `init` may fetch other code. A `ref` counts as
a tag or commit if it is a hash or holds a version number. A module's calls of one source make one
finding.

Add `version` to a registry module, or `?ref=` with a tag or commit to a git source.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let mut by_source: HashMap<&ModuleSource, (Finding, Vec<String>)> = HashMap::new();
    for (call, finding) in context
        .project
        .module()
        .calls
        .iter()
        .filter_map(|call| Some((call, finding(call)?)))
    {
        let others = by_source
            .entry(&call.source)
            .and_modify(|(_, others)| others.push(call.source_location.to_string()));
        others.or_insert((finding, Vec::new()));
    }
    let with_others = |(first, others): (Finding, Vec<String>)| {
        first.with_notes(
            (!others.is_empty())
                .then(|| format!("the same source is called so at {}", text::list(others))),
        )
    };
    by_source.into_values().map(with_others).collect()
}

/// Only the repository knows which names are tags, so this goes by their look.
fn looks_fixed(git_ref: &str) -> bool {
    let is_hash = git_ref.len() >= 7 && git_ref.chars().all(|c| c.is_ascii_hexdigit());
    let starts_a_version = |word: &str| {
        word.trim_start_matches(['v', 'V'])
            .starts_with(|c: char| c.is_ascii_digit())
    };
    let is_branch = [
        "feature/",
        "feat/",
        "fix/",
        "bugfix/",
        "hotfix/",
        "refs/heads/",
    ]
    .iter()
    .any(|start| git_ref.starts_with(start));
    is_hash
        || git_ref.contains("tags/")
        || !is_branch && git_ref.split(['-', '_', '/', '@']).any(starts_a_version)
}

fn finding(call: &Call) -> Option<Finding> {
    let (fault, help) = match (&call.source, call.source.git_ref()) {
        (ModuleSource::Registry(_), _) if call.version.is_none() => {
            ("has no version".into(), "add a `version` argument")
        }
        (ModuleSource::Git(_), None) => (
            "follows the default branch".into(),
            "add `?ref=` with a tag or commit",
        ),
        (ModuleSource::Git(_), Some(name)) if !looks_fixed(&name) => (
            format!("follows \"{name}\", which looks like a branch"),
            "set `ref` to a tag or commit",
        ),
        _ => return None,
    };
    Some(
        Finding::new(
            call.source_location.clone(),
            format!("module.{} {fault}", call.name),
        )
        .help(help),
    )
}
