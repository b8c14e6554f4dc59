//! What a Terragrunt file says, and how it merges with the files that it includes.

use std::collections::BTreeMap;

use crate::hcl::Location;
use crate::hcl::eval::{Members, Value};

/// What `read_terragrunt_config` gives besides the parts that are read here.
const OTHER_SETTINGS: [&str; 19] = [
    "catalog",
    "dependencies",
    "dependency",
    "download_dir",
    "engine",
    "errors",
    "exclude",
    "feature",
    "iam_assume_role_duration",
    "iam_assume_role_session_name",
    "iam_role",
    "iam_web_identity_token",
    "prevent_destroy",
    "retryable_errors",
    "stack",
    "terraform_binary",
    "terraform_version_constraint",
    "terragrunt_version_constraint",
    "unit",
];
const OTHER_TERRAFORM_SETTINGS: [&str; 8] = [
    "after_hook",
    "before_hook",
    "copy_terraform_lock_file",
    "error_hook",
    "exclude_from_copy",
    "extra_arguments",
    "include_in_copy",
    "version",
];

/// A value with the place of its expression.
#[derive(Clone, Debug)]
pub struct Setting {
    pub value: Value,
    pub location: Location,
}

/// The parts of a file that tfguard needs, with those of its includes merged in.
#[derive(Default)]
pub(super) struct Config {
    pub source: Option<Setting>,
    /// The `version` beside a `tfr://` source.
    pub source_version: Option<Setting>,
    pub exclude_from_copy: Vec<Setting>,
    /// By name. Each is located at its `contents`.
    pub generate: BTreeMap<String, Setting>,
    pub remote_state: Option<Setting>,
    pub version_constraint: Option<Setting>,
    /// The `config_path` of each `dependency`, by its label.
    pub dependencies: BTreeMap<String, Value>,
    pub locals: Members,
    pub inputs: Option<Value>,
}

impl Config {
    /// What `read_terragrunt_config` and an exposed include give.
    pub fn as_value(&self) -> Value {
        let value_of = |setting: &Option<Setting>| match setting {
            Some(setting) => setting.value.clone(),
            None => Value::Null,
        };
        let unknown = |name: &str| (name.to_owned(), Value::Unknown);
        let generate = self.generate.iter();
        let generate = generate.map(|(name, setting)| (name.clone(), setting.value.clone()));
        let mut terraform = Members::from(OTHER_TERRAFORM_SETTINGS.map(unknown));
        terraform.insert("source".into(), value_of(&self.source));
        let mut all = Members::from(OTHER_SETTINGS.map(unknown));
        all.extend([
            ("locals".into(), Value::object(self.locals.clone())),
            (
                "inputs".into(),
                self.inputs.clone().unwrap_or(Value::Unknown),
            ),
            ("generate".into(), Value::object(generate)),
            ("remote_state".into(), value_of(&self.remote_state)),
            ("terraform".into(), Value::object(terraform)),
        ]);
        Value::object(all)
    }

    /// Takes from an included file what this one does not say itself.
    pub fn inherit(&mut self, included: Config, is_deep: bool) {
        self.source = self.source.take().or(included.source);
        self.source_version = self.source_version.take().or(included.source_version);
        self.remote_state = self.remote_state.take().or(included.remote_state);
        self.version_constraint = self
            .version_constraint
            .take()
            .or(included.version_constraint);
        if is_deep || self.exclude_from_copy.is_empty() {
            self.exclude_from_copy.extend(included.exclude_from_copy);
        }
        for (name, block) in included.generate {
            self.generate.entry(name).or_insert(block);
        }
        for (label, path) in included.dependencies {
            self.dependencies.entry(label).or_insert(path);
        }
        self.inputs = match (included.inputs, self.inputs.take()) {
            (Some(earlier), Some(later)) if is_deep => Some(merged_deeply(&earlier, &later)),
            (Some(earlier), Some(later)) => Some(merged(&earlier, &later)),
            (earlier, later) => later.or(earlier),
        };
    }
}

fn merged(earlier: &Value, later: &Value) -> Value {
    match (earlier.members(), later.members()) {
        (Some(earlier), Some(later)) => {
            Value::object(earlier.clone().into_iter().chain(later.clone()))
        }
        _ => Value::Unknown,
    }
}

fn merged_deeply(earlier: &Value, later: &Value) -> Value {
    use Value::{Bool, List, Number, Object, Text};
    match (earlier, later) {
        (Object(earlier), Object(later)) => {
            let mut members = Members::clone(earlier);
            for (name, value) in later.iter() {
                let inherited = members.get(name);
                let value = inherited.map_or(value.clone(), |it| merged_deeply(it, value));
                members.insert(name.clone(), value);
            }
            Value::object(members)
        }
        (List(earlier), List(later)) => Value::list(earlier.iter().chain(later.iter()).cloned()),
        (_, Text(_) | Number(_) | Bool(_)) => later.clone(),
        _ => Value::Unknown,
    }
}
