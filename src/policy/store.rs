//! Finds the policy files that govern a folder, and reads each one once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};

use super::layer::{Origin, unknown};
use super::{Layer, Mode, Policy, Setting, Word, read};
use crate::hcl::{File, ReadError, read_bytes};
use crate::model::terragrunt_unit;
use crate::sys::environment;
use crate::text;

pub const POLICY_FILE: &str = ".tfguard.hcl";
const MODE_VARIABLE: &str = "TFGUARD_MODE";
const BUILTIN: [(&str, &str); 2] = [
    (
        "builtin:default",
        include_str!("../../policies/default.hcl"),
    ),
    ("builtin:strict", include_str!("../../policies/strict.hcl")),
];

#[derive(Default)]
pub struct PolicyStore {
    layers: HashMap<PathBuf, Arc<Layer>>,
    by_folder: HashMap<PathBuf, Policy>,
    /// Whether any text that was read has the word `final`, even in a file that is broken.
    pub may_be_final: bool,
}

impl PolicyStore {
    pub fn mode_variable() -> Result<Option<Mode>> {
        let text = environment::variable(MODE_VARIABLE);
        text.map(|text| {
            Mode::parse(&text.to_string_lossy(), MODE_VARIABLE).map_err(|cause| anyhow!(cause))
        })
        .transpose()
    }

    /// `dir` is canonical. A Terragrunt copy is governed as the folder that it was made for.
    pub fn policy_for(&mut self, dir: &Path) -> Result<Policy> {
        let mut policy = self.files_down_to(terragrunt_unit(dir).unwrap_or(dir))?;
        if let Some(value) = Self::mode_variable()? {
            let mode = Some(Setting {
                value,
                origin: Origin::Variable(MODE_VARIABLE),
                reason: None,
            });
            policy.layers.push(Arc::new(Layer {
                name: MODE_VARIABLE.into(),
                mode,
                ..Layer::default()
            }));
        }
        Ok(policy)
    }

    fn files_down_to(&mut self, dir: &Path) -> Result<Policy> {
        if let Some(policy) = self.by_folder.get(dir) {
            return Ok(policy.clone());
        }
        let mut policy = match dir.parent().filter(|_| !dir.join(".git").exists()) {
            Some(parent) => self.files_down_to(parent)?,
            None => self.base()?,
        };
        let path = dir.join(POLICY_FILE);
        if path.symlink_metadata().is_ok() {
            self.add(&path, &mut policy, &mut Vec::new())?;
        }
        self.by_folder.insert(dir.into(), policy.clone());
        Ok(policy)
    }

    pub fn builtin(&mut self) -> Result<Policy> {
        let mut policy = Policy::default();
        self.add(BUILTIN[0].0.as_ref(), &mut policy, &mut Vec::new())?;
        Ok(policy)
    }

    fn base(&mut self) -> Result<Policy> {
        let mut policy = self.builtin()?;
        if let Some(name) = environment::variable("TFGUARD_POLICY") {
            let added = locate(&name.to_string_lossy(), Path::new(""))
                .map_err(|cause| anyhow!("TFGUARD_POLICY: {cause}"));
            // What the organisation's policy would have said is unknown.
            added
                .and_then(|path| self.add(&path, &mut policy, &mut Vec::new()))
                .inspect_err(|_| self.may_be_final = true)?;
        }
        Ok(policy)
    }

    /// Adds what a file extends, then the file. One that is in force already keeps its place.
    fn add(&mut self, path: &Path, policy: &mut Policy, chain: &mut Vec<PathBuf>) -> Result<()> {
        let layer = self.layer(path)?;
        if policy
            .layers
            .iter()
            .any(|earlier| Arc::ptr_eq(earlier, &layer))
        {
            return Ok(());
        }
        chain.push(path.into());
        for (name, location) in &layer.extends {
            let base = locate(name, path.parent().unwrap_or(path))
                .map_err(|cause| location.error(format!("extends: {cause}")))?;
            if chain.contains(&base) {
                let cycle: Vec<String> = chain
                    .iter()
                    .chain([&base])
                    .map(|path| text::path(path))
                    .collect();
                return Err(location
                    .error(format!("extends makes a cycle: {}", cycle.join(" -> ")))
                    .into());
            }
            self.add(&base, policy, chain)?;
        }
        chain.pop();
        policy.layers.push(layer);
        Ok(())
    }

    fn layer(&mut self, path: &Path) -> Result<Arc<Layer>, ReadError> {
        if let Some(layer) = self.layers.get(path) {
            return Ok(layer.clone());
        }
        let source = match BUILTIN.iter().find(|(name, _)| path == Path::new(name)) {
            Some((_, source)) => (*source).to_owned(),
            None => {
                let bytes = read_bytes(path).map_err(|error| ReadError::whole_file(path, error))?;
                // HCL ends no line at a lone CR, so one comment would hide the whole policy.
                encoding_rs::UTF_8
                    .decode(&bytes)
                    .0
                    .replace("\r\n", "\n")
                    .replace('\r', "\n")
            }
        };
        self.may_be_final |= source
            .lines()
            .any(|line| line.trim_start().starts_with("final"));
        let layer = Arc::new(read::layer(&File::parse(path, source.into())?)?);
        self.layers.insert(path.into(), layer.clone());
        Ok(layer)
    }
}

fn locate(name: &str, base: &Path) -> Result<PathBuf, String> {
    let builtin = BUILTIN.map(|(name, _)| name);
    match name.starts_with("builtin:") {
        true if builtin.contains(&name) => Ok(name.into()),
        true => Err(unknown("policy", name, builtin)),
        false => base
            .join(name)
            .canonicalize()
            .map_err(|error| format!("cannot read {name}: {error}")),
    }
}
