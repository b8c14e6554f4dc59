use super::core_facts::CoreFacts;
use super::failing_now::spare_what_may_be_skipped;
use super::{Context, Finding, Rule};
use crate::config::core_releases::{FeatureUse, short_name};
use crate::rewrite::core_version::replacement;
use crate::version::Constraint;

pub static RULE: Rule = Rule {
    name: "removed-feature",
    summary: "Code uses something that a Terraform which it allows has removed.",
    page: r#"
```hcl
backend "s3" {
  role_arn = "arn:aws:iam::111122223333:role/state"   # Terraform 1.10 removed this
}
```

The code fails on the day that somebody's Terraform moves. It is an error if no release that the
constraints and the version manager's file allow has the feature.

`tfguard fix --unsafe` rewrites what takes no judgement: the s3 backend's role, renamed arguments of
backends, and experiments that have ended. After a change to a backend, each working folder needs
`terraform init -reconfigure`, which keeps the state where it is.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let core = context.core();
    let mut findings = Vec::new();
    for used in &core.uses {
        let mut found = Vec::from_iter(finding(core, used));
        if used.fails_only_if_evaluated() {
            spare_what_may_be_skipped(&mut found);
        }
        findings.extend(found);
    }
    findings
}

fn finding(core: &CoreFacts, used: &FeatureUse) -> Option<Finding> {
    let until = used.feature.until(core.tool)?;
    let without_it = Constraint::at_least(until);
    let mut runners = core.runners.iter();
    if !runners.any(|(tool, releases)| *tool == core.tool && releases.overlaps(&without_it)) {
        return None;
    }
    let message = format!(
        "{} {} removed {}",
        core.tool.product(),
        short_name(until),
        used.feature
    );
    let finding = Finding::new(used.location.clone(), message)
        .help(used.instead())
        .fixed_by(replacement(used));
    Some(finding.failing_now_if(core.none_has(used)))
}
