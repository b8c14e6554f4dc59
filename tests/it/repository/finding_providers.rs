//! tfguard finds the providers that Terraform itself installs.

use std::collections::BTreeSet;

use crate::sandbox::projects::{PET, call, requiring};
use crate::sandbox::{LOCK, Sandbox, Tool};

/// Compares what a policy that denies everything reports with what `init` locks.
#[track_caller]
fn finds(tool: Tool, files: &[(&str, &[u8])], expected: &[&str]) {
    let mut sandbox = Sandbox::with(tool);
    sandbox.set("TFGUARD_TERRAFORM", tool.name()).offer(
        "examplecorp/random",
        "1.0.0",
        ("random", "3.7.2"),
    );
    for (name, contents) in files {
        sandbox.write(name, contents);
    }
    sandbox
        .init()
        .write(".tfguard.hcl", "provider \"*\" {\n  deny = true\n}\n");
    let report = sandbox
        .tfguard(&format!("check --format json {}", files[0].0))
        .json();
    let findings = report["findings"].as_array().unwrap();
    assert!(
        findings
            .iter()
            .all(|finding| finding["rule"] != "unreadable-file"),
        "{report:#}"
    );
    let denied = findings
        .iter()
        .filter(|finding| finding["rule"] == "denied-provider");
    let found: BTreeSet<&str> = denied
        .map(|finding| finding["provider"].as_str().unwrap())
        .collect();
    let lock = if sandbox.has(LOCK) {
        sandbox.read(LOCK)
    } else {
        String::new()
    };
    let labels = lock
        .lines()
        .filter_map(|line| line.strip_prefix("provider \"")?.strip_suffix("\" {"));
    let locked: BTreeSet<&str> = labels
        .map(|label| label.split_once('/').unwrap().1)
        .collect();
    assert_eq!(found, locked);
    assert_eq!(found, expected.iter().copied().collect());
}

fn finds_in(text: &str, expected: &[&str]) {
    finds(
        Tool::Terraform1_15,
        &[("main.tf", text.as_bytes())],
        expected,
    );
}

#[test]
fn every_block_that_requires_one() {
    finds_in(
        "resource \"random_pet\" \"a\" {\n  count = 0\n}\n",
        &["hashicorp/random"],
    );
    finds_in(
        "data \"local_file\" \"a\" {}\nephemeral \"random_password\" \"a\" {}\n",
        &["hashicorp/local", "hashicorp/random"],
    );
    finds_in("provider \"null\" {}\n", &["hashicorp/null"]);
    finds_in(
        "import {\n  to = random_id.a\n  id = \"x\"\n}\n",
        &["hashicorp/random"],
    );
    let check = "check \"c\" {\n  data \"local_file\" \"a\" {}\n  assert {\n    condition = data.local_file.a.id != \"\"\n    error_message = \"No.\"\n  }\n}\n";
    finds_in(check, &["hashicorp/local"]);
}

#[test]
fn a_provider_argument_beats_the_type() {
    finds_in(
        "resource \"random_pet\" \"a\" {\n  provider = tls.west\n}\n",
        &["hashicorp/tls"],
    );
    finds_in(
        "resource \"random_pet\" \"a\" {\n  provider = \"tls\"\n}\n",
        &["hashicorp/tls"],
    );
}

#[test]
fn blocks_that_require_none() {
    finds_in("resource \"terraform_data\" \"a\" {}\n", &[]);
    finds_in(
        "moved {\n  from = random_pet.a\n  to   = random_pet.b\n}\nremoved {\n  from = tls_private_key.a\n}\n",
        &[],
    );
    finds_in(
        "# resource \"random_pet\" \"a\" {}\n/* provider \"tls\" {} */\nlocals {\n  a = <<-E\n  provider \"null\" {}\n  E\n}\n",
        &[],
    );
}

#[test]
fn legacy_forms() {
    finds_in(
        "terraform {\n  required_providers {\n    random = \"~> 2\"\n  }\n}\n",
        &["hashicorp/random"],
    );
    finds_in(
        "provider \"random\" {\n  version = \"~> 2.3\"\n}\nresource null_resource a {}\n",
        &["hashicorp/null", "hashicorp/random"],
    );
}

#[test]
fn a_source_is_not_inherited_and_its_case_is_folded() {
    let root = requiring(&[("ExampleCorp/random", "")]) + &call("pet", "./pet");
    let files = [
        ("main.tf", root.as_bytes()),
        ("pet/main.tf", PET.as_bytes()),
    ];
    finds(
        Tool::Terraform1_15,
        &files,
        &["examplecorp/random", "hashicorp/random"],
    );
}

