//! Finds the policy files that govern a folder, and reads each one once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::layer::Origin;
use super::{Layer, Mode, Policy, Setting, Word, read};
use crate::git::{is_repository_top, is_withheld_from};
use crate::hcl::{File, ReadError, is_reading_confined, may_read, read_users_own};
use crate::sys::environment;
use crate::terragrunt::terragrunt_unit;
use crate::text;

pub const POLICY_FILE: &str = ".tfguard.hcl";
const MODE_VARIABLE: &str = "TFGUARD_MODE";
const POLICY_VARIABLE: &str = "TFGUARD_POLICY";
const DEFAULT_POLICY: &str = "builtin:default";
const BUILTIN_POLICIES: [(&str, &str); 2] = [
    (DEFAULT_POLICY, include_str!("../../policies/default.hcl")),
    ("builtin:strict", include_str!("../../policies/strict.hcl")),
];

pub struct PolicyStore {
    rule_names: Vec<&'static str>,
    layers: HashMap<PathBuf, Arc<Layer>>,
    by_folder: HashMap<PathBuf, Policy>,
    /// Whether any text that was read has the word `final`, even in a file that is broken.
    pub may_be_final: bool,
}

impl PolicyStore {
    /// A policy that names any other rule is refused.
    pub fn new(rule_names: impl IntoIterator<Item = &'static str>) -> Self {
        Self {
            rule_names: rule_names.into_iter().collect(),
            layers: HashMap::new(),
            by_folder: HashMap::new(),
            may_be_final: false,
        }
    }

    pub fn mode_variable() -> Result<Option<Mode>> {
        let Some(word) = environment::variable(MODE_VARIABLE) else {
            return Ok(None);
        };
        let mode = Mode::parse(&word.to_string_lossy(), MODE_VARIABLE);
        Ok(Some(mode.map_err(anyhow::Error::msg)?))
    }

    /// `dir` is canonical. A Terragrunt copy is governed as the folder that it was made for.
    pub fn policy_for(&mut self, dir: &Path) -> Result<Policy> {
        let governed_dir = terragrunt_unit(dir).unwrap_or(dir.into());
        let mut policy = self.files_down_to(&governed_dir)?;
        if let Some(mode) = Self::mode_variable()? {
            let setting = Setting {
                value: mode,
                origin: Origin::Variable(MODE_VARIABLE),
                reason: None,
            };
            policy.layers.push(Arc::new(Layer {
                name: MODE_VARIABLE.into(),
                mode: Some(setting),
                ..Layer::default()
            }));
        }
        Ok(policy)
    }

    /// A policy that cannot be read leaves the word to those above it.
    pub fn is_final_for(&mut self, dir: &Path) -> bool {
        let mut policies = dir.ancestors().flat_map(|dir| self.files_down_to(dir));
        policies.next().is_some_and(|policy| policy.is_final())
    }

    /// The default policy alone.
    pub fn builtin(&mut self) -> Result<Policy> {
        let mut policy = Policy::default();
        self.add(Path::new(DEFAULT_POLICY), None, &mut policy, &[])?;
        Ok(policy)
    }

    /// The files from the top of the repository down to `dir`, over the base.
    fn files_down_to(&mut self, dir: &Path) -> Result<Policy> {
        if let Some(policy) = self.by_folder.get(dir) {
            return Ok(policy.clone());
        }

        let mut policy = match dir.parent() {
            Some(parent) if !is_repository_top(dir) => self.files_down_to(parent)?,
            _ => self.base()?,
        };
        // A broken link counts as a file, so that it is reported and not passed over.
        let path = dir.join(POLICY_FILE);
        if path.symlink_metadata().is_ok() {
            // Outside git, the policies above the checkout are the user's own.
            let is_a_strangers = is_reading_confined() && may_read(dir);
            self.add(&path, is_a_strangers.then_some(&path), &mut policy, &[])?;
        }
        self.by_folder.insert(dir.into(), policy.clone());
        Ok(policy)
    }

    /// The default policy, and over it the organisation's.
    fn base(&mut self) -> Result<Policy> {
        let mut policy = self.builtin()?;
        let Some(name) = environment::variable(POLICY_VARIABLE) else {
            return Ok(policy);
        };
        let added = match locate(&name.to_string_lossy(), Path::new("")) {
            Ok(path) => self.add(&path, None, &mut policy, &[]),
            Err(cause) => Err(anyhow!("{POLICY_VARIABLE}: {cause}")),
        };
        if let Err(error) = added {
            // What the organisation's policy would have said is unknown.
            self.may_be_final = true;
            return Err(error);
        }
        Ok(policy)
    }

