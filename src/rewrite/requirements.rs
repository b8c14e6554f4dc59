//! Edits to `required_providers`.

use std::sync::Arc;

use serde_json::json;

use crate::config::{Module, ProviderAddress, RequiredProvider, WrittenConstraint};
use crate::edit::Edit;
use crate::edit::layout::{add_member, append_to_block, append_to_file};
use crate::hcl::{File, Item, Value};
use crate::text::hcl_string;
use crate::version::Constraint;

pub fn replace_version(site: &WrittenConstraint, constraint: &str) -> Edit {
    Edit::replace(site.location.clone(), hcl_string(constraint))
}

/// Adds terms to a written constraint, whose own spelling stays.
pub fn extend_version(site: &WrittenConstraint, more: &Constraint) -> Edit {
    let written = Value::new(&site.location.file, site.location.span)
        .string()
        .unwrap_or_default();
    replace_version(site, &format!("{}, {more}", written.trim()))
}

/// Makes the module constrain a provider. `name_below` is what a called module calls it.
pub fn constrain(
    module: &Module,
    address: &ProviderAddress,
    name_below: &str,
    constraint: &Constraint,
) -> Option<Vec<Edit>> {
    let version = hcl_string(&constraint.to_string());
    match module.entry_for(address) {
        Some(RequiredProvider {
            version: Some(site),
            ..
        }) => Some(vec![extend_version(site, constraint)]),
        Some(entry) => Some(vec![add_member(
            entry.item().value(),
            "source",
            "version",
            &version,
        )?]),
        None => add_entry(
            module,
            &free_name(module, address, name_below)?,
            address,
            Some(constraint),
        ),
    }
}

/// Makes a local name mean an address.
pub fn set_source(
    module: &Module,
    local_name: &str,
    address: &ProviderAddress,
) -> Option<Vec<Edit>> {
    let Some(entry) = module.entry(local_name) else {
        return add_entry(module, local_name, address, None);
    };
    let (source, value) = (hcl_string(&address.to_string()), entry.item().value());
    Some(match (&entry.source, value.members()) {
        (Some(written), _) => vec![Edit::replace(written.clone(), source)],
        (None, Some(_)) => vec![add_member(value, "", "source", &source)?],
        (None, None) if value.file.is_json => {
            vec![
                Edit::insert_before(
                    &value.location(),
                    format!("{{ \"source\": {source}, \"version\": "),
                ),
                Edit::insert_after(&value.location(), " }"),
            ]
        }
        (None, None) => vec![
            Edit::insert_before(
                &value.location(),
                format!("{{ source = {source}, version = "),
            ),
            Edit::insert_after(&value.location(), " }"),
        ],
    })
}

/// A local name that gives no block of the module another provider than it has now.
fn free_name(module: &Module, address: &ProviderAddress, name_below: &str) -> Option<String> {
    let is_in_use = |name: &str| {
        module.uses.iter().any(|used| used.local_name == name) || module.mentions(name)
    };
    let is_free = |name: &String| {
        module.entry(name).is_none()
            && (ProviderAddress::implied(name) == *address || !is_in_use(name))
    };
    // The provider's own name comes first, as test files and people expect it.
    let qualified = format!("{}-{}", address.namespace.replace('_', "-"), address.name);
    [address.name.clone(), name_below.into(), qualified]
        .into_iter()
        .find(is_free)
}

fn add_entry(
    module: &Module,
    name: &str,
    address: &ProviderAddress,
    constraint: Option<&Constraint>,
) -> Option<Vec<Edit>> {
    // A file that cannot be read may hold the module's one block.
    if !module.errors.is_empty() {
        return None;
    }
    let source = hcl_string(&address.to_string());
    let entry = match constraint {
        Some(constraint) => {
            format!("{name} = {{\n  source  = {source}\n  version = \"{constraint}\"\n}}\n")
        }
        None => format!("{name} = {{\n  source = {source}\n}}\n"),
    };
    match module.requirements_blocks().next() {
        Some(block) if block.file.is_json => {
            let version = constraint
                .map(|constraint| format!(", \"version\": {}", json!(constraint.to_string())));
            let entry = format!("{{ \"source\": {source}{} }}", version.unwrap_or_default());
            Some(vec![add_member(block.value(), "", name, &entry)?])
        }
        Some(block) => Some(append_to_block(block, &entry)),
        None if module.folder.is_stack() => None,
        None => Some(add_requirements_block(
            module,
            &nested("required_providers", &entry),
        )),
    }
}

fn nested(header: &str, body: &str) -> String {
    format!(
        "{header} {{\n{}}}\n",
        body.lines()
            .map(|line| format!("  {line}\n"))
            .collect::<String>()
    )
}

/// `versions.tf`, unless Terragrunt generates that. It is empty if it does not exist yet.
fn file_for_requirements(module: &Module) -> Arc<File> {
    let named = |stem: &str| {
        let names = [format!("{stem}.tf"), format!("{stem}.tofu")];
        let mut files = module.files.iter();
        files.find(|file| names.iter().any(|name| file.path.ends_with(name)))
    };
    let mut stem = "versions";
    if named(stem).is_some_and(|file| file.generated_at.is_some()) {
        stem = "required_providers";
    }
    match named(stem) {
        Some(file) => file.clone(),
        None => Arc::new(File::unparsed(
            &module.dir().join(format!("{stem}.tf")),
            Vec::new(),
        )),
    }
}

fn add_requirements_block(module: &Module, block: &str) -> Vec<Edit> {
    let file = file_for_requirements(module);
    let settings: Option<Item> = file.items().blocks("terraform").next();
    match settings {
        Some(settings) if settings.items().next().is_some() => {
            append_to_block(settings, &format!("\n{block}"))
        }
        Some(settings) => append_to_block(settings, block),
        None => vec![append_to_file(&file, &nested("terraform", block))],
    }
}
