//! The Atlantis workflow, with the server's built-in steps played by the real binary.

use serde_json::Value;

use super::pipelines::yaml;
use crate::sandbox::projects::{PET, requiring};
use crate::sandbox::{Run, Sandbox, Tool};

fn workflow(sandbox: &Sandbox) -> Value {
    yaml(sandbox, "templates/atlantis-repos.yaml")["workflows"]["tfguard"].take()
}

/// Atlantis names each binary for its version, as in `tofu1.11.5`.
fn server_with(tool: Tool, version: &str) -> Sandbox {
    let mut sandbox = Sandbox::with(tool);
    let name = tool.name();
    sandbox
        .set("ATLANTIS_TERRAFORM_DISTRIBUTION", name)
        .set("ATLANTIS_TERRAFORM_VERSION", version)
        .shell(&format!("mv ../bin/{name} ../bin/{name}{version}"))
        .passes();
    sandbox.write_script("../bin/terraform", "echo the wrong binary >&2; exit 9");
    sandbox
}

fn plan(sandbox: &Sandbox) -> Run {
    let binary = sandbox.tool.path();
    let mut script = "set -e\n".to_owned();
    for step in workflow(sandbox)["plan"]["steps"].as_array().unwrap() {
        script += &match step.as_str() {
            Some("init") => format!("{binary:?} init -input=false\n"),
            Some("plan") => format!("{binary:?} plan -input=false -out=saved.tfplan\n"),
            _ => format!("({})\n", step["run"].as_str().unwrap()),
        };
    }
    Run::of(sandbox.command("dash").args(["-c", &script]))
}

/// Only the built-in steps get the workspace's tfvars file and the comment's arguments.
#[test]
fn the_steps_that_make_the_plan_stay_built_in() {
    let workflow = workflow(&Sandbox::default());
    assert_eq!(workflow["plan"]["steps"][0], "init");
    assert_eq!(workflow["plan"]["steps"][2], "plan");
    assert_eq!(workflow["apply"]["steps"][0], "apply");
}

#[test]
fn the_guard_stops_a_plan_and_writes_nothing() {
    for (tool, version) in [(Tool::Terraform1_15, "1.15.5"), (Tool::Tofu, "1.11.5")] {
        let sandbox = server_with(tool, version);
        sandbox.write("main.tf", PET);
        plan(&sandbox).fails().says("is not pinned");
        assert!(!sandbox.has("saved.tfplan") && !sandbox.has("versions.tf"));

        sandbox.write("versions.tf", requiring(&[("hashicorp/random", "~> 3.6")]));
        plan(&sandbox).passes().says_nothing();
        sandbox.terraform("apply saved.tfplan").passes();
    }
}
