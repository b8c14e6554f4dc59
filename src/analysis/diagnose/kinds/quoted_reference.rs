use super::{Check, Heal, Kind};
use crate::analysis::diagnose::legacy_syntax::{RejectedValue, advice, findings_in};
use crate::analysis::diagnose::{Commands, Diagnosis, FailureContext, Step};
use crate::analysis::rules::quoted_reference;
use crate::diagnostic::Diagnostic;
use crate::text::pattern;

pub static KIND: Kind = Kind {
    name: "quoted-reference",
    errors: &[
        "Invalid value for input variable",
        "Incorrect attribute value type",
        "parsing Azure ID",
    ],
    page: r#"
`"var.x"` in quotes is a plain string, which Terraform or any provider may reject in its own words.
Remove the quotes.
"#,
    heal: Heal::Yes,
    check: Check::Error(check),
    check_log: Some(check_log),
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let tree = &context.project.tree;
    let value = RejectedValue::from_error(context, error);
    let mut findings = findings_in(tree, |id| quoted_reference::findings(tree, id));
    let at_fault = findings.iter().find(|finding| value.came_from(finding))?;
    let location = at_fault.location.clone()?;
    // A downloaded module's other quoted references are no reason to leave its release.
    findings.retain(|finding| !tree[finding.module].is_downloaded || value.came_from(finding));
    let cause =
        "a reference in quotes is a plain string, so its text was passed instead of its value";
    Some(advice(context, &KIND, cause, &findings)?.at(&location))
}

fn check_log(_: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    // Each provider has its own words for a bad value, so this goes by the look of the value.
    let reference = error.capture(pattern!(
        r#"(?:parsing|parse|got|Value:|value) \\?"?((?:var|local)\.[\w.-]+|(?:module|data|[a-z]+_\w+)\.[\w-]+\.[\w.-]*\w)\\?(?:"|$)"#
    ))?;
    let cause = format!(
        "a provider was given the text {reference}, which looks like a reference in quotes"
    );
    let edit = format!("find \"{reference}\" in the code, and remove its quotes");
    Some(Diagnosis::new(&KIND, cause).with_steps([Step::by_hand(edit)]))
}
