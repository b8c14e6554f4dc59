use super::{Context, Finding, Rule};
use crate::analysis::pin::RootProvider;
use crate::model::{InModule, Lock, Locked};

pub static RULE: Rule = Rule {
    name: "lock-mismatch",
    summary: "The lock file lacks a provider, or holds a version that the constraints exclude.",
    page: r#"
```hcl
random = { version = ">= 3.7" }   # while .terraform.lock.hcl holds 3.6.3
```

`plan` fails until the lock file is brought up to date. An entry that the other tool wrote counts
as missing: `terraform init` drops OpenTofu's entries and selects afresh.

`terraform init` adds a missing entry. `tfguard heal` re-selects the one provider that is excluded.
Commit the lock file afterwards.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let Some(lock) = &context.project.lock else {
        return Vec::new();
    };
    context
        .root_providers()
        .filter_map(|provider| Some(finding(provider, lock)?.about(provider.address)))
        .collect()
}

fn finding(
    RootProvider {
        project,
        address,
        requirement,
        ..
    }: &RootProvider,
    lock: &Lock,
) -> Option<Finding> {
    let tool = project.tool;
    if let Some(Locked {
        version, location, ..
    }) = lock.foreign_entry(address, tool)
    {
        let (other, own) = (tool.other().command(), tool.command());
        let message =
            format!("{other} locked {address} at {version}, and {own} does not read that entry");
        return Some(Finding::new(location.clone(), message).help(format!(
            "keep to {other}, or pin {version} before you switch"
        )));
    }
    let Some(locked) = project.locked(address) else {
        let InModule {
            module: node,
            item: location,
        } = requirement.first();
        let finding = Finding::new(
            project.tree.seen_from_top(node, location),
            format!("the lock file has no entry for {address}"),
        );
        return Some(finding.help(format!(
            "run `{} init` and commit the lock file",
            tool.command()
        )));
    };
    let party = requirement.excluding(&locked.version)?;
    let wanted = requirement.constraint();
    let message = format!(
        "the lock file holds {address} {}, but {}",
        locked.version,
        project.tree.demand(party)
    );
    let finding = Finding::new(locked.location.clone(), message)
        .help("run `tfguard heal` and commit the lock file");
    (wanted.is_satisfiable() && !wanted.allows(&locked.version)).then_some(finding)
}
