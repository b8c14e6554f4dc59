//! Plans a scratch copy with every provider mocked, so that nothing reaches a cloud or a backend.

mod code;
mod data_sources;
mod inputs;

use std::collections::BTreeSet;
use std::fmt;

use anyhow::Result;
pub use data_sources::DataSources;
pub use inputs::made_up_inputs;
use serde_json::{Value, json};

use super::real_plan::Stage;
use super::{Output, ScratchCopy, supervise};
use crate::config::ModuleId;
use crate::plan::Plan;
use crate::repository::Project;
use crate::text::hcl_string;

const TEST_FILE: &str = "tfguard.tftest.hcl";
const OVERRIDE_FILE: &str = "tfguard_override.tf.json";

/// Why there is no plan.
#[derive(Clone, Debug)]
pub enum NoPlan {
    UnknownCode,
    /// A mock stands in only for a provider block of the root module, and an alias is not inherited.
    ProviderInModule(String),
    ReachesOut(&'static str),
    NoMocks,
    /// With the file and line of Terraform's first error. Its words may hold a value.
    Fails(Option<(String, u64)>),
}

impl fmt::Display for NoPlan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UnknownCode => f.write_str("not all of the code could be read"),
            Self::ProviderInModule(module) => {
                write!(f, "{module} has a provider block with an alias")
            }
            Self::ReachesOut(what) => write!(f, "{what} cannot be mocked"),
            Self::NoMocks => f.write_str("this Terraform has no mock providers"),
            Self::Fails(None) => f.write_str("a plan with mock providers fails"),
            Self::Fails(Some((file, line))) => {
                write!(f, "a plan with mock providers fails at {file}:{line}")
            }
        }
    }
}

/// What rules a plan out before any is tried.
pub fn obstacle_to_mocking(project: &Project) -> Option<NoPlan> {
    let tree = &project.tree;
    if !tree.is_complete() {
        return Some(NoPlan::UnknownCode);
    }
    for id in tree.ids().filter(|id| !tree.is_for_tests(*id)) {
        let module = &tree[id].module;
        let has_an_alias = module
            .blocks("provider")
            .any(|block| block.get("alias").is_some());
        if id != ModuleId::TOP && has_an_alias {
            return Some(NoPlan::ProviderInModule(tree[id].name()));
        }
        if id != ModuleId::TOP && module.blocks("provider").any(|block| block.file.is_json) {
            return Some(NoPlan::ReachesOut("a provider block in a module's JSON"));
        }
        if data_sources::checks_a_remote_state(module) {
            return Some(NoPlan::ReachesOut(
                "terraform_remote_state in a check block",
            ));
        }
    }
    if project
        .module()
        .settings()
        .any(|item| item.is("encryption"))
    {
        return Some(NoPlan::ReachesOut("state encryption"));
    }
    None
}

/// A plan from an empty state. `init` has run in the copy, which is left as it was.
pub fn mock_plan(copy: &ScratchCopy, data: DataSources) -> Result<Result<Plan, NoPlan>> {
    let project = copy.project();
    if let Some(obstacle) = obstacle_to_mocking(&project) {
        return Ok(Err(obstacle));
    }
    let mut stage = Stage::new(copy);
    code::make_mockable(&mut stage, &project, data)?;
    write_test(&mut stage, &project)?;
    let filter = format!("-filter={TEST_FILE}");
    let mut test = copy.command(&["test", "-json", "-verbose", &filter]);
    test.envs(made_up_inputs(project.module()));
    let outcome = supervise(test, Output::Captured)?;
    let lines = outcome.stdout.split(|byte| *byte == b'\n');
    let mut plan = Err(NoPlan::NoMocks);
    // A plan that failed half way is printed before its errors.
    for mut message in lines.filter_map(|line| serde_json::from_slice::<Value>(line).ok()) {
        if message["diagnostic"]["severity"] == "error" {
            return Ok(Err(failure(&message["diagnostic"])));
        }
        if message["type"] == "test_plan" && outcome.status.success() {
            plan = Plan::from_json(message["test_plan"].take()).ok_or(NoPlan::Fails(None));
        }
    }
    if let Ok(plan) = &mut plan {
        plan.instances
            .retain(|instance| !data_sources::is_stand_in(&instance.address));
    }
    Ok(plan)
}

fn failure(error: &Value) -> NoPlan {
    let detail = error["detail"].as_str().unwrap_or_default();
    if detail.contains("\"mock_provider\"") {
        return NoPlan::NoMocks;
    }
    let file = error["range"]["filename"].as_str().map(String::from);
    NoPlan::Fails(file.zip(error["range"]["start"]["line"].as_u64()))
}

/// A mock goes by a local name of the root module, so a provider that only called modules need is
/// given one there.
fn write_test(stage: &mut Stage, project: &Project) -> Result<()> {
    let module = project.module();
    let mut configurations = BTreeSet::new();
    let mut new_entries = serde_json::Map::new();
    for (number, address) in project.tree.requirements.keys().enumerate() {
        if module.entry_for(address).is_some() {
            continue;
        }
        let mut name = address.name.clone();
        if module.address_of(&name) != *address {
            name = format!("tfguard-{number}");
        }
        new_entries.insert(name.clone(), json!({ "source": address.to_string() }));
        configurations.insert((name, None));
    }
    for entry in module
        .entries
        .iter()
        .filter(|entry| !entry.address.is_builtin())
    {
        configurations.insert((entry.local_name.clone(), None));
        let aliases = entry.item().value().member("configuration_aliases");
        for alias in aliases.and_then(|list| list.elements()).unwrap_or_default() {
            let alias = alias.key().rsplit('.').next().map(String::from);
            configurations.insert((entry.local_name.clone(), alias));
        }
    }
    for block in module.blocks("provider") {
        let alias = block.get("alias").map(|alias| alias.key().into_owned());
        configurations.insert((block.label(0).into(), alias));
    }

    let mut test = String::new();
    for (name, alias) in configurations {
        let alias = alias.map(|alias| format!("alias = {}\n", hcl_string(&alias)));
        let answers = data_sources::answers_of(&module.address_of(&name).name);
        let name = hcl_string(&name);
        test += &format!(
            "mock_provider {name} {{\n{}{answers}}}\n",
            alias.unwrap_or_default()
        );
    }
    test += "run \"plan\" { command = plan }\n";
    stage.put(TEST_FILE.as_ref(), test.as_bytes())?;
    let settings = json!({ "terraform": { "required_providers": new_entries } });
    stage.put(OVERRIDE_FILE.as_ref(), settings.to_string().as_bytes())
}
