use super::{Context, Finding, Rule, unit_note};
use crate::analysis::pin::{Choice, RootProvider};
use crate::model::ModuleId;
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
    if !context.is_known_root() {
        return Vec::new();
    }
    context
        .providers()
        .filter(|provider| needs_pin(provider))
        .map(finding)
        .collect()
}

fn needs_pin(provider: &RootProvider) -> bool {
    !provider.requirement.is_pinned()
        && schema::archived(provider.address).is_none()
        && !provider.terms().is_denied()
}

fn finding(provider: &RootProvider) -> Finding {
    let tree = &provider.project.tree;
    let address = provider.address;
    let first = provider.requirement.first();
    let message = match first.module {
        ModuleId::TOP => format!("{address} is not pinned"),
        module => format!(
            "{address}, which {} uses, is not pinned",
            tree[module].name()
        ),
    };
    let finding =
        Finding::new(tree.seen_from_top(first.module, first.item), message).about(address);
    let unit_note = unit_note(provider.project);
    let finding = match provider.choose() {
        Choice::Pin(pin) if provider.is_sure_to_fit(&pin.constraint) => {
            let fix = provider.add_pin(&pin.constraint).map(|fix| fix.because(&pin.why));
            let help = format!("pin it to \"{}\" in required_providers", pin.constraint);
            finding.help(help).with_notes([pin.why]).fixed_by(fix)
        }
        Choice::Blocked(why) => finding.with_notes([why]),
        _ if unit_note.is_some() => finding.help("give it a version in required_providers"),
        _ => finding.help("give it a version in required_providers; `tfguard init` and `tfguard fix --resolve` choose one"),
    };
    finding.with_notes(unit_note)
}
