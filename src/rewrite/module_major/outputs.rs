//! Follows a renamed output by what it reads, and rewrites each reference to it.

use std::collections::{BTreeMap, BTreeSet};

use super::call::{Call, Draft};
use super::digest::Digests;
use super::evaluate::{Declarations, Extent, Kind, Value};
use super::given::is_a_list;
use super::interface::Interface;
use super::outcome::{Misfit, MisfitKind, RewriteKind};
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
    pub fn lost_outputs(&self, draft: &Draft) -> Vec<(String, Option<String>)> {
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
        let (_, open, _) = program.evaluate_open(crate::config::ModuleId::TOP);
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

/// What each output of the two releases comes to for this caller.
struct Successors<'a> {
    call: &'a Call<'a>,
    /// By name, with a value and its digest for each instance of the call.
    old: BTreeMap<String, Vec<(Value, u64)>>,
    new: BTreeMap<String, Vec<(Value, u64)>>,
}

impl<'a> Successors<'a> {
    fn new(call: &'a Call<'a>, draft: &Draft) -> Self {
        let after = call.evaluate(draft);
        let values_in = |outcome: &super::evaluate::Outcome, mut digests: Digests| {
            let mut values: BTreeMap<String, Vec<(Value, u64)>> = BTreeMap::new();
            for (name, value) in outcome.calls.iter().flat_map(|it| &it.outputs) {
                let digest = digests.of(value);
                values
                    .entry(name.clone())
                    .or_default()
                    .push((value.clone(), digest));
            }
            values
        };
        let mut new = values_in(&after, Digests::default());
        let old = values_in(&call.before, call.matching(&after).0.old_digests());
        // A release may give a whole resource or object in the place of its parts.
        let reads = call.old.feeds.reads.values().flatten();
        let attributes: BTreeSet<&str> = reads.filter_map(|(_, it)| it.split('.').nth(1)).collect();
        let mut digests = Digests::default();
        for (name, values) in new.clone() {
            let fields: Vec<&str> = match values.first() {
                Some((Value::Object(members), _)) => members.keys().map(String::as_str).collect(),
                Some((whole, _)) if is_a_resource(whole) => attributes.iter().copied().collect(),
                _ => continue,
            };
            for field in fields
                .into_iter()
                .filter(|it| crate::hcl::is_identifier(it))
            {
                let parts = values.iter().map(|(whole, _)| whole.member(field));
                let parts = parts.map(|part| (part.clone(), digests.of(&part)));
                new.insert(format!("{name}.{field}"), parts.collect());
            }
        }
        Self { call, old, new }
    }

