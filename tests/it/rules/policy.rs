//! The policy language: layers, `final`, provider terms, waivers and its errors.

use crate::sandbox::projects::{PET, RANDOM, requiring};
use crate::sandbox::{REPOSITORY, Sandbox};

fn rule(name: &str, level: &str) -> String {
    format!("rule \"{name}\" {{\n  level = \"{level}\"\n}}\n")
}

fn provider(pattern: &str, body: &str) -> String {
    format!("provider \"{pattern}\" {{\n  {body}\n}}\n")
}

fn waiver(until: &str, more: &str) -> String {
    format!(
        "waiver \"unpinned-provider\" {{\n  until  = \"{until}\"\n  reason = \"Being retired.\"\n  {more}\n}}\n"
    )
}

fn levels(sandbox: &Sandbox) -> Vec<String> {
    let level = |finding: &serde_json::Value| {
        format!(
            "{} {}",
            finding["path"].as_str().unwrap(),
            finding["level"].as_str().unwrap()
        )
    };
    sandbox.findings().iter().map(level).collect()
}

fn asking_for(version: &str) -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("main.tf", requiring(&[(RANDOM, version)]) + PET);
    sandbox
}

#[test]
fn later_layers_win_from_the_organisation_down_to_the_module() {
    let mut sandbox = Sandbox::default();
    sandbox
        .set("TFGUARD_POLICY", "../org.hcl")
        .write("../org.hcl", rule("unpinned-provider", "warning"));
    sandbox
        .write("a/main.tf", PET)
        .write("b/c/main.tf", PET)
        .write("b/d/main.tf", PET);
    sandbox
        .write("b/.tfguard.hcl", rule("unpinned-provider", "error"))
        .write("b/d/.tfguard.hcl", rule("unpinned-provider", "off"));
    assert_eq!(levels(&sandbox), ["a/main.tf warning", "b/c/main.tf error"]);
}

#[test]
fn nothing_above_the_repositorys_top_counts() {
    let sandbox = Sandbox::default();
    sandbox
        .write("../.tfguard.hcl", rule("unpinned-provider", "off"))
        .write("main.tf", PET)
        .tfguard("check")
        .passes();
    sandbox.shell("git init -q && tfguard check").fails();
}

#[test]
fn extends_is_relative_to_its_file_and_comes_before_it() {
    let sandbox = asking_for(">= 3.0");
    sandbox.write(
        "platform/base.hcl",
        "extends = [\"builtin:strict\"]\n".to_owned() + &rule("missing-lock-file", "off"),
    );
    sandbox.write(
        ".tfguard.hcl",
        "extends = [\"platform/base.hcl\"]\n".to_owned() + &rule("unpinned-terraform", "off"),
    );
    assert_eq!(
        (sandbox.rules_found(), levels(&sandbox)),
        (
            vec!["unbounded-provider".into()],
            vec!["main.tf error".into()]
        )
    );
}

#[test]
fn a_final_policy_can_be_tightened_but_not_loosened() {
    let organisation = "final = true\nmode = \"enforce\"\nallowed_namespaces = [\"hashicorp\"]\n"
        .to_owned()
        + &provider(RANDOM, "allow = \"< 3.0\"")
        + &provider("hashicorp/null", "deny = true");
    let code = requiring(&[
        (RANDOM, "~> 3.6"),
        ("hashicorp/null", "~> 3.2"),
        ("acme/x", "~> 1.0"),
    ]) + PET
        + "provider \"tls\" {}\n";
    let mut sandbox = Sandbox::default();
    sandbox
        .set("TFGUARD_POLICY", "../org.hcl")
        .write("../org.hcl", organisation)
        .write("main.tf", code);
    let before = sandbox.findings();
    let loosening = [
        "mode = \"off\"\nreusable = [\".\"]\nallowed_namespaces = [\"*\"]\n",
        &rule("denied-provider", "off"),
        &provider(RANDOM, "allow = \">= 1.0\""),
        &provider("hashicorp/null", "deny = false"),
        &waiver("2999-01-01", ""),
    ];
    let after = sandbox.write(".tfguard.hcl", loosening.concat()).findings();
    assert_eq!(after[0]["rule"], "unused-waiver");
    let summary =
        |finding: &serde_json::Value| (finding["message"].clone(), finding["level"].clone());
    assert!(
        after[1..]
            .iter()
            .map(summary)
            .eq(before.iter().map(summary))
    );
    sandbox
        .set("TFGUARD_MODE", "off")
        .tfguard("init")
        .fails()
        .says("by 4 errors; the mode is enforce (../org.hcl:2)");
    sandbox
        .write(".tfguard.hcl", rule("unused-provider", "error"))
        .tfguard("init")
        .fails()
        .says("by 6 errors");
    sandbox
        .write(".tfguard.hcl", "broken {")
        .tfguard("init")
        .fails()
        .says(".tfguard.hcl:1");
}

