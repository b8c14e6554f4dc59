//! Replays each block of the manual that follows a line `<!-- example: STAGE -->`.
//!
//! A `console` block must show what its command prints, and an `sh` block must pass. A page's
//! examples on one stage run in turn, in one project. `INSTA_UPDATE=always` writes the output anew.

use std::collections::BTreeMap;
use std::path::Path;

use regex::Regex;

use super::stages::Stage;
use super::{blocks, pages, read};
use crate::sandbox::Sandbox;

const EXAMPLE: &str = r"(?s)<!-- example: ([\w-]+) -->\n```(console|sh)\n(.*?)```\n";

/// A `terraform` example shows tfguard's own lines, with `...` for Terraform's. Any other shows
/// what stays on a terminal.
fn output_of(command: &str, sandbox: &Sandbox) -> String {
    let line = command.strip_prefix("$ ").unwrap();
    let (program, arguments) = line.split_once(' ').unwrap();
    if program == "terraform" {
        return sandbox.tfguard(arguments).own();
    }
    let output = sandbox.shell(&format!("{line} 2>&1")).stdout;
    let lines = output.split_inclusive('\n');
    let is_progress = |line: &&str| line.starts_with("tfguard: [");
    sandbox.scrub(&lines.filter(|line| !is_progress(line)).collect::<String>())
}

/// The page, with what each command prints today.
fn replayed(path: &Path) -> String {
    let page = read(path);
    let mut stages = BTreeMap::new();
    let replay = |example: &regex::Captures| {
        let (whole, [name, language, block]) = example.extract();
        let stage = stages
            .entry(name.to_owned())
            .or_insert_with(|| Stage::named(name, &page));
        if language == "sh" {
            stage.sandbox.shell(&format!("set -ex\n{block}")).passes();
            return whole.to_owned();
        }
        let (command, shown) = block.split_once('\n').unwrap();
        let real = output_of(command, &stage.sandbox);
        if shown.replace("...\n", "") == real {
            return whole.to_owned();
        }
        whole.replace(block, &format!("{command}\n{real}"))
    };
    Regex::new(EXAMPLE)
        .unwrap()
        .replace_all(&page, replay)
        .into()
}

#[test]
fn each_example_is_real() {
    let may_update = std::env::var("INSTA_UPDATE").is_ok_and(|when| when == "always");
    let mut outdated = String::new();
    for path in pages() {
        println!("{}", path.display());
        let (page, real) = (read(&path), replayed(&path));
        if page == real {
            continue;
        }
        if may_update {
            std::fs::write(&path, real).unwrap();
        } else {
            let diff = similar::TextDiff::from_lines(&page, &real);
            outdated += &format!("\n{}\n{}", path.display(), diff.unified_diff());
        }
    }
    assert!(outdated.is_empty(), "{outdated}");
}

#[test]
fn no_output_is_shown_unless_it_is_replayed() {
    let example = Regex::new(EXAMPLE).unwrap();
    for path in pages() {
        let page = read(&path);
        let rest = example.replace_all(&page, "");
        assert_eq!(blocks(&rest, "console"), [""; 0], "{path:?}");
        assert!(!rest.contains("<!-- example"), "{path:?}");
    }
}
