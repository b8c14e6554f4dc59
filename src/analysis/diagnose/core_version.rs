//! This Terraform is not one that the tree accepts. Its error shows one module at a time.

use super::{Diagnosis, FailureContext, Step};
use crate::model::Diagnostic;
use crate::text::pattern;
use crate::version::{Constraint, parse_version};

pub fn diagnose(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let running = error.capture(pattern!(
        r"does not support (?:Terraform|OpenTofu) (?:version |v)([0-9][\w.+-]*\w)"
    ))?;
    let mut demands = Vec::new();
    for node in &context.project.tree.nodes {
        for setting in node
            .module
            .settings()
            .filter(|setting| setting.is("required_version"))
        {
            demands.push((
                node,
                setting.head(),
                Constraint::parse_loosely(&setting.value().string()?)?,
            ));
        }
    }
    let (all, tool) = (
        Constraint::all_of(demands.iter().map(|(.., wanted)| wanted)),
        context.project.tool.command(),
    );
    let version = parse_version(running)?;
    let (_, location, _) = demands
        .iter()
        .find(|(.., wanted)| !wanted.allows(&version))?;
    let diagnosis = match all.is_satisfiable() {
        true => Diagnosis::new(
            "core-version",
            format!("this is {tool} {running}, and the tree needs \"{all}\""),
        )
        .with_steps([Step::by_hand(format!(
            "switch to a {tool} that meets \"{all}\""
        ))])
        .with_alternative([Step::by_hand(format!(
            "if the code runs on {running}, allow it at {location}"
        ))]),
        false => Diagnosis::new(
            "core-version",
            format!("no version of {tool} can meet every required_version in the tree"),
        )
        .with_steps([Step::by_hand(format!(
            "widen one of them, starting at {location}"
        ))]),
    };
    Some(
        diagnosis
            .at(location)
            .with_notes(demands.iter().map(|(node, location, wanted)| {
                format!("{} asks for \"{wanted}\" ({location})", node.name())
            })),
    )
}
