use super::{Context, Finding, Rule};
use crate::config::ProviderAddress;
use crate::hcl::Location;
use crate::repository::Project;
use crate::version::Constraint;

pub static RULE: Rule = Rule {
    name: "denied-provider",
    summary: "The policy denies a provider, or leaves it off an allow-list.",
    page: r#"
```hcl
# .tfguard.hcl
allowed_namespaces = ["hashicorp", "examplecorp"]

provider "hashicorp/template" {
  deny   = true
  reason = "It has no build for our arm64 runners."
}
```

The rule covers every module in the tree, downloaded ones included, and every entry of a
committed lock file. So it also finds, in a fresh clone, a provider that a remote module brings.

Remove the provider, or ask the policy's owners for a waiver.
"#,
    check,
};

/// What the policy has against a provider.
struct Denial<'a> {
    address: &'a ProviderAddress,
    message: String,
    reason: Option<String>,
    origin: String,
    versions: Constraint,
}

/// The releases that every clone of the folder may run, whatever it has downloaded.
fn versions_of(project: &Project, address: &ProviderAddress) -> Constraint {
    let tree = &project.tree;
    let written = tree.requirements.get(address).map(|it| &it.constraints);
    let written = written.into_iter().flatten();
    let own = written.filter(|it| !tree[it.module].is_downloaded);
    let asked = Constraint::all_of(own.map(|it| &it.constraint));
    match project.locked(address) {
        Some(locked) if asked.allows(&locked.version) && project.shares_its_lock() => {
            Constraint::exactly(&locked.version)
        }
        _ => asked,
    }
}

impl<'a> Denial<'a> {
    fn find(context: &Context, address: &'a ProviderAddress) -> Option<Self> {
        let terms = context.policy.provider(address, context.project.tool);
        if let Some(deny) = terms.denial() {
            return Some(Self {
                address,
                message: format!("the policy denies {address}"),
                reason: terms.reason(deny),
                origin: format!("denied at {}", deny.origin),
                versions: versions_of(context.project, address),
            });
        }
        let (what, list) = terms.unlisted()?;
        Some(Self {
            address,
            message: format!("{address} is not from the allowed {what}"),
            reason: terms.reason(list),
            origin: format!("{} allows {}", list.origin, list.value),
            versions: versions_of(context.project, address),
        })
    }

    fn finding(&self, location: Location, user: Option<String>) -> Finding {
        Finding::new(location, &self.message)
            .because(self.reason.clone())
            .about(self.address)
            .about_versions(Some(self.versions.clone()))
            .with_notes(user)
            .with_notes([self.origin.clone()])
    }
}

fn check(context: &Context) -> Vec<Finding> {
    let tree = &context.project.tree;
    let mut findings = Vec::new();
    for (address, requirement) in &tree.requirements {
        let Some(denial) = Denial::find(context, address) else {
            continue;
        };
        for (module, location) in requirement.locations() {
            let mut user = None;
            if tree[module].is_downloaded {
                user = Some(format!("{} uses it ({location})", tree[module].name()));
            }
            findings.push(denial.finding(tree.editable(module, location), user));
        }
    }
    // The lock file also lists what the modules that were not read bring in.
    for (address, locked) in context.project.all_locked() {
        if !tree.requirements.contains_key(address)
            && let Some(denial) = Denial::find(context, address)
        {
            let user = "a module that is not downloaded or the state needs it, or the lock file is out of date";
            findings.push(denial.finding(locked.location.clone(), Some(user.into())));
        }
    }
    findings
}
