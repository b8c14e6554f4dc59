//! Points a call at another folder of its package, where the new release has renamed or merged its own.

use std::path::Path;

use anyhow::Result;

use super::call_move;
use crate::config::Loader;
use crate::engine::{Findings, Move, Note, Place, Proposal};
use crate::repository::Project;
use crate::rewrite::module_major::{MisfitKind, set_folder, successor_folder};

/// Returns whether any source has changed.
pub(in crate::engine) fn follow(proposal: &mut Proposal, findings: &mut Findings) -> Result<bool> {
    let mut has_changed = false;
    for moved in proposal.moves.clone() {
        let (Some(call), Some(asked)) = (moved.module(), call_move(proposal, &moved)) else {
            continue;
        };
        let Some((request, to)) = call
            .request_in(&proposal.project)
            .zip(successor(proposal, &moved))
        else {
            continue;
        };
        let source = request
            .call
            .map_or(request.location, |it| &it.call.source_location);
        let from = call.source.subdir.clone();
        let Some(edit) = set_folder(source, &from, &to) else {
            continue;
        };
        proposal.note_edit(&moved.dependency, edit.path());
        proposal.edits.apply_edit(edit)?;
        proposal.is_rewritten = true;
        proposal.read_again()?;
        let place = Place::of(&proposal.root.project, &asked.location);
        let remark = asked.misfit(MisfitKind::OtherFolder { from, to });
        findings.note_at(place, Note::ModuleCall(remark.into()));
        has_changed = true;
    }
    Ok(has_changed)
}

/// `None` if the folder is still there. A release that cannot be had is told of elsewhere.
fn successor(proposal: &Proposal, moved: &Move) -> Option<String> {
    let (root, call) = (proposal.root, moved.module()?);
    let subdir = Path::new(&call.source.subdir);
    let parent = subdir.parent()?;
    let callee = |project: &Project| call.request_in(project)?.call?.callee();
    if callee(&proposal.project)
        .is_some_and(|id| !proposal.project.tree[id].module.files.is_empty())
    {
        return None;
    }
    let old = match call.key {
        Some(_) => &root.project.tree[callee(&root.project)?].module,
        None => root.project.module(),
    };
    let releases = &root.engine.releases;
    let fetched = releases.module(&root.project, &call.source, Some(&moved.to));
    let package = &fetched.as_ref().ok()?.package_dir;
    if package.join(subdir).is_dir() {
        return None;
    }
    let loader = Loader::default();
    let mut siblings = Vec::new();
    for entry in fs_err::read_dir(package.join(parent)).ok()?.flatten() {
        let folder = parent.join(entry.file_name()).to_str()?.to_owned();
        siblings.push((folder, loader.module(&entry.path(), root.project.tool)));
    }
    let siblings = siblings.iter().map(|(folder, it)| (folder.as_str(), &**it));
    successor_folder(old, siblings).map(String::from)
}
