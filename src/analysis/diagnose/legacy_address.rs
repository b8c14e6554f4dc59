//! A state from before Terraform 0.13 names a provider without a namespace.

use std::collections::BTreeSet;

use super::{Action, Diagnosis, Scene};
use crate::model::{Address, Diagnostic, Tree};
use crate::schema;
use crate::text::{self, pattern};

pub fn name_in(error: &Diagnostic) -> Option<&str> {
    error.capture(pattern!(r#"refers to the unqualified provider "([\w-]+)""#))
}

/// The address that the code means by a name, or else the one that Terraform would.
pub fn successor(name: &str, tree: Option<&Tree>) -> Address {
    let declared = tree
        .into_iter()
        .flat_map(|tree| &tree.nodes)
        .find_map(|node| node.module.entry(name));
    let implied = Address::implied(name);
    declared
        .map(|entry| entry.address.clone())
        .or_else(|| schema::moved_to(&implied))
        .unwrap_or(implied)
}

/// Terraform has an error for each provider, and `init` passes only when all are replaced.
pub fn diagnose(scene: &Scene, error: &Diagnostic) -> Option<Diagnosis> {
    let tree = &scene.project.tree;
    let named = Address::parse(&format!("-/{}", name_in(error)?), scene.project.flavor)?;
    let in_state = scene
        .state()
        .into_iter()
        .flat_map(|state| &state.resources)
        .map(|resource| &resource.provider);
    // Terraform knows its built-in provider by the old name too.
    let is_legacy = |address: &&Address| address.namespace == "-" && address.name != "terraform";
    let all: BTreeSet<&Address> = in_state.filter(is_legacy).chain([&named]).collect();
    let moves: Vec<_> = all
        .iter()
        .map(|&from| (from.clone(), successor(&from.name, Some(tree))))
        .collect();
    let command = |(from, to): &(Address, Address)| {
        scene.commands.terraform(&[
            "state",
            "replace-provider",
            "--",
            &from.to_string(),
            &to.to_string(),
        ])
    };
    let names = text::list(all.iter().map(|address| &address.name));
    let cause =
        format!("the state is from before Terraform 0.13, and names {names} without a namespace");
    let diagnosis = Diagnosis::new("legacy-address", cause)
        .about(all.first().filter(|_| !tree.needs.contains_key(&named))?)
        .then(scene.around_state_commands(&named, moves.iter().map(command).collect()));
    let cure = moves
        .into_iter()
        .map(|(from, to)| Action::ReplaceProvider { from, to });
    Some(diagnosis.cured_by(cure.chain([Action::Init])))
}
