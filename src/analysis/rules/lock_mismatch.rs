use super::{Context, Finding, Rule};
use crate::analysis::pin::RootProvider;
use crate::config::Locked;
use crate::repository::Role;

pub static RULE: Rule = Rule {
    name: "lock-mismatch",
    summary: "The lock file lacks a provider, or holds a version that the constraints exclude.",
    page: r#"
```hcl
random = { version = ">= 3.7" }   # while .terraform.lock.hcl holds 3.6.3
```

`plan` fails until the lock file is brought up to date. An entry that the other tool wrote counts
as missing: `init` drops it and selects afresh. Only OpenTofu keeps the versions of `hashicorp/*`.

`terraform init` adds a missing entry. `tfguard heal` re-selects the one provider that is excluded.
Commit the lock file afterwards.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let Some(lock) = &context.project.lock else {
        return Vec::new();
    };
    if context.role != Role::Root {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for provider in context.providers() {
        let address = provider.address;
        let finding = match (
            context.project.locked(address),
            lock.foreign_entry(address, context.project.tool),
        ) {
            (Some(locked), _) => excluded(provider, locked),
            (None, Some(foreign)) => Some(written_by_other_tool(provider, foreign)),
            (None, None) => Some(missing(provider)),
        };
        findings.extend(finding.map(|finding| finding.about(address)));
    }
    findings
}

fn written_by_other_tool(provider: &RootProvider, entry: &Locked) -> Finding {
    let own = provider.project.tool.command();
    let other = provider.project.tool.other().command();
    let version = &entry.version;
    let message = format!(
        "{other} locked {} at {version}, and {own} does not read that entry",
        provider.address
    );
    Finding::new(entry.location.clone(), message).help(format!(
        "keep to {other}, or pin {version} before you switch"
    ))
}

fn missing(provider: &RootProvider) -> Finding {
    let project = provider.project;
    let first = provider.requirement.first();
    let location = project.tree.seen_from_top(first.module, first.item);
    let mut message = format!("the lock file has no entry for {}", provider.address);
    if project.unit.is_some() {
        message = format!(
            "{} has no entry for {}",
            crate::text::path(&project.lock_path()),
            provider.address
        );
    }
    Finding::new(location, message).help(format!(
        "run `{} init` and commit the lock file",
        project.program()
    ))
}

fn excluded(provider: &RootProvider, locked: &Locked) -> Option<Finding> {
    let excluding = provider.requirement.excluding(&locked.version)?;
    let wanted = provider.requirement.constraint();
    // A conflict is another rule's. And a term that excludes a pre-release alone may allow it beside one that names it.
    if !wanted.is_satisfiable() || wanted.allows(&locked.version) {
        return None;
    }
    let demand = provider.project.tree.demand(excluding);
    let message = format!(
        "the lock file holds {} {}, but {demand}",
        provider.address, locked.version
    );
    let finding = Finding::new(locked.location.clone(), message);
    // A unit may take its code from elsewhere than the folder that was read.
    let has_one_source = provider
        .project
        .unit
        .as_ref()
        .is_none_or(|unit| unit.sources.len() < 2);
    Some(
        finding
            .help("run `tfguard heal` and commit the lock file")
            .failing_now_if(has_one_source),
    )
}
