//! Generated cases, from a fixed seed, with the real binary as the judge.

use std::collections::BTreeSet;

use crate::sandbox::projects::{PET, TEMPLATE_CODE, call, requiring};
use crate::sandbox::{LOCK, Run, Sandbox, Tool, on_each_tool};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

/// No exact term names 0.0.0, which OpenTofu alone takes for no constraint.
const TERM: &str = "((~>|>=|<=|!=|>|<) [0-2]|(= )?[12])(\\.[0-2]){0,2}|0\\.[12]";

fn generate<S: Strategy>(count: usize, strategy: S) -> Vec<S::Value> {
    let mut runner = TestRunner::deterministic();
    (0..count)
        .map(|_| strategy.new_tree(&mut runner).unwrap().current())
        .collect()
}

fn provider(index: usize) -> String {
    format!("acme/p{index}x")
}

/// One provider for each case, so that one `init` checks them all. It fails before it opens a package.
fn write_cases(
    sandbox: &Sandbox,
    constraints: &[(String, String)],
    releases: impl Fn(usize) -> Vec<String>,
) {
    let names: Vec<String> = (0..constraints.len()).map(provider).collect();
    let module = |of: fn(&(String, String)) -> &str| {
        requiring(&Vec::from_iter(
            names
                .iter()
                .map(String::as_str)
                .zip(constraints.iter().map(of)),
        ))
    };
    sandbox
        .write("main.tf", module(|pair| &pair.0) + &call("a", "./a"))
        .write("a/main.tf", module(|pair| &pair.1));
    for (index, name) in names.iter().enumerate() {
        for release in releases(index) {
            let package = format!("terraform-provider-p{index}x_{release}_linux_amd64.zip");
            sandbox.write(
                &format!("../mirror/{}/{name}/{package}", sandbox.tool.host()),
                "",
            );
        }
    }
}

/// `init` refuses exactly the providers that these rules report.
#[track_caller]
fn assert_agreement(sandbox: &Sandbox, init: &Run, rules: &[&str], cases: &[impl std::fmt::Debug]) {
    let text = init.stderr.split_whitespace().collect::<Vec<_>>().join(" ");
    let errors: Vec<&str> = text
        .split("Error: ")
        .filter(|error| error.contains("constraint"))
        .collect();
    assert!(
        (cases.len() / 10..cases.len() * 19 / 20).contains(&errors.len()),
        "{}\n{init}",
        errors.len()
    );
    let findings = sandbox
        .findings()
        .into_iter()
        .filter(|finding| rules.iter().any(|rule| finding["rule"] == *rule));
    let reported: BTreeSet<String> = findings
        .map(|finding| finding["provider"].as_str().unwrap().into())
        .collect();
    let differs =
        |name: &String| errors.iter().any(|error| error.contains(name)) != reported.contains(name);
    let disputed: Vec<_> = cases
        .iter()
        .enumerate()
        .filter(|(index, _)| differs(&provider(*index)))
        .collect();
    assert!(disputed.is_empty(), "{disputed:?}");
}

#[test]
fn matching_agrees_with_the_real_binary() {
    let cases = generate(400, ((TERM, "(>= |< |!= )[0-2]"), "[0-2]\\.[0-2]\\.[0-2]"));
    let (constraints, versions): (Vec<_>, Vec<_>) = cases.iter().cloned().unzip();
    on_each_tool(|sandbox| {
        write_cases(&sandbox, &constraints, |index| {
            vec![versions[index].clone()]
        });
        let init = sandbox.terraform("init -no-color").fails();
        let entry = |(index, version)| {
            format!(
                "provider \"{}/{}\" {{\n  version = \"{version}\"\n}}\n",
                sandbox.tool.host(),
                provider(index)
            )
        };
        sandbox.write(
            LOCK,
            versions.iter().enumerate().map(entry).collect::<String>(),
        );
        assert_agreement(
            &sandbox,
            &init,
            &["lock-mismatch", "conflicting-constraints"],
            &cases,
        );
    });
}

#[test]
fn intersection_agrees_with_the_real_binary() {
    let two_terms = (TERM, TERM).prop_map(|(a, b)| format!("{a}, {b}"));
    let constraints = generate(150, (prop_oneof![TERM.boxed(), two_terms], TERM));
    // The terms' numbers end at 2, so a set that is not empty has a member here.
    let releases: Vec<String> = (0..64)
        .map(|n| format!("{}.{}.{}", n / 16, n / 4 % 4, n % 4))
        .collect();
    on_each_tool(|sandbox| {
        write_cases(&sandbox, &constraints, |_| releases.clone());
        let init = sandbox.terraform("init -no-color").fails();
        assert_agreement(&sandbox, &init, &["conflicting-constraints"], &constraints);
    });
}

