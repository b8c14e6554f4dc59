//! Compares a module lock with the user's own code, which takes no download.

use super::{ModuleLock, UNIT_SOURCE, is_within};
use crate::config::{Call, ModuleId, ModuleSource, Tree};

/// Local modules that each call the next one twice have keys without number.
const MAX_CALLS: usize = 20_000;

/// A call in the user's code. A local module that is called twice gives each of its calls two keys.
pub struct OwnCall<'a> {
    pub key: String,
    pub call: &'a Call,
}

pub enum Staleness<'a> {
    /// The call has no entry, or one that it no longer asks for.
    Unlocked(OwnCall<'a>),
    /// No call leads to the entry with this key.
    Leftover(String),
}

/// The calls whose source is not a local path, those of tests too.
pub fn own_remote_calls(tree: &Tree) -> Vec<OwnCall<'_>> {
    let mut calls = Vec::new();
    let mut waiting = vec![(String::new(), vec![ModuleId::TOP])];
    for _ in 0..MAX_CALLS {
        let Some((prefix, lineage)) = waiting.pop() else {
            break;
        };
        let caller = lineage[lineage.len() - 1];
        let of_tests = tree.test_calls.iter().filter(|_| prefix.is_empty());
        for call in tree[caller].module.calls.iter().chain(of_tests) {
            let key = format!("{prefix}{}", call.name);
            if !matches!(call.source, ModuleSource::Local(_)) {
                calls.push(OwnCall { key, call });
            } else if let Some(callee) = tree.callee(caller, &call.name)
                // A test may run the root module once more.
                && !lineage[1..].contains(&callee)
            {
                waiting.push((format!("{key}."), [&lineage[..], &[callee]].concat()));
            }
        }
    }
    calls.sort_by(|a, b| a.key.cmp(&b.key));
    calls
}

impl ModuleLock {
    pub fn staleness<'a>(&self, tree: &'a Tree) -> Vec<Staleness<'a>> {
        let calls = own_remote_calls(tree);
        let mut found = Vec::new();
        let own_nodes = tree.nodes.iter().filter(|node| !node.is_downloaded);
        let mut errors = own_nodes.flat_map(|node| &node.module.errors);
        // Code that was not read may hold the call.
        if tree.is_top_known() && errors.next().is_none() {
            let is_called = |key: &str| calls.iter().any(|own| is_within(key, &own.key));
            let keys = self.entries.keys();
            let leftovers = keys.filter(|key| *key != UNIT_SOURCE && !is_called(key));
            found.extend(leftovers.cloned().map(Staleness::Leftover));
        }
        for own in calls {
            let is_locked = match self.entries.get(&own.key) {
                Some(entry) => entry.fits(own.call),
                // An expression may come to a local path.
                None => own.call.source == ModuleSource::Computed,
            };
            if !is_locked {
                found.push(Staleness::Unlocked(own));
            }
        }
        found
    }
}
