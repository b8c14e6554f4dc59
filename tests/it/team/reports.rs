//! Each format of report, whole, and what CI services need of theirs.

use serde_json::Value;

use crate::sandbox::Sandbox;
use crate::sandbox::projects::{PET, call};

/// Without it, a folder with variables is a reusable module.
const ROOT: &str = "provider \"random\" {}\n";

/// An error with a provider, and warnings with and without a fix.
fn repository() -> Sandbox {
    let sandbox = Sandbox::default();
    let legacy = "variable \"größe\" { type = \"string\" }\n";
    sandbox
        .write("my app/main.tf", format!("{PET}{legacy}{ROOT}"))
        .write("network/main.tf", call("vpc", "acme/vpc/aws"));
    sandbox
}

#[test]
fn every_format() {
    let sandbox = repository();
    for format in ["text", "json", "github", "gitlab", "markdown"] {
        let run = sandbox.tfguard(&format!("check --format {format}"));
        insta::assert_snapshot!(format, sandbox.transcript(&run));
    }
    let sarif = sandbox.tfguard("check --format sarif").json();
    insta::assert_snapshot!("sarif", format!("{:#}", sarif["runs"][0]["results"]));
}

#[test]
fn the_shims_messages() {
    let mut sandbox = Sandbox::default();
    sandbox.write("main.tf", PET);
    let mut messages = String::new();
    for mode in ["enforce", "warn", "fix"] {
        let run = sandbox.set("TFGUARD_MODE", mode).tfguard("init");
        messages += &format!("--- {mode}\n{}", sandbox.messages(&run));
    }
    sandbox.replace("versions.tf", "~> 3.7", "~> 2.3");
    messages += &format!("--- advice\n{}", sandbox.messages(&sandbox.tfguard("plan")));
    insta::assert_snapshot!(messages);
}

#[test]
fn sarif_rules_have_the_texts_that_code_scanning_requires() {
    let sarif = repository().tfguard("check --format sarif").json();
    let rules = sarif["runs"][0]["tool"]["driver"]["rules"]
        .as_array()
        .unwrap();
    assert!(rules.len() > 20);
    for rule in rules {
        let length = |key: &str| rule[key]["text"].as_str().unwrap().chars().count();
        assert!(length("help") > 0, "{rule}");
        assert!(
            length("shortDescription") < length("fullDescription"),
            "{rule}"
        );
        assert!(length("fullDescription") <= 1024, "{rule}");
    }
}

#[test]
fn sarif_keeps_the_errors_within_code_scannings_limit() {
    let sandbox = Sandbox::default();
    let warnings: String = (0..25_000)
        .map(|number| format!("variable \"v{number}\" {{ type = \"string\" }}\n"))
        .collect();
    sandbox.write("main.tf", warnings + PET + ROOT);
    let sarif = sandbox
        .tfguard("check --format sarif")
        .prints("only 25000")
        .json();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    assert_eq!(results.len(), 25_000);
    assert_eq!(results[0]["level"], "error");
}

#[test]
fn the_log_lists_what_github_would_not_show() {
    let sandbox = Sandbox::default();
    for number in 0..10 {
        sandbox.write(&format!("root{number}/main.tf"), PET);
    }
    sandbox
        .tfguard("check --format github")
        .never_prints("::group::");
    sandbox.write("##[error]/main.tf", PET);
    let log = sandbox.tfguard("check --format github").fails().stdout;
    let (_, after_annotations) = log.split_once("::notice").unwrap();
    insta::assert_snapshot!(after_annotations);
}

fn fingerprints(sandbox: &Sandbox) -> Vec<Value> {
    let sarif = sandbox.tfguard("check --format sarif").json();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let fingerprint = |result: &Value| result["partialFingerprints"].clone();
    results.iter().map(fingerprint).collect()
}

#[test]
fn a_fingerprint_outlasts_edits_around_its_finding() {
    let sandbox = Sandbox::default();
    let first = call("first", "acme/vpc/aws");
    let second = call("second", "acme/dns/aws");
    let before = fingerprints(sandbox.write("main.tf", format!("{first}{second}{PET}")));
    assert_eq!(before.len(), 3);
    assert_ne!(before[0], before[1]);
    let after = fingerprints(sandbox.write("main.tf", format!("# moved\n\n{second}{PET}")));
    assert_eq!(after, before[1..]);
}
