use super::{Context, Finding, Rule};
use crate::analysis::pin::RootProvider;
use crate::model::Role;
use crate::schema::{Compatibility, Usage};

pub static RULE: Rule = Rule {
    name: "incompatible-major",
    summary: "Code cannot run on the locked version of a provider, or on the newest that is allowed.",
    page: r#"
```hcl
aws = { source = "hashicorp/aws", version = ">= 5.0" }

resource "aws_eip" "nat" {
  vpc = true   # aws 6 removed this
}
```

The code fails now, or on the next `init -upgrade`. The rule knows the providers and majors that
the catalog has measured, and says nothing of others.

Make the edit that the finding names, or cap the provider. `tfguard fix` caps it in a root, unless
a newer major has written the local state.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for provider in context.providers() {
        let Some(compatibility) = provider
            .compatibility
            .as_ref()
            .filter(|compatibility| !compatibility.usages.is_empty())
        else {
            continue;
        };
        let own: Vec<Finding> = compatibility
            .usages
            .iter()
            .filter_map(|usage| finding(provider, compatibility, usage, context.role))
            .collect();
        let cap_pin =
            (context.role == Role::Root && provider.project.tree.is_complete() && !own.is_empty())
                .then(|| provider.cap_pin());
        let cap_pin = cap_pin.flatten();
        findings.extend(
            own.into_iter()
                .map(|finding| finding.fixed_by(cap_pin.clone())),
        );
    }
    findings
}

fn finding(
    provider: &RootProvider,
    compatibility: &Compatibility,
    usage: &Usage,
    role: Role,
) -> Option<Finding> {
    let (tree, address, wanted) = (
        &provider.project.tree,
        provider.address,
        provider.requirement.constraint(),
    );
    let locked = provider
        .selected()
        .filter(|locked| role == Role::Root && usage.is_rejected_by(locked));
    let version = locked.cloned().or_else(|| {
        compatibility
            .newest_within(&wanted)
            .filter(|newest| usage.is_rejected_by(newest))
    })?;
    let how = match locked {
        Some(locked) => format!("the lock file holds {address} {locked}"),
        None if wanted.is_open() => format!("nothing constrains {address}"),
        None => format!("\"{wanted}\" allows {address} {}", version.major),
    };
    let (node, clash) = (&tree[usage.node], usage.clash_with(&address.name, &version));
    let user = if node.is_downloaded {
        format!("{} ({})", node.name(), usage.location)
    } else {
        "this".into()
    };
    let finding = Finding::new(
        tree.editable(usage.node, &usage.location),
        format!("{user} uses {clash}; {how}"),
    )
    .about(address);
    let help = match (
        usage.broken_in(&version),
        usage.first_accepted_after(&version),
    ) {
        (Some(major), _) if node.is_downloaded => {
            format!(
                "keep {} below {major}, or take a newer release of the module",
                address.name
            )
        }
        (Some(major), _) => format!(
            "{}, or keep {} below {major}",
            compatibility.edit_for(usage, &version),
            address.name
        ),
        (None, Some(release)) => format!("{} {release} accepts it", address.name),
        (None, None) => compatibility.edit_for(usage, &version),
    };
    Some(finding.help(help))
}
