//! Writes `moved` blocks beside a call.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::address::{Address, Key, Moved, follow};
use super::call::{Call, Draft};
use super::evaluate::Outcome;
use super::outcome::{Misfit, MisfitKind, RewriteKind};
use super::pairing::{Evidence, clear_pairs};
use crate::edit::{Edit, layout};
use crate::hcl::File;
use crate::plan::{Action, Instance, Plan};

/// Where the blocks go if they cannot stand beside the call. Terragrunt lays a unit's files over
/// those of its source, so the name must be one that no module has.
const FILE_NAME: &str = "moved_by_upgrade.tf";

/// Whether the old defaults have been tried yet.
#[derive(Clone, Copy, PartialEq)]
pub enum Defaults {
    Untried,
    Kept,
}

impl Call<'_> {
    /// Writes the moves that the two releases show, and names those that could go two ways.
    pub fn follow_resources(&self, draft: &mut Draft, defaults: Defaults) -> Vec<Misfit> {
        let after = self.evaluate(draft);
        let (mut matching, torn) = self.matching(&after);
        // A block that the new release still has may only be switched off, by a default that changed.
        let may_come_back = |it: &Moved| {
            after.declared.contains(&it.from.with_key(Key::None))
                && it.from.block() != it.to.block()
        };
        matching
            .paired
            .retain(|it| defaults == Defaults::Kept || !may_come_back(it));
        let unmoved: Vec<Address> = matching.gone.keys().cloned().collect();
        self.write_moves(
            draft,
            &after,
            &as_whole_blocks(&matching.paired, &unmoved, &after),
        );
        let name = |(from, candidates): (Address, Vec<Address>)| {
            self.misfit(MisfitKind::AmbiguousMove {
                from: from.to_string(),
                candidates: candidates.iter().map(Address::to_string).collect(),
            })
        };
        torn.into_iter().map(name).collect()
    }

    /// Pairs what a real plan deletes with what it creates. It knows the keys and values that only a run can tell.
    pub fn follow_planned_resources(&self, draft: &mut Draft, plan: &Plan) {
        let after = self.evaluate(draft);
        let Some(call) = after.calls.first().map(|it| &it.address) else {
            return;
        };
        let (matching, _) = self.matching(&after);
        let blocks_of = |it: &Moved| (it.from.block(), it.to.block());
        let foreseen: BTreeSet<_> = matching.paired.iter().map(blocks_of).collect();
        let depth = call.0.len();
        let with_action = |action| -> Vec<(Address, &Instance)> {
            let instances = plan
                .managed()
                .filter(|it| it.action == Some(action) && it.deposed.is_none());
            let addressed = instances.filter_map(|it| Some((Address::parse(&it.address)?, it)));
            addressed
                .filter(|(it, _)| it.split_at(depth).0.block() == call.block())
                .collect()
        };
        let (deleted, created) = (with_action(Action::Delete), with_action(Action::Create));
        let mut candidates = Vec::new();
        for (from, old) in &deleted {
            // What the old release does not declare either is on its way out in any case.
            if !self
                .before
                .declared
                .iter()
                .any(|it| follow(&after.moved, it).block() == from.block())
            {
                continue;
            }
            let (instance, old_block) = from.split_at(depth);
            for (to, new) in created.iter().filter(|(to, _)| to.is_within(&instance)) {
                let moved = Moved {
                    from: from.clone(),
                    to: to.clone(),
                };
                if old.resource_type != new.resource_type {
                    continue;
                }
                let unlike = new.paths_unlike(old).len() as isize;
                let is_foreseen = foreseen.contains(&blocks_of(&moved));
                // Two objects may differ only in values that a plan does not know yet.
                let wiring = self.new.wiring_of(&to.split_at(depth).1.block());
                let shared = self
                    .old
                    .wiring_of(&old_block.block())
                    .intersection(wiring)
                    .count();
                let has_unknown_keys = |all: &Outcome, address: &Address| {
                    all.instances
                        .keys()
                        .any(|it| it.has_unknown_key() && it.block() == address.block())
                };
                let was_not_judged = has_unknown_keys(&self.before, from)
                    || has_unknown_keys(&after, to)
                    || !matching.gone.contains_key(from);
                if is_foreseen || unlike == 0 && was_not_judged {
                    let evidence = Evidence::new(&moved, -unlike, shared);
                    candidates.push((moved, evidence));
                }
            }
        }
        let (pairs, _) = clear_pairs(&candidates);
        self.write_moves(draft, &after, &pairs);
    }

    /// A move inside the module, for each instance of the call.
    pub fn move_inside(&self, draft: &mut Draft, inside: &Moved) {
        let after = self.evaluate(draft);
        let mut moves: Vec<Moved> = after
            .calls
            .iter()
            .map(|it| inside.within(&it.address))
            .collect();
        moves.retain(|moved| {
            let mut old = self.before.instances.keys();
            old.any(|address| moved.apply(&follow(&after.moved, address)).is_some())
        });
        self.write_moves(draft, &after, &moves);
    }

    /// The addresses are those that the root sees.
    fn write_moves(&self, draft: &mut Draft, after: &Outcome, moves: &[Moved]) {
        let call_depth = after.calls.first().map_or(0, |it| it.address.0.len());
        let caller_depth = call_depth.saturating_sub(1);
        let backwards: Vec<Moved> = after.moved.iter().map(Moved::reversed).collect();
        let mut blocks = BTreeSet::new();
        for moved in moves {
            // Terraform refuses two blocks with one target, so this one leads to where the other starts.
            let has_that_target = backwards.iter().any(|it| it.from == moved.to);
            let to = match has_that_target {
                true => follow(&backwards, &moved.to),
                false => moved.to.clone(),
            };
            let block = Moved {
                from: moved.from.split_at(caller_depth).1,
                to: to.split_at(caller_depth).1,
            };
            if !block.from.has_unknown_key()
                && !block.to.has_unknown_key()
                && block.from != block.to
            {
                blocks.insert(block);
            }
        }
        // A block in a shared module serves all its instances, which must then agree.
        let all = blocks.clone();
        let clashes = |a: &Moved, b: &Moved| a != b && (a.from == b.from || a.to == b.to);
        let written = draft.program.module(self.caller());
        blocks.retain(|block| {
            !written.moved.contains(block)
                && !all
                    .iter()
                    .chain(&written.moved)
                    .any(|it| clashes(it, block))
        });
        let texts = blocks
            .iter()
            .map(|it| format!("moved {{\n  from = {}\n  to   = {}\n}}\n", it.from, it.to));
        let text = Vec::from_iter(texts).join("\n");
        let edit = self
            .place_blocks(draft, &text)
            .filter(|_| !blocks.is_empty());
        if let Some(edited) = draft.with(Vec::from_iter(edit)) {
            *draft = edited;
            for block in blocks {
                let (from, to) = (block.from.to_string(), block.to.to_string());
                draft
                    .rewrites
                    .push(self.rewrite(RewriteKind::Moved { from, to }));
            }
        }
    }

    fn place_blocks(&self, draft: &Draft, text: &str) -> Option<Edit> {
        if !draft.program.takes_moved_blocks(self.caller()) {
            return None;
        }
        let module = draft.program.module(self.caller());
        if let Some((_, name)) = &self.block {
            let mut blocks = module
                .files
                .iter()
                .flat_map(|it| it.items().blocks("module"));
            let block = blocks.find(|block| block.label(0) == *name)?;
            let file = block.file;
            if !file.is_json {
                let text = text.replace("\n  ", &format!("\n{}", layout::indent_unit(block)));
                let line = file.line_around(block.value().span.end());
                if line.end() == file.bytes.len() {
                    return Some(layout::append_to_file(file, &text));
                }
                return Some(Edit::insert_after(
                    &file.location(line),
                    format!("\n{text}"),
                ));
            }
        }
        let path = draft.program.dir_of(self.caller()).join(FILE_NAME);
        let existing = module.files.iter().find(|file| file.path == path).cloned();
        let file = existing.unwrap_or_else(|| Arc::new(File::unparsed(&path, Vec::new())));
        Some(layout::append_to_file(&file, text))
    }
}

/// One block moves all the instances of a resource that keep their keys, also those of another workspace.
fn as_whole_blocks(moves: &[Moved], unmoved: &[Address], after: &Outcome) -> Vec<Moved> {
    let whole = |address: &Address| address.with_key(Key::None);
    let mut by_resource: BTreeMap<Address, Vec<&Moved>> = BTreeMap::new();
    for moved in moves {
        by_resource
            .entry(whole(&moved.from))
            .or_default()
            .push(moved);
    }
    let mut blocks = Vec::new();
    for (from, group) in by_resource {
        let to = whole(&group[0].to);
        let keeps_its_key = |it: &&Moved| it.to == to.with_key(it.from.key().clone());
        let is_sole_source =
            after.instances.keys().filter(|it| whole(it) == to).count() == group.len();
        let leaves_nothing =
            !after.declared.contains(&from) && !unmoved.iter().any(|it| whole(it) == from);
        if group.iter().all(keeps_its_key) && is_sole_source && leaves_nothing {
            blocks.push(Moved { from, to });
        } else {
            blocks.extend(group.into_iter().cloned());
        }
    }
    blocks
}
