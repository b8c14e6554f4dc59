use super::{Context, Finding, Rule};
use crate::analysis::pin::Subject;
use crate::edit::Fix;
use crate::model::Role;
use crate::policy::Setting;
use crate::rewrite::requirements;
use crate::version::Constraint;

pub static RULE: Rule = Rule {
    name: "outside-allowed-versions",
    summary: "A root admits or locks a version that the policy does not allow.",
    page: r#"
```hcl
# .tfguard.hcl
provider "hashicorp/helm" {
  allow = ">= 2.12, < 3.0"
}

# versions.tf
helm = { version = ">= 2.12" }   # admits 3.0.0
```

Every version that the tree's constraints admit must be allowed, and so must the locked one. A
reusable module fails only if it admits no allowed version.

Narrow the constraint. `tfguard fix` does where the locked version stays within it.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for subject in context
        .subjects()
        .filter(|subject| !subject.terms().is_denied())
    {
        for allow in subject.terms().allowances() {
            let locked = locked_outside(subject, allow).filter(|_| context.role == Role::Root);
            findings.extend(
                admitted_outside(subject, allow, context.role)
                    .into_iter()
                    .chain(locked)
                    .map(|finding| {
                        finding
                            .because(subject.terms().reason(allow))
                            .about(subject.address)
                            .noting([format!("allowed at {}", allow.origin)])
                    }),
            );
        }
    }
    findings
}

fn locked_outside(subject: &Subject, allow: &Setting<Constraint>) -> Option<Finding> {
    let locked = subject
        .project
        .locked(subject.address)
        .filter(|locked| !allow.value.admits(&locked.version))?;
    let message = format!(
        "the lock file holds {} {}, outside the allowed \"{}\"",
        subject.address, locked.version, allow.value
    );
    let help = format!(
        "run `tfguard upgrade {}`, or `tfguard heal` once the pin is within what is allowed",
        subject.address
    );
    Some(Finding::at(locked.place.clone(), message).help(help))
}

fn admitted_outside(subject: &Subject, allow: &Setting<Constraint>, role: Role) -> Option<Finding> {
    let (need, address, allowed) = (subject.need, subject.address, &allow.value);
    let wanted = need.constraint();
    let outsider = wanted
        .first_outside(allowed)
        .filter(|_| role == Role::Root || !wanted.overlaps(allowed))?;
    let (node, first) = need.first();
    let site = need.own_versions().next();
    let place = site.map_or_else(
        || subject.project.tree.seen_from_top(node, first),
        |site| site.place.clone(),
    );
    let message = match wanted.is_open() {
        true => format!("nothing keeps {address} within the allowed \"{allowed}\""),
        false => {
            format!("\"{wanted}\" admits {address} {outsider}, outside the allowed \"{allowed}\"")
        }
    };
    let Some(site) = site.filter(|_| wanted.overlaps(&subject.allowed())) else {
        return Some(Finding::at(place, message));
    };
    let narrowed = site.constraint.narrowed_to(&subject.allowed());
    let edits = vec![requirements::replace_version(site, &narrowed.to_string())];
    let mut fix = Fix::safe(
        format!("narrowed {address} to \"{narrowed}\" at {place}"),
        edits,
    );
    fix.is_safe = subject
        .selected()
        .is_some_and(|locked| narrowed.admits(locked));
    Some(
        Finding::at(place, message)
            .help(format!("write \"{narrowed}\""))
            .fixed_by(Some(fix)),
    )
}
