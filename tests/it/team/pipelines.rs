//! The Action, the hooks and the templates, run as their hosts run them.

use crate::sandbox::projects::{PET, requiring};
use crate::sandbox::release::RELEASE_REPOSITORY;
use crate::sandbox::{REPOSITORY, Run, Sandbox, TFGUARD, installed};
use serde_json::Value;

pub fn yaml(sandbox: &Sandbox, name: &str) -> Value {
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

/// Runs one step of action.yml, with these inputs over the defaults.
fn run_step(sandbox: &mut Sandbox, id: &str, inputs: &[(&str, &str)]) -> Run {
    let action = yaml(sandbox, "action.yml");
    let steps = action["runs"]["steps"].as_array().unwrap();
    let step = steps.iter().find(|step| step["id"] == id).unwrap();
    for (variable, expression) in step["env"].as_object().unwrap() {
        let expression = expression
            .as_str()
            .unwrap()
            .trim_matches(['$', '{', '}', ' ']);
        let Some(name) = expression.strip_prefix("inputs.") else {
            assert_eq!(expression, "github.action_repository");
            sandbox.set(variable, RELEASE_REPOSITORY);
            continue;
        };
        match inputs.iter().find(|(input, _)| *input == name) {
            Some((_, value)) => sandbox.set(variable, value),
            None => sandbox.set(
                variable,
                action["inputs"][name]["default"].as_str().unwrap(),
            ),
        };
    }
    let temporary = sandbox.root.join("tmp");
    sandbox
        .set("GITHUB_ACTION_PATH", REPOSITORY)
        .set("RUNNER_TEMP", temporary)
        .set("GITHUB_STEP_SUMMARY", "../summary.md")
        .set("GITHUB_OUTPUT", "../outputs")
        .set("GITHUB_PATH", "../path")
        .shell(&format!(
            "set -eo pipefail\n{}",
            step["run"].as_str().unwrap()
        ))
}

/// The step `check`, with the binary under test.
fn run_action(sandbox: &mut Sandbox, inputs: &[(&str, &str)]) -> Run {
    run_step(sandbox, "check", &[inputs, &[("binary", TFGUARD)]].concat())
}

#[test]
fn the_action_downloads_the_release_of_its_own_version() {
    let mut sandbox = Sandbox::default();
    let release = sandbox.release();
    sandbox.remove("../bin/tfguard").write("main.tf", PET);
    sandbox.set("GITHUB_SERVER_URL", &release.server_url);
    let elsewhere = format!("{}/elsewhere", release.server_url);
    run_step(&mut sandbox, "install", &[("release-url", &elsewhere)])
        .fails()
        .prints("elsewhere/SHA256SUMS");
    run_step(&mut sandbox, "install", &[]).passes();
    run_step(&mut sandbox, "check", &[])
        .fails()
        .prints("::error file=main.tf");
    sandbox.shell("\"$(cat ../path)/tfguard\" about").passes();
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

/// Runs a job of the template. As in GitLab, a job's own variables beat the global ones.
fn run_gitlab_job(sandbox: &mut Sandbox, name: &str) -> Run {
    let template = yaml(sandbox, "templates/gitlab-ci.yml");
    let job = &template[name];
    let parent = &template[job["extends"].as_str().unwrap()];
    let mut script = "set -e\n".to_owned();
    for variables in [&parent["variables"], &job["variables"]] {
        for (name, value) in variables.as_object().into_iter().flatten() {
            script += &format!("export {name}={value}\n");
        }
    }
    for line in job["script"].as_array().unwrap() {
        script += &format!("{}\n", line.as_str().unwrap());
    }
    sandbox.shell(&script)
}

#[test]
fn the_gitlab_jobs_work_in_a_global_tf_root() {
    let mut sandbox = Sandbox::default();
    sandbox
        .set("TFGUARD_MODE", "enforce")
        .write("my app/main.tf", PET)
        .write("other/main.tf", PET);
    run_gitlab_job(&mut sandbox, "tfguard-check")
        .fails()
        .prints("2 errors");

    sandbox.set("TF_ROOT", "my app");
    run_gitlab_job(&mut sandbox, "tfguard-check")
        .fails()
        .prints("1 error");
    let template = yaml(&sandbox, "templates/gitlab-ci.yml");
    let report = &template["tfguard-check"]["artifacts"]["reports"]["codequality"];
    let report: Value = serde_json::from_str(&sandbox.read(report.as_str().unwrap())).unwrap();
    assert_eq!(report[0]["location"]["path"], "my app/main.tf");
    run_gitlab_job(&mut sandbox, ".tfguard-plan")
        .fails()
        .says("is not pinned");

    sandbox.tfguard("fix --resolve 'my app'").passes();
    run_gitlab_job(&mut sandbox, "tfguard-check").passes();
    run_gitlab_job(&mut sandbox, ".tfguard-plan")
        .passes()
        .prints("1 to add");
}

#[test]
fn the_pre_commit_hooks_download_the_wheel() {
    let mut sandbox = Sandbox::default();
    let release = sandbox.release();
    sandbox.remove("../bin/tfguard");
    sandbox.set("PIP_NO_INDEX", "1");

    // Without the Rust sources, so that nothing can be compiled.
    let files = "Cargo.toml pyproject.toml scripts/python/hook .pre-commit-hooks.yaml";
    let copy = format!("mkdir ../source && tar -cC {REPOSITORY} {files} | tar -xC ../source");
    sandbox.shell(&copy).passes();
    sandbox.publish("../source");
    let remote = format!("{}/{RELEASE_REPOSITORY}.git", release.server_url);
    let source = sandbox.root.join("source");
    let redirect = format!(
        "config --global url.{}.insteadOf {remote}",
        source.display()
    );
    sandbox.run("git", &redirect).passes();

    let hooks = "[{id: tfguard-check}, {id: tfguard-fix}]";
    let config = format!("repos: [{{repo: '{remote}', rev: v1.0.0, hooks: {hooks}}}]\n");
    sandbox
        .write("main.tf", requiring(&[("hashicorp/random", "")]) + PET)
        .init()
        .write(".gitignore", ".terraform\n")
        .write(".pre-commit-config.yaml", config)
        .publish(".");
    let run_hooks = || sandbox.run(installed("venv/bin/pre-commit"), "run --all-files");
    run_hooks()
        .fails()
        .prints("hashicorp/random is not pinned")
        .prints("files were modified by this hook");
    assert_eq!(run_hooks().passes().stdout.matches("Passed").count(), 2);

    release.corrupt(".whl");
    sandbox.remove("../home/.cache/pre-commit");
    run_hooks().exits(3).prints("does not match its checksum");
}
