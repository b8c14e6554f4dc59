//! Turns a policy file into a layer, refusing anything that it does not understand.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use jiff::civil::Date;

use super::body::{
    BlockKind, Body, boolean, module_constraint, provider_constraint, string, strings, word,
};
use super::layer::{Extended, Label, Limits};
use super::patterns::{Names, Paths, ProviderPattern};
use super::{Layer, Level, ModulePattern, Setting, Waiver, platforms};
use crate::config::{ModuleRecipe, Tool};
use crate::hcl::{File, Item, ReadError, Value};
use crate::schema::Recipe;
use crate::text;
use crate::version::Version;

const TOP_KEYS: &[&str] = &[
    "version",
    "extends",
    "final",
    "mode",
    "pin_style",
    "roots",
    "reusable",
    "allowed_namespaces",
    "allowed_hosts",
    "platforms",
    "lock_modules",
];

const TOP_BLOCKS: &[BlockKind] = &[
    BlockKind::once_per_label("provider"),
    BlockKind::once_per_label("module"),
    BlockKind::once("terraform"),
    BlockKind::once("opentofu"),
    BlockKind::once_per_label("rule"),
    BlockKind::repeatable("waiver"),
];

pub fn layer(file: &Arc<File>, rule_names: &[&'static str]) -> Result<Layer, ReadError> {
    // A newer format may have keys that this release lacks, so its version is the error to give.
    Body::unchecked(file.items()).value("version", format_version)?;

    let body = Body::new(file.items(), TOP_KEYS, TOP_BLOCKS)?;
    let dir = file.path.parent().unwrap_or(&file.path);
    Ok(Layer {
        name: text::path(&file.path),
        is_final: body.value("final", boolean)?.unwrap_or(false),
        extends: body.value("extends", extended)?.unwrap_or_default(),
        mode: body.setting("mode", word)?,
        pin_style: body.setting("pin_style", word)?,
        roots: body.setting("roots", |list| paths(list, dir))?,
        reusable: body.setting("reusable", |list| paths(list, dir))?,
        allowed_namespaces: body.setting("allowed_namespaces", names)?,
        allowed_hosts: body.setting("allowed_hosts", names)?,
        platforms: body.setting("platforms", platforms::read)?,
        lock_modules: body.setting("lock_modules", boolean)?,
        limits: limits(file)?,
        waivers: waivers(file, dir, rule_names)?,
        levels: levels(file, rule_names)?,
    })
}

fn format_version(version: Value) -> Result<(), String> {
    if version.bytes() != b"1" {
        let written = version.source();
        return Err(format!("this tfguard reads format 1, not {written}"));
    }
    Ok(())
}

fn extended(list: Value) -> Result<Vec<Extended>, String> {
    let entry = |name| Extended {
        name,
        location: list.location(),
    };
    Ok(strings(list)?.into_iter().map(entry).collect())
}

fn paths(list: Value, dir: &Path) -> Result<Paths, String> {
    Paths::new(strings(list)?, dir)
}

fn names(list: Value) -> Result<Names, String> {
    Names::new(strings(list)?)
}

fn provider_patterns(list: Value) -> Result<Vec<ProviderPattern>, String> {
    strings(list)?
        .iter()
        .map(|pattern| ProviderPattern::new(pattern))
        .collect()
}

fn module_patterns(list: Value) -> Result<Vec<ModulePattern>, String> {
    strings(list)?
        .iter()
        .map(|pattern| ModulePattern::new(pattern))
        .collect()
}

fn date(value: Value) -> Result<Date, String> {
    string(value)?
        .parse()
        .map_err(|_| "expected a date like \"2027-03-31\"".to_owned())
}

fn rule_named_by(block: Item, rule_names: &[&'static str]) -> Result<&'static str, ReadError> {
    let label = block.label(0);
    if let Some(name) = rule_names.iter().find(|name| **name == label) {
        return Ok(name);
    }
    let cause = text::unknown("rule", &label, rule_names.iter().copied());
    Err(block.head().error(cause))
}

fn levels(
    file: &Arc<File>,
    rule_names: &[&'static str],
) -> Result<BTreeMap<&'static str, Setting<Level>>, ReadError> {
    let mut levels = BTreeMap::new();
    for block in file.items().blocks("rule") {
        let rule = rule_named_by(block, rule_names)?;
        let body = Body::new(block.items(), &["level"], &[])?;
        let Some(level) = body.setting("level", word)? else {
            return Err(block.head().error("a rule block needs a level"));
        };
        levels.insert(rule, level);
    }
    Ok(levels)
}

fn limits(file: &Arc<File>) -> Result<Vec<Limits>, ReadError> {
    let mut limits = Vec::new();
    for block in file.items() {
        limits.push(match &*block.name() {
            "provider" => provider(block)?,
            "module" => module(block)?,
            "terraform" => limits_without_pin(block, Label::Core(Tool::Terraform), &[])?,
            "opentofu" => limits_without_pin(block, Label::Core(Tool::Tofu), &[])?,
            _ => continue,
        });
    }
    limits.sort_by_key(|block| block.label.exactness());
    Ok(limits)
}

fn module(block: Item) -> Result<Limits, ReadError> {
    let pattern = ModulePattern::new(&block.label(0)).map_err(|cause| block.head().error(cause))?;
    let blocks = [BlockKind::repeatable("recipes")];
    let mut limits = limits_without_pin(block, Label::Module(pattern), &blocks)?;
    for recipes in block.items().blocks("recipes") {
        let Some(major) = module_major(&recipes.label(0)) else {
            let cause = "expected a major, as in recipes \"3\" or recipes \"0.12\"";
            return Err(recipes.head().error(cause));
        };
        let of_major = limits.module_recipes.entry(major).or_default();
        of_major.extend(ModuleRecipe::read_all(recipes.items())?);
    }
    Ok(limits)
}

/// The first release of a major. Before 1.0, each minor counts as one.
fn module_major(label: &str) -> Option<Version> {
    match label.strip_prefix("0.") {
        Some(minor) => Some(Version::new(0, minor.parse().ok()?, 0)),
        None => Some(Version::new(label.parse().ok()?, 0, 0)),
    }
}

fn limits_without_pin(
    block: Item,
    label: Label,
    blocks: &[BlockKind],
) -> Result<Limits, ReadError> {
    let body = Body::new(block.items(), &["allow", "deny", "reason"], blocks)?;
    Ok(Limits {
        label,
        pin: None,
        recipes: BTreeMap::new(),
        module_recipes: BTreeMap::new(),
        allow: body.setting("allow", module_constraint)?,
        deny: body.setting("deny", boolean)?,
        reason: body.setting("reason", string)?,
    })
}

fn provider(block: Item) -> Result<Limits, ReadError> {
    let keys = ["pin", "allow", "deny", "reason"];
    let body = Body::new(block.items(), &keys, &[BlockKind::repeatable("recipes")])?;
    let pattern = ProviderPattern::new(&block.label(0));
    let provider = Limits {
        label: Label::Provider(pattern.map_err(|cause| block.head().error(cause))?),
        recipes: recipes(block)?,
        module_recipes: BTreeMap::new(),
        pin: body.setting("pin", provider_constraint)?,
        allow: body.setting("allow", provider_constraint)?,
        deny: body.setting("deny", boolean)?,
        reason: body.setting("reason", string)?,
    };
    if let Some(pin) = &provider.pin
        && let Some(allow) = &provider.allow
        && !pin.value.overlaps(&allow.value)
    {
        return Err(block.head().error(format!(
            "the pin \"{}\" lies outside allow, \"{}\"",
            pin.value, allow.value
        )));
    }
    Ok(provider)
}

fn recipes(provider: Item) -> Result<BTreeMap<u64, Vec<Recipe>>, ReadError> {
    let mut by_major: BTreeMap<u64, Vec<Recipe>> = BTreeMap::new();
    for block in provider.items().blocks("recipes") {
        let Ok(major) = block.label(0).parse() else {
            return Err(block.head().error("expected a major, as in recipes \"3\""));
        };
        by_major
            .entry(major)
            .or_default()
            .extend(Recipe::read_all(block.items())?);
    }
    Ok(by_major)
}

fn waivers(
    file: &Arc<File>,
    dir: &Path,
    rule_names: &[&'static str],
) -> Result<Vec<Waiver>, ReadError> {
    let blocks = file.items().blocks("waiver");
    blocks.map(|block| waiver(block, dir, rule_names)).collect()
}

fn waiver(block: Item, dir: &Path, rule_names: &[&'static str]) -> Result<Waiver, ReadError> {
    let keys = [
        "paths",
        "folders",
        "providers",
        "modules",
        "blocks",
        "versions",
        "until",
        "reason",
    ];
    let body = Body::new(block.items(), &keys, &[])?;
    let rule = rule_named_by(block, rule_names)?;
    let folders = body.value("folders", |list| paths(list, dir))?;
    let paths = body.value("paths", |list| paths(list, dir))?;
    let providers = body.value("providers", provider_patterns)?;
    let modules = body.value("modules", module_patterns)?;
    let blocks = body.value("blocks", strings)?;
    let Some(until) = body.value("until", date)? else {
        let cause = "a waiver needs `until`, the last day on which it holds";
        return Err(block.head().error(cause));
    };
    let reason = body.value("reason", string)?.unwrap_or_default();
    if reason.trim().is_empty() {
        return Err(block.head().error("a waiver needs a `reason`"));
    }
    Ok(Waiver {
        rule,
        paths,
        folders,
        versions: body.value("versions", provider_constraint)?,
        providers,
        modules,
        blocks: blocks.map(BTreeSet::from_iter),
        until,
        reason,
        location: block.head(),
    })
}
