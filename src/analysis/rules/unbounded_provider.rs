use super::{Context, Finding, Rule};
use crate::analysis::pin::RootProvider;
use crate::edit::Fix;
use crate::rewrite::requirements;
use crate::schema;
use crate::version::{Constraint, next_breaking};

pub static RULE: Rule = Rule {
    name: "unbounded-provider",
    summary: "Nothing in a root's tree caps a provider.",
    page: r#"
```hcl
aws = { source = "hashicorp/aws", version = ">= 5.0" }
```

A floor alone allows every future major. One `init -upgrade`, or one clone without the lock file,
takes it.

Write `~> 5.0`, or add a cap. `tfguard fix --unsafe` caps the constraint above the locked version.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    context.root_providers().filter_map(finding).collect()
}

fn finding(provider: &RootProvider) -> Option<Finding> {
    let (site, address) = (
        provider.requirement.own_constraints().next()?,
        provider.address,
    );
    if provider.requirement.constraint().is_bounded() || schema::archived(address).is_some() {
        return None;
    }
    let cap = provider
        .selected()
        .filter(|locked| provider.runs_on(locked))
        .map(|locked| Constraint::below(&next_breaking(locked)));
    let help = cap
        .as_ref()
        .map_or("use `~>`, or add a `<` term".into(), |cap| {
            format!("write \"{}\"", site.constraint.and(cap))
        });
    let fix = cap.map(|cap| {
        Fix::changing_plans(
            format!("capped {address} with \"{cap}\" at {}", site.location),
            vec![requirements::extend_version(site, &cap)],
        )
    });
    let message = format!(
        "\"{}\" allows every future major of {address}",
        site.constraint
    );
    Some(
        Finding::new(site.location.clone(), message)
            .about(address)
            .help(help)
            .fixed_by(fix),
    )
}
