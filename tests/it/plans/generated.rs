//! Random roots with pending edits and drift. No harmless move may be blocked, and no harmful one written.
//!
//! The truth comes from the real binary's plans in the root's own folder, before and after a move by hand.
//! `SEEDS=1-200 scripts/test plans::generated` plays more than the few seeds that always run.

use std::collections::BTreeSet;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{CERTIFICATE, KEY};
use crate::sandbox::projects::{RANDOM, TLS, requiring};
use crate::sandbox::{Sandbox, Tool};

/// Each is some code, and an edit to it that may be pending: what to replace, and with what.
const PIECES: [(&str, &str, &str); 12] = [
    (CERTIFICATE, "8760", "24"),
    (
        r#"resource "random_password" "kept" {
  length  = 20
  keepers = {}
}"#,
        "20",
        "24",
    ),
    (
        r#"resource "random_id" "build" { byte_length = 4 }"#,
        "4",
        "8",
    ),
    (
        r#"resource "random_pet" "name" { length = 2 }"#,
        "name",
        "renamed",
    ),
    (
        r#"resource "random_integer" "port" {
  count = 2
  min   = 1
  max   = 9
}"#,
        "count = 2",
        "count = 1",
    ),
    (
        r#"resource "terraform_data" "settings" { input = { size = 1, tags = ["a"] } }"#,
        "\"a\"",
        "\"b\", \"a\"",
    ),
    (
        r#"resource "terraform_data" "place" { triggers_replace = abspath(path.root) }"#,
        "root",
        "module",
    ),
    (
        r#"resource "terraform_data" "where" { input = "${abspath(path.module)}/a" }"#,
        "/a",
        "/b",
    ),
    (
        r#"resource "terraform_data" "always" { triggers_replace = timestamp() }"#,
        "timestamp",
        "uuid",
    ),
    (
        r#"resource "terraform_data" "when" { input = plantimestamp() }"#,
        "input",
        "triggers_replace",
    ),
    (
        r#"resource "local_file" "note" {
  filename = ".out/${"note"}.txt"
  content  = tls_private_key.site.public_key_pem
}"#,
        "public_key_pem",
        "algorithm",
    ),
    (
        r#"output "key" { value = tls_private_key.site.public_key_openssh }"#,
        "public_key_openssh",
        "id",
    ),
];

/// The provider, the release that the root is applied on, and the one that it moves to.
const MOVES: [(&str, &str, &str); 2] = [(TLS, "4.1.0", "4.2.0"), (RANDOM, "2.3.0", "3.4.1")];

fn generate(seed: u8) -> Sandbox {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let mut one_in = |number: u32| random.next_u32().is_multiple_of(number);
    let sandbox = Sandbox::with(if one_in(3) {
        Tool::Tofu
    } else {
        Tool::Terraform1_15
    });
    let pins = MOVES.map(|(provider, from, _)| (provider, from));
    sandbox
        .write("versions.tf", requiring(&pins))
        .write("key.tf", KEY);
    let mut pieces = Vec::from_iter(PIECES.iter().enumerate());
    pieces.retain(|_| one_in(2));
    for (number, (code, ..)) in &pieces {
        sandbox.write(&format!("{number}.tf"), format!("{code}\n"));
    }
    sandbox.apply();
    for (number, (_, old, new)) in pieces {
        if one_in(3) {
            sandbox.replace(&format!("{number}.tf"), old, new);
        } else if one_in(8) {
            sandbox.remove(&format!("{number}.tf"));
        }
    }
    if one_in(2) {
        sandbox.shell("rm -rf .out").passes();
    }
    sandbox
        .release_tls_4_2()
        .offer(RANDOM, "3.4.1", ("random", "3.4.1"));
    sandbox
}

/// The addresses that a real plan in the root's folder destroys.
fn destroyed(sandbox: &Sandbox) -> BTreeSet<String> {
    sandbox.terraform("plan -out ../plan").passes();
    let plan = sandbox.terraform("show -json ../plan").json();
    let changes = plan["resource_changes"].as_array().unwrap().iter();
    let deleting = changes.filter(|it| it["change"]["actions"].to_string().contains("delete"));
    deleting
        .map(|it| it["address"].as_str().unwrap().into())
        .collect()
}

fn seeds() -> std::ops::RangeInclusive<u8> {
    let text = std::env::var("SEEDS").unwrap_or("1-6".into());
    let (first, last) = text.split_once('-').unwrap_or((&text, &text));
    first.parse().unwrap()..=last.parse().unwrap()
}

#[test]
fn a_move_is_blocked_just_if_it_destroys_more() {
    for seed in seeds() {
        let sandbox = generate(seed);
        let (provider, from, to) = MOVES[usize::from(seed) % MOVES.len()];
        let before = destroyed(&sandbox);
        let run = sandbox.tfguard(&format!("upgrade {provider} --to {to} --yes --format json"));
        let has_moved = sandbox.locked(provider) == to;
        if !has_moved {
            sandbox.replace("versions.tf", from, to);
        }
        sandbox.terraform("init -upgrade").passes();
        let harmed = &destroyed(&sandbox) - &before;
        println!("seed {seed}: {provider} harms {harmed:?}");

        assert_eq!(has_moved, harmed.is_empty(), "seed {seed}\n{run}");
        if has_moved {
            assert_eq!(super::proof_of(&run), "same-plan", "seed {seed}\n{run}");
        }
        for address in harmed {
            assert!(
                super::changes_of(&run).contains(&format!("replace {address}")),
                "seed {seed}\n{run}"
            );
        }
    }
}
