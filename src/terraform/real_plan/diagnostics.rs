//! The errors and warnings of a plan. Their summaries get printed, so values are masked in them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Snapshot;
use crate::diagnostic::{Diagnostic, ErrorKind, errors_in};
use crate::terraform::Outcome;
use crate::text::pattern;

/// A shorter value is likelier to be a common word than a secret.
const SHORTEST_MASKED: usize = 6;
const MASK: &str = "***";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlanFault {
    Error,
    /// Of a provider, or of Terraform itself.
    Crash,
    /// The provider cannot read what the state holds of these resources.
    UnreadableState(Vec<String>),
    /// The plan would destroy these resources, and `prevent_destroy` stops it.
    Protected(Vec<String>),
}

#[derive(Clone, Debug)]
pub struct PlanFailure {
    /// There is at least one. Their `text` may hold values, and must not be printed.
    pub errors: Vec<Diagnostic>,
    pub fault: PlanFault,
    /// `None` for the selected workspace.
    pub workspace: Option<String>,
}

impl PlanFailure {
    pub fn new(errors: Vec<Diagnostic>) -> Self {
        let all = |name_in: fn(&Diagnostic) -> Option<String>| -> Vec<String> {
            let names: BTreeSet<String> = errors.iter().filter_map(name_in).collect();
            names.into_iter().collect()
        };
        let unreadable = all(unreadable_resource);
        let protected = all(protected_resource);
        let crash = pattern!(
            r"^(Plugin did not respond|The terraform-provider-\S+ plugin crashed|panic: )"
        );
        let fault = if !unreadable.is_empty() {
            PlanFault::UnreadableState(unreadable)
        } else if !protected.is_empty() {
            PlanFault::Protected(protected)
        } else if errors.iter().any(|error| crash.is_match(&error.text)) {
            PlanFault::Crash
        } else {
            PlanFault::Error
        };
        Self {
            errors,
            fault,
            workspace: None,
        }
    }
}

fn unreadable_resource(error: &Diagnostic) -> Option<String> {
    let named = match &error.kind {
        ErrorKind::StateFromNewerProvider { instance } => Some(instance.clone()),
        ErrorKind::UnreadableState { instance, .. } => instance.clone(),
        _ if error
            .summary
            .starts_with("Unable to Upgrade Resource State") =>
        {
            None
        }
        _ => return None,
    };
    named.or(error.subject.clone()).or(error.context.clone())
}

fn protected_resource(error: &Diagnostic) -> Option<String> {
    let protected = pattern!(r"Resource (?:instance )?(\S.*?) has (?:lifecycle\.)?prevent_destroy");
    error.capture(protected).map(String::from)
}

pub(super) fn errors_of(outcome: &Outcome) -> Vec<Diagnostic> {
    let mut errors = outcome.errors();
    if errors.is_empty() {
        let summary = format!("the plan ended with {}", outcome.status);
        errors.push(Diagnostic {
            text: summary.clone(),
            summary,
            ..Diagnostic::default()
        });
    }
    errors
}

pub(super) fn warnings_among(messages: &[Value]) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for message in messages
        .iter()
        .filter(|it| it["diagnostic"]["severity"] == "warning")
    {
        // Both have one form, and the reader picks out errors.
        let mut as_error = message.clone();
        as_error["diagnostic"]["severity"] = "error".into();
        warnings.extend(errors_in(&as_error.to_string()));
    }
    warnings
}

/// Many providers put all that they have to say in the summary, with names, ids and worse.
pub(super) fn mask_values(diagnostics: &mut [Diagnostic], snapshot: &Snapshot, dir: &Path) {
    if diagnostics.is_empty() {
        return;
    }
    let mut values = variable_values(snapshot, dir);
    let state: Value = serde_json::from_slice(&snapshot.bytes).unwrap_or_default();
    collect_strings(&state["outputs"], &mut values);
    for resource in state["resources"].as_array().into_iter().flatten() {
        for instance in resource["instances"].as_array().into_iter().flatten() {
            collect_strings(&instance["attributes"], &mut values);
        }
    }
    values.retain(|value| value.len() >= SHORTEST_MASKED);
    values.sort_by_key(|value| std::cmp::Reverse(value.len()));
    for diagnostic in diagnostics {
        let mut summary = std::mem::take(&mut diagnostic.summary);
        for value in &values {
            if summary.contains(value) {
                summary = summary.replace(value, MASK);
            }
        }
        diagnostic.summary = summary;
    }
}

fn collect_strings(value: &Value, strings: &mut Vec<String>) {
    match value {
        Value::String(text) => strings.push(text.clone()),
        Value::Array(elements) => elements.iter().for_each(|it| collect_strings(it, strings)),
        Value::Object(members) => members.values().for_each(|it| collect_strings(it, strings)),
        _ => {}
    }
}

/// Each value that the environment, a flag or a file gives to a variable, and each string inside one.
pub(super) fn variable_values(snapshot: &Snapshot, dir: &Path) -> Vec<String> {
    let setting = &snapshot.setting;
    let mut values = Vec::new();
    let inherited =
        std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"TF_VAR_"));
    values.extend(inherited.map(|(_, value)| value.to_string_lossy().into_owned()));
    values.extend(setting.unit.environment.values().cloned());
    for assignment in setting.arguments.values_of("var") {
        values.extend(
            assignment
                .to_string_lossy()
                .split_once('=')
                .map(|(_, value)| value.into()),
        );
    }
    let mut files: Vec<PathBuf> = dir
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| it.path())
        .collect();
    files.retain(|path| pattern!(r"\.tfvars(\.json)?$").is_match(&path.to_string_lossy()));
    files.extend(
        setting
            .arguments
            .values_of("var-file")
            .into_iter()
            .map(PathBuf::from),
    );
    values.extend(
        files
            .iter()
            .filter_map(|path| std::fs::read_to_string(path).ok()),
    );

    let quoted = pattern!(r#""((?:[^"\\\n]|\\.)*)""#);
    let inner = values.iter().flat_map(|text| quoted.captures_iter(text));
    let inner: Vec<String> = inner.map(|found| found[1].into()).collect();
    [values, inner].concat()
}
