//! The local states of other roots, which `terraform_remote_state` reads and no copy holds.

use std::path::{Path, PathBuf};

use super::Root;
use crate::config::normalize;
use crate::git::repository_top;
use crate::repository::Project;
use crate::text::pattern;

/// A path may be put together from variables, so this names every state that the code may mean.
pub(super) fn states_that_may_be_read(root: &Root, in_copy: &Project) -> Vec<PathBuf> {
    let modules = in_copy.tree.nodes.iter().map(|node| &node.module);
    let mut states = Vec::new();
    let mut has_a_computed_path = false;
    for block in modules.flat_map(|module| module.blocks("data")) {
        let backend = block.get("backend").and_then(|value| value.string());
        if block.label(0) != "terraform_remote_state" || backend.is_some_and(|it| it != "local") {
            continue;
        }
        let path = block.get("config").and_then(|config| config.member("path"));
        match path
            .and_then(|path| path.string())
            .filter(|_| block.get("workspace").is_none())
        {
            Some(path) if Path::new(&*path).is_absolute() => {}
            Some(path) => states.push(normalize(&root.module.dir().join(&*path))),
            None => has_a_computed_path = true,
        }
    }
    if has_a_computed_path {
        let beside = root.dir.parent().unwrap_or(&root.dir);
        states.extend(states_below(repository_top(&root.dir).unwrap_or(beside)));
    }
    states.retain(|path| path.is_file());
    states
}

fn states_below(top: &Path) -> impl Iterator<Item = PathBuf> {
    let for_tools = pattern!(r"^(\.git|\.terraform|\.terragrunt-cache|node_modules)$");
    let entries = walkdir::WalkDir::new(top).max_depth(10).into_iter();
    entries
        .filter_entry(|entry| !for_tools.is_match(&entry.file_name().to_string_lossy()))
        .flatten()
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.extension().is_some_and(|ending| ending == "tfstate"))
}
