//! Replaces what a release of Terraform removed, where that takes no judgement.

use super::role;
use crate::config::core_releases::{FeatureUse, ROLE_ARGUMENTS, remote_state_arguments};
use crate::edit::{Edit, Fix};
use crate::hcl::{Item, Location, Value};
use crate::rewrite::generated::at_source;

/// All uses that one edit replaces give the same fix.
pub fn replacement(used: &FeatureUse) -> Option<Fix> {
    let FeatureUse { feature, location } = used;
    let word = feature.word();
    let is_of_the_role = feature.name.starts_with("backend.s3.")
        && ROLE_ARGUMENTS.iter().any(|(flat, _)| *flat == word);
    let (edits, summary) = if is_of_the_role {
        let edits = role_edits(location)?;
        let summary = format!("rewrote the backend's role at {}", edits[0].location);
        (edits, summary)
    } else if feature.name.starts_with("experiment.") {
        let summary = format!("deleted {feature} at {location}");
        (at_source(without_experiment(location)?)?, summary)
    } else {
        let argument = item_at(location).filter(|item| item.is(word))?;
        let (edit, done) = argument_edit(feature.name, argument)?;
        (
            at_source(vec![edit])?,
            format!("{done} {feature} at {location}"),
        )
    };
    // A changed backend takes another `init`, and the new form needs a later release.
    Some(Fix::changing_plans(summary, edits))
}

/// The innermost item that a location lies in.
fn item_at(location: &Location) -> Option<Item<'_>> {
    let block = location.file.top_level_item_at(location.span.start())?;
    let around = block.descendants();
    around
        .filter(|item| item.whole().span.contains(location.span))
        .last()
}

fn role_edits(location: &Location) -> Option<Vec<Edit>> {
    let block = location.file.top_level_item_at(location.span.start())?;
    if !block.is("terraform") {
        return at_source(role::nested(&remote_state_arguments(block))?);
    }
    let backend = block.items().blocks("backend").last()?;
    let argument = |item: Item<'_>| (item.head().span, item.value().span);
    let at = |span| Value::new(&location.file, span);
    let spans = backend.items().map(argument);
    let arguments: Vec<_> = spans.map(|(name, value)| (at(name), at(value))).collect();
    at_source(role::nested(&arguments)?)
}

fn without_experiment(location: &Location) -> Option<Vec<Edit>> {
    let attribute = item_at(location)?;
    let mut others = attribute.value().elements()?;
    others.retain(|element| element.span != location.span);
    if others.is_empty() && !attribute.file.is_json {
        return Some(vec![Edit::remove(attribute)?]);
    }
    let others: Vec<_> = others.iter().map(|element| element.source()).collect();
    let list = format!("[{}]", others.join(", "));
    Some(vec![Edit::replace(attribute.value().location(), list)])
}

fn argument_edit(feature: &str, argument: Item) -> Option<(Edit, &'static str)> {
    let has_no_effect = match feature {
        "backend.s3.skip_get_ec2_platforms" | "backend.azurerm.use_microsoft_graph" => true,
        "backend.s3.use_legacy_workflow" => argument.value().boolean() == Some(false),
        _ => false,
    };
    if has_no_effect {
        return Some((Edit::remove(argument)?, "deleted"));
    }
    let new_name = match feature {
        "backend.s3.lock_table" => "dynamodb_table",
        _ => feature.strip_prefix("backend.azurerm.arm_")?,
    };
    let head = argument.head();
    let written = argument.file.word(head.span);
    let text = written.replace(&*argument.name(), new_name);
    Some((Edit::replace(head, text), "renamed"))
}
