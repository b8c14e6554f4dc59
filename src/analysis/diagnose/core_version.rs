//! This Terraform is not one that the tree accepts. Its error shows one module at a time.

use super::{Diagnosis, Scene, Step};
use crate::model::Diagnostic;
use crate::text::pattern;
use crate::version::{Constraint, parse_version};

pub fn diagnose(scene: &Scene, error: &Diagnostic) -> Option<Diagnosis> {
    let running = error.capture(pattern!(
        r"does not support (?:Terraform|OpenTofu) (?:version |v)([0-9][\w.+-]*\w)"
    ))?;
    let mut demands = Vec::new();
    for node in &scene.project.tree.nodes {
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
        scene.project.flavor.command(),
    );
    let version = parse_version(running)?;
    let (_, place, _) = demands
        .iter()
        .find(|(.., wanted)| !wanted.admits(&version))?;
    let diagnosis = match all.is_satisfiable() {
        true => Diagnosis::new(
            "core-version",
            format!("this is {tool} {running}, and the tree needs \"{all}\""),
        )
        .then([Step::by_hand(format!(
            "switch to a {tool} that meets \"{all}\""
        ))])
        .or([Step::by_hand(format!(
            "if the code runs on {running}, admit it at {place}"
        ))]),
        false => Diagnosis::new(
            "core-version",
            format!("no version of {tool} can meet every required_version in the tree"),
        )
        .then([Step::by_hand(format!(
            "widen one of them, starting at {place}"
        ))]),
    };
    Some(diagnosis.at(place).noting(
        demands.iter().map(|(node, place, wanted)| {
            format!("{} asks for \"{wanted}\" ({place})", node.name())
        }),
    ))
}
