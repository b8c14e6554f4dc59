use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Diagnosis, FailureContext, Step};
use crate::diagnostic::{Diagnostic, ErrorKind};

pub static KIND: Kind = Kind {
    name: "lock-merge-conflict",
    errors: &["Failed to read dependency lock file"],
    page: "
The lock file holds the markers of a merge. Keep one side of each conflict.
",
    heal: Heal::No,
    check: Check::Error(check),
    check_log: None,
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    if error.kind != ErrorKind::UnreadableLock {
        return None;
    }
    let location = context.project.lock_merge_conflict()?;
    let cause = format!("{location} holds an unresolved merge conflict");
    let resolve = Step::by_hand(
        "for each provider in conflict, keep the version and the hashes of one side, and delete the markers",
    );
    let diagnosis = Diagnosis::new(&KIND, cause).at(&location);
    Some(diagnosis.with_steps([resolve, context.commands.init()]))
}
