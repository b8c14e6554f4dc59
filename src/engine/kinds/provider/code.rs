//! The edits to the repository's own code for a provider's move: the rewrite, and the constraints.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::{Crossing, ProviderMove};
use crate::analysis::pin::RootProvider;
use crate::config::{ModuleId, Node};
use crate::edit::{Change, Edit};
use crate::engine::place::is_fetched;
use crate::engine::{Cause, ConsentReason, Findings, Note, Proposal, Rewriting};
use crate::hcl::File;
use crate::repository::{Project, Role};
use crate::rewrite::generated;
use crate::rewrite::migration::{self, Rewritten};
use crate::terraform::Fetched;
use crate::version::Release;

#[derive(Default)]
struct NewCode {
    /// Each file as it is, and as it will be.
    files: Vec<(Arc<File>, Arc<File>)>,
    /// What stands for the changes to the files that Terragrunt generates.
    in_generate_blocks: Vec<Edit>,
    is_rewritten: bool,
    findings: Findings,
}

/// Does nothing if the move with this index is no provider's.
pub(in crate::engine) fn rewrite(
    proposal: &mut Proposal,
    index: usize,
    rewriting: Rewriting,
    findings: &mut Findings,
) -> Result<()> {
    let root = proposal.root;
    let moved = proposal.moves[index].clone();
    let provider = moved
        .provider()
        .and_then(|it| RootProvider::new(&proposal.project, &root.dir.policy, it));
    let Some(provider) = provider.filter(|provider| !provider.terms().is_denied()) else {
        return Ok(());
    };
    let mover = ProviderMove {
        root,
        provider,
        moved: &moved,
    };
    if let Some(why) = mover.why_unavailable()? {
        findings.block(Cause::Unavailable(
            moved.dependency.clone(),
            moved.to.clone(),
            why,
        ));
        return Ok(());
    }
    let mut crossing = None;
    if rewriting.is_of_code() {
        crossing = mover.crossing(rewriting)?;
    }
    let mut code = mover.new_code(proposal, crossing.as_ref())?;
    if let Some(assumed) = crossing.as_ref().filter(|_| code.is_rewritten)
        && mover.is_new_already(assumed)?
    {
        tracing::debug!("nothing is locked, and the code is already written for the new release");
        crossing = None;
        code = mover.new_code(proposal, None)?;
    }
    if let Some(crossing) = &mut crossing {
        crossing.changes_code = code.is_rewritten;
        mover.check_own_recipes(crossing, &mut code.findings);
        mover.note_unknown_defaults(crossing, &mut code.findings);
    }

    if root.dir.role() == Role::Reusable && moved.from.is_none() {
        let old_release = crossing.as_ref().and_then(|it| it.old_release.clone());
        proposal.moves[index].from = old_release.map(Release::in_registry);
    }
    proposal.crossings.extend(crossing);
    code.add_to(proposal, index, findings)
}

impl NewCode {
    fn add_to(self, proposal: &mut Proposal, index: usize, findings: &mut Findings) -> Result<()> {
        findings.add(self.findings);
        if self.is_rewritten {
            proposal.is_rewritten = true;
            note_other_files(proposal, findings);
        }
        let dependency = proposal.moves[index].dependency.clone();
        for (before, after) in self.files {
            proposal.note_edit(&dependency, &after.path);
            proposal.edits.replace_file(&before, after);
        }
        for edit in &self.in_generate_blocks {
            proposal.note_edit(&dependency, edit.path());
        }
        proposal.edits.apply_edits(self.in_generate_blocks)?;
        proposal.read_again()
    }

