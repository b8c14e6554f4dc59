//! A copy of the state from before `heal` changed it, and the way to restore it.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use crate::analysis::diagnose::{Commands, Step};
use crate::config::{Backend, BackendSettings, Tool};
use crate::report::console;
use crate::repository::Project;
use crate::sys;
use crate::terraform::{StateAccess, StateLocation};
use crate::text::pattern;

/// What restoring the copy would do to the state as it is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Nothing,
    UndoesHeal,
    /// It would also forget what another run did meanwhile.
    UndoesMore,
    /// The state could not be read after the change.
    Unknown,
}

pub struct Backup {
    path: PathBuf,
    pub location: StateLocation,
    /// The original state in plain text, which is kept only in memory if it is stored encrypted.
    original: Vec<u8>,
    is_encrypted: bool,
    /// Whether `state push` can restore it. It takes no encrypted file, and no `-state`.
    is_for_push: bool,
    pub effect: Effect,
}

/// A new private folder that git ignores, even if the home folder is a repository.
fn make_folder_in(parent: &Path, project: &Project) -> std::io::Result<PathBuf> {
    fs_err::create_dir_all(parent)?;
    let dir = project.governed_dir();
    let root = dir.file_name().unwrap_or_default();
    let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S");
    let folder = sys::private_dir_in(parent, &format!("{}-{time}-", root.display()))?;
    fs_err::write(folder.path().join(".gitignore"), "*\n")?;
    Ok(folder.keep())
}

fn make_folder(project: &Project) -> std::io::Result<PathBuf> {
    if let Some(state_dir) = sys::state_dir()
        && let Ok(folder) = make_folder_in(&state_dir.join("backups"), project)
    {
        return Ok(folder);
    }
    // People delete `.terraform` without a thought, and `TF_DATA_DIR` may be thrown away too.
    tracing::debug!("the home folder cannot keep the backup, so it goes beside the code");
    make_folder_in(&project.governed_dir().join(".tfguard-backups"), project)
        .or_else(|_| make_folder_in(&project.data_dir.join("tfguard-backups"), project))
}

/// Writes with mode 0600, in one step, and through to the disk.
fn write_privately(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

fn parse(state: &[u8]) -> Value {
    serde_json::from_slice(state).unwrap_or_default()
}

/// What no cure changes: the outputs, and the instances of every managed resource.
fn real_objects(state: &Value) -> Vec<&Value> {
    let mut objects = vec![&state["outputs"]];
    for resource in state["resources"].as_array().into_iter().flatten() {
        if resource["mode"] != "data" {
            objects.extend([&resource["name"], &resource["instances"]]);
        }
    }
    objects
}

/// Changes no other byte, as parsing and printing could round a number.
fn with_serial(state: &[u8], serial: u64) -> Vec<u8> {
    let text = String::from_utf8_lossy(state);
    let changed = pattern!(r#""serial":\s*\d+"#).replace(&text, format!(r#""serial": {serial}"#));
    changed.into_owned().into()
}

impl Backup {
    pub fn save(access: &StateAccess, project: &Project, names_a_file: bool) -> Result<Self> {
        let may_encrypt = project.tool == Tool::Tofu && Backend::may_encrypt(project.module());
        let is_for_push = !may_encrypt && !names_a_file;
        let bytes = if is_for_push {
            access.bytes.clone()
        } else {
            access.stored_bytes(project)?
        };
        let path = make_folder(project)?.join("terraform.tfstate");
        write_privately(&path, &bytes)?;
        Ok(Self {
            path,
            location: access.location.clone(),
            original: access.bytes.clone(),
            is_encrypted: may_encrypt,
            is_for_push,
            effect: Effect::Nothing,
        })
    }

    /// Compares the copy with the state after a change.
    pub fn compare_with(&mut self, access: &StateAccess, project: &Project) -> Result<()> {
        let before = parse(&self.original);
        let after = parse(&access.bytes);
        if real_objects(&before) != real_objects(&after) {
            self.effect = Effect::UndoesMore;
            return Ok(());
        }
        if before["resources"] == after["resources"] {
            self.effect = Effect::Nothing;
            return Ok(());
        }
        // With the next serial, `state push` needs no `-force`. So it refuses any other state, and
        // this one too once somebody has changed it.
        let next_serial = after["serial"].as_u64().unwrap_or(0) + 1;
        if self.is_for_push {
            write_privately(&self.path, &with_serial(&self.original, next_serial))?;
        } else if self.location.file.is_none() {
            // OpenTofu raises the serial by one as it stores the copy.
            let plain = with_serial(&self.original, next_serial - 1);
            write_privately(&self.path, &access.encrypted(project, plain)?)?;
        } else {
            write_privately(&self.path_of_healed(), &access.stored_bytes(project)?)?;
        }
        self.effect = Effect::UndoesHeal;
        Ok(())
    }

    /// A file is restored only while it is still the same as this copy.
    fn path_of_healed(&self) -> PathBuf {
        self.path.with_file_name("as-healed.tfstate")
    }

    fn push_step(&self, project: &Project, commands: &Commands) -> Step {
        let backend = self.location.backend.as_ref();
        let mut step = commands
            .restore_state(project, backend, &self.location.workspace, &self.path)
            .with_note("it refuses if the state has changed since");
        if let Some(backend) = backend {
            for variable in backend.secret_variables() {
                step = step.with_note(format!("set {variable} as it is now"));
            }
        }
        step
    }

    /// The way back, if there is one that cannot reach another state.
    fn restore_step(&self, project: &Project, commands: &Commands) -> Step {
        if self.is_for_push {
            if BackendSettings::recorded_in(&project.data_dir) != self.location.backend {
                return Step::by_hand("once init has set up that backend, push the copy to it");
            }
            return self.push_step(project, commands);
        }
        match &self.location.file {
            Some(file) => commands
                .restore_file(&self.path, file, &self.path_of_healed())
                .with_note("it refuses if the state has changed since"),
            None => Step::by_hand(
                "read the copy with `state pull` in a folder that has only this root's encryption block, and pipe that to `state push`, which refuses if the state has changed since",
            ),
        }
    }

    /// Says where the copy is, or removes it if the state is as it was.
    pub fn conclude(self, project: &Project, commands: &Commands) {
        let form = if self.is_encrypted {
            ", encrypted,"
        } else {
            ""
        };
        let saved = format!("saved the state{form} as {}", self.path.display());
        match self.effect {
            Effect::Nothing => {
                let _ = self.path.parent().map(std::fs::remove_dir_all);
            }
            Effect::UndoesHeal => {
                console::print_status(&format!("{saved}; to restore it:"));
                console::command(&self.restore_step(project, commands));
            }
            Effect::UndoesMore => console::print_status(&format!(
                "{saved}; another run changed the state meanwhile, and the copy lacks that change"
            )),
            Effect::Unknown => console::print_status(&format!(
                "{saved}; check whether the state has changed, as tfguard could not read it again"
            )),
        }
    }
}
