//! What the folders of one run learn of the provider's releases. Each question is asked once.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use crate::config::{LOCK_FILE, ProviderAddress, RemoteSource};
use crate::edit::{Change, Fix, PendingEdits};
use crate::repository::Project;
use crate::rewrite::lock;
use crate::schema::{self, Schema};
use crate::terraform::{
    Binary, Offer, Replacement, Runner, Selection, TrialRunner, stand_ins_for_aliases,
};
use crate::text::hcl_string;
use crate::version::ModuleRelease;
use crate::version::{Constraint, Version};

/// A second thread with the same question waits for the first one's answer. An error is not kept.
pub(super) struct Answers<K, V>(Mutex<HashMap<K, Arc<Mutex<Option<V>>>>>);

impl<K: Eq + Hash, V: Clone> Answers<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn get(&self, question: K, find: impl FnOnce() -> Result<V>) -> Result<V> {
        let mut all = self.0.lock().expect("no thread panicked");
        let slot = all.entry(question).or_default().clone();
        drop(all);
        let mut slot = slot.lock().expect("no thread panicked");
        if let Some(answer) = &*slot {
            return Ok(answer.clone());
        }
        Ok(slot.insert(find()?).clone())
    }
}

/// Folders that agree in these get the same providers from `init`.
#[derive(PartialEq, Eq, Hash)]
struct Installation {
    lock_file: Vec<u8>,
    constraints: Vec<(ProviderAddress, String)>,
    own_mirrors: Vec<PathBuf>,
}

pub(super) struct Releases {
    pub binary: Binary,
    pub trials: TrialRunner,
    /// By a module's source, its release in use, and the provider's new release.
    pub fitting_modules: Answers<(RemoteSource, Option<Version>, Version), Option<ModuleRelease>>,
    offers: Answers<(ProviderAddress, String, Vec<PathBuf>), Option<Offer>>,
    schemas: Answers<(ProviderAddress, Version), Arc<Schema>>,
    installations: Answers<Installation, Arc<Selection>>,
}

impl Releases {
    pub fn new(binary: Binary) -> Result<Self> {
        Ok(Self {
            trials: TrialRunner::new(&binary)?,
            binary,
            fitting_modules: Answers::new(),
            offers: Answers::new(),
            schemas: Answers::new(),
            installations: Answers::new(),
        })
    }

    fn own_mirrors(&self, project: &Project) -> Vec<PathBuf> {
        Runner::new(&self.binary, project).own_mirrors()
    }

    pub fn newest(
        &self,
        project: &Project,
        address: &ProviderAddress,
        range: &Constraint,
    ) -> Result<Option<Offer>> {
        let question = (
            address.clone(),
            range.to_string(),
            self.own_mirrors(project),
        );
        let ask = || self.trials.newest_release(project, address, range);
        self.offers.get(question, ask)
    }

    pub fn schema(
        &self,
        project: &Project,
        address: &ProviderAddress,
        version: &Version,
    ) -> Result<Arc<Schema>> {
        self.schemas.get((address.clone(), version.clone()), || {
            if let Some(schema) = schema::cache::schema(address, project.tool, version) {
                return Ok(Arc::new(schema));
            }
            let alone = self.trials.install_alone(project, address, version)?;
            let alone = alone.with_context(|| format!("cannot install {address} {version}"))?;
            Ok(Arc::new(alone.schema()?))
        })
    }

    /// A copy of the project, ready to run on one release. `edited` is the project with the edits.
    pub fn select(
        &self,
        project: &Project,
        edited: &Project,
        edits: &PendingEdits,
        address: &ProviderAddress,
        version: &Version,
    ) -> Result<Arc<Selection>> {
        let replacement = |change: &Change| (change.path().into(), change.after.bytes.clone());
        let mut code: Vec<Replacement> = edits.changes().map(replacement).collect();
        code.extend(stand_ins_for_aliases(project));
        let lock_file = locking(project, address, version)?;
        code.push((project.dir().join(LOCK_FILE), lock_file.clone()));
        let install = || {
            let selection = self.trials.select(project, address, &code)?;
            let selection =
                selection.with_context(|| format!("cannot install {address} {version}"));
            Ok(Arc::new(selection?))
        };
        if !edited.tree.is_complete() {
            return install();
        }
        let requirements = edited.tree.requirements.iter();
        let installation = Installation {
            lock_file,
            constraints: requirements
                .map(|(address, needed)| (address.clone(), needed.constraint().to_string()))
                .collect(),
            own_mirrors: self.own_mirrors(project),
        };
        let mut is_first = false;
        let first = self.installations.get(installation, || {
            is_first = true;
            install()
        })?;
        if is_first {
            return Ok(first);
        }
        tracing::debug!(dir = %project.dir().display(), "sharing another folder's providers");
        Ok(Arc::new(self.trials.select_like(&first, project, &code)?))
    }
}

/// The project's lock file with an entry that names only a version. `init` fills in the rest.
fn locking(project: &Project, address: &ProviderAddress, version: &Version) -> Result<Vec<u8>> {
    let source = hcl_string(&address.in_full(project.tool));
    let entry = format!("provider {source} {{\n  version = \"{version}\"\n}}");
    if let Some(lock) = &project.lock
        && project
            .locked(address)
            .is_some_and(|it| it.version == *version)
    {
        return Ok(lock.file.bytes.clone());
    }
    let edit = lock::put_entry(project.lock.as_ref(), &project.lock_path(), address, &entry);
    let mut pending = PendingEdits::default();
    pending.apply([&Fix::safe("", vec![edit])])?;
    let change = pending.changes().next().context("no lock file was made")?;
    Ok(change.after.bytes.clone())
}
