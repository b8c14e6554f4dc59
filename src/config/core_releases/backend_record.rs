//! Compares a `backend` block with what the last `init` recorded of it.

use std::path::Path;

use serde_json::{Map, Value as Json};

use super::Feature;
use crate::hcl::{Item, Value, read_bytes};

/// The arguments of the s3 backend that went into `assume_role`, each with its name there.
pub const ROLE_ARGUMENTS: [(&str, &str); 8] = [
    ("role_arn", "role_arn"),
    ("session_name", "session_name"),
    ("external_id", "external_id"),
    ("assume_role_duration_seconds", "duration"),
    ("assume_role_policy", "policy"),
    ("assume_role_policy_arns", "policy_arns"),
    ("assume_role_tags", "tags"),
    ("assume_role_transitive_tag_keys", "transitive_tag_keys"),
];

pub struct BackendRecord {
    kind: String,
    /// Every argument that the release knew, also those that were not set.
    arguments: Map<String, Json>,
}

/// Constants as text, sets in order, and nothing that is null. `None` if nothing is left.
fn comparable(value: &Json) -> Option<Json> {
    Some(match value {
        Json::Null => return None,
        Json::String(text) => text.trim().into(),
        Json::Bool(_) | Json::Number(_) => value.to_string().into(),
        Json::Array(elements) => {
            let mut elements: Vec<Json> = elements.iter().filter_map(comparable).collect();
            elements.sort_by_key(Json::to_string);
            elements.into()
        }
        Json::Object(members) => {
            let set = |(key, value): (&String, &Json)| Some((key.clone(), comparable(value)?));
            Json::Object(members.iter().filter_map(set).collect())
        }
    })
}

/// `None` for an expression that is no constant.
fn as_json(value: Value) -> Option<Json> {
    if value.bytes() == b"null" {
        return Some(Json::Null);
    }
    if let Some(members) = value.members() {
        let member = |(key, value): (Value, Value)| Some((key.key().into_owned(), as_json(value)?));
        let members: Option<Map<_, _>> = members.into_iter().map(member).collect();
        return members.map(Json::Object);
    }
    if let Some(elements) = value.elements() {
        return elements.into_iter().map(as_json).collect();
    }
    value.parse().ok()?.constant().map(Json::String)
}

/// The settings with the role in its newer form.
fn with_nested_role(mut settings: Map<String, Json>) -> Option<Json> {
    let mut role = Map::new();
    for (flat, nested) in ROLE_ARGUMENTS {
        let Some(mut value) = settings.remove(flat).as_ref().and_then(comparable) else {
            continue;
        };
        if nested == "duration" {
            value = format!("{}s", value.as_str()?).into();
        }
        role.insert(nested.into(), value);
    }
    if role.contains_key("role_arn") && settings.get("assume_role").is_none_or(Json::is_null) {
        settings.insert("assume_role".into(), role.into());
    }
    comparable(&settings.into())
}

impl BackendRecord {
    pub fn read(data_dir: &Path) -> Option<Self> {
        let bytes = read_bytes(&data_dir.join("terraform.tfstate")).ok()?;
        let record: Json = serde_json::from_slice(&bytes).ok()?;
        Some(Self {
            kind: record["backend"]["type"].as_str()?.into(),
            arguments: record["backend"]["config"].as_object()?.clone(),
        })
    }

    /// The arguments, set or not, that the recording release knew and that some release lacks.
    pub fn features(&self) -> impl Iterator<Item = &'static Feature> {
        let names = self.arguments.keys();
        names.filter_map(|name| Feature::named(&format!("backend.{}.{name}", self.kind)))
    }

    /// Whether the block alone gives every recorded setting, and no other. Then setting the backend
    /// up afresh leads to the same state, by the same role.
    pub fn is_all_in(&self, block: Item) -> bool {
        let setting = |item: Item| Some((item.name().into_owned(), as_json(item.value())?));
        let written: Option<Map<_, _>> = block.items().map(setting).collect();
        let written = written.and_then(with_nested_role);
        block.label(0) == self.kind
            && written.is_some()
            && written == with_nested_role(self.arguments.clone())
    }
}
