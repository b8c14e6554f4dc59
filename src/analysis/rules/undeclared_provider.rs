use super::{Context, Finding, Rule, missing_source};
use crate::analysis::pin::{RootProvider, floor};
use crate::config::ModuleId;
use crate::edit::Fix;
use crate::repository::{Project, Role};
use crate::rewrite::requirements;
use crate::version::Constraint;
use crate::{schema, text};

pub static RULE: Rule = Rule {
    name: "undeclared-provider",
    summary: "A reusable module states no version of a provider that it uses.",
    page: r#"
```hcl
variable "name" {}
resource "random_pet" "this" {}   # no required_providers entry with a version
```

Callers cannot tell which releases the module was written for. A reusable module states a
lower bound with `>=` and leaves the upper one to its root modules.

`tfguard fix` writes the lowest release whose schema in the catalog takes the code.
`tfguard fix --resolve` finds it by trial, for any provider.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    if context.role != Role::Reusable || context.gets_requirements_from_units() {
        return Vec::new();
    }
    context
        .providers()
        .filter(|provider| is_undeclared(context, provider))
        .map(|provider| finding(context, provider))
        .collect()
}

fn is_undeclared(context: &Context, provider: &RootProvider) -> bool {
    let address = provider.address;
    if provider.requirement.is_pinned() || provider.requirement.first().module != ModuleId::TOP {
        return false;
    }
    let means_another = |caller: &&Project| {
        missing_source::reports(&caller.tree, context.project.module(), address)
    };
    let is_another_rules = schema::archived(address).is_some()
        || schema::moved_to(address).is_some()
        || provider.terms().is_denied()
        || context.callers.iter().any(means_another);
    !is_another_rules
}

fn finding(context: &Context, provider: &RootProvider) -> Finding {
    let address = provider.address;
    let location = provider.requirement.first().item.clone();
    let finding = Finding::new(
        location,
        format!("this module states no version of {address}"),
    )
    .about(address);
    if let Some(why) = context.project.rejected.get(address) {
        return finding.with_notes([why.clone()]);
    }
    let Some(floor) = floor(provider, context.callers) else {
        return finding.help(
            "give it a `>=` version in required_providers; `tfguard fix --resolve` finds one",
        );
    };
    let floor = Constraint::at_least(&floor);
    let edits = requirements::constrain(context.project.module(), address, &address.name, &floor);
    let fix = edits.map(|edits| {
        let file = text::path(edits[0].path());
        Fix::safe(
            format!("declared {address} as \"{floor}\" in {file}"),
            edits,
        )
    });
    finding
        .help(format!("give it \"{floor}\" in required_providers"))
        .fixed_by(fix)
}
