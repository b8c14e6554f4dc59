//! Rewrites each reference to an output that a release has renamed.

use std::collections::BTreeMap;

use super::LostOutput;
use super::call::{Call, Draft};
use super::evaluate::{Declarations, Extent};
use super::outcome::{Misfit, MisfitKind, RewriteKind};
use super::successors::Successors;
use crate::config::ModuleId;
use crate::edit::Edit;
use crate::hcl::Location;
use crate::hcl::expr::StepKind;
use crate::text::hcl_string;

/// The places that read each output: a step with its dot or brackets, or the quoted key of a `lookup`.
type Reads = BTreeMap<String, Vec<Location>>;

impl Call<'_> {
    /// Renames what it can, and names the outputs that are read and have no successor.
    pub fn follow_outputs(&self, draft: &mut Draft) -> Vec<Misfit> {
        let reads = self.reads(draft);
        let successors = Successors::new(self, draft);
        // An output that has kept its name is followed only once, as its successor may have an old name too.
        let counts = |reads: &Reads| {
            Vec::from_iter(reads.iter().map(|(name, all)| (name.clone(), all.len())))
        };
        let is_untouched = self.block.as_ref().is_some_and(|(caller, name)| {
            let (now, _) = direct_reads(&draft.program.module(*caller), name);
            counts(&now) == counts(&direct_reads(&self.old_caller[0], name).0)
        });
        let mut renames = Vec::new();
        let mut misfits = Vec::new();
        for (output, locations) in &reads {
            let is_kept = self.new.outputs.contains_key(output);
            if !self.old.outputs.contains_key(output) || is_kept && !is_untouched {
                continue;
            }
            match successors.of(output) {
                Ok(successor) if successor == *output => {}
                Ok(successor) => renames.push((output.clone(), successor)),
                Err(_) if is_kept => {}
                Err(candidates) => misfits.push(Misfit {
                    location: locations[0].clone(),
                    ..self.misfit(MisfitKind::DroppedOutput {
                        output: output.clone(),
                        candidates,
                    })
                }),
            }
        }
        self.rename_reads(draft, &reads, &renames);
        misfits
    }

    pub fn rename_output(&self, draft: &mut Draft, from: &str, to: &str) {
        let reads = self.reads(draft);
        self.rename_reads(draft, &reads, &[(from.into(), to.into())]);
    }

    /// The outputs that a unit loses, each with its successor.
    pub fn lost_outputs(&self, draft: &Draft) -> Vec<LostOutput> {
        let successors = Successors::new(self, draft);
        let outputs = self.old.outputs.keys();
        let lost = outputs.filter(|name| !self.new.outputs.contains_key(*name));
        lost.map(|name| (name.clone(), successors.of(name).ok()))
            .collect()
    }

    fn rename_reads(&self, draft: &mut Draft, reads: &Reads, renames: &[(String, String)]) {
        let mut edits = Vec::new();
        let mut rewrites = Vec::new();
        for (from, to) in renames {
            let Some(locations) = reads.get(from) else {
                continue;
            };
            edits.extend(locations.iter().filter_map(|it| renamed_read(it, to)));
            let (from, to) = (from.clone(), to.clone());
            rewrites.push(self.rewrite(RewriteKind::RenamedOutput { from, to }));
        }
        if let Some(edited) = draft.with(edits) {
            *draft = edited;
            draft.rewrites.extend(rewrites);
        }
    }

    fn reads(&self, draft: &Draft) -> Reads {
        let Some((caller, name)) = &self.block else {
            return Reads::new();
        };
        let program = &draft.program;
        let (mut reads, is_taken_whole) = direct_reads(&program.module(*caller), name);
        if !is_taken_whole {
            return reads;
        }
        // With open inputs, code is reached that the project's own values switch off.
        let (_, open, _) = program.evaluate_open(ModuleId::TOP);
        let traced = program.evaluate(Extent::Whole).indirect_reads;
        for read in traced.into_iter().chain(open.indirect_reads) {
            let mut own_modules = program
                .tree
                .ids()
                .filter(|id| !program.tree[*id].is_downloaded);
            let holds_it = |id| {
                program
                    .module(id)
                    .files
                    .iter()
                    .any(|it| it.path == read.location.file.path)
            };
            if read.call_key != self.asked.key || !own_modules.any(holds_it) {
                continue;
            }
            let known = reads.entry(read.output).or_default();
            let is_it = |it: &Location| {
                it.span == read.location.span && it.file.path == read.location.file.path
            };
            if !known.iter().any(is_it) {
                known.push(read.location);
            }
        }
        reads
    }
}

/// The references that name the call and an output, and whether any names only the call.
fn direct_reads(module: &Declarations, call: &str) -> (Reads, bool) {
    let body = module.calls.get(call).map(|body| &body.arguments);
    let has_keys = body.is_some_and(|it| it.contains_key("count") || it.contains_key("for_each"));
    let mut reads = Reads::new();
    let mut is_taken_whole = false;
    let is_an_address =
        |name: &str| ["depends_on", "from", "to", "moved", "removed"].contains(&name);
    for attribute in module.attributes() {
        let value = attribute.value();
        let may_read = value.source().contains(call) && !is_an_address(&attribute.name());
        let Some(parsed) = may_read.then(|| value.parse().ok()).flatten() else {
            continue;
        };
        for reference in parsed.references() {
            if !reference.starts_with(&["module", call]) {
                continue;
            }
            let step = reference.steps.get(1 + usize::from(has_keys));
            // A splat makes a list of a map of instances, and does not step into one.
            let is_a_splat = reference
                .steps
                .get(1)
                .is_some_and(|it| it.kind == StepKind::Splat);
            let step = if is_a_splat {
                reference.steps.get(2)
            } else {
                step
            };
            match step.and_then(|step| Some((step.name()?, step.span))) {
                Some((name, span)) => reads
                    .entry(name.into())
                    .or_default()
                    .push(value.at(span).location()),
                None => is_taken_whole = true,
            }
        }
    }
    (reads, is_taken_whole)
}

fn renamed_read(location: &Location, successor: &str) -> Option<Edit> {
    let text = match location.file.slice(location.span).first()? {
        b'.' | b'[' => format!(".{successor}"),
        b'"' if !successor.contains('.') => hcl_string(successor),
        _ => return None,
    };
    Some(Edit::replace(location.clone(), text))
}
