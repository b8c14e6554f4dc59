//! `distinct`: finds blocks whose order starts to matter.

use std::collections::HashMap;

use super::Site;
use crate::rewrite::migration::blocks::Entry;
use crate::rewrite::migration::{Note, Problem};

impl Site<'_> {
    pub(super) fn check_distinct(&mut self, entries: &[Entry], by: &str) {
        let key = self.recipe.key();
        let mut seen: HashMap<String, Vec<String>> = HashMap::new();
        for entry in entries {
            let Some(body) = entry.body() else { continue };
            let Some(written) = body.get(by) else {
                continue;
            };
            let Some(name) = written.string() else {
                continue;
            };
            if entry.is_dynamic() {
                continue;
            }
            // Two blocks that are alike throughout were one, and still act as one.
            let mut arguments: Vec<String> = body
                .items()
                .map(|item| format!("{}={}", item.name(), item.value().source()))
                .collect();
            arguments.sort();
            if *seen.entry(name.to_string()).or_insert(arguments.clone()) != arguments {
                let key = key.clone();
                let name = name.into();
                self.pass
                    .problems
                    .push((written.location(), Problem::Repeated { key, name }));
            }
        }
        if let Some(entry) = entries
            .iter()
            .find(|entry| may_repeat(**entry, entries, by))
        {
            let by = by.into();
            self.pass
                .notes
                .push((entry.item.head(), Note::MayRepeat { key, by }));
        }
    }
}

/// Whether a `dynamic` block can make a name that it or a neighbour makes too.
fn may_repeat(entry: Entry, all: &[Entry], by: &str) -> bool {
    let name_of = |entry: Entry| Some(entry.body()?.get(by)?.source().into_owned());
    let Some(iterator) = entry.item.iterator() else {
        return false;
    };
    let Some(name) = name_of(entry) else {
        return false;
    };
    if !name.contains(&iterator.name) {
        return all
            .iter()
            .filter(|other| name_of(**other) == name_of(entry))
            .count()
            > 1;
    }
    all.len() > 1 || !name.contains(&format!("{}.key", iterator.name))
}
