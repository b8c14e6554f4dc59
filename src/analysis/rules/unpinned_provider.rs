use super::{Context, Finding, Rule};
use crate::analysis::pin::{Choice, RootProvider};
use crate::model::{InModule, ModuleId};
use crate::schema;

pub static RULE: Rule = Rule {
    name: "unpinned-provider",
    summary: "A root leaves the version of a provider open.",
    page: r#"
```hcl
module "dns" {              # uses helm, which this root never constrains
  source = "./modules/dns"
}
```

Terraform takes the newest release that fits, so the next major reaches this root on the day it
ships. A root needs its own constraint for every provider that it or a module below it uses.

`init` and `plan` through tfguard write the pin, and so does `tfguard fix`. Where no lock file,
policy or catalog entry tells a version, `tfguard fix --resolve` asks Terraform.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let is_unpinned = |provider: &&RootProvider| {
        !provider.requirement.is_pinned() && schema::archived(provider.address).is_none()
    };
    context
        .root_providers()
        .filter(is_unpinned)
        .filter(|provider| !provider.terms().is_denied())
        .map(finding)
        .collect()
}

fn finding(provider: &RootProvider) -> Finding {
    let (tree, address) = (&provider.project.tree, provider.address);
    let InModule {
        module: node,
        item: location,
    } = provider.requirement.first();
    let user = if node != ModuleId::TOP {
        format!(", which {} uses,", tree[node].name())
    } else {
        String::new()
    };
    let finding = Finding::new(
        tree.seen_from_top(node, location),
        format!("{address}{user} is not pinned"),
    )
    .about(address);
    match provider.choose() {
        // A module that was not read may rule out any version but the locked one.
        Choice::Pin(pin)
            if tree.is_complete() || provider.selected().is_some_and(|locked| pin.constraint.allows(locked)) =>
        {
            let fix = provider.add_pin(&pin.constraint).map(|fix| fix.because(&pin.why));
            finding
                .help(format!("pin it to \"{}\" in required_providers", pin.constraint))
                .with_notes([pin.why])
                .fixed_by(fix)
        }
        Choice::Blocked(why) => finding.with_notes([why]),
        _ => finding
            .help("give it a version in required_providers; `tfguard init` and `tfguard fix --resolve` choose one"),
    }
}
