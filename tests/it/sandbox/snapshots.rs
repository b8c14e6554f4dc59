//! Text for `insta::assert_snapshot!` that is the same on every machine.
//!
//! `INSTA_UPDATE=always scripts/test FILTER` writes the snapshots; read them before committing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use regex::Regex;
use similar::TextDiff;

use super::mirror::PLATFORM;
use super::{Run, Sandbox};

/// What changes from one run to the next, and what a snapshot holds in its place.
const VARYING: [(&str, &str); 4] = [
    (r#"\[SANDBOX\]/tmp/[^/\s"'`]+"#, "[TEMPORARY]"),
    (r"\b(127\.0\.0\.1|localhost):\d+", "$1:[PORT]"),
    (r"\bh1:[A-Za-z0-9+/]{43}=", "h1:[HASH]"),
    (r"\bzh:[0-9a-f]{64}", "zh:[HASH]"),
];

impl Sandbox {
    /// Replaces temporary paths, ports, package hashes and this machine's platform.
    pub fn scrub(&self, text: &str) -> String {
        let mut text = text
            .replace(self.root.to_str().unwrap(), "[SANDBOX]")
            .replace(PLATFORM, "[PLATFORM]");
        for (pattern, placeholder) in VARYING {
            let pattern = Regex::new(pattern).unwrap();
            text = pattern.replace_all(&text, placeholder).into_owned();
        }
        text
    }

    /// The exit code and both streams, for one of tfguard's own commands.
    pub fn transcript(&self, run: &Run) -> String {
        self.scrub(&run.to_string())
    }

    /// tfguard's paragraphs alone, for a run in which Terraform prints too.
    pub fn messages(&self, run: &Run) -> String {
        self.scrub(&run.own())
    }

    /// A unified diff of the project, from what `files` returned earlier to now.
    pub fn changes_since(&self, before: &BTreeMap<PathBuf, String>) -> String {
        let after = self.files();
        let paths: BTreeSet<&PathBuf> = before.keys().chain(after.keys()).collect();
        let mut changes = String::new();
        for path in paths {
            let name = path.strip_prefix(self.path("")).unwrap().to_str().unwrap();
            let old = before.get(path).map_or("", String::as_str);
            let new = after.get(path).map_or("", String::as_str);
            let diff = TextDiff::from_lines(old, new);
            changes += &diff.unified_diff().header(name, name).to_string();
        }
        self.scrub(&changes)
    }
}
