//! Reads what `show -json` prints of a saved plan, and what `test -json -verbose` prints of a mocked one.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::instance::Written;
use super::{Action, Instance, Output, Plan, Values, without_keys};

#[derive(Deserialize)]
struct PrintedPlan {
    #[serde(default)]
    resource_changes: Vec<PrintedInstance>,
    #[serde(default)]
    output_changes: BTreeMap<String, PrintedChange>,
    #[serde(default)]
    configuration: Value,
}

#[derive(Deserialize)]
struct PrintedInstance {
    address: String,
    previous_address: Option<String>,
    mode: String,
    r#type: String,
    deposed: Option<String>,
    #[serde(default)]
    provider_name: String,
    change: PrintedChange,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PrintedChange {
    actions: Vec<String>,
    before: Value,
    after: Value,
    after_unknown: Value,
    replace_paths: Vec<Vec<Value>>,
    importing: Option<Value>,
}

impl PrintedChange {
    /// An action of a later Terraform counts as an update, so that it is not passed over.
    fn action(&self) -> Option<Action> {
        let actions: Vec<&str> = self.actions.iter().map(String::as_str).collect();
        match actions[..] {
            [] | ["no-op" | "read" | "open"] => None,
            ["create"] => Some(Action::Create),
            ["delete"] => Some(Action::Delete),
            ["forget"] => Some(Action::Forget),
            [_] => Some(Action::Update),
            _ => Some(Action::Replace),
        }
    }
}

impl Plan {
    /// `None` if it is no plan. The parser's complaint may quote a value, so it is not passed on.
    pub fn parse(json: &[u8]) -> Option<Self> {
        Some(Self::from_printed(serde_json::from_slice(json).ok()?))
    }

    /// Reads the `test_plan` of a mocked run.
    pub fn from_json(json: Value) -> Option<Self> {
        Some(Self::from_printed(serde_json::from_value(json).ok()?))
    }

    fn from_printed(printed: PrintedPlan) -> Self {
        let mut blocks = BTreeMap::new();
        read_blocks(&printed.configuration["root_module"], "", &mut blocks);
        let mut plan = Self::default();
        for instance in printed.resource_changes {
            plan.instances.push(read_instance(instance, &blocks));
        }
        for (name, change) in printed.output_changes {
            let output = Output {
                action: change.action(),
                planned: Values::planned(change.after, &change.after_unknown),
            };
            plan.outputs.insert(name, output);
        }
        plan
    }

    /// The plan as it would be outside a copy whose paths all start with `prefix`.
    pub fn without_path_prefix(mut self, prefix: &str) -> Self {
        for instance in &mut self.instances {
            instance.stored.remove_text(prefix);
            instance.planned.remove_text(prefix);
        }
        for output in self.outputs.values_mut() {
            output.planned.remove_text(prefix);
        }
        self
    }
}

fn read_instance(printed: PrintedInstance, blocks: &BTreeMap<String, Arc<Written>>) -> Instance {
    let written = blocks.get(&without_keys(&printed.address));
    let change = printed.change;
    let names_in = |path: &Vec<Value>| -> Vec<String> {
        path.iter()
            .filter_map(Value::as_str)
            .map(String::from)
            .collect()
    };
    Instance {
        written: written.cloned().unwrap_or_default(),
        previous_address: printed.previous_address.filter(|it| *it != printed.address),
        address: printed.address,
        resource_type: printed.r#type,
        deposed: printed.deposed,
        provider: printed.provider_name,
        is_managed: printed.mode == "managed",
        action: change.action(),
        is_imported: change.importing.is_some(),
        replace_paths: change.replace_paths.iter().map(names_in).collect(),
        stored: Values(change.before),
        planned: Values::planned(change.after, &change.after_unknown),
    }
}

/// Records each resource block of a module and of those that it calls, by its address without keys.
fn read_blocks(module: &Value, prefix: &str, blocks: &mut BTreeMap<String, Arc<Written>>) {
    for resource in module["resources"].as_array().into_iter().flatten() {
        let mut written = Written::default();
        if let Some(expressions) = resource["expressions"].as_object() {
            read_body(expressions, &mut written);
        }
        let address = resource["address"].as_str().unwrap_or_default();
        blocks.insert(format!("{prefix}{address}"), Arc::new(written));
    }
    for (name, call) in module["module_calls"].as_object().into_iter().flatten() {
        read_blocks(&call["module"], &format!("{prefix}module.{name}."), blocks);
    }
}

fn read_body(body: &Map<String, Value>, written: &mut Written) {
    for (name, content) in body {
        let bodies: Vec<&Map<String, Value>> = match content {
            Value::Array(blocks) => blocks.iter().filter_map(Value::as_object).collect(),
            Value::Object(block) if !is_expression(block) => vec![block],
            _ => {
                written.arguments.insert(name.clone());
                continue;
            }
        };
        let inner = written.blocks.entry(name.clone()).or_default();
        for body in bodies {
            read_body(body, inner);
        }
    }
}

fn is_expression(object: &Map<String, Value>) -> bool {
    object
        .keys()
        .all(|key| key == "constant_value" || key == "references")
}
