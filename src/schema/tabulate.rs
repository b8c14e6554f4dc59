//! Turns schemas into a table. The built-in tables and the cached ones both come from here.

use std::collections::{BTreeMap, BTreeSet};

use super::table::{INDEXED_LIST, READ_MARK, REQUIRED_LIST};
use super::{Difference, Schema, Shape, SyntaxForm, differences};
use crate::version::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A real build printed it.
    Measured,
    /// It is the release before it, with the changes that an upgrade guide lists.
    Read,
}

pub struct Column {
    pub version: Version,
    pub origin: Origin,
    pub schema: Schema,
}

/// The text that `docs/contributing.md` describes. The columns come oldest first.
pub fn tabulate(columns: &[Column]) -> String {
    let schemas: Vec<&Schema> = columns.iter().map(|column| &column.schema).collect();
    let mut lines: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for difference in differences(&schemas) {
        for (key, name) in list_entries(&difference) {
            lines.entry(key).or_default().push(name.to_owned());
        }
        let cells = difference.shapes.iter().map(Shape::to_string).collect();
        lines.insert(difference.key, cells);
    }
    lines.extend(state_lines(&schemas));

    let headings: Vec<String> = columns.iter().map(heading).collect();
    let mut text = format!("releases\t{}\n", headings.join(" "));
    for (key, cells) in lines {
        text += &format!("{key}\t{}\n", cells.join(" "));
    }
    text
}

fn heading(column: &Column) -> String {
    match column.origin {
        Origin::Measured => column.version.to_string(),
        Origin::Read => format!("{}{READ_MARK}", column.version),
    }
}

/// Code can break on a name that its block does not mention, so the block lists such names.
fn list_entries(difference: &Difference) -> Vec<(String, &str)> {
    let Some((parent, name)) = difference.key.rsplit_once('.') else {
        return Vec::new();
    };
    let shapes = &difference.shapes;
    let some_accept = |form| shapes.iter().any(|shape| shape.accepts(form));
    let some_have_it_but_reject = |form| {
        shapes
            .iter()
            .any(|shape| *shape != Shape::Absent && shape.rejects(form))
    };
    let mut entries = Vec::new();
    // A provider takes its required settings from the environment, or asks for them.
    if parent != super::PROVIDER_KEY
        && some_accept(SyntaxForm::Omitted)
        && some_have_it_but_reject(SyntaxForm::Omitted)
    {
        entries.push((format!("{parent}{REQUIRED_LIST}"), name));
    }
    if super::is_type_key(parent)
        && some_accept(SyntaxForm::Indexed)
        && some_have_it_but_reject(SyntaxForm::Indexed)
    {
        entries.push((format!("{parent}{INDEXED_LIST}"), name));
    }
    entries
}

/// The resource types whose state changed its format.
fn state_lines(schemas: &[&Schema]) -> Vec<(String, Vec<String>)> {
    let keys: BTreeSet<&String> = schemas
        .iter()
        .flat_map(|schema| schema.types.keys())
        .collect();
    let mut lines = Vec::new();
    for key in keys {
        let Some(resource_type) = key.strip_prefix("resource.") else {
            continue;
        };
        let formats: Vec<Option<u64>> = schemas
            .iter()
            .map(|schema| Some(schema.types.get(key)?.version))
            .collect();
        let distinct: BTreeSet<&u64> = formats.iter().flatten().collect();
        if distinct.len() > 1 {
            let cell = |format: &Option<u64>| format.map_or("-".into(), |it| it.to_string());
            let cells = formats.iter().map(cell).collect();
            lines.push((format!("state.{resource_type}"), cells));
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::{Column, Origin, Schema, Version, tabulate};

    /// The lines below the heading, for releases that each have the one resource type `t`.
    fn lines(blocks: &[Value]) -> Vec<String> {
        let column = |(major, block): (u64, &Value)| {
            let types = json!({ "t": { "version": block["format"].as_u64().unwrap_or(0), "block": block } });
            let printed = json!({ "provider_schemas": { "p": { "resource_schemas": types } } });
            let mut schemas = Schema::parse_all(printed.to_string().as_bytes()).unwrap();
            Column {
                version: Version::new(major, 0, 0),
                origin: Origin::Measured,
                schema: schemas.remove("p").unwrap(),
            }
        };
        let columns: Vec<Column> = (1..).zip(blocks).map(column).collect();
        let text = tabulate(&columns);
        text.lines().skip(1).map(String::from).collect()
    }

    fn with(attribute: Value) -> Value {
        json!({ "attributes": { "x": attribute } })
    }

    #[test]
    fn each_kind_of_attribute_has_its_cell() {
        let objects = json!(["set", ["object", { "name": "string" }]]);
        let releases = [
            with(json!({ "type": "string", "optional": true, "computed": true })),
            with(json!({ "type": ["map", "string"], "optional": true })),
            with(json!({ "type": objects, "optional": true })),
            with(json!({ "type": objects, "computed": true })),
            with(json!({ "nested_type": { "nesting_mode": "set" }, "optional": true })),
            with(json!({ "type": ["tuple", ["string"]], "optional": true })),
        ];
        assert_eq!(lines(&releases), ["resource.t.x\ta am xs rs as a"]);
    }

    #[test]
    fn a_block_lists_what_became_required_or_a_set() {
        let releases = [
            with(json!({ "type": ["list", "string"], "optional": true })),
            with(json!({ "type": ["set", "string"], "required": true })),
        ];
        let expected = ["resource.t!\tx", "resource.t#\tx", "resource.t.x\tal As"];
        assert_eq!(lines(&releases), expected);
    }

    #[test]
    fn names_in_a_block_are_unknown_once_it_is_an_argument() {
        let string = json!({ "type": "string", "optional": true });
        let nested = |block: Value| json!({ "block_types": { "x": { "nesting_mode": "single", "block": block } } });
        let releases = [
            nested(json!({})),
            nested(with(string.clone())),
            with(string),
        ];
        let expected = ["resource.t.x\tb b a", "resource.t.x.x\t- a ?"];
        assert_eq!(lines(&releases), expected);
    }

    #[test]
    fn a_new_output_and_the_id_are_left_out_but_a_new_state_format_is_not() {
        let output = json!({ "type": "string", "computed": true });
        let releases = [
            json!({ "attributes": { "id": { "type": "string", "optional": true } } }),
            json!({ "format": 2, "attributes": { "id": output, "x": output } }),
        ];
        assert_eq!(lines(&releases), ["state.t\t0 2"]);
    }
}
