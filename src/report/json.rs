//! The JSON report. `docs/reports.md` is its contract.

use serde_json::{Value, json};

use super::{Edited, Report};
use crate::analysis::diagnose::{Diagnosis, Step};
use crate::analysis::rules::Finding;
use crate::hcl::Location;
use crate::policy::Word;
use crate::text;

fn without_nulls(mut object: Value) -> Value {
    object
        .as_object_mut()
        .into_iter()
        .for_each(|members| members.retain(|_, value| !value.is_null()));
    object
}

fn finding(finding: &Finding) -> Value {
    without_nulls(json!({
        "rule": finding.rule,
        "level": finding.level.word(),
        "path": text::path(&finding.path),
        "line": finding.line,
        "message": finding.message,
        "provider": finding.provider.as_ref().map(ToString::to_string),
        "notes": finding.notes,
        "help": finding.help,
        "fix": finding.fix.as_ref().map(|fix| if fix.is_safe { "safe" } else { "unsafe" }),
    }))
}

fn edit(edit: &Edited) -> Value {
    without_nulls(json!({
        "path": text::path(&edit.path),
        "line": edit.line,
        "message": edit.summary,
        "provider": edit.provider.as_ref().map(ToString::to_string),
        "reason": edit.why,
    }))
}

fn steps(steps: &[Step]) -> Value {
    let step = |step: &Step| {
        without_nulls(
            json!({ if step.is_command { "run" } else { "do" }: step.text, "note": step.note }),
        )
    };
    steps.iter().map(step).collect()
}

fn diagnosis(diagnosis: &Diagnosis) -> Value {
    without_nulls(json!({
        "kind": diagnosis.kind,
        "cause": diagnosis.cause,
        "provider": diagnosis.provider.as_ref().map(ToString::to_string),
        "path": diagnosis.location.as_ref().map(|location| text::path(&location.file.path)),
        "line": diagnosis.location.as_ref().map(Location::line),
        "notes": diagnosis.notes,
        "steps": steps(&diagnosis.steps),
        "alternatives": diagnosis.alternatives.iter().map(|way| steps(way)).collect::<Value>(),
        "healable": !diagnosis.cure.is_empty(),
    }))
}

pub(super) fn render(report: &Report) -> Value {
    json!({
        "version": 1,
        "findings": report.findings.iter().map(finding).collect::<Value>(),
        "edits": report.edits.iter().map(edit).collect::<Value>(),
        "diagnoses": report.diagnoses.iter().map(diagnosis).collect::<Value>(),
        "notes": report.notes,
    })
}