#[test]
fn allow_is_checked_on_every_version_that_is_allowed() {
    let policy = provider(
        RANDOM,
        "allow  = \">= 3.6, < 4.0, != 3.6.1\"\n  reason = \"3.6.1 leaks.\"",
    );
    for (version, outsider) in [
        (">= 3.7", Some("4.0.0")),
        ("~> 3.5", Some("3.5.0")),
        ("~> 3.6", Some("3.6.1")),
        ("~> 3.7", None),
    ] {
        let check = asking_for(version)
            .write(".tfguard.hcl", &policy)
            .tfguard("check");
        match outsider {
            Some(outsider) => check
                .fails()
                .prints(&format!("allows {RANDOM} {outsider}"))
                .prints("3.6.1 leaks."),
            None => check.passes(),
        };
    }
}

#[test]
fn allow_is_checked_on_the_locked_version_and_upgrade_fixes_it() {
    let sandbox = asking_for("~> 3.6");
    sandbox
        .init()
        .replace("main.tf", "~> 3.6", "~> 3.6.0")
        .write(".tfguard.hcl", provider(RANDOM, "allow = \"< 3.7\""));
    sandbox
        .tfguard("plan")
        .fails()
        .says("the lock file holds hashicorp/random 3.7.2, outside the allowed \"< 3.7\"");
    sandbox.tfguard("upgrade hashicorp/random").passes();
    sandbox.tfguard("init").passes().says_nothing();
}

#[test]
fn a_first_init_stays_within_what_is_allowed() {
    let sandbox = Sandbox::default();
    sandbox
        .write("main.tf", PET)
        .write(
            ".tfguard.hcl",
            provider(RANDOM, "allow = \">= 3.0, < 3.7\""),
        )
        .tfguard("init")
        .passes();
    assert_eq!(sandbox.locked(RANDOM), "3.6.3");
    sandbox.tfguard("check").passes();
}

#[test]
fn the_most_exact_pattern_wins_and_lists_hold_namespaces_and_hosts() {
    let denied = |policy: &str| {
        let sandbox = Sandbox::default();
        let sources = [
            "hashicorp/a",
            "oldcorp/b",
            "oldcorp/c",
            "tf.example.com/acme/d",
        ]
        .map(|source| (source, "~> 1.0"));
        let findings = sandbox
            .write("main.tf", requiring(&sources))
            .write(".tfguard.hcl", policy)
            .findings();
        let denials = findings
            .iter()
            .filter(|finding| finding["rule"] == "denied-provider");
        denials
            .map(|finding| {
                finding["provider"]
                    .as_str()
                    .unwrap()
                    .chars()
                    .last()
                    .unwrap()
            })
            .collect::<String>()
    };
    assert_eq!(
        denied(&(provider("oldcorp/c", "deny = false") + &provider("OldCorp/*", "deny = true"))),
        "b"
    );
    assert_eq!(
        denied("allowed_namespaces = [\"hashicorp\", \"ac*\"]"),
        "bc"
    );
    assert_eq!(denied("allowed_hosts = [\"*.example.com\"]"), "abc");
    assert_eq!(denied(&provider("tf.example.com/*/*", "deny = true")), "d");
}

#[test]
fn a_waiver_holds_for_its_paths_and_providers_until_it_expires() {
    let sandbox = Sandbox::default();
    sandbox
        .write("legacy/main.tf", PET)
        .write("live/main.tf", PET);
    assert_eq!(
        levels(sandbox.write(
            ".tfguard.hcl",
            waiver("2999-01-01", "paths = [\"legacy/**\"]")
        )),
        ["live/main.tf error"]
    );
    assert_eq!(
        levels(sandbox.write(
            ".tfguard.hcl",
            waiver("2999-01-01", "providers = [\"acme/*\"]")
        )),
        [
            ".tfguard.hcl warning",
            "legacy/main.tf error",
            "live/main.tf error"
        ]
    );
    sandbox
        .write(".tfguard.hcl", waiver("2020-01-31", ""))
        .tfguard("check")
        .fails()
        .prints("expired after 2020-01-31");
}

#[test]
fn a_broken_policy_names_its_line_and_stops_the_run() {
    let faults = [
        (
            "\nmdoe = \"warn\"\n".into(),
            ":2: unknown key \"mdoe\"; did you mean \"mode\"?",
        ),
        (
            "mode = \"enforced\"\n".into(),
            ":1: mode: unknown value \"enforced\"; did you mean \"enforce\"?",
        ),
        (
            "version = 2\nfuture = 1\n".into(),
            ":1: version: this tfguard reads format 1, not 2",
        ),
        (
            "extends = [\"builtin:strikt\"]\n".into(),
            "did you mean \"builtin:strict\"?",
        ),
        (
            "extends = [\"gone.hcl\"]\n".into(),
            ":1: extends: cannot read gone.hcl",
        ),
        (
            "extends = [\".tfguard.hcl\"]\n".into(),
            ":1: extends makes a cycle",
        ),
        ("roots = \"a\"\n".into(), ":1: roots: expected a list"),
        (
            "mode = \"fix\"\nmode = \"off\"\n".into(),
            ":2: this mode is set twice",
        ),
        (
            provider(RANDOM, "alow = \"> 1\""),
            ":2: unknown key \"alow\"; did you mean \"allow\"?",
        ),
        (
            provider(RANDOM, "pin = \"^3.0\""),
            ":2: pin: \"^3.0\" is not a version constraint",
        ),
        (
            provider(RANDOM, "pin = \"~> 3.0\"\n  allow = \"< 3\""),
            ":1: the pin \"~> 3.0\" lies outside allow",
        ),
        (
            provider("random", "deny = true"),
            ":1: \"random\" is not a provider",
        ),
        (
            provider(RANDOM, "deny = \"yes\""),
            ":2: deny: expected true or false",
        ),
        (
            rule("unpined-provider", "off"),
            ":1: unknown rule \"unpined-provider\"; did you mean \"unpinned-provider\"?",
        ),
        (waiver("soon", ""), ":2: until: expected a date"),
        (
            waiver("2999-01-01", "").replace("Being retired.", " "),
            ":1: a waiver needs a `reason`",
        ),
    ];
    let sandbox = asking_for("~> 3.6");
    for (policy, error) in faults {
        sandbox
            .write(".tfguard.hcl", policy)
            .tfguard("init")
            .fails()
            .says(".tfguard.hcl")
            .says(error);
        sandbox.tfguard("check").exits(2).says(error);
    }
    assert!(!sandbox.has(".terraform"));
}

