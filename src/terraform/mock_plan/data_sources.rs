//! Stands in for what a module reads. A mock's own answers are random words and empty lists, which
//! fail as an ARN, a policy or an index.

use std::sync::Arc;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::inputs::text_for;
use crate::config::Module;
use crate::hcl::{File, Item};
use crate::terraform::real_plan::Stage;
use crate::text::pattern;

const REMOTE_STATE: &str = "terraform_remote_state";
/// It is yet to be created, so whatever depends on it is read only during `apply`.
const PENDING: &str = "terraform_data.tfguard_pending";
const ANSWERS: [(&str, &str); 3] = [
    ("aws", include_str!("answers/aws.hcl")),
    ("azurerm", include_str!("answers/azurerm.hcl")),
    ("google", include_str!("answers/google.hcl")),
];
/// These tell where the code runs, which often decides a `count`.
const ALWAYS_ANSWERED: [&str; 6] = [
    "aws_availability_zones",
    "aws_caller_identity",
    "aws_partition",
    "aws_region",
    "azurerm_client_config",
    "google_compute_zones",
];

/// What data sources give in a plan with mocks. Two plans compare only if this is the same in both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataSources {
    /// Any argument takes an unknown value, but `count` and `for_each` do not.
    Unknown,
    MadeUp,
}

/// The body of a provider's `mock_provider` block.
pub(super) fn answers_of(provider_name: &str) -> &'static str {
    let found = ANSWERS.iter().find(|(name, _)| *name == provider_name);
    found.map_or("", |(_, answers)| answers)
}

/// The changes to a file, each a range and its new text, that put off the reading of its data sources.
pub(super) fn deferrals(file: &Arc<File>) -> Vec<(std::ops::Range<usize>, String)> {
    let mut edits = Vec::new();
    for block in file.items().blocks("data") {
        if ALWAYS_ANSWERED.contains(&&*block.label(0)) {
            continue;
        }
        if let Some(list) = block.get("depends_on") {
            let inside = list.location().span.start() + 1;
            edits.push((inside..inside, format!("{PENDING}, ")));
            continue;
        }
        // A block on one line must be opened up at both ends.
        let end = block.whole().span.end() - 1;
        let first = block
            .items()
            .next()
            .map_or(end, |item| item.whole().span.start());
        edits.push((first..first, "\n".into()));
        edits.push((end..end, format!("\ndepends_on = [{PENDING}]\n")));
    }
    edits
}

pub(super) fn add_pending_resource(stage: &mut Stage, module: &Module) -> Result<()> {
    let code = json!({ "resource": { "terraform_data": { "tfguard_pending": {} } } });
    stage.put(
        &module.dir().join("tfguard_pending.tf.json"),
        code.to_string().as_bytes(),
    )
}

pub(super) fn is_stand_in(address: &str) -> bool {
    address.ends_with(PENDING)
}

fn is_remote_state(block: &Item) -> bool {
    block.is("data") && block.label(0) == REMOTE_STATE
}

/// No override file reaches into a `check` block.
pub(super) fn checks_a_remote_state(module: &Module) -> bool {
    module
        .blocks("check")
        .flat_map(Item::items)
        .any(|block| is_remote_state(&block))
}

/// No mock stands in for Terraform's own provider, so each remote state becomes a local file.
pub(super) fn replace_remote_states(
    stage: &mut Stage,
    module: &Module,
    number: usize,
) -> Result<()> {
    let mut overrides = Map::new();
    for block in module.blocks("data").filter(is_remote_state) {
        let name = block.label(1);
        let path = format!("tfguard-{number}-{name}.tfstate");
        let state = json!({ "version": 4, "outputs": outputs_read_from(&name, module) });
        stage.put(path.as_ref(), state.to_string().as_bytes())?;
        let settings =
            json!({ "backend": "local", "workspace": "default", "config": { "path": path } });
        overrides.insert(name.into(), settings);
    }
    if overrides.is_empty() {
        return Ok(());
    }
    // Override files apply in the order of their names.
    let code = json!({ "data": { REMOTE_STATE: overrides } });
    stage.put(
        &module.dir().join("~tfguard_states_override.tf.json"),
        code.to_string().as_bytes(),
    )
}

/// An output for each name that the module reads from a remote state, as a state stores it.
fn outputs_read_from(state_name: &str, module: &Module) -> Map<String, Value> {
    let reading = pattern!(
        r#"data\.terraform_remote_state\.([\w-]+)(?:\[[^\]]*\])?\.outputs(?:\.([\w-]+)|\["([\w-]+)"\])(\[[0-9*c]|\.[0-9*])?"#
    );
    let mut outputs = Map::new();
    for file in &module.files {
        let text = String::from_utf8_lossy(&file.bytes);
        for found in reading
            .captures_iter(&text)
            .filter(|found| &found[1] == state_name)
        {
            let name = found
                .get(2)
                .or(found.get(3))
                .map_or("", |name| name.as_str());
            let is_plural = pattern!(r"[^su]s$").is_match(name);
            let output = match found.get(4).is_some() || is_plural {
                true => {
                    json!({ "type": ["list", "string"], "value": [text_for(name, 1), text_for(name, 2), text_for(name, 3)] })
                }
                false if outputs.contains_key(name) => continue,
                false => json!({ "type": "string", "value": text_for(name, 1) }),
            };
            outputs.insert(name.into(), output);
        }
    }
    outputs
}