    /// Adds what a file extends, then the file. One that is in force already keeps its place.
    /// `asker` is the checkout's file that led here, if that may be a stranger's.
    fn add(
        &mut self,
        path: &Path,
        asker: Option<&Path>,
        policy: &mut Policy,
        extended_by: &[&Path],
    ) -> Result<()> {
        let layer = match asker {
            Some(asker) => self.layer_for(asker, path, policy)?,
            None => self.layer(path)?,
        };
        if policy.layers.iter().any(|other| Arc::ptr_eq(other, &layer)) {
            return Ok(());
        }
        let dir = path.parent().unwrap_or(path);
        let mut chain = extended_by.to_vec();
        chain.push(path);
        for extended in &layer.extends {
            let base = locate(&extended.name, dir)
                .map_err(|cause| extended.location.error(format!("extends: {cause}")))?;
            if chain.contains(&base.as_path()) {
                let mut cycle: Vec<String> = chain.into_iter().map(text::path).collect();
                cycle.push(text::path(&base));
                let cause = format!("extends makes a cycle: {}", cycle.join(" -> "));
                return Err(extended.location.error(cause).into());
            }
            self.add(&base, asker, policy, &chain)?;
        }
        policy.layers.push(layer);
        Ok(())
    }

    /// A stranger's policy must learn nothing of a file that did not come with it.
    fn layer_for(
        &mut self,
        asker: &Path,
        path: &Path,
        policy: &Policy,
    ) -> Result<Arc<Layer>, ReadError> {
        let Ok(target) = path.canonicalize() else {
            return self.layer(path);
        };
        let is_in_force =
            |known: &&Arc<Layer>| policy.layers.iter().any(|it| Arc::ptr_eq(it, known));
        if let Some(layer) = self.layers.get(&target).filter(is_in_force) {
            return Ok(layer.clone());
        }
        let refusal = |place: &str| {
            let cause = format!("this {place}; to use it, name it in {POLICY_VARIABLE}");
            ReadError::whole_file(path, cause)
        };
        if !may_read(&target) {
            return Err(refusal("leads outside the repository, so it is not read"));
        }
        if !is_withheld_from(asker, &target) {
            return self.layer(path);
        }
        // A job may clone the organisation's policy into its checkout.
        let is_hcl = target.extension().is_some_and(|ending| ending == "hcl");
        let layer = is_hcl.then(|| self.layer(path).ok()).flatten();
        layer.ok_or_else(|| refusal("is not tracked by git, and no valid policy in a .hcl file"))
    }

    fn layer(&mut self, path: &Path) -> Result<Arc<Layer>, ReadError> {
        if let Some(layer) = self.layers.get(path) {
            return Ok(layer.clone());
        }
        let source = read_source(path)?;
        self.may_be_final |= source
            .lines()
            .any(|line| line.trim_start().starts_with("final"));
        let file = File::parse(path, source.into())?;
        let layer = Arc::new(read::layer(&file, &self.rule_names)?);
        tracing::debug!(
            policy = layer.name,
            is_final = layer.is_final,
            "read a policy"
        );
        self.layers.insert(path.into(), layer.clone());
        Ok(layer)
    }
}

fn read_source(path: &Path) -> Result<String, ReadError> {
    for (name, source) in BUILTIN_POLICIES {
        if path == Path::new(name) {
            return Ok(source.into());
        }
    }
    let bytes = read_users_own(path).map_err(|error| ReadError::whole_file(path, error))?;
    let (source, _, _) = encoding_rs::UTF_8.decode(&bytes);
    // HCL ends no line at a lone CR, so one comment would hide the whole policy.
    Ok(source.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The file that `name` means in `dir`. A built-in policy's name stands for its path.
fn locate(name: &str, dir: &Path) -> Result<PathBuf, String> {
    if !name.starts_with("builtin:") {
        let path = dir.join(name).canonicalize();
        return path.map_err(|error| format!("cannot read {name}: {error}"));
    }
    let builtin_names = BUILTIN_POLICIES.map(|(name, _)| name);
    if !builtin_names.contains(&name) {
        return Err(text::unknown("policy", name, builtin_names));
    }
    Ok(name.into())
}
