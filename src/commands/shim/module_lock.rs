//! Holds a run to the module lock of its folder.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::preflight::Verdict;
use crate::commands::write;
use crate::config::Loader;
use crate::config::module_lock::{Entries, LockedModule, ModuleLock, UNIT_SOURCE};
use crate::edit::{PendingEdits, WriteScope};
use crate::invocation::Invocation;
use crate::policy::{Mode, Policy, Word};
use crate::report::console;
use crate::report::module_lock::LockWording;
use crate::repository::Project;
use crate::rewrite::module_lock::write_entries;
use crate::terraform::locked_modules::{
    Fault, Goal, Installer, ModuleStore, Settled, UnitSourceLock,
};
use crate::terraform::{Binary, Outcome, Output, Runner, supervise};
use crate::terragrunt::{Unit, terragrunt_unit};

pub struct LockGuard<'a> {
    invocation: &'a Invocation,
    policy: &'a Policy,
    /// Where Terraform runs.
    dir: PathBuf,
    data_dir: PathBuf,
    /// Where the lock lies: `dir`, or the unit of which that is Terragrunt's copy.
    lock_dir: PathBuf,
    unit: Option<Unit>,
    entries: Entries,
    runner: Runner,
    store: ModuleStore,
}

/// The folder of the lock that holds for a run in `dir`, if there is one.
pub fn lock_dir_for(dir: &Path) -> Option<PathBuf> {
    let lock_dir = terragrunt_unit(dir).unwrap_or_else(|| dir.into());
    let has_lock = ModuleLock::path_in(&lock_dir).symlink_metadata().is_ok();
    has_lock.then_some(lock_dir)
}

/// For a command that is about to run Terraform in the user's folder itself. It gets the locked
/// releases, and leaves the calls that are new to Terraform and the lock as it is.
/// Says whether the run may go on.
pub fn install_locked(
    binary: &Binary,
    invocation: &Invocation,
    policy: &Policy,
    project: &Project,
) -> Result<bool> {
    let guard = LockGuard::find(binary, invocation, policy, project)?;
    let Some(guard) = guard.filter(|_| !invocation.is_off("get")) else {
        return Ok(true);
    };
    let runner = Runner::for_command(binary, project, invocation);
    let get = || {
        Ok(supervise(
            runner.command(&["get", "-no-color"]),
            Output::Captured,
        )?)
    };
    Ok(guard.judge(&guard.install(get)?, "before") == Verdict::GoOn)
}

impl<'a> LockGuard<'a> {
    /// `None` if the folder has no lock. One that cannot be read is an error, but in `warn` mode.
    pub fn find(
        binary: &Binary,
        invocation: &'a Invocation,
        policy: &'a Policy,
        project: &Project,
    ) -> Result<Option<Self>> {
        let Some(lock_dir) = lock_dir_for(project.dir()) else {
            return Ok(None);
        };
        let loader = Loader::default();
        let lock = match ModuleLock::read_in(&loader, &lock_dir) {
            Err(error) if policy.mode().value == Mode::Warn => {
                console::print_status(&format!("warning: {error}"));
                None
            }
            lock => lock?,
        };
        let is_a_copy = lock_dir != project.dir();
        Ok(lock.map(|lock| Self {
            invocation,
            policy,
            dir: project.dir().into(),
            data_dir: project.data_dir.clone(),
            unit: is_a_copy
                .then(|| Unit::in_dir(&loader, &lock_dir))
                .flatten(),
            lock_dir,
            entries: lock.entries,
            runner: Runner::new(binary, project),
            store: ModuleStore::for_one_folder(&project.data_dir),
        }))
    }

    fn may_write(&self) -> bool {
        self.policy.mode().value == Mode::Fix && !self.invocation.has_read_only_lock()
    }

