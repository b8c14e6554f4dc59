//! The edits to the repository's own code: the rewrite, and the constraints that move with it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::attempt::Mover;
use super::target::Target;
use crate::config::{Module, ModuleId, WrittenConstraint};
use crate::edit::{Change, Edit, Fix, PendingEdits};
use crate::git::repository_top;
use crate::hcl::{File, Value};
use crate::report::upgrade::{Group, Obstacle};
use crate::repository::Role;
use crate::rewrite::migration::{Migration, Note, Place, Problem, Rewritten};
use crate::rewrite::{generated, requirements};
use crate::text;
use crate::version::{Constraint, Version, series_start};

pub(super) struct NewCode {
    /// The edits to the user's files.
    pub pending: PendingEdits,
    /// The same, to the files as Terraform reads them. These differ where Terragrunt generates one.
    pub as_read: PendingEdits,
    pub is_rewritten: bool,
    /// The constraints of a module that others call have changed.
    pub moves_a_module: bool,
    pub problems: Vec<(Place, Problem)>,
    pub notes: Vec<(Place, Note)>,
    /// Files that need a change and cannot get it.
    pub refusals: Vec<Obstacle>,
}

impl NewCode {
    pub fn is_unchanged(&self) -> bool {
        self.as_read.changes().next().is_none()
    }
}

/// Whether a module's constraints are this run's to change.
pub(super) fn may_move(mover: &Mover, module: ModuleId) -> bool {
    !mover.project.tree[module].is_downloaded && mover.request.target != Target::WithinPin
}

/// Whether a module's constraints are the pin of a root or unit, and no limits for its callers.
pub(super) fn is_own_pin(mover: &Mover, module: ModuleId) -> bool {
    let is_called = mover
        .repository
        .graph
        .callers(&mover.dir.dir)
        .next()
        .is_some();
    module == ModuleId::TOP && mover.dir.role() == Role::Root && !is_called
}

pub(super) fn rewrite(
    mover: &Mover,
    release: &Version,
    migration: Option<&Migration>,
) -> Result<NewCode> {
    let graph = &mover.repository.graph;
    let tree = &mover.project.tree;
    let mut code = NewCode {
        pending: PendingEdits::in_graph(graph),
        as_read: PendingEdits::in_graph(graph),
        is_rewritten: false,
        moves_a_module: false,
        problems: Vec::new(),
        notes: Vec::new(),
        refusals: Vec::new(),
    };
    let mut in_generate_blocks = Vec::new();
    for id in tree.ids().filter(|id| !tree[*id].is_downloaded) {
        let module = &tree[id].module;
        let mut rewritten = match migration {
            Some(migration) => migration.rewrite(&graph.loader, module)?,
            None => Rewritten::unchanged(module),
        };
        code.is_rewritten |= rewritten.changes_code();
        let edits = constraint_edits(mover, id, &rewritten, release)?;
        if !edits.is_empty() {
            code.moves_a_module |= id != ModuleId::TOP;
            rewritten.pending.apply([&Fix::safe("", edits)])?;
        }
        for change in rewritten.pending.changes() {
            in_generate_blocks.extend(code.adopt(mover, module, change)?);
        }
        code.problems.append(&mut rewritten.problems);
        code.notes.append(&mut rewritten.notes);
    }
    code.pending.apply([&Fix::safe("", in_generate_blocks)])?;
    Ok(code)
}

impl NewCode {
    /// Returns the edits that stand for the change, if its file is generated.
    fn adopt(&mut self, mover: &Mover, module: &Module, change: &Change) -> Result<Vec<Edit>> {
        let path = change.path();
        let known = module.files.iter().find(|file| file.path == path).cloned();
        let before = known.unwrap_or_else(|| Arc::new(File::unparsed(path, Vec::new())));
        self.as_read.replace_file(&before, change.after.clone());
        if let Some(origin) = &before.generated_at {
            self.check_writable(mover, &origin.file);
            let edits = generated::edits(origin, &before.bytes, &change.after.bytes);
            if edits.is_none() {
                let reason = format!(
                    "the code generated at {origin} must change in a line that is computed"
                );
                let obstacle = Obstacle::new(Group::OwnCode, reason).with_step("change it by hand");
                self.refusals.push(obstacle);
            }
            return Ok(edits.unwrap_or_default());
        }
        let mut before = before;
        let mut after = change.after.clone();
        if let Some(target) = link_target(path) {
            self.pending.loader.assume(after.clone());
            before = File::parse(&target, before.bytes.clone())?;
            after = File::parse(&target, after.bytes.clone())?;
        }
        self.check_writable(mover, &before);
        self.pending.replace_file(&before, after);
        Ok(Vec::new())
    }

