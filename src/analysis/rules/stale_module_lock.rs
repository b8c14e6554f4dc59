use super::{Context, Finding, Rule};
use crate::config::module_lock::{ModuleLock, OwnCall, Staleness, UNIT_SOURCE, name_of};
use crate::repository::{ModuleRequest, Project};
use crate::text;

pub static RULE: Rule = Rule {
    name: "stale-module-lock",
    summary: "The module lock does not hold what the code calls, or cannot be read.",
    page: r#"
```hcl
module "network" {
  source  = "acme/network/aws"
  version = "5.2.0"   # while .tfguard.lock.hcl holds 5.1.0
}
```

A call is new, asks for another source or version than its entry, or is gone. The rule needs no
download. A guarded `plan` stops at a call that is not locked, and so does `init` in `enforce` mode.

Run `tfguard lock`, and commit `.tfguard.lock.hcl`.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let project = context.project;
    let lock = match &project.module_lock {
        Ok(Some(lock)) => lock,
        Ok(None) => return Vec::new(),
        Err(error) => return vec![Finding::unreadable(error.clone())],
    };
    let mut findings = Vec::from_iter(of_unit_source(project, lock));
    for staleness in lock.staleness(&project.tree) {
        findings.push(match staleness {
            Staleness::Unlocked(own) => unlocked(project, lock, &own),
            Staleness::Leftover(key) => leftover(lock, &key),
        });
    }
    let help = "run `tfguard lock` and commit the file";
    findings.into_iter().map(|it| it.help(help)).collect()
}

fn disagreement(lock: &ModuleLock, key: &str) -> String {
    let (name, file) = (name_of(key), text::path(&lock.file.path));
    match lock.entries.get(key) {
        Some(entry) => format!(
            "{name} no longer asks for {} {}, which {file} holds",
            entry.remote().name(),
            entry.release()
        ),
        None => format!("{name} is not in {file}"),
    }
}

fn unlocked(project: &Project, lock: &ModuleLock, own: &OwnCall) -> Finding {
    let message = disagreement(lock, &own.key);
    let call = &own.call.location;
    // Other roots may run the same call, and each has its own lock to answer for.
    let mut finding = if call.file.path.parent() == Some(project.dir()) {
        Finding::new(call.clone(), message)
    } else {
        let note = format!("the call is at {call}");
        Finding::new(lock.location_of(&own.key), message).with_notes([note])
    };
    finding.module = own.call.source.remote().cloned();
    finding
}

fn leftover(lock: &ModuleLock, key: &str) -> Finding {
    let message = format!("{} is locked, but the code no longer has it", name_of(key));
    Finding::new(lock.location_of(key), message)
}

fn of_unit_source(project: &Project, lock: &ModuleLock) -> Option<Finding> {
    let entry = lock.entries.get(UNIT_SOURCE);
    let unit = project.unit.as_deref();
    let Some(request) = unit.and_then(ModuleRequest::of_only_source) else {
        let is_known = unit.is_none_or(|unit| !unit.has_unknown_source());
        return entry
            .filter(|_| is_known)
            .map(|_| leftover(lock, UNIT_SOURCE));
    };
    if entry.is_some_and(|entry| entry.is_for(request.source)) {
        return None;
    }
    let finding = Finding::new(
        lock.location_of(UNIT_SOURCE),
        disagreement(lock, UNIT_SOURCE),
    );
    Some(finding.with_notes([format!("the source is at {}", request.location)]))
}
