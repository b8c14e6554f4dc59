//! The JSON report. `docs/reports.md` is its contract.

use serde_json::{Value, json};

use super::{Edited, Report};
use crate::analysis::diagnose::{Diagnosis, Step};
use crate::analysis::rules::Finding;
use crate::edit::Fix;
use crate::hcl::Location;
use crate::policy::Word;
use crate::text;

fn without_nulls(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, value| !value.is_null());
    }
    object
}

fn safety(fix: &Fix) -> &'static str {
    if fix.is_safe { "safe" } else { "unsafe" }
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
        "fix": finding.fix.as_ref().map(safety),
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

fn step(step: &Step) -> Value {
    let key = if step.is_command() { "run" } else { "do" };
    without_nulls(json!({ key: step.text(), "note": step.note }))
}

fn steps(steps: &[Step]) -> Value {
    steps.iter().map(step).collect()
}

fn diagnosis(diagnosis: &Diagnosis) -> Value {
    let location = diagnosis.location.as_ref();
    let alternatives: Value = diagnosis
        .alternatives
        .iter()
        .map(|way| steps(way))
        .collect();
    without_nulls(json!({
        "kind": diagnosis.kind,
        "cause": diagnosis.cause,
        "provider": diagnosis.provider.as_ref().map(ToString::to_string),
        "path": location.map(|location| text::path(&location.file.path)),
        "line": location.map(Location::line),
        "notes": diagnosis.notes,
        "steps": steps(&diagnosis.steps),
        "alternatives": alternatives,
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
        "waived": report.waived_count,
    })
}
