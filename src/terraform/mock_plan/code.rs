//! Takes out of a copy's code, for the time of one plan, what would stop a plan with mocks.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::data_sources::{self, DataSources};
use super::made_up_inputs;
use crate::config::{ModuleId, is_override};
use crate::hcl::{File, Item};
use crate::repository::Project;
use crate::terraform::real_plan::Stage;

type Splice = (Range<usize>, String);

/// `project` is the copy's own.
pub(super) fn make_mockable(stage: &mut Stage, project: &Project, data: DataSources) -> Result<()> {
    let tree = &project.tree;
    let mut done = HashSet::new();
    for id in tree.ids().filter(|id| !tree.is_for_tests(*id)) {
        let module = &tree[id].module;
        if !done.insert(module.dir()) {
            continue;
        }
        data_sources::replace_remote_states(stage, module, done.len())?;
        for file in module.files.iter().filter(|file| !file.is_json) {
            let mut splices = match id == ModuleId::TOP {
                true => rules_for_made_up_inputs(file, project),
                // Without a block of its own, a module inherits the mock.
                false => file.items().blocks("provider").map(removal).collect(),
            };
            // A mock cannot import, and without the block the resource is planned like any other.
            splices.extend(file.items().blocks("import").map(removal));
            if data == DataSources::Unknown && !is_override(&file.path) {
                splices.extend(data_sources::deferrals(file));
            }
            if !splices.is_empty() {
                stage.put(&file.path, &spliced(&file.bytes, splices))?;
            }
        }
        if data == DataSources::Unknown && module.blocks("data").next().is_some() {
            data_sources::add_pending_resource(stage, module)?;
        }
    }
    Ok(())
}

/// A made-up value need not meet a variable's own rules.
fn rules_for_made_up_inputs(file: &Arc<File>, project: &Project) -> Vec<Splice> {
    let made_up = made_up_inputs(project.module());
    let is_made_up = |variable: &Item| {
        let name = format!("TF_VAR_{}", variable.label(0));
        made_up.iter().any(|(known, _)| *known == name)
    };
    let variables = file.items().blocks("variable").filter(is_made_up);
    variables
        .flat_map(|variable| variable.items().blocks("validation"))
        .map(removal)
        .collect()
}

/// The lines after the block keep their numbers.
fn removal(block: Item) -> Splice {
    let span = block.whole().span;
    let line_ends = memchr::memchr_iter(b'\n', block.file.slice(span)).count();
    (span.range(), "\n".repeat(line_ends))
}

fn spliced(bytes: &[u8], mut splices: Vec<Splice>) -> Vec<u8> {
    splices.sort_by_key(|(range, _)| range.start);
    let mut edited = bytes.to_vec();
    for (range, text) in splices.into_iter().rev() {
        edited.splice(range, text.into_bytes());
    }
    edited
}
