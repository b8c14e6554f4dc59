//! Compares what two releases are asked to plan. It gives paths and never a value, as plans hold secrets.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use super::Migration;
use crate::config::Tool;
use crate::plan::{Instance, Plan};
use crate::schema::{Field, Fields, Nesting, Operation, Syntax};

/// For each address and path of names: the values there, in a form that does not depend on the release.
type Values = BTreeMap<String, Vec<String>>;

type ByAddress<'a> = BTreeMap<&'a str, &'a Instance>;

impl Migration {
    /// The paths whose values differ. Mocks make up values at random, so a path that differs
    /// between two plans of the same code is left out.
    pub fn differences(&self, old: &[Plan], new: &[Plan]) -> Vec<String> {
        let mut random = BTreeSet::new();
        let of_old: ByAddress = old[0]
            .instances
            .iter()
            .map(|it| (&*it.address, it))
            .collect();
        let [old, new] = [(old, Side::Old), (new, Side::New)].map(|(plans, side)| {
            let first = self.values(&plans[0], side, &of_old);
            for again in &plans[1..] {
                random.extend(unequal(&first, &self.values(again, side, &of_old)));
            }
            first
        });
        let differing = unequal(&old, &new);
        let holds_another = |path: &String| {
            let inside = format!("{path}.");
            differing
                .iter()
                .any(|other| other.starts_with(&inside) && !random.contains(other))
        };
        let paths = differing.difference(&random);
        paths.filter(|path| !holds_another(path)).cloned().collect()
    }

    fn values(&self, plan: &Plan, side: Side, of_old: &ByAddress) -> Values {
        let mut values = Values::new();
        for instance in &plan.instances {
            let kind = if instance.is_managed {
                "resource"
            } else {
                "data"
            };
            let type_key = format!("{kind}.{}", instance.resource_type);
            let mut after = instance.planned.expose();
            // What the old release leaves open, the new one may know.
            let open = match of_old.get(&*instance.address) {
                Some(old) => old.planned.unknown_paths(),
                None if self.splits_off(&instance.resource_type) => continue,
                None => Vec::new(),
            };
            open.iter().for_each(|path| remove(&mut after, path));
            self.apply_recipes(&type_key, &mut after, side);
            // A renamed value may have come to such a path, which the new plan now lacks.
            open.iter().for_each(|path| remove(&mut after, path));
            let old = self.old.as_ref().and_then(|old| old.fields_of(&type_key));
            let schemas = [old, self.new.fields_of(&type_key)];
            values.insert(instance.address.clone(), Vec::new());
            for (name, value) in after.as_object().into_iter().flatten() {
                collect(
                    &instance.address,
                    name,
                    value,
                    schemas,
                    self.tool,
                    &mut values,
                );
            }
        }
        values
    }

    fn splits_off(&self, resource_type: &str) -> bool {
        let mut operations = self.recipes.iter().map(|recipe| &recipe.operation);
        operations.any(|it| matches!(it, Operation::Split(split) if split.into == resource_type))
    }

    /// Renames are followed. What a recipe computes or deletes has no equal on the other side.
    fn apply_recipes(&self, type_key: &str, after: &mut Value, side: Side) {
        for (index, recipe) in self.recipes.iter().enumerate() {
            if recipe.type_key != type_key {
                continue;
            }
            for path in recipe.changed_paths() {
                remove(after, &path);
                // The new plan has it where later recipes have moved it.
                if let Some(moved) = recipe.moved(path, &self.recipes[index + 1..]) {
                    remove(after, &moved);
                }
            }
            if side == Side::Old
                && let Some((name, parents)) = recipe.path.split_last()
            {
                for parent in objects_at(after, parents) {
                    follow(&recipe.operation, name, parent);
                }
            }
        }
    }
}

/// Puts a value of the old plan where the new release has it.
fn follow(operation: &Operation, name: &str, parent: &mut Map<String, Value>) {
    match operation {
        Operation::Rename { to } => {
            if let Some(value) = parent.remove(name).filter(|value| !is_empty(value)) {
                put(parent, to, value);
            }
        }
        Operation::Unwrap => {
            let mut block = parent.remove(name).unwrap_or_default();
            for members in objects_at(&mut block, &[]) {
                members.retain(|_, value| !is_empty(value));
                parent.append(members);
            }
        }
        _ => {}
    }
}