#[test]
fn an_override_replaces_the_whole_entry() {
    let root = requiring(&[("examplecorp/random", "")]) + PET;
    let overriding =
        b"terraform {\n  required_providers {\n    random = { version = \"~> 3.6\" }\n  }\n}\n";
    finds(
        Tool::Terraform1_15,
        &[("main.tf", root.as_bytes()), ("a_override.tf", overriding)],
        &["hashicorp/random"],
    );
}

#[test]
fn json_in_objects_and_arrays() {
    let json =
        br#"{"//": "note", "resource": [{"random_pet": {"a": {}}}, {"null_resource": [{"b": {"provider": "tls"}}]}],
        "provider": {"local": [{}]}, "terraform": [{"required_providers": [{"time": "~> 0.9"}]}]}"#;
    let expected = [
        "hashicorp/local",
        "hashicorp/random",
        "hashicorp/time",
        "hashicorp/tls",
    ];
    finds(Tool::Terraform1_15, &[("main.tf.json", json)], &expected);
}

#[test]
fn only_the_files_that_the_tool_loads() {
    let null = b"provider \"null\" {}\n".as_slice();
    let ignored = [
        ".hidden.tf",
        "main.tf~",
        "#main.tf#",
        "LOUD.TF",
        "sub/main.tf",
    ]
    .map(|name| (name, null));
    let files = [&[("main.tf", PET.as_bytes())], &ignored[..]].concat();
    finds(Tool::Terraform1_15, &files, &["hashicorp/random"]);
    finds(Tool::Tofu, &files, &["hashicorp/random"]);
}

#[test]
fn a_tofu_twin_hides_a_file_from_tofu_but_not_from_a_denial() {
    let mut sandbox = Sandbox::default();
    sandbox.write("main.tf", PET);
    sandbox.write("main.tofu", "provider \"tls\" {}\n");
    for (tool, loaded) in [("terraform", "hashicorp/random"), ("tofu", "hashicorp/tls")] {
        let findings = sandbox.set("TFGUARD_TERRAFORM", tool).findings();
        assert_eq!(findings.len(), 1);
        assert_eq!(findings[0]["provider"], loaded);
    }
    sandbox.write(".tfguard.hcl", "provider \"*\" {\n  deny = true\n}\n");
    assert_eq!(
        sandbox.rules_found(),
        ["denied-provider", "denied-provider"]
    );
}

#[test]
fn a_module_that_a_test_runs() {
    let test = b"run \"setup\" {\n  module {\n    source = \"./setup\"\n  }\n}\n";
    let files = [
        ("main.tf", b"locals {}\n".as_slice()),
        ("tests/a.tftest.hcl", test),
        ("setup/main.tf", PET.as_bytes()),
    ];
    finds(Tool::Terraform1_15, &files, &["hashicorp/random"]);
}

#[test]
fn odd_syntax_hides_nothing() {
    let deep = format!(
        "locals {{\n  a = {}1{}\n  b = {}1\n}}\n",
        "[".repeat(200),
        "]".repeat(200),
        "1 + ".repeat(300)
    );
    let oddities: [&[u8]; 12] = [
        b"\xEF\xBB\xBF# A byte order mark\n",
        b"# na\xEFve, in Latin-1\n",
        b"locals {\n  a = {\n    k = 1\n    k = 2\n  }\n}\n",
        b"locals {\n  a = <<END\nEND\n}\n",
        b"locals {\n  a = <<END\nEND of nothing\n  ENDING\nEND\n}\n",
        b"locals {\r\n  a = [for\r\n  n in [1] : n]\r\n  b = <<-END\r\n  x\r\n  END\r\n}\r\n",
        b"locals {\n  a = { for n in [true] : n => n\n  ? 1\n  : 2 }\n  b = (!\n  true)\n}\n",
        b"locals {\n  a = \"${\"}\"}$${ %%{ \\\" %{if true}{%{endif}\"\n}\n",
        b"locals {\n  a = <<A\n${<<B\nA\nB\n}\nA\n}\n",
        b"locals { a = 1 } /* \" { */ // {\n",
        "locals {\n  gr\u{f6}\u{df}e = 1e-3\n}\n".as_bytes(),
        deep.as_bytes(),
    ];
    for odd in oddities {
        let text = [odd, PET.as_bytes(), b"locals {\n  z = <<END\nz\nEND\n}\n"].concat();
        finds(
            Tool::Terraform1_15,
            &[("main.tf", &text)],
            &["hashicorp/random"],
        );
    }
}
