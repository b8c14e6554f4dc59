use super::{Context, Finding, Rule};
use crate::analysis::pin::RootProvider;
use crate::repository::Role;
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
the catalog has measured. It also reads the schemas that `heal` has cached on this machine; what it
finds there is always a warning, so that a gate gives the same verdict everywhere.

Make the edit that the finding names, which `tfguard upgrade` may do for you, or give the provider an
upper bound. `tfguard fix` writes one in a root module, unless a newer major has written the local state.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for provider in context.providers() {
        findings.extend(by_catalog(provider, context.role));
        findings.extend(by_cached_schemas(provider, context.role));
    }
    findings
}

fn by_catalog(provider: &RootProvider, role: Role) -> Vec<Finding> {
    let Some(compatibility) = &provider.compatibility else {
        return Vec::new();
    };
    let usages = compatibility.usages.iter();
    let mut findings: Vec<Finding> = usages
        .filter_map(|usage| finding(provider, compatibility, usage, role))
        .collect();
    if role == Role::Root && !findings.is_empty() {
        let cap = provider.cap_pin();
        for finding in &mut findings {
            finding.fix = cap.clone();
        }
    }
    findings
}

/// These differ from one machine to the next, so they are never errors and have no fix.
fn by_cached_schemas(provider: &RootProvider, role: Role) -> Vec<Finding> {
    let project = provider.project;
    let Some(cached) = Compatibility::from_cache(&project.tree, provider.address, project.tool)
    else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for usage in &cached.usages {
        if is_reported_by_catalog(provider, usage, role) {
            continue;
        }
        if let Some(mut finding) = finding(provider, &cached, usage, role) {
            finding.is_advisory = true;
            finding.fails_now = false;
            findings.push(finding.with_notes(["by the schemas in this machine's cache".into()]));
        }
    }
    findings
}

fn is_reported_by_catalog(provider: &RootProvider, usage: &Usage, role: Role) -> bool {
    let Some(catalog) = &provider.compatibility else {
        return false;
    };
    catalog.usages.iter().any(|known| {
        let is_same = known.node == usage.node
            && known.location.span == usage.location.span
            && known.key == usage.key;
        is_same && rejection(provider, catalog, known, role).is_some()
    })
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
        (Some(major), _) => format!(
            "{edit}, or keep {name} below {major}; `tfguard upgrade {} --to {major}` rewrites what it can",
            provider.address
        ),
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