fn remove(value: &mut Value, path: &[String]) {
    if let Some((name, parents)) = path.split_last() {
        for parent in objects_at(value, parents) {
            parent.remove(name);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Old,
    New,
}

fn unequal(first: &Values, second: &Values) -> BTreeSet<String> {
    let paths = first.keys().chain(second.keys());
    let differing = paths.filter(|path| first.get(*path) != second.get(*path));
    differing.cloned().collect()
}

fn objects_at<'a>(value: &'a mut Value, path: &[String]) -> Vec<&'a mut Map<String, Value>> {
    match (value, path) {
        (Value::Array(elements), _) => {
            let elements = elements.iter_mut();
            elements
                .flat_map(|element| objects_at(element, path))
                .collect()
        }
        (Value::Object(object), []) => vec![object],
        (Value::Object(object), [name, rest @ ..]) => match object.get_mut(name) {
            Some(inner) => objects_at(inner, rest),
            None => Vec::new(),
        },
        _ => Vec::new(),
    }
}

fn put(object: &mut Map<String, Value>, path: &[String], value: Value) {
    let [name, rest @ ..] = path else { return };
    let slot = object.entry(name).or_insert(Value::Null);
    if rest.is_empty() {
        *slot = value;
        return;
    }
    if is_empty(slot) {
        *slot = Map::new().into();
    }
    for inner in objects_at(slot, &[]) {
        put(inner, rest, value.clone());
    }
}

/// Null, `""`, `[]` and a missing key all say nothing, and a mock leaves null what it does not know.
fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(elements) => elements.iter().all(is_empty),
        Value::Object(object) => object.values().all(is_empty),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// A mock fills in what a provider computes, and the releases differ in what that is. Terraform's
/// strings are random, which a second plan shows, but OpenTofu's are the same each time.
fn may_be_made_up(value: &Value, fields: [Option<Field>; 2], tool: Tool) -> bool {
    let looks_made_up = *value == false || *value == 0 || tool == Tool::Tofu && value.is_string();
    let mut fields = fields.into_iter().flatten();
    fields.any(|field| field.syntax == Syntax::ReadOnly || field.is_computed && looks_made_up)
}

/// Records one attribute and all inside it, and returns its text. A list of one equals its element,
/// a number or bool equals its text, and what either release holds as a set has no order.
fn collect(
    parent: &str,
    name: &str,
    value: &Value,
    schemas: [Option<Fields>; 2],
    tool: Tool,
    values: &mut Values,
) -> Option<String> {
    if is_empty(value) {
        return None;
    }
    let fields = schemas.map(|fields| fields?.get(name));
    if may_be_made_up(value, fields, tool) {
        return None;
    }
    let inner = fields.map(|field| field?.fields);
    let path = format!("{parent}.{name}");
    let elements = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    let mut texts = Vec::new();
    for element in elements.iter().filter(|element| !is_empty(element)) {
        texts.push(match element {
            Value::String(text) => text.clone(),
            // The keys of a map are values too, so only a schema's names go into a path.
            Value::Object(object) if inner.iter().any(Option::is_some) => {
                let mut members = BTreeMap::new();
                for (name, value) in object {
                    members.extend(
                        collect(&path, name, value, inner, tool, values).map(|it| (name, it)),
                    );
                }
                format!("{members:?}")
            }
            other => other.to_string(),
        });
    }
    let is_set = |field: &Option<_>| {
        matches!(
            field,
            Some(Field {
                nesting: Nesting::Set,
                ..
            })
        )
    };
    if schemas[0].is_none() || fields.iter().any(is_set) {
        texts.sort();
    }
    let text = format!("{texts:?}");
    let at_path = values.entry(path).or_default();
    at_path.push(text.clone());
    at_path.sort();
    Some(text)
}
