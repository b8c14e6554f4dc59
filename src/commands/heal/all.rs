//! `heal --all`: finds the roots and units that fail, in scratch copies, and heals one after another.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::command::{binary_for, goals, init_and_validate};
use super::session::{Choices, Session};
use super::terragrunt::Terragrunt;
use super::{gate, heal};
use crate::commands::{ExitStatus, write};
use crate::config::BackendSettings;
use crate::edit::Recovery;
use crate::engine::real_plans::PlanOptions;
use crate::engine::{Engine, ModuleDir, Repository, Root, workers};
use crate::report::{Report, console};
use crate::repository::{Project, Role};
use crate::sys;
use crate::terraform::Binary;
use crate::text;

pub(super) fn run(mut paths: Vec<PathBuf>, choices: Choices) -> Result<ExitStatus> {
    if paths.is_empty() {
        paths.push(".".into());
    }
    let mut repository = Repository::discover(&paths)?;
    let dirs = repository.dirs.iter().map(|folder| folder.dir.as_path());
    if write::recover_from_kills(dirs)? == Recovery::FilesRestored {
        repository = Repository::discover(&paths)?;
    }
    let mut roots: Vec<&ModuleDir> = repository.dirs.iter().collect();
    let is_a_stack = |dir| {
        repository
            .graph
            .loader
            .folder(dir)
            .is_ok_and(|it| it.is_stack())
    };
    // Only HCP Terraform runs a Stack.
    roots.retain(|folder| folder.role() == Role::Root && !is_a_stack(&folder.dir));

    let mut sessions = vec![Session::new(Binary::find(None)?, choices, None)];
    let engine = Engine::new(&repository, sessions[0].releases()?, PlanOptions::default())?;
    let verdicts =
        workers::side_by_side(&roots, |it| &it.dir, |it| Ok(seems_to_work(&engine, it)))?;
    drop(engine);
    let failing: Vec<&ModuleDir> = roots
        .iter()
        .zip(verdicts)
        .filter(|(_, works)| !works)
        .map(|(it, _)| *it)
        .collect();

    let mut report = Report::default();
    let mut left = Vec::new();
    for (index, folder) in failing.iter().enumerate() {
        let name = text::path(&folder.dir);
        console::show("\n");
        console::print_status(&format!(
            "healing {name} ({} of {})",
            index + 1,
            failing.len()
        ));
        match heal_one(&repository, folder, &mut sessions, &mut report) {
            Ok(ExitStatus::Success) => {}
            Ok(ExitStatus::Failure) => left.push(folder.dir.as_path()),
            Err(error) if sys::interruption().is_some() => return Err(error),
            Err(error) => {
                console::print_status(&format!("{error:#}"));
                left.push(&folder.dir);
            }
        }
    }
    summarise(roots.len(), failing.len(), &left);
    report.save_if_asked();
    Ok(ExitStatus::failure_if(!left.is_empty()))
}

/// The folder itself is not touched.
fn seems_to_work(engine: &Engine, folder: &ModuleDir) -> bool {
    let project = folder.project(&engine.repository.graph.loader, Some(engine.tool()));
    // What the policy denies is not fetched. `heal` tells of it.
    if gate::uses_what_is_denied(&project, &folder.policy) {
        return false;
    }
    let root = Root::load(engine, folder);
    root.is_ok_and(|root| root.is_valid() && !has_providers_only_in_its_state(&root.project))
}

/// `init` installs those too, and a copy has no state.
fn has_providers_only_in_its_state(project: &Project) -> bool {
    let mut resources = project
        .local_state()
        .iter()
        .flat_map(|state| &state.resources)
        .collect::<Vec<_>>();
    resources.retain(|resource| !resource.provider.is_builtin());
    resources
        .iter()
        .any(|resource| !project.tree.requirements.contains_key(&resource.provider))
}

/// Folders that run the same binary share a session, and with it each download and each search.
fn heal_one(
    repository: &Repository,
    folder: &ModuleDir,
    sessions: &mut Vec<Session>,
    report: &mut Report,
) -> Result<ExitStatus> {
    let choices = sessions[0].choices;
    let terragrunt = Terragrunt::for_dir(&folder.dir)?;
    let binary = binary_for(terragrunt.as_ref())?;
    let known = sessions
        .iter()
        .position(|session| session.binary.path == binary.path);
    let index = known.unwrap_or_else(|| {
        sessions.push(Session::new(binary.clone(), choices, None));
        sessions.len() - 1
    });

    let mut lines = init_and_validate();
    let project = Project::unit_as_last_run(&repository.graph.loader, &folder.dir, binary.tool);
    let project = project.unwrap_or_else(|| Project::read(&folder.dir, binary.tool));
    let has_a_backend = project.unit.is_some() || project.module().backend_block().is_some();
    if has_a_backend && BackendSettings::recorded_in(&project.data_dir).is_none() && !choices.plan {
        lines[0].push("-backend=false".into());
    }
    let mut chdir = OsString::from("-chdir=");
    chdir.push(text::relative_path(&folder.dir));
    let (status, own) = heal(
        &sessions[index],
        terragrunt,
        &goals(&[chdir], lines, &binary),
    )?;
    report.findings.extend(own.findings);
    report.edits.extend(own.edits);
    report.diagnoses.extend(own.diagnoses);
    Ok(status)
}

fn summarise(root_count: usize, failing_count: usize, left: &[&Path]) {
    let roots = text::count(root_count, "root");
    if failing_count == 0 {
        return console::print_status(&format!(
            "nothing to heal: init and validate pass in {roots}"
        ));
    }
    let healed = failing_count - left.len();
    let headline = format!("{failing_count} of {roots} failed, and {healed} of those pass now");
    let next_step = |dir: &&Path| {
        let chdir = format!("-chdir={}", text::path(dir));
        format!(
            "still fails: {}",
            text::shell_command(["tfguard", &chdir, "heal"])
        )
    };
    let mut lines: Vec<String> = left.iter().map(next_step).collect();
    if healed > 0 {
        lines.push("next: read `git diff`, and commit it".into());
    }
    console::show("\n");
    console::print_paragraph(&headline, &lines);
}
