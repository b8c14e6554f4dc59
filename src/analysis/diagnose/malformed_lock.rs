//! The lock file cannot be read. Deleting it would pass, and move every provider.

use super::{Action, Diagnosis, FailureContext, Step};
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

pub fn diagnose(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    if !is_about_lock(error) {
        return None;
    }
    merge_markers(context)
        .or_else(|| duplicate(context))
        .or_else(|| spelling(context, error))
        .or_else(|| {
            let fault = context.project.lock_error.as_ref()?;
            let step = Step::by_hand("fix that line, or restore the file from version control");
            Some(
                Diagnosis::new(
                    "malformed-lock",
                    format!("the lock file is damaged: {fault}"),
                )
                .with_steps([step, context.commands.init()]),
            )
        })
}

fn merge_markers(context: &FailureContext) -> Option<Diagnosis> {
    let path = context.project.lock_path();
    let file = std::sync::Arc::new(File::unparsed(&path, read_bytes(&path).ok()?));
    let line = file
        .bytes
        .split(|&byte| byte == b'\n')
        .position(|line| line.starts_with(b"<<<<<<<"))?;
    let location = file.location(file.line_span(line + 1));
    let step = Step::by_hand(
        "for each provider in conflict, keep the version and the hashes of one side, and delete the markers",
    );
    Some(
        Diagnosis::new(
            "lock-merge-conflict",
            format!("{location} holds an unresolved merge conflict"),
        )
        .at(&location)
        .with_steps([step, context.commands.init()]),
    )
}

fn duplicate(context: &FailureContext) -> Option<Diagnosis> {
    let mut seen = std::collections::HashMap::new();
    let mut blocks = context.project.lock.as_ref()?.file.items();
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
            .with_steps([
                Step::by_hand("delete one of the blocks"),
                context.commands.init(),
            ]),
    )
}

fn spelling(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let key = if error.says("recorded version constraints") {
        "constraints"
    } else {
        error.says("selected version number").then_some("version")?
    };
    let block: Item = context
        .project
        .locked(context.providers_in(error).first()?)?
        .item();
    let attribute = block.items().attribute(key)?;
    let location = attribute.value().location();
    let (step, edit) = match error
        .capture(pattern!(r#"normalized form: "([^"]*)""#))
        .map(text::hcl_string)
    {
        Some(normal) => (
            format!("at {location}, write {key} = {normal}"),
            Edit::replace(location.clone(), normal),
        ),
        None => (
            format!("delete the line at {location}"),
            Edit::remove(attribute).filter(|_| key == "constraints")?,
        ),
    };
    let cause = format!(
        "the {key} line at {location} is not as Terraform writes it; the configuration needs no change"
    );
    let fix = Fix::safe(format!("fixed the {key} line at {location}"), vec![edit]);
    Some(
        Diagnosis::new("malformed-lock", cause)
            .at(&location)
            .with_steps([Step::by_hand(step)])
            .cured_by([Action::Edit(fix)]),
    )
}