const SETTINGS: [&str; 9] = [
    "",
    "terraform {}\n",
    "terraform { required_version = \">= 1\" }\n",
    "terraform {\n  # why\n  required_providers {}\n}\n",
    "terraform {\n  required_providers { random = { source = \"hashicorp/random\" } }\n}\n",
    "terraform {\n  required_providers {\n    random = {} # a\n    null = \"~> 3.2\" # bb\n  }\n}\n",
    "terraform {\n  required_providers {\n    random = { # a\n      source = \"hashicorp/random\", // b\n    }\n    # c\n  }\n}\n",
    "terraform {\n  required_providers {\n    \n    time = { version = \">= 0.9\" }\n    tls = { source = \"hashicorp/tls\" }\n  }\n}\n",
    "terraform {\n  required_providers {\n    random = {\n      \"source\" : \"hashicorp/random\"\n    }\n  }\n}\n",
];
const TO_FIX: [&str; 6] = [
    "provider \"null\" {\n  alias = \"a\" # kept\n  version = \"~> 3.2\" # too\n}\n",
    "provider \"time\" { version = \">= 0.9\" }\n",
    "variable \"a\" {\n  type = \"map\" # kept\n  default = {} # too\n}\n",
    "locals {\n  b = list(\n    map(\"k\", 1), # kept\n    map(),\n  )\n  long = \"path.module\" # too\n}\n",
    "resource \"tls_private_key\" \"a\" {\n  algorithm = \"RSA\"\n}\n",
    TEMPLATE_CODE,
];
const TO_LEAVE: [&str; 4] = [
    "# terraform { required_providers {\n",
    "/* gr\u{fc}\u{df}e\n   { */\n",
    "locals {\n  text = <<-END\n    a   = 1\n    bb = list(2)\n  END\n}\n",
    "output \"c\" {\n  value     = [for n in [1] : \"${n}}\"]\n  sensitive = false\n}\n",
];

#[test]
fn an_edit_converges_keeps_the_format_and_touches_nothing_else() {
    let some =
        |pieces: &[&'static str]| prop::sample::subsequence(pieces.to_vec(), 0..=pieces.len());
    let pieces = (
        prop::sample::select(&SETTINGS[..]),
        some(&TO_FIX),
        some(&TO_LEAVE),
    );
    let pieces = pieces.prop_flat_map(|(settings, a, b)| {
        Just([vec![settings, PET], a, b].concat()).prop_shuffle()
    });
    let modules = generate(120, (pieces, "main|versions", any::<bool>()));
    let sandbox = Sandbox::with(Tool::Terraform1_15);
    let lock = sandbox
        .write("seed.tf", [PET, TO_FIX[0], TO_FIX[1], TO_FIX[4]].concat())
        .init()
        .read(LOCK);
    sandbox
        .remove("seed.tf")
        .write(".tfguard.hcl", "roots = [\"*\"]\n");
    let path = |index: usize| format!("m{index}/{}.tf", modules[index].1);
    for (index, (pieces, _, is_spaced)) in modules.iter().enumerate() {
        sandbox
            .write(
                &path(index),
                pieces.join(if *is_spaced { "\n" } else { "" }),
            )
            .write(&format!("m{index}/{LOCK}"), &lock);
    }
    sandbox.terraform("fmt -recursive").passes();
    let before: Vec<String> = (0..modules.len())
        .map(|index| sandbox.read(&path(index)))
        .collect();
    sandbox.tfguard("fix --unsafe").passes();
    sandbox.terraform("fmt -recursive -check -diff").passes();
    sandbox.tfguard("fix --unsafe").passes().says_nothing();
    for (index, (pieces, ..)) in modules.iter().enumerate() {
        let after = sandbox.read(&path(index));
        let mut kept = pieces
            .iter()
            .filter(|piece| TO_LEAVE.contains(piece) || **piece == PET);
        assert!(
            kept.try_fold(&after[..], |rest, piece| Some(rest.split_once(piece)?.1))
                .is_some(),
            "{after}"
        );
        assert_eq!(
            after.matches('#').count(),
            before[index].matches('#').count(),
            "{after}"
        );
    }
}
