//! The lock file cannot be read. Deleting it would pass, and move every provider.

use super::{Action, Diagnosis, Scene, Step};
use crate::edit::{Edit, Fix};
use crate::hcl::{File, Item, read_bytes};
use crate::model::{Diagnostic, LOCK_FILE};
use crate::text::{self, pattern};

pub fn is_about_lock(error: &Diagnostic) -> bool {
    error.says("read dependency lock file")
        || error
            .location
            .as_ref()
            .is_some_and(|(file, _)| file.ends_with(LOCK_FILE))
}

pub fn diagnose(scene: &Scene, error: &Diagnostic) -> Option<Diagnosis> {
    if !is_about_lock(error) {
        return None;
    }
    merge_markers(scene)
        .or_else(|| duplicate(scene))
        .or_else(|| spelling(scene, error))
        .or_else(|| {
            let fault = scene.project.lock_error.as_ref()?;
            let step = Step::by_hand("mend that line, or restore the file from version control");
            Some(
                Diagnosis::new(
                    "malformed-lock",
                    format!("the lock file is damaged: {fault}"),
                )
                .then([step, scene.commands.init()]),
            )
        })
}

fn merge_markers(scene: &Scene) -> Option<Diagnosis> {
    let path = scene.project.lock_path();
    let file = std::sync::Arc::new(File::unparsed(&path, read_bytes(&path).ok()?));
    let line = file
        .bytes
        .split(|&byte| byte == b'\n')
        .position(|line| line.starts_with(b"<<<<<<<"))?;
    let place = file.place(file.line_span(line + 1));
    let step = Step::by_hand(
        "for each provider in conflict, keep the version and the hashes of one side, and delete the markers",
    );
    Some(
        Diagnosis::new(
            "lock-merge-conflict",
            format!("{place} holds an unresolved merge conflict"),
        )
        .at(&place)
        .then([step, scene.commands.init()]),
    )
}

fn duplicate(scene: &Scene) -> Option<Diagnosis> {
    let mut seen = std::collections::HashMap::new();
    let mut blocks = scene.project.lock.as_ref()?.file.items();
    let (first, second) =
        blocks.find_map(|block| Some((seen.insert(block.label(0), block)?, block)))?;
    let cause = format!(
        "the lock file lists {} twice, at {} and {}",
        first.label(0),
        first.head(),
        second.head()
    );
    Some(
        Diagnosis::new("malformed-lock", cause)
            .at(&second.head())
            .then([
                Step::by_hand("delete one of the blocks"),
                scene.commands.init(),
            ]),
    )
}

fn spelling(scene: &Scene, error: &Diagnostic) -> Option<Diagnosis> {
    let key = if error.says("recorded version constraints") {
        "constraints"
    } else {
        error.says("selected version number").then_some("version")?
    };
    let block: Item = scene
        .project
        .locked(scene.providers_in(error).first()?)?
        .item();
    let attribute = block.items().attribute(key)?;
    let place = attribute.value().place();
    let (step, edit) = match error
        .capture(pattern!(r#"normalized form: "([^"]*)""#))
        .map(text::hcl_string)
    {
        Some(normal) => (
            format!("at {place}, write {key} = {normal}"),
            Edit::replace(place.clone(), normal),
        ),
        None => (
            format!("delete the line at {place}"),
            Edit::remove(attribute).filter(|_| key == "constraints")?,
        ),
    };
    let cause = format!(
        "the {key} line at {place} is not as Terraform writes it; the configuration needs no change"
    );
    let fix = Fix::safe(format!("mended the {key} line at {place}"), vec![edit]);
    Some(
        Diagnosis::new("malformed-lock", cause)
            .at(&place)
            .then([Step::by_hand(step)])
            .cured_by([Action::Edit(fix)]),
    )
}
