use super::{Context, Finding, Rule};
use crate::analysis::pin::Subject;
use crate::model::{Lock, Locked};

pub static RULE: Rule = Rule {
    name: "lock-mismatch",
    summary: "The lock file lacks a provider, or holds a version that the constraints shut out.",
    page: r#"
```hcl
random = { version = ">= 3.7" }   # while .terraform.lock.hcl holds 3.6.3
```

`plan` fails until the lock file is brought up to date. An entry that the other tool wrote counts
as missing: `terraform init` drops OpenTofu's entries and selects afresh.

`terraform init` adds a missing entry. `tfguard heal` re-selects the one provider that is shut out.
Commit the lock file afterwards.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let Some(lock) = &context.project.lock else {
        return Vec::new();
    };
    context
        .root_subjects()
        .filter_map(|subject| Some(finding(subject, lock)?.about(subject.address)))
        .collect()
}

fn finding(
    Subject {
        project,
        address,
        need,
        ..
    }: &Subject,
    lock: &Lock,
) -> Option<Finding> {
    let flavor = project.flavor;
    if let Some(Locked { version, place, .. }) = lock.foreign_entry(address, flavor) {
        let (other, own) = (flavor.other().command(), flavor.command());
        let message =
            format!("{other} locked {address} at {version}, and {own} does not read that entry");
        return Some(Finding::at(place.clone(), message).help(format!(
            "keep to {other}, or pin {version} before you switch"
        )));
    }
    let Some(locked) = project.locked(address) else {
        let (node, place) = need.first();
        let finding = Finding::at(
            project.tree.seen_from_top(node, place),
            format!("the lock file has no entry for {address}"),
        );
        return Some(finding.help(format!(
            "run `{} init` and commit the lock file",
            flavor.command()
        )));
    };
    let party = need.excluding(&locked.version)?;
    let wanted = need.constraint();
    let message = format!(
        "the lock file holds {address} {}, but {}",
        locked.version,
        project.tree.demand(party)
    );
    let finding = Finding::at(locked.place.clone(), message)
        .help("run `tfguard heal` and commit the lock file");
    (wanted.is_satisfiable() && !wanted.admits(&locked.version)).then_some(finding)
}
