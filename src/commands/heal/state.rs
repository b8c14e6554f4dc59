//! The two changes that `heal` makes to a state: it forgets data sources, and replaces a provider.

use anyhow::{Context, Result, bail, ensure};

use super::backup::{Backup, Effect};
use crate::analysis::diagnose::{Action, Step};
use crate::config::{ProviderAddress, State};
use crate::engine::state::waiting_for_backend;
use crate::invocation::Invocation;
use crate::report::console;
use crate::repository::Project;
use crate::terraform::{Binary, Runner, StateAccess};
use crate::text;

/// One run of `terraform state`.
struct StateCommand {
    subcommand: &'static str,
    arguments: Vec<String>,
}

fn forgetting(addresses: &[String], state: &State) -> Result<StateCommand> {
    for resource in &state.resources {
        if resource.is_managed && addresses.contains(&resource.address) {
            bail!(
                "the cure would forget {}, which is managed",
                resource.address
            );
        }
    }
    Ok(StateCommand {
        subcommand: "rm",
        arguments: addresses.into(),
    })
}

/// OpenTofu reads two stored addresses as one provider, and each needs a command.
fn replacing(from: &ProviderAddress, to: &ProviderAddress, state: &State) -> Vec<StateCommand> {
    let resources = state.resources_of(from);
    let stored = std::collections::BTreeSet::from_iter(resources.map(|each| &each.stored_provider));
    let command = |from: &ProviderAddress| StateCommand {
        subcommand: "replace-provider",
        arguments: vec![
            "-auto-approve".into(),
            "--".into(),
            from.to_string(),
            to.to_string(),
        ],
    };
    stored.into_iter().map(command).collect()
}

/// What a cure will do to the state that the user's command names.
pub struct StateChange {
    access: StateAccess,
    commands: Vec<StateCommand>,
    names_a_file: bool,
}

impl StateChange {
    /// `None` if the cure leaves the state alone. Nothing is changed yet.
    pub fn prepare(
        binary: &Binary,
        project: &Project,
        goal: &Invocation,
        actions: &[Action],
    ) -> Result<Option<Self>> {
        if !actions.iter().any(Action::changes_state) {
            return Ok(None);
        }
        let runner = Runner::for_command(binary, project, goal);
        let access = waiting_for_backend(project.dir(), || StateAccess::open(&runner, project))?;
        let state = access.state(project)?;
        ensure!(!state.resources.is_empty(), "{} is empty", access.location);

        let mut commands = Vec::new();
        for action in actions {
            match action {
                Action::ForgetDataSources(addresses) => {
                    commands.push(forgetting(addresses, &state)?);
                }
                Action::ReplaceProvider { from, to } => {
                    commands.extend(replacing(from, to, &state));
                }
                _ => {}
            }
        }
        Ok(Some(Self {
            access,
            commands,
            names_a_file: goal.value("state").is_some(),
        }))
    }

    /// These are not commands to paste, as the user's folder may be set up for another state.
    pub fn show(&self) {
        let location = &self.access.location;
        console::print_status(&format!("after a backup, this changes {location}:"));
        for command in &self.commands {
            let arguments = text::shell_command(&command.arguments);
            let line = format!("state {} {arguments}", command.subcommand);
            console::command(&Step::by_hand(line));
        }
    }

    /// One backup serves all of a run's changes.
    pub fn carry_out(self, project: &Project, backup: &mut Option<Backup>) -> Result<()> {
        waiting_for_backend(project.dir(), || self.back_up_and_change(project, backup))
    }

    fn back_up_and_change(mut self, project: &Project, backup: &mut Option<Backup>) -> Result<()> {
        // The user may have taken a long time to answer.
        self.access.refresh().context("cannot read the state")?;
        let backup = match backup {
            Some(backup) => backup,
            None => {
                let saved = Backup::save(&self.access, project, self.names_a_file);
                backup.insert(saved.context("cannot save a copy of the state")?)
            }
        };
        let location = &self.access.location;
        ensure!(
            backup.location.is_same_state(location),
            "changed nothing in {location}, as this run began with {}",
            backup.location
        );

        backup.effect = Effect::Unknown;
        let changed = self
            .commands
            .iter()
            .try_for_each(|command| self.access.change(command.subcommand, &command.arguments));
        if self.access.refresh().is_ok() {
            backup.compare_with(&self.access, project)?;
        }
        changed.context("cannot change the state")
    }
}