    fn adopt(&mut self, proposal: &Proposal, node: &Node, change: &Change) {
        let path = change.path();
        let known = node
            .module
            .files
            .iter()
            .find(|file| file.path == path)
            .cloned();
        // A test file is none of the module's, and a file for the pin may be new.
        let bytes = || change.before.clone().unwrap_or_default();
        let before = known.unwrap_or_else(|| Arc::new(File::unparsed(path, bytes())));
        if is_fetched(&proposal.project, node, &before) {
            return;
        }
        let Some(origin) = &before.generated_at else {
            return self.files.push((before, change.after.clone()));
        };
        match generated::carry_back(&before, &change.after.bytes) {
            Some(edits) => self.in_generate_blocks.extend(edits),
            None => self.findings.block(Cause::Generated(origin.clone())),
        }
    }
}

impl ProviderMove<'_> {
    /// The download is needed in any case, and tells of a bad release before anything is rewritten for it.
    fn why_unavailable(&self) -> Result<Option<String>> {
        let project = &self.root.project;
        let (address, to) = (self.provider.address, &self.moved.to.version);
        if project.locked(address).is_some_and(|it| it.version == *to) {
            return Ok(None);
        }
        crate::engine::progress::doing(project.dir(), &format!("fetching {address} {to}"));
        Ok(
            match self
                .root
                .engine
                .releases
                .store
                .package(project, address, to, None)?
            {
                Fetched::Package(_) => None,
                Fetched::Unavailable(why) => Some(why),
            },
        )
    }

    fn new_code(&self, proposal: &Proposal, crossing: Option<&Crossing>) -> Result<NewCode> {
        let project = &proposal.project;
        let mut code = NewCode::default();
        for id in project
            .tree
            .ids()
            .filter(|id| !project.tree[*id].is_downloaded)
        {
            let node = &project.tree[id];
            let mut rewritten = match crossing {
                Some(it) => it.migration.rewrite_with(
                    &proposal.edits.loader,
                    &node.module,
                    self.existing(it, id),
                    &test_files_of(project, id),
                )?,
                None => Rewritten::unchanged(&node.module),
            };
            let is_own = |change: &Change| !is_fetched(project, node, &change.after);
            code.is_rewritten |= rewritten.pending.changes().any(is_own);
            let edits = self.constraint_edits(id, &rewritten)?;
            if !edits.is_empty() && id != ModuleId::TOP {
                code.findings.ask_consent(ConsentReason::MovesACalledModule);
            }
            rewritten.pending.apply_edits(edits)?;
            for change in rewritten.pending.changes() {
                code.adopt(proposal, node, change);
            }
            self.add_findings(proposal, rewritten, &mut code.findings);
        }
        Ok(code)
    }

    /// What is found in fetched code only counts if that code fails.
    fn add_findings(&self, proposal: &Proposal, rewritten: Rewritten, findings: &mut Findings) {
        let own_place = |at: migration::Place| {
            Some(proposal.place(&at.path, at.line)).filter(|place| place.module.is_none())
        };
        for (at, problem) in rewritten.problems {
            if let Some(place) = own_place(at) {
                findings.block_at(place, Cause::Rewrite(self.destination(), problem));
            }
        }
        for (at, note) in rewritten.notes {
            let is_general = note.is_general();
            let note = Note::Rewrite(self.destination(), note);
            match own_place(at) {
                Some(_) if is_general => findings.note(note),
                Some(place) => findings.note_at(place, note),
                None => {}
            }
        }
    }
}

/// A module's tests move with it, whichever of the folders that run it brings that about.
fn test_files_of(project: &Project, module: ModuleId) -> Vec<PathBuf> {
    if module == ModuleId::TOP {
        return project.tree.test_files.clone();
    }
    let folder = &project.tree[module].module.folder;
    folder.test_files(project.tool, Path::new("tests"))
}

/// Code that may need the same rewrite, and that Terraform does not load with the module.
fn note_other_files(proposal: &Proposal, findings: &mut Findings) {
    let project = &proposal.project;
    if project.tree.has_tofu_files() {
        findings.note(Note::OtherToolsFilesNotRewritten(project.tool.other()));
    }
}
