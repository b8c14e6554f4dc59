use super::{Context, Finding, Rule};
use crate::analysis::pin::Subject;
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

A floor alone admits every future major. One `init -upgrade`, or one clone without the lock file,
takes it.

Write `~> 5.0`, or add a cap. `tfguard fix --unsafe` caps the constraint above the locked version.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    context.root_subjects().filter_map(finding).collect()
}

fn finding(subject: &Subject) -> Option<Finding> {
    let (site, address) = (subject.need.own_versions().next()?, subject.address);
    if subject.need.constraint().is_bounded() || schema::archived(address).is_some() {
        return None;
    }
    let cap = subject
        .selected()
        .filter(|locked| subject.runs_on(locked))
        .map(|locked| Constraint::below(&next_breaking(locked)));
    let help = cap
        .as_ref()
        .map_or("use `~>`, or add a `<` term".into(), |cap| {
            format!("write \"{}\"", site.constraint.and(cap))
        });
    let fix = cap.map(|cap| {
        Fix::changing_plans(
            format!("capped {address} with \"{cap}\" at {}", site.place),
            vec![requirements::extend_version(site, &cap)],
        )
    });
    let message = format!(
        "\"{}\" admits every future major of {address}",
        site.constraint
    );
    Some(
        Finding::at(site.place.clone(), message)
            .about(address)
            .help(help)
            .fixed_by(fix),
    )
}
