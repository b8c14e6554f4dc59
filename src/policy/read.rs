//! Turns a policy file into a layer, refusing anything that it does not understand.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::layer::{Layer, Origin, ProviderPolicy, Setting, Waiver, Word, unknown};
use super::patterns::{Names, Paths, ProviderPattern};
use crate::analysis::rules;
use crate::hcl::{File, Item, Items, ReadError, Value};
use crate::text;
use crate::version::Constraint;

type Read<T> = Result<T, ReadError>;

const TOP_KEYS: [&str; 9] = [
    "version",
    "extends",
    "final",
    "mode",
    "pin_style",
    "roots",
    "reusable",
    "allowed_namespaces",
    "allowed_hosts",
];

/// The attributes of a body whose every key is known.
struct Body<'a>(Items<'a>);

impl<'a> Body<'a> {
    fn new(items: Items<'a>, keys: &[&str], blocks: &[&str]) -> Read<Self> {
        let mut seen = HashSet::new();
        for item in items.clone() {
            let (name, location) = (item.name(), item.head());
            let fault = match (
                item.is_block(),
                keys.contains(&&*name),
                blocks.contains(&&*name),
            ) {
                (_, false, false) => unknown("key", &name, keys.iter().chain(blocks).copied()),
                (true, true, _) => format!("{name} takes `= VALUE`, not a block"),
                (false, _, true) => format!("{name} is a block: write {name} \"NAME\" {{ ... }}"),
                (true, ..) if item.label_value(0).is_none() || item.label_value(1).is_some() => {
                    format!("a {name} block takes one label")
                }
                _ if name != "waiver" && !seen.insert((name.clone(), item.label(0))) => {
                    format!("this {name} is set twice")
                }
                _ => continue,
            };
            return Err(location.error(fault));
        }
        Ok(Self(items))
    }

    fn value<T>(
        &self,
        key: &str,
        read: impl FnOnce(Value) -> Result<T, String>,
    ) -> Read<Option<T>> {
        let attribute = self.0.clone().attribute(key);
        attribute
            .map(|item| {
                read(item.value()).map_err(|cause| item.head().error(format!("{key}: {cause}")))
            })
            .transpose()
    }

    fn setting<T>(
        &self,
        key: &str,
        read: impl FnOnce(Value) -> Result<T, String>,
    ) -> Read<Option<Setting<T>>> {
        let reason = self.value("reason", string)?;
        self.value(key, |value| {
            Ok(Setting {
                value: read(value)?,
                origin: Origin::File(value.location()),
                reason,
            })
        })
    }
}

fn string(value: Value) -> Result<String, String> {
    value
        .string()
        .map(String::from)
        .ok_or_else(|| "expected a string in quotes".into())
}

fn strings(value: Value) -> Result<Vec<String>, String> {
    value
        .elements()
        .ok_or("expected a list of strings, in brackets")?
        .into_iter()
        .map(string)
        .collect()
}

fn boolean(value: Value) -> Result<bool, String> {
    value
        .boolean()
        .ok_or_else(|| "expected true or false".into())
}

fn word<T: Word>(value: Value) -> Result<T, String> {
    T::parse(&string(value)?, "value")
}

fn constraint(value: Value) -> Result<Constraint, String> {
    let constraint = Constraint::parse(&string(value)?)?;
    if constraint.is_satisfiable() {
        Ok(constraint)
    } else {
        Err(format!("no version fits \"{constraint}\""))
    }
}

fn rule_named_by(block: Item) -> Read<&'static str> {
    let name = block.label(0);
    let rule = rules::named(&name).map(|rule| rule.name);
    rule.ok_or_else(|| {
        block.head().error(unknown(
            "rule",
            &name,
            rules::ALL.iter().map(|rule| rule.name),
        ))
    })
}

pub(super) fn layer(file: &Arc<File>) -> Read<Layer> {
    let base = file.path.parent().unwrap_or(&file.path);
    // A newer format may have keys that this release lacks, so its version is the error to give.
    Body(file.items()).value("version", |version| match version.bytes() {
        b"1" => Ok(()),
        _ => Err(format!(
            "this tfguard reads format 1, not {}",
            version.source()
        )),
    })?;
    let body = Body::new(file.items(), &TOP_KEYS, &["provider", "rule", "waiver"])?;
    let extends = |list: Value| {
        Ok(strings(list)?
            .into_iter()
            .map(|name| (name, list.location()))
            .collect())
    };
    let mut layer = Layer {
        name: text::path(&file.path),
        is_final: body.value("final", boolean)?.unwrap_or(false),
        extends: body.value("extends", extends)?.unwrap_or_default(),
        mode: body.setting("mode", word)?,
        pin_style: body.setting("pin_style", word)?,
        roots: body.setting("roots", |list| Paths::new(strings(list)?, base))?,
        reusable: body.setting("reusable", |list| Paths::new(strings(list)?, base))?,
        allowed_namespaces: body
            .setting("allowed_namespaces", |list| Names::new(strings(list)?))?,
        allowed_hosts: body.setting("allowed_hosts", |list| Names::new(strings(list)?))?,
        providers: file
            .items()
            .blocks("provider")
            .map(provider)
            .collect::<Read<_>>()?,
        waivers: file
            .items()
            .blocks("waiver")
            .map(|block| waiver(block, base))
            .collect::<Read<_>>()?,
        ..Layer::default()
    };
    layer
        .providers
        .sort_by_key(|block| block.pattern.exactness());
    for block in file.items().blocks("rule") {
        let rule = rule_named_by(block)?;
        let level = Body::new(block.items(), &["level"], &[])?.setting("level", word)?;
        layer.levels.insert(
            rule,
            level.ok_or_else(|| block.head().error("a rule block needs a level"))?,
        );
    }
    Ok(layer)
}

fn provider(block: Item) -> Read<ProviderPolicy> {
    let body = Body::new(block.items(), &["pin", "allow", "deny", "reason"], &[])?;
    let provider = ProviderPolicy {
        pattern: ProviderPattern::new(&block.label(0))
            .map_err(|cause| block.head().error(cause))?,
        pin: body.setting("pin", constraint)?,
        allow: body.setting("allow", constraint)?,
        deny: body.setting("deny", boolean)?,
        reason: body.setting("reason", string)?,
    };
    match (&provider.pin, &provider.allow) {
        (Some(pin), Some(allow)) if !pin.value.overlaps(&allow.value) => {
            Err(block.head().error(format!(
                "the pin \"{}\" lies outside allow, \"{}\"",
                pin.value, allow.value
            )))
        }
        _ => Ok(provider),
    }
}

fn waiver(block: Item, base: &Path) -> Read<Waiver> {
    let body = Body::new(
        block.items(),
        &["paths", "providers", "until", "reason"],
        &[],
    )?;
    let lacks = |what| block.head().error(format!("a waiver needs {what}"));
    let date = |value: Value| {
        string(value)?
            .parse()
            .map_err(|_| "expected a date like \"2027-03-31\"".to_owned())
    };
    Ok(Waiver {
        rule: rule_named_by(block)?,
        paths: body.value("paths", |list| Paths::new(strings(list)?, base))?,
        providers: body.value("providers", |list| {
            strings(list)?
                .iter()
                .map(|text| ProviderPattern::new(text))
                .collect()
        })?,
        until: body
            .value("until", date)?
            .ok_or_else(|| lacks("`until`, the last day on which it holds"))?,
        reason: body
            .value("reason", string)?
            .filter(|reason| !reason.trim().is_empty())
            .ok_or_else(|| lacks("a `reason`"))?,
        location: block.head(),
    })
}
