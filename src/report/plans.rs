//! Words what real plans show, and why there are none. No value of a plan or a state gets here.

use serde_json::{Value, json};

use crate::diagnostic::Diagnostic;
use crate::engine::real_plans::{Comparison, NotPlanned, PlanFailure, PlanFault, PlanVerdict};
use crate::plan::{Action, Change};
use crate::text;

/// Follows "no real plan: ", and says how to get one.
pub fn not_planned(reason: &NotPlanned) -> String {
    match reason {
        NotPlanned::TurnedOff => "--no-plan is given".into(),
        NotPlanned::NothingExists { other_workspaces } if other_workspaces.is_empty() => {
            "the state holds no resource".into()
        }
        NotPlanned::NothingExists { other_workspaces } => format!(
            "the selected workspace holds no resource; to plan {}, set TF_WORKSPACE",
            text::list(other_workspaces)
        ),
        NotPlanned::FreshCheckout => {
            "the backend is not set up here; add --plan to plan against it".into()
        }
        NotPlanned::RemoteRuns => {
            "its runs are remote, and tfguard starts none; read the plan of the pull request".into()
        }
        NotPlanned::Stack => {
            "a Stack's state is in HCP Terraform; run a speculative plan there".into()
        }
        NotPlanned::StateUnread(complaint) => format!("the state cannot be read: {complaint}"),
        NotPlanned::UnitUnread(complaint) => complaint.clone(),
        NotPlanned::Fails(failure) => match missing_variables(failure).as_slice() {
            [] => format!("it does not plan as it is: {}", first_error(failure)),
            names => format!(
                "there is no value for {}; give -var or -var-file after `--`",
                text::list(names)
            ),
        },
        NotPlanned::TimedOut => {
            "a plan with these providers did not end in time; check that they reach their services"
                .into()
        }
    }
}

fn missing_variables(failure: &PlanFailure) -> Vec<String> {
    let unset = text::pattern!(r#"input variable "([\w-]+)" is not set"#);
    let names = failure
        .errors
        .iter()
        .filter_map(|error| error.capture(unset));
    names.map(|name| format!("var.{name}")).collect()
}

/// An error or a warning, with what it is about. Its detail may quote values, and stays out.
pub fn diagnostic(diagnostic: &Diagnostic) -> String {
    match &diagnostic.subject {
        Some(subject) => format!("{} ({subject})", diagnostic.brief()),
        None => diagnostic.brief(),
    }
}

fn first_error(failure: &PlanFailure) -> String {
    let first = failure.errors.first().map(diagnostic).unwrap_or_default();
    match failure.errors.len() {
        0 | 1 => first,
        count => format!("{first}, and {}", text::count(count - 1, "more error")),
    }
}

/// A sentence on a plan that fails after the move.
pub fn failure(failure: &PlanFailure) -> String {
    let sentence = match &failure.fault {
        PlanFault::Error => format!("the plan fails: {}", first_error(failure)),
        PlanFault::Crash => format!("the plan crashes: {}", first_error(failure)),
        PlanFault::UnreadableState(resources) => {
            format!(
                "the release cannot read the state of {}",
                text::list(resources)
            )
        }
        PlanFault::Protected(resources) => format!(
            "the plan would destroy {}, which prevent_destroy protects",
            text::list(resources)
        ),
    };
    sentence + &in_workspace(failure.workspace.as_deref())
}

fn in_workspace(name: Option<&str>) -> String {
    let name = name.map(text::escape_controls);
    name.map_or(String::new(), |name| format!(" in the workspace {name}"))
}

/// As in "replaces tls_self_signed_cert.ca (subject)".
pub fn change(change: &Change) -> String {
    let address = text::escape_controls(&change.address);
    let mut words = match (change.action, &change.previous_address) {
        (Action::Move, Some(from)) => format!("moves {} to {address}", text::escape_controls(from)),
        (Action::Update, _) if change.address.starts_with("output.") => {
            format!("changes {address}")
        }
        (Action::Update, _) if !change.is_harm() && !change.paths.is_empty() => {
            format!("fills in {address}")
        }
        (action, _) => format!("{}s {address}", action.name()),
    };
    if !change.paths.is_empty() {
        words += &format!(" ({})", change.paths.join(", "));
    }
    words += &in_workspace(change.workspace.as_deref());
    if change.is_accepted {
        words += ", accepted";
    }
    words
}

/// The flags that would let the harm among these changes through.
pub fn accept_flags<'a>(changes: impl IntoIterator<Item = &'a Change>) -> String {
    let blocking = changes.into_iter().filter(|change| change.blocks());
    text::shell_command(blocking.flat_map(|change| ["--accept", &change.address]))
}

pub fn change_json(change: &Change) -> Value {
    json!({
        "address": change.address,
        "action": change.action.name(),
        "paths": change.paths,
        "previous_address": change.previous_address,
        "harm": change.is_harm(),
        "accepted": change.is_accepted,
        "workspace": change.workspace,
    })
}

/// All that a reader should know besides the changes and a failure, one line each.
pub fn notes(verdict: &PlanVerdict) -> Vec<String> {
    match verdict {
        PlanVerdict::NotPlanned { reason, .. } => {
            vec![format!("no real plan: {}", not_planned(reason))]
        }
        PlanVerdict::Fails(_) => Vec::new(),
        PlanVerdict::Compared(comparison) => notes_on(comparison),
    }
}

fn notes_on(comparison: &Comparison) -> Vec<String> {
    let mut notes = Vec::new();
    for warning in &comparison.warnings {
        notes.push(format!("new warning: {}", diagnostic(warning)));
    }
    for dropped in &comparison.difference.dropped {
        notes.push(format!("the plan no longer {}", change(dropped)));
    }
    if comparison.resource_count == 0 {
        notes.push(
            "the state holds no resource, so the real plan shows only that nothing fails".into(),
        );
    }
    if comparison.lacks_before && !comparison.difference.changes.is_empty() {
        notes.push(
            "it does not plan as it is, so edits that are pending count as the move's".into(),
        );
    }
    if comparison.is_targeted {
        notes.push("the plans cover only what the arguments target".into());
    }
    if !comparison.other_workspaces.is_empty() {
        let names = text::list(&comparison.other_workspaces);
        notes.push(format!(
            "not every workspace was planned; for {names}, set TF_WORKSPACE and give its variables"
        ));
    }
    notes
}
