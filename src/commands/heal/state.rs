//! The two changes that `heal` makes to state, each after a backup.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::analysis::diagnose::{Action, Commands};
use crate::model::Project;
use crate::report::console;
use crate::terraform::{Binary, StateAccess};
use crate::text;

const PATIENCE: Duration = Duration::from_secs(120);

/// Terraform's arguments for an action that changes state.
pub fn arguments(action: &Action) -> Option<Vec<String>> {
    let (command, operands) = match action {
        Action::ForgetDataSources(addresses) => (vec!["state", "rm"], addresses.clone()),
        Action::ReplaceProvider { from, to } => (
            vec!["state", "replace-provider", "-auto-approve", "--"],
            vec![from.to_string(), to.to_string()],
        ),
        _ => return None,
    };
    Some(
        command
            .into_iter()
            .map(String::from)
            .chain(operands)
            .collect(),
    )
}

fn back_up(project: &Project, commands: &Commands, bytes: &[u8]) -> Result<()> {
    // The usual `*.tfstate.*` in an ignore file covers this name. The file is made with mode 0600.
    let prefix = format!(
        "terraform.tfstate.{}.",
        jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S")
    );
    let mut backup = tempfile::Builder::new()
        .prefix(&prefix)
        .suffix(".tfguard.backup")
        .tempfile_in(project.dir())?;
    backup.write_all(bytes)?;
    backup.as_file().sync_all()?;
    let (_, path) = backup.keep()?;
    let restore = commands.terraform(&[
        "state",
        "push",
        "-force",
        &path.file_name().unwrap_or_default().to_string_lossy(),
    ]);
    console::print_status(&format!(
        "saved the state as {}; to restore it:",
        text::path(&path)
    ));
    console::command(&restore);
    Ok(())
}

pub fn change(
    binary: &Binary,
    project: &Project,
    commands: &Commands,
    actions: &[Action],
) -> Result<()> {
    let changes: Vec<Vec<String>> = actions.iter().filter_map(arguments).collect();
    if changes.is_empty() {
        return Ok(());
    }
    let access = StateAccess::open(binary, project, commands.invocation, PATIENCE)
        .context("cannot reach the state")?;
    let state = access
        .state()
        .filter(|state| !state.resources.is_empty())
        .context("the state is empty or cannot be read")?;
    let managed: std::collections::HashSet<&String> = state
        .resources
        .iter()
        .filter(|resource| resource.is_managed)
        .map(|resource| &resource.address)
        .collect();
    let forgets_managed = |action: &Action| matches!(action, Action::ForgetDataSources(addresses) if addresses.iter().any(|address| managed.contains(address)));
    ensure!(
        !actions.iter().any(forgets_managed),
        "the cure would forget a managed resource"
    );
    back_up(project, commands, &access.bytes).context("cannot save a copy of the state")?;
    changes
        .iter()
        .try_for_each(|arguments| access.change(arguments))
        .context("cannot change the state")
}
