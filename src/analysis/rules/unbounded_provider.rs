use super::{Context, Finding, Rule};
use crate::analysis::pin::RootProvider;
use crate::edit::Fix;
use crate::rewrite::requirements;
use crate::schema;
use crate::version::{Constraint, next_breaking};

pub static RULE: Rule = Rule {
    name: "unbounded-provider",
    summary: "Nothing in a root module's tree gives a provider an upper bound.",
    page: r#"
```hcl
aws = { source = "hashicorp/aws", version = ">= 5.0" }
```

A lower bound alone allows every future major. One `init -upgrade`, or one clone without the lock file,
takes it.

Write `~> 5.0`, or add an upper bound. `tfguard fix --unsafe` adds one above the locked version.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    if !context.is_known_root() {
        return Vec::new();
    }
    context.providers().filter_map(finding).collect()
}

fn finding(provider: &RootProvider) -> Option<Finding> {
    let address = provider.address;
    let written = provider.requirement.own_constraints().next()?;
    if provider.requirement.constraint().is_bounded() || schema::archived(address).is_some() {
        return None;
    }
    let message = format!(
        "\"{}\" allows every future major of {address}",
        written.constraint
    );
    let finding = Finding::new(written.location.clone(), message)
        .about(address)
        .with_notes(super::unit_note(provider.project));
    let Some(working) = provider.working() else {
        return Some(finding.help("use `~>`, or add a `<` term"));
    };
    let cap = Constraint::below(&next_breaking(working));
    let summary = format!(
        "gave {address} the upper bound \"{cap}\" at {}",
        written.location
    );
    let fix = Fix::changing_plans(summary, vec![requirements::extend_version(written, &cap)]);
    Some(
        finding
            .help(format!("write \"{}\"", written.constraint.and(&cap)))
            .fixed_by(Some(fix)),
    )
}