    fn installer(&self, goal: Goal, entries: &Entries) -> Installer<'_> {
        Installer::in_folder(&self.dir, &self.runner, &self.store, goal).locked_to(entries)
    }

    /// Looks at what is downloaded, and changes none of it.
    pub fn verify(&self, loader: &Loader) -> Result<Settled> {
        self.verify_against(&self.entries, loader)
    }

    pub fn verify_against(&self, entries: &Entries, loader: &Loader) -> Result<Settled> {
        let of_the_unit = self.settle_unit_source(entries, Goal::Verify)?;
        if !of_the_unit.problems.is_empty() {
            return Ok(of_the_unit);
        }
        let mut settled = self.installer(Goal::Verify, entries).verify(loader)?;
        settled.add(of_the_unit);
        Ok(settled)
    }

    /// Gets the locked releases. `get` runs `terraform get`, for the calls that are new.
    pub fn install(&self, get: impl FnMut() -> Result<Outcome>) -> Result<Settled> {
        let goal = if self.may_write() {
            Goal::Extend
        } else {
            Goal::Install
        };
        let of_the_unit = self.settle_unit_source(&self.entries, goal)?;
        if !of_the_unit.problems.is_empty() {
            return Ok(of_the_unit);
        }
        let mut settled = self.installer(goal, &self.entries).install(get)?;
        settled.add(of_the_unit);
        Ok(settled)
    }

    /// Takes the releases that `get -update` has just fetched for the calls with these keys.
    pub fn take_updates(&self, fetched: Vec<String>) -> Result<Settled> {
        let mut staying = self.entries.clone();
        staying.retain(|_, entry| !entry.is_branch);
        let of_the_unit = self.settle_unit_source(&staying, Goal::Extend)?;
        if !of_the_unit.problems.is_empty() {
            return Ok(of_the_unit);
        }
        let installer = self.installer(Goal::Extend, &self.entries);
        let mut settled = installer.moving(fetched).verify(&Loader::default())?;
        settled.add(of_the_unit);
        if settled.problems.is_empty() && !self.may_write() {
            for (key, came) in settled.entries.clone() {
                match self.entries.get(&key).cloned() {
                    Some(locked) if locked == came => {}
                    Some(locked) => {
                        let came = Box::new(came);
                        settled.fail(&key, Fault::WouldMove { locked, came });
                    }
                    None => settled.fail(&key, Fault::Unlocked { locked: None }),
                }
            }
        }
        Ok(settled)
    }

    fn settle_unit_source(&self, entries: &Entries, goal: Goal) -> Result<Settled> {
        let mut settled = Settled::default();
        let Some(source) = self.unit.as_ref().and_then(UnitSourceLock::of) else {
            return Ok(settled);
        };
        let locked = entries.get(UNIT_SOURCE);
        let entry: Result<LockedModule, Fault> = match locked {
            Some(entry) if source.fits(entry) => Ok(entry.clone()),
            _ if goal == Goal::Extend => {
                let fetched = source.fetch(&self.store, &self.runner, None)?;
                fetched.map(|(entry, _)| entry)
            }
            _ => Err(Fault::Unlocked {
                locked: locked.cloned(),
            }),
        };
        settled.add_unit_source(entry, entries);
        if settled.problems.is_empty() {
            source.settle_copy(
                &self.store,
                &self.runner,
                &self.data_dir,
                goal,
                &mut settled,
            )?;
        }
        Ok(settled)
    }

    fn wording(&self) -> LockWording<'_> {
        match self.unit {
            Some(_) => LockWording::for_unit(&self.lock_dir),
            None => LockWording::for_root(&self.lock_dir),
        }
    }

    /// Tells what was found, and says whether the run may go on. `moment` is `before` or `after`.
    pub fn judge(&self, settled: &Settled, moment: &str) -> Verdict {
        let wording = self.wording();
        wording.print_notices(&settled.notices);
        if settled.problems.is_empty() {
            return Verdict::GoOn;
        }
        let mode = self.policy.mode();
        if mode.value == Mode::Warn {
            wording.print_problems("warning", &settled.problems);
            return Verdict::GoOn;
        }
        wording.print_problems("error", &settled.problems);
        console::print_status(&format!(
            "stopped {moment} {} by the module lock; the mode is {} ({})",
            self.invocation.command,
            mode.value.word(),
            mode.origin
        ));
        Verdict::Stop
    }

    /// Records the calls that are new, have moved or are gone.
    pub fn write(&self, settled: &Settled) -> Result<()> {
        if !self.may_write() || !settled.is_whole() || settled.entries == self.entries {
            return Ok(());
        }
        let mut pending = PendingEdits::default();
        write_entries(&mut pending, &self.lock_dir, &settled.entries)?;
        write::approve_and_save(pending, &WriteScope::for_unasked_edits(&self.lock_dir))?;
        self.wording()
            .print_changes(&self.entries, &settled.entries);
        Ok(())
    }
}
