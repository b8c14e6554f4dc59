//! The weekly job and the review job, with a bare repository for the host and a script for `gh`.

use serde_json::Value;

use super::{lock, repository};
use crate::sandbox::projects::{PET, RANDOM, TLS, TLS_3_CODE, requiring};
use crate::sandbox::{REPOSITORY, Run, Sandbox, installed};

/// Git takes these as names of branches. A shell must not take them for code.
const BASE: &str = "main$(touch${IFS}ran)";
const BRANCH: &str = "weekly;`touch${IFS}ran`";
const COMMIT: &str = "git -c user.name=somebody -c user.email=somebody@example.invalid commit -q";

/// It notes each call, and keeps the number and the text of one pull request.
const GH: &str = r#"echo "$*" >>../gh.log
for word; do case $word in --body-file=*) cp "${word#*=}" ../body.md ;; esac; done
case "$1 $2" in
  "pr list") cat ../number 2>/dev/null || true ;;
  "pr create") echo 7 >../number ;;
  "pr close") rm ../number ;;
esac
"#;

fn template(name: &str) -> Value {
    let text = std::fs::read_to_string(format!("{REPOSITORY}/templates/{name}")).unwrap();
    serde_yaml_ng::from_str(&text).unwrap()
}

/// A clone with one root that is behind, and a file of credentials that an earlier step left.
fn checkout() -> Sandbox {
    let mut sandbox = repository();
    sandbox.write("my app/main.tf", requiring(&[(RANDOM, "~> 3.6")]) + PET);
    lock(&sandbox, "my app", "random", "3.6.3");
    sandbox.set("BASE", BASE).set("BRANCH", BRANCH);
    let script = format!(
        "git init -q --bare ../host.git && git remote add origin ../host.git && git add -A && {COMMIT} -m start \
         && git branch -m \"$BASE\" && git push -q origin HEAD && git tag start"
    );
    sandbox.shell(&script).passes();
    sandbox.write("credentials.json", "{}");
    sandbox.write_script("../bin/gh", GH);
    sandbox
}

fn on_host(sandbox: &Sandbox, arguments: &str) -> String {
    let run = sandbox.shell(&format!("git -C ../host.git {arguments}"));
    run.passes().stdout.trim().into()
}

fn tip(sandbox: &Sandbox) -> String {
    on_host(
        sandbox,
        "for-each-ref '--format=%(objectname)' \"refs/heads/$BRANCH\"",
    )
}

fn bash(sandbox: &Sandbox, script: &str) -> Run {
    sandbox.write("../step.sh", script);
    sandbox.run("bash", "-eo pipefail ../step.sh")
}

/// Runs the steps that are scripts, up to the first that fails.
fn run_workflow(sandbox: &mut Sandbox, name: &str) -> Run {
    let workflow = template(&format!("github/tfguard-{name}.yml"));
    let job = workflow["jobs"]
        .as_object()
        .unwrap()
        .values()
        .next()
        .unwrap();
    let temporary = sandbox.root.join("tmp");
    sandbox
        .set("TF_ROOT", workflow["env"]["TF_ROOT"].as_str().unwrap())
        .set("NUMBER", "7")
        .set("RUNNER_TEMP", temporary)
        .set("GITHUB_STEP_SUMMARY", "../summary.md")
        .set("GITHUB_OUTPUT", "../outputs");
    let steps = job["steps"].as_array().unwrap().iter();
    let scripts: Vec<&str> = steps.filter_map(|step| step["run"].as_str()).collect();
    assert!(
        !scripts.concat().contains("${{"),
        "an expression would become code"
    );
    sandbox.write("../outputs", "");
    bash(sandbox, scripts[0]).passes();
    let outputs = sandbox.read("../outputs");
    sandbox.set("STATUS", outputs.trim().strip_prefix("status=").unwrap());
    bash(sandbox, scripts[1])
}

fn run_gitlab_job(sandbox: &Sandbox, name: &str) -> Run {
    let script = &template("gitlab-ci.yml")[name]["script"];
    let parts = script.as_array().unwrap().iter();
    bash(
        sandbox,
        &parts.map(|it| it.as_str().unwrap()).collect::<String>(),
    )
}

/// What both weekly jobs do from week to week. `run` starts from a fresh checkout.
fn play_weeks(sandbox: &mut Sandbox, run: impl Fn(&mut Sandbox) -> Run) {
    let week = |sandbox: &mut Sandbox, start: &str| {
        sandbox
            .shell(&format!("git reset -q --hard {start}"))
            .passes();
        run(sandbox).passes();
        tip(sandbox)
    };
    let first = week(sandbox, "start");
    let changed = on_host(sandbox, &format!("diff --name-only \"$BASE\" {first}"));
    assert_eq!(changed, "my app/.terraform.lock.hcl");
    assert_eq!(
        week(sandbox, "start"),
        first,
        "the same moves are not pushed again"
    );

    let add = format!(
        "{COMMIT} --allow-empty -m mine && git push -qf origin \"HEAD:refs/heads/$BRANCH\""
    );
    sandbox.shell(&add).passes();
    let theirs = tip(sandbox);
    assert_eq!(week(sandbox, &first), theirs, "somebody's commit stays");
    on_host(
        sandbox,
        &format!("update-ref \"refs/heads/$BRANCH\" {first}"),
    );
    week(sandbox, &first);
    assert!(!sandbox.has("ran"));
}

