//! A state from before Terraform 0.13 names a provider without a namespace.

use std::collections::BTreeSet;

use super::{Action, Diagnosis, FailureContext};
use crate::model::{Diagnostic, ProviderAddress, Tree};
use crate::schema;
use crate::text::{self, pattern};

pub fn name_in(error: &Diagnostic) -> Option<&str> {
    error.capture(pattern!(r#"refers to the unqualified provider "([\w-]+)""#))
}

/// The address that the code means by a name, or else the one that Terraform would.
pub fn successor(name: &str, tree: Option<&Tree>) -> ProviderAddress {
    let declared = tree
        .into_iter()
        .flat_map(|tree| &tree.nodes)
        .find_map(|node| node.module.entry(name));
    let implied = ProviderAddress::implied(name);
    declared
        .map(|entry| entry.address.clone())
        .or_else(|| schema::moved_to(&implied))
        .unwrap_or(implied)
}

/// Terraform has an error for each provider, and `init` passes only when all are replaced.
pub fn diagnose(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let tree = &context.project.tree;
    let named = ProviderAddress::parse(&format!("-/{}", name_in(error)?), context.project.tool)?;
    let in_state = context
        .state()
        .into_iter()
        .flat_map(|state| &state.resources)
        .map(|resource| &resource.provider);
    // Terraform knows its built-in provider by the old name too.
    let is_legacy =
        |address: &&ProviderAddress| address.namespace == "-" && address.name != "terraform";
    let all: BTreeSet<&ProviderAddress> = in_state.filter(is_legacy).chain([&named]).collect();
    let moves: Vec<_> = all
        .iter()
        .map(|&from| (from.clone(), successor(&from.name, Some(tree))))
        .collect();
    let command = |(from, to): &(ProviderAddress, ProviderAddress)| {
        context.commands.terraform(&[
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
        .about(
            all.first()
                .filter(|_| !tree.requirements.contains_key(&named))?,
        )
        .with_steps(context.around_state_commands(&named, moves.iter().map(command).collect()));
    let cure = moves
        .into_iter()
        .map(|(from, to)| Action::ReplaceProvider { from, to });
    Some(diagnosis.cured_by(cure.chain([Action::Init])))
}
