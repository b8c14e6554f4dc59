use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Commands, Diagnosis, FailureContext, Step};
use crate::config::LOCK_FILE;
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::text;

pub static KIND: Kind = Kind {
    name: "read-only-lock",
    errors: &["Provider dependency changes detected"],
    page: "
The committed lock file is out of date, and this run may not change it. Run `init` once without
`-lockfile=readonly`, and commit the lock file.
",
    heal: Heal::No,
    check: Check::Error(check),
    check_log: Some(check_log),
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    if error.kind != ErrorKind::ReadOnlyLock {
        return None;
    }
    let diagnosis = missing_entries(context).or_else(|| unneeded_entries(context))?;
    Some(diagnosis.with_steps(steps(&context.commands, &context.lock_name())))
}

fn check_log(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    if error.kind != ErrorKind::ReadOnlyLock {
        return None;
    }
    let cause = "the committed lock file does not list the providers that the code needs";
    Some(Diagnosis::new(&KIND, cause).with_steps(steps(commands, LOCK_FILE)))
}

fn steps(commands: &Commands, lock_name: &str) -> [Step; 2] {
    let init = commands.init();
    [
        init.with_note("once, where the lock file may change"),
        Step::by_hand(format!("commit {lock_name}")),
    ]
}

fn missing_entries(context: &FailureContext) -> Option<Diagnosis> {
    let mut names = Vec::new();
    let mut locations = Vec::new();
    for (address, requirement) in &context.project.tree.requirements {
        if context.project.locked(address).is_none() {
            let location = requirement.first().item;
            names.push(format!("{address} ({location})"));
            locations.push(location);
        }
    }
    let cause = format!(
        "{} has no entry for {}, and this run may not add one",
        context.lock_name(),
        text::list(names)
    );
    Some(Diagnosis::new(&KIND, cause).at(locations.first()?))
}

fn unneeded_entries(context: &FailureContext) -> Option<Diagnosis> {
    let entries = context.project.all_locked();
    let unneeded: Vec<_> = entries
        .filter(|(address, _)| context.requirement(address).is_none())
        .collect();
    let (_, first) = unneeded.first()?;
    let cause = format!(
        "{} lists {}, which the code no longer needs",
        context.lock_name(),
        text::list(unneeded.iter().map(|(address, _)| address))
    );
    Some(Diagnosis::new(&KIND, cause).at(&first.location))
}
