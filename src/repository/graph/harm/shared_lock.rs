//! Roots that read one lock file, through links.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Graph, Harm, HarmKind, constraint_on};
use crate::config::Loader;

impl Graph {
    /// The folders that have a file as their own, or a link to it. `file` is no link itself.
    fn holders_of<'a>(&'a self, file: &'a Path) -> BTreeSet<&'a Path> {
        let linking = self.readers.get(file).into_iter().flatten();
        let all = linking.map(PathBuf::as_path).chain(file.parent());
        all.filter(|dir| self.holds_code(dir)).collect()
    }

    /// The first harm that new text in some lock files does to a root that shares one.
    pub fn harm_by_locks(
        &self,
        edited: &Loader,
        locks: &[&Path],
        moving: &BTreeSet<PathBuf>,
    ) -> Option<Harm> {
        let holders = locks.iter().map(|lock| self.holders_of(lock));
        let mut sharing = holders.filter(|dirs| dirs.len() > 1).flatten();
        sharing.find_map(|dir| {
            let kind = self.harm_by_lock(dir, edited, moving.contains(dir))?;
            let dir = dir.into();
            Some(Harm { dir, kind })
        })
    }

    fn harm_by_lock(&self, dir: &Path, edited: &Loader, is_moving: bool) -> Option<HarmKind> {
        let tool = self.guess_tool(dir);
        let before = self.project(&self.loader, dir, tool);
        let after = self.project(edited, dir, tool);
        let mut providers = after.tree.requirements.keys().collect::<BTreeSet<_>>();
        // Code that was not read may need any entry.
        if !after.tree.is_complete() {
            providers.extend(before.all_locked().map(|(address, _)| address));
        }
        for provider in providers {
            let old = before.locked(provider).map(|locked| &locked.version);
            let new = after.locked(provider).map(|locked| &locked.version);
            let is_moved_unasked = old.is_some() && !is_moving;
            let is_excluded = new.is_some_and(|new| !constraint_on(&after, provider).allows(new));
            if old != new && (is_moved_unasked || is_excluded) {
                return Some(HarmKind::SharesLock(provider.clone()));
            }
        }
        None
    }
}
