//! The Action, the hooks and the templates, run as their hosts run them.

use crate::sandbox::projects::{PET, requiring};
use crate::sandbox::{REPOSITORY, Run, Sandbox, TFGUARD, installed};
use serde_json::Value;

fn yaml(sandbox: &Sandbox, name: &str) -> Value {
    let to_json =
        "import json, sys, yaml; json.dump(yaml.safe_load(open(sys.argv[1])), sys.stdout)";
    sandbox
        .run(
            installed("venv/bin/python"),
            &format!("-c '{to_json}' {REPOSITORY}/{name}"),
        )
        .passes()
        .json()
}

#[test]
fn the_workflows_and_the_action_pass_actionlint() {
    Run::of(std::process::Command::new(installed("bin/actionlint")).current_dir(REPOSITORY))
        .passes();
}

/// Runs the step `check` of action.yml, with these inputs over the defaults.
fn run_action(sandbox: &mut Sandbox, inputs: &[(&str, &str)]) -> Run {
    let action = yaml(sandbox, "action.yml");
    let step = action["runs"]["steps"]
        .as_array()
        .unwrap()
        .iter()
        .find(|step| step["id"] == "check")
        .unwrap();
    for (variable, expression) in step["env"].as_object().unwrap() {
        let name = expression
            .as_str()
            .unwrap()
            .split("inputs.")
            .nth(1)
            .unwrap()
            .split(' ')
            .next()
            .unwrap();
        let given = inputs
            .iter()
            .chain([&("binary", TFGUARD)])
            .find(|(input, _)| *input == name);
        sandbox.set(
            variable,
            given.map_or_else(
                || action["inputs"][name]["default"].as_str().unwrap(),
                |(_, value)| value,
            ),
        );
    }
    sandbox
        .set("GITHUB_ACTION_PATH", REPOSITORY)
        .set("RUNNER_TEMP", "../tmp");
    sandbox
        .set("GITHUB_STEP_SUMMARY", "../summary.md")
        .set("GITHUB_OUTPUT", "../outputs")
        .shell(step["run"].as_str().unwrap())
}

#[test]
fn the_action_annotates_summarises_and_writes_sarif() {
    let mut sandbox = Sandbox::default();
    sandbox
        .write("my app/main.tf", PET)
        .write("fine/main.tf", "locals {}\n");
    run_action(&mut sandbox, &[])
        .fails()
        .prints("::error file=my app/main.tf,line=1,title=unpinned-provider::");
    assert!(
        sandbox
            .read("../summary.md")
            .contains("1 error and 0 warnings in 2 modules")
    );
    let sarif = sandbox.read(
        sandbox
            .read("../outputs")
            .trim()
            .strip_prefix("sarif-file=")
            .unwrap(),
    );
    assert_eq!(
        serde_json::from_str::<Value>(&sarif).unwrap()["runs"][0]["results"][0]["ruleId"],
        "unpinned-provider"
    );

    run_action(&mut sandbox, &[("paths", "fine\n")]).passes();
    run_action(
        &mut sandbox,
        &[("paths", "fine\nmy app"), ("fail-on-errors", "false")],
    )
    .passes()
    .prints("::error");
    run_action(
        &mut sandbox,
        &[("paths", "$(touch x)"), ("fail-on-errors", "false")],
    )
    .exits(2)
    .says("cannot read $(touch x)");
    sandbox.write(
        "org.hcl",
        "rule \"unpinned-provider\" { level = \"warning\" }",
    );
    run_action(&mut sandbox, &[("policy", "org.hcl")])
        .passes()
        .prints("::warning");
}

#[test]
fn the_gitlab_jobs() {
    let mut sandbox = Sandbox::default();
    let template = yaml(&sandbox, "templates/gitlab-ci.yml");
    sandbox
        .set("TFGUARD_MODE", "enforce")
        .set("TF_ROOT", "my app")
        .write("my app/main.tf", PET);
    let job = |name: &str| {
        let lines = template[name]["script"]
            .as_array()
            .unwrap()
            .iter()
            .map(|line| line.as_str().unwrap());
        sandbox.shell(
            &["set -e"]
                .into_iter()
                .chain(lines)
                .collect::<Vec<_>>()
                .join("\n"),
        )
    };
    job("tfguard-check").fails().prints("1 error");
    let report = sandbox.read(
        template["tfguard-check"]["artifacts"]["reports"]["codequality"]
            .as_str()
            .unwrap(),
    );
    assert_eq!(
        serde_json::from_str::<Value>(&report).unwrap()[0]["check_name"],
        "unpinned-provider"
    );
    job(".tfguard-plan").fails().says("is not pinned");
    sandbox.tfguard("fix --resolve").passes();
    job("tfguard-check").passes();
    job(".tfguard-plan").passes().prints("1 to add");
}

#[test]
fn the_atlantis_workflow() {
    let mut sandbox = Sandbox::default();
    let step = |step: &Value| match (step["env"]["name"].as_str(), step["env"]["value"].as_str()) {
        (Some(name), Some(value)) => format!("export {name}={value}\n"),
        (Some(name), None) => format!(
            "export {name}=\"$({})\"\n",
            step["env"]["command"].as_str().unwrap()
        ),
        _ => format!("{}\n", step["run"].as_str().unwrap()),
    };
    let steps =
        yaml(&sandbox, "templates/atlantis-repos.yaml")["workflows"]["tfguard"]["plan"]["steps"]
            .take();
    let script = "set -e\n".to_owned()
        + &steps
            .as_array()
            .unwrap()
            .iter()
            .map(step)
            .collect::<String>();
    sandbox
        .set("ATLANTIS_TERRAFORM_VERSION", "1.15.5")
        .set("WORKSPACE", "staging")
        .set("PLANFILE", "staging.tfplan");
    sandbox
        .write("main.tf", PET)
        .shell("mv ../bin/terraform ../bin/terraform1.15.5")
        .passes();
    sandbox.shell(&script).fails().says("is not pinned");
    sandbox
        .write("versions.tf", requiring(&[("hashicorp/random", "~> 3.6")]))
        .shell(&script)
        .passes()
        .says_nothing();
    sandbox.terraform("apply staging.tfplan").passes();
}

#[test]
fn the_pre_commit_hooks() {
    let sandbox = Sandbox::with_cargo();
    let source = sandbox.remove("../bin/tfguard").commit_tfguards_source();
    sandbox
        .write("main.tf", requiring(&[("hashicorp/random", "")]) + PET)
        .init()
        .write(".gitignore", ".terraform\n")
        .publish(".");
    let hooks = || {
        sandbox.run(
            installed("venv/bin/pre-commit"),
            &format!("try-repo {} --all-files", source.display()),
        )
    };
    hooks()
        .fails()
        .prints("hashicorp/random is not pinned")
        .prints("files were modified by this hook");
    assert_eq!(hooks().passes().stdout.matches("Passed").count(), 2);
}
