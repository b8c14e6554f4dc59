use super::{Context, Finding, Rule, unit_note};
use crate::analysis::pin::{Choice, RootProvider};
use crate::config::{Module, ModuleId};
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

pub(super) fn needs_pin(provider: &RootProvider) -> bool {
    !provider.requirement.is_pinned()
        && schema::archived(provider.address).is_none()
        && !provider.terms().is_denied()
}

/// A second block beside a generated one would fail `init`.
fn requirements_block(module: &Module) -> String {
    let mut blocks = module.requirements_blocks();
    match blocks.find_map(|block| block.file.generated_at.as_ref()) {
        Some(origin) => format!("the required_providers that {origin} generates"),
        None => "required_providers".into(),
    }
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
    let block = requirements_block(tree.top());
    let finding = match provider.choose() {
        Choice::Pin(pin) if provider.is_sure_to_fit(&pin.constraint) => {
            let fix = provider.add_pin(&pin.constraint);
            let fix = fix.map(|fix| fix.because(&pin.why));
            let help = format!("pin it to \"{}\" in {block}", pin.constraint);
            finding.help(help).with_notes([pin.why]).fixed_by(fix)
        }
        Choice::Blocked(why) => finding.with_notes([why]),
        _ if unit_note.is_some() => finding.help(format!("give it a version in {block}")),
        _ => finding.help(format!(
            "give it a version in {block}; `tfguard init` and `tfguard fix --resolve` choose one"
        )),
    };
    finding.with_notes(unit_note)
}