#[test]
fn a_missing_organisation_policy_stops_the_run_in_any_mode() {
    let mut sandbox = asking_for("~> 3.6");
    sandbox
        .set("TFGUARD_POLICY", "/gone.hcl")
        .set("TFGUARD_MODE", "off")
        .tfguard("init")
        .fails()
        .says("TFGUARD_POLICY");
}

#[test]
fn every_shipped_policy_loads() {
    let mut sandbox = asking_for("~> 3.6");
    for name in [
        "default",
        "strict",
        "examples/organisation",
        "examples/repository",
    ] {
        sandbox
            .set(
                "TFGUARD_POLICY",
                format!("{REPOSITORY}/policies/{name}.hcl"),
            )
            .tfguard("policy show")
            .passes()
            .prints(name);
    }
}

#[test]
fn show_tells_where_each_value_came_from() {
    let mut sandbox = Sandbox::default();
    sandbox
        .set("TFGUARD_MODE", "warn")
        .write(".tfguard.hcl", provider(RANDOM, "pin = \"~> 3.6\""));
    let shown = sandbox.tfguard("policy show").passes().stdout;
    let origin = |start: &str| {
        shown
            .lines()
            .find(|line| line.starts_with(start))
            .unwrap()
            .rsplit("# ")
            .next()
            .unwrap()
    };
    assert_eq!(origin("mode = \"warn\""), "TFGUARD_MODE");
    assert_eq!(
        origin("provider \"hashicorp/random\" pin = \"~> 3.6\""),
        ".tfguard.hcl:2"
    );
    assert!(origin("pin_style").starts_with("builtin:default:"));
}

#[test]
fn init_drafts_a_policy_that_todays_roots_meet() {
    let sandbox = Sandbox::default();
    for (dir, version) in [("old", "~> 2.3"), ("new", "~> 3.6")] {
        sandbox.write(
            &format!("{dir}/main.tf"),
            requiring(&[(RANDOM, version), ("hashicorp/null", "~> 3.2")]),
        );
        sandbox.terraform(&format!("-chdir={dir} init")).passes();
    }
    sandbox.tfguard("policy init").passes();
    let draft = sandbox.read(".tfguard.hcl");
    assert!(
        draft.contains(&provider(RANDOM, "allow = \">= 2.0, < 4.0\""))
            && draft.contains("pin   = \"~> 3.2\""),
        "{draft}"
    );
    sandbox.tfguard("check").passes();
    sandbox
        .tfguard("policy init")
        .exits(2)
        .says("exists already");
    assert_eq!(sandbox.read(".tfguard.hcl"), draft);
}

#[test]
fn a_missing_pin_in_a_source_of_units_is_one_finding_and_its_waiver_names_the_units() {
    let sandbox = Sandbox::default();
    let lock = "provider \"registry.terraform.io/hashicorp/random\" {\n  version = \"3.6.3\"\n}\n";
    for unit in ["live/a", "live/b"] {
        sandbox.write(
            &format!("{unit}/terragrunt.hcl"),
            "terraform {\n  source = \"../../stacks/pet\"\n}\n",
        );
        sandbox.write(&format!("{unit}/.terraform.lock.hcl"), lock);
    }
    sandbox
        .write("stacks/pet/main.tf", PET)
        .tfguard("policy init")
        .passes();
    sandbox
        .tfguard("check")
        .fails()
        .never_prints("outside-allowed-versions");

    sandbox.tfguard("policy waive --until 2999-01-01").passes();
    assert!(
        sandbox
            .read(".tfguard.hcl")
            .contains("folders   = [\"live/a\", \"live/b\"]")
    );
    sandbox
        .tfguard("check")
        .passes()
        .never_prints("unused-waiver");

    sandbox.replace("live/b/.terraform.lock.hcl", "3.6.3", "4.0.0");
    sandbox
        .tfguard("check")
        .fails()
        .prints("outside-allowed-versions");
}
