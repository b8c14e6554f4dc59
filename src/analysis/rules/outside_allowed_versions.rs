use super::{Context, Finding, Rule, unpinned_provider};
use crate::analysis::pin::RootProvider;
use crate::config::{Locked, ProviderAddress, WrittenConstraint};
use crate::edit::Fix;
use crate::policy::{Level, Setting, Terms};
use crate::rewrite::requirements;
use crate::version::Constraint;

pub static RULE: Rule = Rule {
    name: "outside-allowed-versions",
    summary: "A root allows or locks a version that the policy does not allow.",
    page: r#"
```hcl
# .tfguard.hcl
provider "hashicorp/helm" {
  allow = ">= 2.12, < 3.0"
}

# versions.tf
helm = { version = ">= 2.12" }   # allows 3.0.0
```

Every version that the tree's constraints allow must be allowed, and so must every version in a
committed lock file. A reusable module fails only if none of its versions is allowed. A root
module with no pin and an allowed version in its lock file is left to `unpinned-provider`.

Narrow the constraint. `tfguard fix` does where the locked version stays within it.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for provider in context.providers() {
        if context.is_known_root() && only_lacks_a_pin(provider) {
            continue;
        }
        let outside = |allowed: &Constraint| {
            let finding = constraint_outside(provider, allowed, context.is_known_root())?;
            Some(finding.about_versions(Some(provider.requirement.constraint())))
        };
        findings.extend(against_each_allowance(
            provider.address,
            provider.terms(),
            outside,
        ));
    }
    // The lock file also lists what the modules that were not read bring in.
    for (address, locked) in context.project.all_locked() {
        let terms = context.policy.provider(address, context.project.tool);
        findings.extend(against_each_allowance(address, terms, |allowed| {
            locked_outside(address, locked, allowed)
        }));
    }
    findings
}

/// `unpinned-provider` fails on that already, and the pin that it asks for is within what is allowed.
fn only_lacks_a_pin(provider: &RootProvider) -> bool {
    let is_locked_within = provider
        .locked()
        .is_some_and(|locked| provider.allowed().allows(locked));
    let level = provider.policy.level(unpinned_provider::RULE.name).value;
    is_locked_within && level == Level::Error && unpinned_provider::needs_pin(provider)
}

fn against_each_allowance(
    address: &ProviderAddress,
    terms: Terms,
    check: impl Fn(&Constraint) -> Option<Finding>,
) -> Vec<Finding> {
    if terms.is_denied() {
        return Vec::new();
    }
    let finding = |allow: &Setting<Constraint>| {
        let finding = check(&allow.value)?
            .because(terms.reason(allow))
            .about(address);
        Some(finding.with_notes([format!("allowed at {}", allow.origin)]))
    };
    terms.allowances().into_iter().filter_map(finding).collect()
}

fn locked_outside(
    address: &ProviderAddress,
    locked: &Locked,
    allowed: &Constraint,
) -> Option<Finding> {
    if allowed.allows(&locked.version) {
        return None;
    }
    let message = format!(
        "the lock file holds {address} {}, outside the allowed \"{allowed}\"",
        locked.version
    );
    let help = format!(
        "run `tfguard upgrade {address}`, or `tfguard heal` once the pin is within what is allowed"
    );
    let finding = Finding::new(locked.location.clone(), message).help(help);
    Some(finding.about_versions(Some(Constraint::exactly(&locked.version))))
}

fn constraint_outside(
    provider: &RootProvider,
    allowed: &Constraint,
    is_root: bool,
) -> Option<Finding> {
    let address = provider.address;
    let wanted = provider.requirement.constraint();
    // A reusable module leaves the upper bound to its roots.
    if !is_root && wanted.overlaps(allowed) {
        return None;
    }
    let outsider = wanted.first_outside(allowed)?;
    let message = if wanted.is_open() {
        format!("nothing keeps {address} within the allowed \"{allowed}\"")
    } else {
        format!("\"{wanted}\" allows {address} {outsider}, outside the allowed \"{allowed}\"")
    };
    let Some(written) = provider.requirement.own_constraints().next() else {
        let first = provider.requirement.first();
        return Some(Finding::new(
            provider
                .project
                .tree
                .seen_from_top(first.module, first.item),
            message,
        ));
    };
    let finding = Finding::new(written.location.clone(), message);
    if !wanted.overlaps(&provider.allowed()) {
        return Some(finding);
    }
    Some(with_narrower_constraint(finding, provider, written))
}

fn with_narrower_constraint(
    finding: Finding,
    provider: &RootProvider,
    written: &WrittenConstraint,
) -> Finding {
    let narrowed = written.constraint.narrowed_to(&provider.allowed());
    let summary = format!(
        "narrowed {} to \"{narrowed}\" at {}",
        provider.address, written.location
    );
    let mut fix = Fix::safe(
        summary,
        vec![requirements::replace_version(
            written,
            &narrowed.to_string(),
        )],
    );
    fix.is_safe = provider
        .selected()
        .is_some_and(|locked| narrowed.allows(locked));
    finding
        .help(format!("write \"{narrowed}\""))
        .fixed_by(Some(fix))
}
