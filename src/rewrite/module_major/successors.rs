//! Finds the output that gives what an old one gave, by its value and by what it reads.

use std::collections::{BTreeMap, BTreeSet};

use super::call::{Call, Draft};
use super::digest::Digests;
use super::evaluate::{Kind, Outcome, Value};
use super::given::is_a_list;
use super::interface::Interface;
use crate::hcl::is_identifier;

/// What each output of the two releases comes to for this caller.
pub struct Successors<'a> {
    call: &'a Call<'a>,
    /// By name, with a value and its digest for each instance of the call.
    old: BTreeMap<String, Vec<(Value, u64)>>,
    new: BTreeMap<String, Vec<(Value, u64)>>,
}

impl<'a> Successors<'a> {
    pub fn new(call: &'a Call<'a>, draft: &Draft) -> Self {
        let after = call.evaluate(draft);
        let values_in = |outcome: &Outcome, mut digests: Digests| {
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
            for field in fields.into_iter().filter(|it| is_identifier(it)) {
                let parts = values.iter().map(|(whole, _)| whole.member(field));
                let parts = parts.map(|part| (part.clone(), digests.of(&part)));
                new.insert(format!("{name}.{field}"), parts.collect());
            }
        }
        Self { call, old, new }
    }

    /// The output that gives what an old one gave, or else those that may.
    pub fn of(&self, output: &str) -> Result<String, Vec<String>> {
        let alike = self.reading_the_same(output);
        let equal = self.with_equal_values(output);
        if alike.iter().chain(&equal).any(|name| name == output) {
            return Ok(output.into());
        }
        let mut same = equal;
        if !self.has_a_telling_value(output) {
            same.retain(|name| alike.contains(name) || self.has_the_same_code(output, name));
        }
        // Those that are the same for every caller come first.
        let rank = |name: &String| {
            let has_the_same_code = self.has_the_same_code(output, name);
            (
                !has_the_same_code,
                !alike.contains(name),
                name.contains('.'),
            )
        };
        let best = same.iter().map(rank).min();
        same.retain(|name| Some(rank(name)) == best);

        // Equal terms are equal in every run, while known values may meet by chance.
        let is_known = self.old_values(output).iter().all(|it| it.0.is_known());
        if same.len() > 1 && is_known {
            return Err(same);
        }
        let first = same.into_iter().next();
        first
            .or_else(|| self.sole_heir(output, &alike))
            .ok_or(alike)
    }

    fn old_values(&self, output: &str) -> &[(Value, u64)] {
        self.old.get(output).map_or(&[][..], Vec::as_slice)
    }

    /// The new outputs that read the attributes that an old one read.
    fn reading_the_same(&self, output: &str) -> Vec<String> {
        let (old, new) = (&self.call.old, &self.call.new);
        let wanted = signature(old, new, output);
        if wanted.is_empty() {
            return Vec::new();
        }
        let mut alike: Vec<String> = new.outputs.keys().cloned().collect();
        alike.retain(|name| by_type(&signature(new, old, name)) == by_type(&wanted));
        // Two resources of one type may have become one, so the type is enough where no block is the same.
        let is_exact = |name: &String| signature(new, old, name) == wanted;
        if alike.iter().any(is_exact) {
            alike.retain(is_exact);
        }
        alike
    }

    fn with_equal_values(&self, output: &str) -> Vec<String> {
        let digests = |values: &[(Value, u64)]| Vec::from_iter(values.iter().map(|it| it.1));
        let wanted = digests(self.old_values(output));
        let equal = self.new.iter().filter(|(_, it)| digests(it) == wanted);
        equal.map(|(name, _)| name.clone()).collect()
    }

    /// Many outputs are empty, false or 1. And one that has kept its name may only have another default.
    fn has_a_telling_value(&self, output: &str) -> bool {
        let is_gone = !self.call.new.outputs.contains_key(output);
        self.old_values(output).iter().any(|(value, _)| {
            let is_common = value.is_empty()
                || value.as_bool().is_some()
                || value.as_number().is_some()
                || value.as_text().is_some_and(|text| text.is_empty());
            !value.is_failed() && (!value.is_known() || is_gone && !is_common)
        })
    }

    /// A constant does not count, as any two outputs may have the same.
    fn has_the_same_code(&self, output: &str, successor: &str) -> bool {
        let old = self.call.old.outputs.get(output);
        let Some((old, new)) = old.zip(self.call.new.outputs.get(successor)) else {
            return false;
        };
        let mut digests = Digests::default();
        !old.is_known() && digests.of(old) == digests.of(new)
    }

    /// The one new output that passes on the same attributes in the same form, though its value cannot be compared.
    fn sole_heir(&self, output: &str, alike: &[String]) -> Option<String> {
        let (old, new) = (&self.call.old.outputs, &self.call.new.outputs);
        if new.contains_key(output) || !only_passes_on(old.get(output)?, 0) {
            return None;
        }
        let mut heirs = alike.to_vec();
        heirs.retain(|name| !old.contains_key(name) && self.has_the_same_form(output, name));
        match heirs.as_slice() {
            [only] if only_passes_on(&new[only], 0) => Some(only.clone()),
            _ => None,
        }
    }

    /// Whether both are lists, or neither is.
    fn has_the_same_form(&self, output: &str, successor: &str) -> bool {
        let old_values = self.old_values(output);
        if old_values.is_empty() {
            let old = &self.call.old.outputs[output];
            return is_a_list(old) == is_a_list(&self.call.new.outputs[successor]);
        }
        let new_values = self.new.get(successor).into_iter().flatten();
        old_values
            .iter()
            .zip(new_values)
            .all(|((old, _), (new, _))| {
                old.is_empty() || new.is_empty() || is_a_list(old) == is_a_list(new)
            })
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
