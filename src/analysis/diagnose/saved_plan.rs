//! A saved plan was made under another lock file.

use super::{Commands, Diagnosis, Step};
use crate::model::Diagnostic;

pub fn diagnose(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    let file = commands
        .invocation
        .operands
        .first()
        .map_or("tfplan".into(), |file| file.to_string_lossy());
    let steps = [
        commands
            .terraform(&["plan", &format!("-out={file}")])
            .with_note("review the new plan before you apply it"),
        Step::by_hand(
            "commit .terraform.lock.hcl, so that the jobs that plan and apply select the same versions",
        ),
    ];
    let cause =
        "the saved plan was made with other provider versions than the lock file holds here";
    let is_it = error.says_any(&[
        "plan file was created with a different set of external dependency",
        "with the configuration in the saved plan",
    ]);
    is_it.then(|| Diagnosis::new("saved-plan", cause).with_steps(steps))
}
