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

    /// The output that gives what an old one gave, or else those that read the same.
    pub fn of(&self, output: &str) -> Result<String, Vec<String>> {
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
