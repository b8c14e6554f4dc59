use super::{Context, Finding, Rule};
use crate::analysis::pin::{RootProvider, floor};
use crate::config::core_releases::short_name;
use crate::edit::Fix;
use crate::repository::Role;
use crate::rewrite::core_version::with_floor;
use crate::version::FIRST;

pub static RULE: Rule = Rule {
    name: "outgrown-provider",
    summary: "A reusable module's code does not run on the lowest release that it allows.",
    page: r#"
```hcl
helm = { source = "hashicorp/helm", version = ">= 2.12" }

resource "helm_release" "this" {
  set = [{ name = "tier", value = "edge" }]   # only helm 3 takes this form
}
```

A lower bound is a promise to callers, and those on the older releases will fail. The rule knows the
releases that the catalog has measured, and speaks only if the lowest allowed one is sure to fail.

`tfguard fix --unsafe` raises the bound to the lowest release that is known to take the code. One
that the catalog has not measured may take it too.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    if context.role != Role::Reusable {
        return Vec::new();
    }
    let providers = context.providers();
    providers
        .filter_map(|provider| finding(context, provider))
        .collect()
}

fn finding(context: &Context, provider: &RootProvider) -> Option<Finding> {
    let own = provider.requirement.own_constraints().next()?;
    let compatibility = provider.compatibility.as_ref()?;
    let wanted = provider.requirement.constraint();
    let promised = wanted.lowest().filter(|lowest| *lowest > FIRST)?;
    // Of releases before the catalog's first, that one stands for all.
    let lowest = promised.max(compatibility.table.releases().first()?.clone());
    let too_new = compatibility.rejected_by(&lowest).filter_map(|usage| {
        let accepted = usage.first_accepted_after(&lowest)?;
        Some((accepted, usage))
    });
    let (accepted, usage) = too_new.max_by_key(|(accepted, _)| *accepted)?;
    // Where the newest allowed release fails too, that is another rule's.
    if !wanted.allows(&lowest) || usage.is_rejected_by(&compatibility.newest_within(&wanted)?) {
        return None;
    }

    let (address, name) = (provider.address, &provider.address.name);
    let message = format!(
        "\"{}\" allows {address} {}, but {}",
        own.constraint,
        short_name(&lowest),
        provider.evidence(usage, &lowest)
    );
    let finding = Finding::new(own.location.clone(), message).about(address);
    let floor = floor(provider, context.callers);
    let Some(floor) = floor.filter(|floor| *floor > lowest && wanted.allows(floor)) else {
        return Some(finding.help(format!("raise the bound; {name} {accepted} takes it")));
    };
    let edit = with_floor(own, &floor);
    let help = format!(
        "write {}, the lowest that is known to take the code",
        edit.text
    );
    let summary = format!("raised {address} to {} at {}", edit.text, own.location);
    Some(
        finding
            .help(help)
            .fixed_by(Some(Fix::changing_plans(summary, vec![edit]))),
    )
}
