use super::{Check, Heal, Kind};
use crate::analysis::diagnose::legacy_syntax::{advice, findings_in};
use crate::analysis::diagnose::{Diagnosis, FailureContext};
use crate::analysis::rules::quoted_type;
use crate::diagnostic::{Diagnostic, ErrorKind};

pub static KIND: Kind = Kind {
    name: "quoted-type",
    errors: &["Invalid quoted type constraints"],
    page: "
A variable has its type in quotes, as Terraform 0.11 wanted. Remove the quotes.
",
    heal: Heal::Yes,
    check: Check::Error(check),
    check_log: None,
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    if error.kind != ErrorKind::QuotedType {
        return None;
    }
    let tree = &context.project.tree;
    let findings = findings_in(tree, |id| quoted_type::findings(&tree[id].module));
    let cause = "variables have their types in quotes, as Terraform 0.11 wanted";
    advice(context, &KIND, cause, &findings)
}
