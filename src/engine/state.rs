//! Reads a root's state when a pin or a diagnosis needs it, and says what delays or prevents that.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::progress::{self, Event};
use crate::config::{LazyState, State, Tool};
use crate::invocation::Invocation;
use crate::repository::Project;
use crate::sys::interruption;
use crate::terraform::{Binary, Runner, read_state};

/// How long a backend may take before the user is told what tfguard is waiting for.
const QUIET_WAIT: Duration = Duration::from_secs(3);

/// Does `work`, with a line of progress if it takes long.
pub fn waiting_for_backend<T>(dir: &Path, work: impl FnOnce() -> T) -> T {
    let (done, waiting) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            if waiting.recv_timeout(QUIET_WAIT) == Err(RecvTimeoutError::Timeout) {
                progress::tell(Event::WaitingForState(dir));
            }
        });
        let result = work();
        drop(done);
        result
    })
}

fn lazily(
    dir: &Path,
    tool: Tool,
    read: impl FnOnce(&Project) -> Result<State> + Send + 'static,
) -> LazyState {
    let dir = dir.to_path_buf();
    LazyState::new(move || {
        let project = Project::read(&dir, tool);
        match waiting_for_backend(&dir, || read(&project)) {
            Ok(state) => Some(state),
            Err(_) if interruption().is_some() => None,
            Err(error) => {
                progress::tell(Event::StateUnread(&dir, &error));
                None
            }
        }
    })
}

/// The state that the user's command works on.
pub fn of_command(binary: &Binary, invocation: &Invocation, dir: &Path) -> LazyState {
    let binary = binary.clone();
    let invocation = invocation.clone();
    lazily(dir, binary.tool, move |project| {
        read_state(&Runner::for_command(&binary, project, &invocation), project)
    })
}

/// The state that a plain `init` in the folder would find. A plain local file needs no Terraform.
pub fn of_root(root: &Project) -> LazyState {
    let is_unit = root.unit.is_some();
    lazily(root.dir(), root.tool, move |project| {
        ensure!(!is_unit, "only Terragrunt can reach a unit's backend");
        if let Some(state) = project.local_state() {
            return Ok(state.clone());
        }
        Runner::ensure_may_start_in(project)?;
        let binary = Binary::find(Some(project.tool))?;
        read_state(&Runner::new(&binary, project), project)
    })
}