    fn check_writable(&mut self, mover: &Mover, file: &Arc<File>) {
        let probe = Edit::insert_before(&file.location(file.line_span(1)), "");
        if let Some(refusal) = Fix::safe("", vec![probe]).refusal() {
            self.refusals
                .push(Obstacle::new(Group::Other, refusal.to_string()));
        }
        let dir = file.path.parent().unwrap_or(Path::new(""));
        if mover.repository.unnamed_submodule_of(dir).is_some() {
            let reason = format!(
                "{} must change, and is in a git submodule",
                text::path(&file.path)
            );
            let obstacle = Obstacle::new(Group::Other, reason);
            self.refusals
                .push(obstacle.with_step("upgrade it in its own repository, or name it"));
        }
    }
}

/// The file behind a link, if it is in the same repository, where the graph knows all its readers.
fn link_target(path: &Path) -> Option<PathBuf> {
    if !path.is_symlink() {
        return None;
    }
    let target = path.canonicalize().ok()?;
    let working_dir = std::env::current_dir().ok()?;
    let top = repository_top(path.parent()?).unwrap_or(&working_dir);
    target.starts_with(top).then_some(target)
}

/// Rewritten code no longer runs on the old major, so its floor rises. Otherwise only a constraint
/// that excludes the release moves.
fn constraint_edits(
    mover: &Mover,
    id: ModuleId,
    rewritten: &Rewritten,
    release: &Version,
) -> Result<Vec<Edit>> {
    let provider = mover.provider;
    let module = &rewritten.module;
    let is_pin = is_own_pin(mover, id);
    let oldest = oldest_that_runs(mover, id, release);
    let written = constraints_in(module, mover);
    if written.is_empty() {
        let is_plain_root = is_pin && mover.project.unit.is_none();
        let constraint = if is_plain_root && provider.locked() != Some(release) {
            provider.pin_around(release)
        } else if rewritten.changes_code() {
            Constraint::at_least(&oldest)
        } else {
            return Ok(Vec::new());
        };
        let entries = &provider.requirement.entries;
        let name = entries
            .first()
            .map_or(&provider.address.name, |entry| &entry.local_name);
        return requirements::constrain(module, provider.address, name, &constraint)
            .context("cannot write the pin");
    }
    let mut edits = Vec::new();
    for site in written {
        let allows_older = site.constraint.lowest() < Some(series_start(release));
        let must_rise = rewritten.changes_code() && allows_older;
        let must_give_way = !site.constraint.allows(release) && may_move(mover, id);
        if !must_rise && !must_give_way {
            continue;
        }
        // All that read a linked file must write the same there, whatever their roles.
        let path = &site.location.file.path;
        let is_linked = path.is_symlink() || mover.repository.graph.affected_by(path).len() > 1;
        let floor = if is_pin && !is_linked {
            release
        } else {
            &oldest
        };
        let mut moved = site.constraint.moved_to(release, floor);
        if is_pin && !moved.is_within(&provider.allowed()) && moved.overlaps(&provider.allowed()) {
            moved = moved.narrowed_to(&provider.allowed());
        }
        let old_text = Value::new(&site.location.file, site.location.span).string();
        let has_sign = old_text.is_some_and(|text| text.trim_start().starts_with('='));
        let sign = if has_sign { "= " } else { "" };
        edits.push(requirements::replace_version(
            site,
            &format!("{sign}{moved}"),
        ));
    }
    Ok(edits)
}

/// The start of the release's major, unless the catalog knows that its first releases lack a name
/// that the module uses.
fn oldest_that_runs(mover: &Mover, id: ModuleId, release: &Version) -> Version {
    let start = series_start(release);
    let Some(compatibility) = &mover.provider.compatibility else {
        return start;
    };
    let runs_on = |version: &Version| {
        let mut rejected = compatibility.rejected_by(version);
        !rejected.any(|usage| usage.node == id && !usage.is_rejected_by(release))
    };
    if runs_on(&start) {
        return start;
    }
    let mut known = compatibility.table.releases().iter();
    let first = known.find(|known| **known > start && runs_on(known));
    first.map_or(release, |first| first.min(release)).clone()
}

fn constraints_in<'a>(module: &'a Module, mover: &Mover) -> Vec<&'a WrittenConstraint> {
    let address = mover.provider.address;
    let entries = module.entries.iter().filter(|it| it.address == *address);
    let mut written: Vec<_> = entries.filter_map(|entry| entry.version.as_ref()).collect();
    for (local_name, in_block) in &module.block_versions {
        if module.address_of(local_name) == *address {
            written.push(in_block);
        }
    }
    written
}