#[test]
fn the_workflows_pass_actionlint() {
    let mut lint = std::process::Command::new(installed("bin/actionlint"));
    lint.arg("-shellcheck").arg(installed("bin/shellcheck"));
    lint.args(["tfguard-weekly.yml", "tfguard-review.yml"]);
    Run::of(lint.current_dir(format!("{REPOSITORY}/templates/github"))).passes();
}

#[test]
fn githubs_weekly_job_keeps_one_pull_request() {
    let mut sandbox = checkout();
    play_weeks(&mut sandbox, |sandbox| run_workflow(sandbox, "weekly"));
    let log = sandbox.read("../gh.log");
    let changes = log
        .lines()
        .filter_map(|line| line.strip_prefix("pr ")?.split(' ').next());
    let changes: Vec<&str> = changes.filter(|verb| *verb != "list").collect();
    assert_eq!(changes, ["create", "edit", "close"]);
    assert!(
        log.contains(&format!("--base={BASE} --head={BRANCH}")),
        "{log}"
    );
    assert!(sandbox.read("../body.md").contains("3.7.2"));
}

#[test]
fn gitlabs_weekly_job_keeps_one_merge_request() {
    let mut sandbox = checkout();
    let url = sandbox.root.join("host");
    sandbox
        .set("CI_PROJECT_URL", url)
        .set("CI_SERVER_HOST", "gitlab.example.test")
        .set("CI_COMMIT_BRANCH", BASE)
        .set("TFGUARD_BRANCH", BRANCH)
        .set("TFGUARD_PUSH_TOKEN", "madeup");
    on_host(&sandbox, "config receive.advertisePushOptions true");
    sandbox.write_script(
        "../host.git/hooks/pre-receive",
        "env | grep '^GIT_PUSH_OPTION_[0-9]' >>../options || true\n",
    );
    // The real one, with the kind of text that GitLab would run, and a look at what Terraform could see.
    let real = crate::sandbox::TFGUARD;
    let more = r"printf '%s\n' '/merge' 'a\n/close'; env | grep -c madeup";
    sandbox.remove("../bin/tfguard");
    sandbox.write_script(
        "../bin/tfguard",
        &format!("{real} \"$@\" || exit\n{more} || true\n"),
    );

    play_weeks(&mut sandbox, |sandbox| {
        run_gitlab_job(sandbox, ".tfguard-weekly")
    });
    assert_eq!(
        tip(&sandbox),
        "",
        "with nothing left to move, the branch goes"
    );
    let options = sandbox.read("../options");
    assert_eq!(options.matches("merge_request.create").count(), 1);
    assert!(
        options.contains(&format!("merge_request.target={BASE}\n")),
        "{options}"
    );
    assert!(options.contains("3.7.2"), "{options}");
    assert!(
        options.contains(r"\n\/merge\na\&#110;/close\n0\n"),
        "{options}"
    );
}

#[test]
fn the_review_jobs_fail_on_a_bump_that_harms_and_say_why() {
    let mut sandbox = checkout();
    sandbox.write("site/main.tf", requiring(&[(TLS, "~> 3.1")]) + TLS_3_CODE);
    lock(&sandbox, "site", "tls", "3.1.0");
    sandbox
        .shell(&format!("git add site && {COMMIT} -m site"))
        .passes();
    sandbox.set("CI_MERGE_REQUEST_DIFF_BASE_SHA", "HEAD^1");

    lock(&sandbox, "my app", "random", "3.7.2");
    sandbox.shell(&format!("{COMMIT} -am bump")).passes();
    run_workflow(&mut sandbox, "review").passes();
    assert!(sandbox.read("../body.md").contains("3.7.2"));

    sandbox.replace("site/main.tf", "~> 3.1", "~> 4.1");
    lock(&sandbox, "site", "tls", "4.1.0");
    sandbox.shell(&format!("{COMMIT} -am bump")).passes();
    run_workflow(&mut sandbox, "review").exits(1);
    assert!(sandbox.read("../body.md").contains("4.1.0"));
    run_gitlab_job(&sandbox, ".tfguard-review").exits(1);
    assert_eq!(sandbox.read("tfguard.md"), sandbox.read("../body.md"));
}
