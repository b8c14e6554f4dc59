use super::{Context, Finding, Rule};
use crate::analysis::pin::RootProvider;
use crate::edit::Fix;
use crate::model::{InModule, Role};
use crate::policy::Setting;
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

Every version that the tree's constraints allow must be allowed, and so must the locked one. A
reusable module fails only if it allows no allowed version.

Narrow the constraint. `tfguard fix` does where the locked version stays within it.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for provider in context
        .providers()
        .filter(|provider| !provider.terms().is_denied())
    {
        for allow in provider.terms().allowances() {
            let locked = locked_outside(provider, allow).filter(|_| context.role == Role::Root);
            findings.extend(
                allowed_outside(provider, allow, context.role)
                    .into_iter()
                    .chain(locked)
                    .map(|finding| {
                        finding
                            .because(provider.terms().reason(allow))
                            .about(provider.address)
                            .with_notes([format!("allowed at {}", allow.origin)])
                    }),
            );
        }
    }
    findings
}

fn locked_outside(provider: &RootProvider, allow: &Setting<Constraint>) -> Option<Finding> {
    let locked = provider
        .project
        .locked(provider.address)
        .filter(|locked| !allow.value.allows(&locked.version))?;
    let message = format!(
        "the lock file holds {} {}, outside the allowed \"{}\"",
        provider.address, locked.version, allow.value
    );
    let help = format!(
        "run `tfguard upgrade {}`, or `tfguard heal` once the pin is within what is allowed",
        provider.address
    );
    Some(Finding::new(locked.location.clone(), message).help(help))
}

fn allowed_outside(
    provider: &RootProvider,
    allow: &Setting<Constraint>,
    role: Role,
) -> Option<Finding> {
    let (requirement, address, allowed) = (provider.requirement, provider.address, &allow.value);
    let wanted = requirement.constraint();
    let outsider = wanted
        .first_outside(allowed)
        .filter(|_| role == Role::Root || !wanted.overlaps(allowed))?;
    let InModule {
        module: node,
        item: first,
    } = requirement.first();
    let site = requirement.own_constraints().next();
    let location = site.map_or_else(
        || provider.project.tree.seen_from_top(node, first),
        |site| site.location.clone(),
    );
    let message = match wanted.is_open() {
        true => format!("nothing keeps {address} within the allowed \"{allowed}\""),
        false => {
            format!("\"{wanted}\" allows {address} {outsider}, outside the allowed \"{allowed}\"")
        }
    };
    let Some(site) = site.filter(|_| wanted.overlaps(&provider.allowed())) else {
        return Some(Finding::new(location, message));
    };
    let narrowed = site.constraint.narrowed_to(&provider.allowed());
    let edits = vec![requirements::replace_version(site, &narrowed.to_string())];
    let mut fix = Fix::safe(
        format!("narrowed {address} to \"{narrowed}\" at {location}"),
        edits,
    );
    fix.is_safe = provider
        .selected()
        .is_some_and(|locked| narrowed.allows(locked));
    Some(
        Finding::new(location, message)
            .help(format!("write \"{narrowed}\""))
            .fixed_by(Some(fix)),
    )
}