    /// The output that gives what an old one gave, or else those that read the same.
    fn of(&self, output: &str) -> Result<String, Vec<String>> {
        let (old, new) = (&self.call.old, &self.call.new);
        let values = self.old.get(output).map_or(&[][..], Vec::as_slice);
        let digests = |values: &[(Value, u64)]| Vec::from_iter(values.iter().map(|it| it.1));
        let signature = signature(old, new, output);
        let reads_alike =
            |name: &&String| !signature.is_empty() && self::signature(new, old, name) == signature;
        let mut alike: Vec<&String> = new.outputs.keys().filter(reads_alike).collect();
        if alike.is_empty() && !signature.is_empty() {
            // Two resources of one type may have become one.
            let reads_the_type =
                |name: &&String| by_type(&self::signature(new, old, name)) == by_type(&signature);
            alike.extend(new.outputs.keys().filter(reads_the_type));
        }
        let is_equal = |name: &&String| {
            self.new
                .get(*name)
                .is_some_and(|it| digests(it) == digests(values))
        };
        let equal: Vec<&String> = self.new.keys().filter(is_equal).collect();
        if equal.iter().any(|name| *name == output) {
            return Ok(output.into());
        }

        // Many outputs are empty or false, so such a value is no evidence.
        let is_telling = |(value, _): &(Value, u64)| {
            !value.is_empty()
                && !value.is_failed()
                && value.as_bool().is_none()
                && value.as_text() != Some("".into())
        };
        let mut same: Vec<&String> = match values.iter().any(is_telling) {
            true => equal,
            false => equal
                .into_iter()
                .filter(|name| alike.contains(name))
                .collect(),
        };
        let is_the_same_code = |name: &str| {
            let code =
                |it: &Interface, name| it.outputs.get(name).map(|it| Digests::default().of(it));
            code(old, output) == code(new, name)
        };
        // Those that are the same for every caller come first.
        let rank = |name: &String| {
            (
                !is_the_same_code(name),
                !alike.contains(&name),
                name.contains('.'),
            )
        };
        let best = same.iter().map(|name| rank(name)).min();
        same.retain(|name| Some(rank(name)) == best);
        let is_known = values.iter().all(|(value, _)| value.is_known());
        match same.as_slice() {
            [only] => return Ok(only.to_string()),
            // Equal terms are equal in every run, while known values may meet by chance.
            [first, ..] if !is_known => return Ok(first.to_string()),
            [_, ..] => return Err(same.into_iter().cloned().collect()),
            [] => {}
        }
        let has_same_form = |name: &&String| {
            let is_a_list_in = |it: &Interface, name: &str| is_a_list(&it.outputs[name]);
            let mut pairs = values.iter().zip(self.new.get(*name).into_iter().flatten());
            let differ = |a: &Value, b: &Value| {
                !a.is_empty() && !b.is_empty() && is_a_list(a) != is_a_list(b)
            };
            !pairs.any(|((a, _), (b, _))| differ(a, b))
                && (!values.is_empty() || is_a_list_in(old, output) == is_a_list_in(new, name))
        };
        let is_new = |name: &&String| !old.outputs.contains_key(*name);
        let fitting: Vec<&String> = alike
            .iter()
            .copied()
            .filter(has_same_form)
            .filter(is_new)
            .collect();
        match fitting.as_slice() {
            [only]
                if !new.outputs.contains_key(output)
                    && [&old.outputs[output], &new.outputs[*only]]
                        .iter()
                        .all(|it| only_passes_on(it, 0)) =>
            {
                Ok(only.to_string())
            }
            _ => Err(alike.into_iter().cloned().collect()),
        }
    }
}

/// Whether it gives attributes as they are, however it picks them, or else something empty.
fn only_passes_on(value: &Value, depth: usize) -> bool {
    const PICKERS: [&str; 9] = [
        "any",
        "coalesce",
        "coalescelist",
        "compact",
        "concat",
        "flatten",
        "join",
        "one",
        "try",
    ];
    let parts = match value.as_term() {
        _ if depth > 8 => return false,
        _ if value.is_from_a_provider() => return true,
        None if value.as_text().is_some_and(|text| !text.is_empty()) => return false,
        None => return value.parts().all(|it| only_passes_on(it, depth + 1)),
        Some(term) => match (&term.kind, term.function()) {
            (Kind::Choice, _) => &term.operands[1..],
            (Kind::Loop, _) => &term.operands[2..3],
            (_, Some(function)) if PICKERS.contains(&function) => &term.operands[..],
            _ => return false,
        },
    };
    parts.iter().all(|part| only_passes_on(part, depth + 1))
}

fn by_type<'a>(signature: &BTreeSet<(&'a str, &'a str)>) -> BTreeSet<(&'a str, &'a str)> {
    let type_of = |block: &'a str| match block.starts_with("data.") {
        true => block,
        false => block.rsplit('.').nth(1).unwrap_or(block),
    };
    signature
        .iter()
        .map(|&(block, attribute)| (type_of(block), attribute))
        .collect()
}

fn is_a_resource(value: &Value) -> bool {
    let kind = value.as_term().map(|term| &term.kind);
    matches!(kind, Some(Kind::Resource(_)))
}

/// The attributes that an output reads, in terms that both releases share.
fn signature<'a>(
    release: &'a Interface,
    other: &Interface,
    output: &str,
) -> BTreeSet<(&'a str, &'a str)> {
    let reads = release.feeds.reads.get(&format!("output.{output}"));
    let reads = reads.into_iter().flatten();
    reads
        .map(|(block, attribute)| (release.shared_name(other, block), attribute.as_str()))
        .collect()
}
