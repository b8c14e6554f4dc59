//! A state from before Terraform 0.13 names a provider without a namespace.

use super::{Action, Diagnosis, Scene};
use crate::catalog;
use crate::terraform::Diagnostic;
use crate::text::pattern;
use crate::workspace::Address;

pub fn name_in(error: &Diagnostic) -> Option<&str> {
    error.capture(pattern!(r#"refers to the unqualified provider "([\w-]+)""#))
}

pub fn diagnose(scene: &Scene, error: &Diagnostic) -> Option<Diagnosis> {
    let (name, tree) = (name_in(error)?, &scene.project.tree);
    let from =
        Address::parse(&format!("-/{name}"), scene.project.flavor).filter(|from| !tree.needs.contains_key(from))?;
    let declared = tree.nodes.iter().find_map(|node| node.module.entry(name)).map(|entry| entry.address.clone());
    let to = declared.or_else(|| catalog::moved_to(&Address::implied(name))).unwrap_or_else(|| Address::implied(name));
    let command = scene.commands.terraform(&["state", "replace-provider", "--", &from.to_string(), &to.to_string()]);
    let cause = format!("the state is from before Terraform 0.13, and names the provider {name} without a namespace");
    let diagnosis =
        Diagnosis::new("legacy-address", cause).about(&from).then(scene.around_state_commands(&from, vec![command]));
    Some(diagnosis.cured_by([Action::ReplaceProvider { from, to }, Action::Init]))
}
