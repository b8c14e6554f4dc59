use super::{Check, Heal, Kind};
use crate::analysis::diagnose::legacy_syntax::{advice, findings_in};
use crate::analysis::diagnose::{Diagnosis, FailureContext};
use crate::analysis::rules::legacy_collection_call;
use crate::diagnostic::{Diagnostic, ErrorKind};

pub static KIND: Kind = Kind {
    name: "legacy-collection-call",
    errors: &[
        "The \"list\" function was deprecated",
        "The \"map\" function was deprecated",
    ],
    page: "
Terraform 0.15 removed `list()` and `map()`. Write `tolist([...])` or `tomap({...})`.
",
    heal: Heal::Yes,
    check: Check::Error(check),
    check_log: None,
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    if error.kind != ErrorKind::LegacyCollectionCall {
        return None;
    }
    let tree = &context.project.tree;
    let findings = findings_in(tree, |id| {
        legacy_collection_call::findings(&tree[id].module)
    });
    let cause = "the code calls list() or map(), which Terraform 0.15 removed";
    advice(context, &KIND, cause, &findings)
}
