use super::{Context, Finding, Rule};
use crate::analysis::pin::RootProvider;
use crate::model::Role;
use crate::schema::{Compatibility, Usage};
use crate::version::Version;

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
        let Some(compatibility) = &provider.compatibility else {
            continue;
        };
        let found: Vec<Finding> = compatibility
            .usages
            .iter()
            .filter_map(|usage| finding(provider, compatibility, usage, context.role))
            .collect();
        let mut cap = None;
        if context.role == Role::Root && !found.is_empty() {
            cap = provider.cap_pin();
        }
        findings.extend(
            found
                .into_iter()
                .map(|finding| finding.fixed_by(cap.clone())),
        );
    }
    findings
}

/// A version that rejects a piece of code, and how the root comes to it.
struct Rejection {
    version: Version,
    how: String,
    /// No version that Terraform may select now runs the code.
    is_certain: bool,
}

fn rejection(
    provider: &RootProvider,
    compatibility: &Compatibility,
    usage: &Usage,
    role: Role,
) -> Option<Rejection> {
    let address = provider.address;
    // A major that no real build of was measured is only inferred, so it proves nothing.
    let surely_rejects = |version: &Version| {
        compatibility.table.covers(version.major) && usage.is_rejected_by(version)
    };
    let selected = provider.selected();
    if role == Role::Root
        && let Some(locked) = selected
        && usage.is_rejected_by(locked)
    {
        return Some(Rejection {
            version: locked.clone(),
            how: format!("the lock file holds {address} {locked}"),
            is_certain: surely_rejects(locked),
        });
    }

    let wanted = provider.requirement.constraint();
    let newest = compatibility.newest_within(&wanted)?;
    if !usage.is_rejected_by(&newest) {
        return None;
    }
    let how = if wanted.is_open() {
        format!("nothing constrains {address}")
    } else {
        format!("\"{wanted}\" allows {address} {}", newest.major)
    };
    let works_as_locked = selected.is_some_and(|locked| !usage.is_rejected_by(locked));
    let is_certain = !works_as_locked
        && wanted
            .lowest()
            .is_some_and(|oldest| surely_rejects(&oldest))
        && compatibility
            .candidates(&wanted)
            .all(|version| usage.is_rejected_by(&version));
    Some(Rejection {
        version: newest,
        how,
        is_certain,
    })
}

fn finding(
    provider: &RootProvider,
    compatibility: &Compatibility,
    usage: &Usage,
    role: Role,
) -> Option<Finding> {
    let Rejection {
        version,
        how,
        is_certain,
    } = rejection(provider, compatibility, usage, role)?;
    let tree = &provider.project.tree;
    let name = &provider.address.name;
    let node = &tree[usage.node];
    let user = if node.is_downloaded {
        format!("{} ({})", node.name(), usage.location)
    } else {
        "this".into()
    };
    let message = format!("{user} uses {}; {how}", usage.clash_with(name, &version));
    let edit = compatibility.edit_for(usage, &version);
    let help = match (
        usage.broken_in(&version),
        usage.first_accepted_after(&version),
    ) {
        (Some(major), _) if node.is_downloaded => {
            format!("keep {name} below {major}, or take a newer release of the module")
        }
        (Some(major), _) => format!("{edit}, or keep {name} below {major}"),
        (None, Some(release)) => format!("{name} {release} accepts it"),
        (None, None) => edit,
    };
    let finding = Finding::new(tree.editable(usage.node, &usage.location), message);
    Some(
        finding
            .about(provider.address)
            .help(help)
            .failing_now_if(is_certain),
    )
}
