//! Tells an `init` that may move state. Like an `apply`, it must not depend on tfguard staying alive.

use std::path::Path;

use crate::config::{Backend, BackendSettings};
use crate::invocation::Invocation;
use crate::repository::Project;

const STATE_FILE: &str = "terraform.tfstate";

pub fn may_move_state(project: &Project, invocation: &Invocation) -> bool {
    if invocation.is_on("migrate-state") || invocation.is_on("force-copy") {
        return true;
    }
    !invocation.is_off("backend") && changes_backend(project)
}

fn changes_backend(project: &Project) -> bool {
    let wanted = project.module().backend_block().map(|block| {
        if block.is("cloud") {
            block.name()
        } else {
            block.label(0)
        }
    });
    if let Some(recorded) = BackendSettings::recorded_in(&project.data_dir) {
        return Some(recorded.kind.as_str()) != wanted.as_deref();
    }
    let default_backend = Backend::Local(project.dir().join(STATE_FILE));
    wanted.is_some() && has_local_state(project.dir()) && project.backend() != default_backend
}

/// In any workspace.
fn has_local_state(dir: &Path) -> bool {
    if holds_a_state(dir) {
        return true;
    }
    let Ok(workspaces) = dir.join("terraform.tfstate.d").read_dir() else {
        return false;
    };
    let mut workspaces = workspaces.flatten();
    workspaces.any(|workspace| holds_a_state(&workspace.path()))
}

/// Moving a state away leaves an empty file behind.
fn holds_a_state(dir: &Path) -> bool {
    let file = dir.join(STATE_FILE).metadata();
    file.is_ok_and(|file| file.len() > 0)
}
