use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Commands, Diagnosis, FailureContext, Step};
use crate::diagnostic::{Diagnostic, ErrorKind};

pub static KIND: Kind = Kind {
    name: "saved-plan",
    errors: &[
        "The given plan file was created with a different set of external dependency selections",
    ],
    page: "
A saved plan was made under another lock file. Plan again, and commit the lock file.
",
    heal: Heal::No,
    check: Check::Error(check),
    check_log: Some(check_log),
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    check_log(&context.commands, error)
}

fn check_log(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    if error.kind != ErrorKind::SavedPlanOutdated {
        return None;
    }
    let file = match commands.invocation.operands.first() {
        Some(file) => file.to_string_lossy(),
        None => "tfplan".into(),
    };
    let plan = commands
        .terraform(&["plan", &format!("-out={file}")])
        .with_note("review the new plan before you apply it");
    let commit = Step::by_hand(
        "commit .terraform.lock.hcl, so that the jobs that plan and apply select the same versions",
    );
    let cause =
        "the saved plan was made with other provider versions than the lock file holds here";
    Some(Diagnosis::new(&KIND, cause).with_steps([plan, commit]))
}
