//! Drafts a policy from the versions that are in use today.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};

use crate::analysis::pin::around;
use crate::config::{ProviderAddress, Tool};
use crate::edit::PendingEdits;
use crate::engine::Repository;
use crate::hcl::File;
use crate::policy::{ModulePattern, POLICY_FILE, PinStyle};
use crate::report::console;
use crate::repository::{ModuleRequest, Project, Role};
use crate::text;
use crate::version::{Constraint, FIRST, Version, next_breaking, series_start};

pub const HEADER: &str = "# The policy for every module in and below this folder.\nversion = 1\n";

pub fn write_draft(dir: &Path) -> Result<()> {
    let path = dir.join(POLICY_FILE);
    let name = text::path(&path);
    ensure!(
        !path.exists(),
        "{name} exists already; --print shows a new draft"
    );
    let mut pending = PendingEdits::default();
    pending.replace_file(
        &File::unparsed(&path, Vec::new()),
        File::parse(&path, draft(dir)?.into())?,
    );
    super::save(dir, pending)?;
    console::print_status(&format!(
        "wrote {name}; `tfguard check` shows what it asks of each module"
    ));
    Ok(())
}

pub fn draft(dir: &Path) -> Result<String> {
    let repository = Repository::discover(&[dir.into()])?;
    let projects = repository.projects();
    let mut roots = Vec::new();
    for (dir, project) in repository.dirs.iter().zip(&projects) {
        if dir.role() == Role::Root {
            roots.push(project);
        }
    }
    let mut draft = HEADER.to_owned();
    draft.extend(core_block("terraform", Tool::Terraform, &roots));
    draft.extend(core_block("opentofu", Tool::Tofu, &roots));
    draft.extend(provider_blocks(&projects));
    draft.extend(module_blocks(&projects));
    Ok(draft)
}

/// `None` unless every root module of the tool names its versions, so that the draft stops no run.
fn core_block(name: &str, tool: Tool, roots: &[&Project]) -> Option<String> {
    let mut wanted = Vec::new();
    for root in roots.iter().filter(|root| root.tool == tool) {
        let constraints = root.tree.core_constraints(tool);
        if constraints.is_empty() {
            return None;
        }
        wanted.push(Constraint::all_of(
            constraints.iter().map(|written| &written.constraint),
        ));
    }
    let lowest = lowest_of(&wanted)?;
    let mut allow = Constraint::at_least(&Version::new(lowest.major, lowest.minor, 0));
    match end_of_all(&wanted) {
        Some(end) => allow = allow.and(&Constraint::below(&end)),
        None if lowest == FIRST => return None,
        None => {}
    }
    Some(limit_block(name, &wanted, &allow))
}

fn module_blocks(projects: &[Project]) -> Vec<String> {
    let mut by_label: BTreeMap<String, Vec<Option<Constraint>>> = BTreeMap::new();
    for project in projects {
        for request in project.module_requests() {
            let label = ModulePattern::label_for(request.source);
            by_label
                .entry(label)
                .or_default()
                .push(releases_of(&request));
        }
    }
    let mut blocks = Vec::new();
    for (label, wanted) in by_label {
        let wanted: Option<Vec<Constraint>> = wanted.into_iter().collect();
        match wanted.and_then(|wanted| module_block(&label, &wanted)) {
            Some(block) => blocks.push(block),
            None => tracing::debug!(
                module = label,
                "left out of the draft: a call has no upper bound"
            ),
        }
    }
    blocks
}

/// The releases that the policy would have to allow for a call.
fn releases_of(request: &ModuleRequest) -> Option<Constraint> {
    if !request.is_own()
        && let Some(version) = request.version()
    {
        return Some(Constraint::exactly(&version));
    }
    request.wanted.constraint()
}

fn module_block(label: &str, wanted: &[Constraint]) -> Option<String> {
    let lower_bound = Constraint::at_least(&series_start(&lowest_of(wanted)?));
    let allow = lower_bound.and(&Constraint::below(&end_of_all(wanted)?));
    Some(limit_block(
        &format!("module {}", text::hcl_string(label)),
        wanted,
        &allow,
    ))
}

/// `None` if one of them allows nothing, or a pre-release, which no range holds.
fn lowest_of(constraints: &[Constraint]) -> Option<Version> {
    let lowest: Option<Vec<Version>> = constraints.iter().map(Constraint::lowest).collect();
    let lowest = lowest?;
    if lowest.iter().any(|version| !version.pre.is_empty()) {
        return None;
    }
    lowest.into_iter().min()
}

/// `None` if one of them has no upper bound.
fn end_of_all(constraints: &[Constraint]) -> Option<Version> {
    let ends: Option<Vec<Version>> = constraints.iter().map(Constraint::end_of_series).collect();
    ends?.into_iter().max()
}

fn limit_block(heading: &str, wanted: &[Constraint], allow: &Constraint) -> String {
    let written: BTreeSet<String> = wanted.iter().map(|it| format!("\"{it}\"")).collect();
    format!(
        "\n# Asked for today: {}.\n{heading} {{\n  allow = \"{allow}\"\n}}\n",
        text::list(written)
    )
}

fn provider_blocks(projects: &[Project]) -> Vec<String> {
    let mut locked: BTreeMap<&ProviderAddress, BTreeSet<&Version>> = BTreeMap::new();
    for project in projects {
        for (address, entry) in project.all_locked() {
            locked.entry(address).or_default().insert(&entry.version);
        }
    }

    let mut blocks = Vec::new();
    for (address, versions) in &locked {
        // No range allows a pre-release, so `allow` would reject the root that locks one.
        if versions.iter().any(|version| !version.pre.is_empty()) {
            tracing::debug!(provider = %address, "left out of the draft: a pre-release is locked");
            continue;
        }
        blocks.extend(provider_block(address, versions));
    }
    blocks
}

fn provider_block(address: &ProviderAddress, versions: &BTreeSet<&Version>) -> Option<String> {
    let lowest = versions.first()?;
    let highest = versions.last()?;
    let mut block = format!(
        "\n# Locked today: {}.\nprovider {} {{\n",
        text::list(versions),
        text::hcl_string(&address.to_string())
    );
    // One pin suits every root only if they are all in one series.
    if series_start(lowest) == series_start(highest) {
        block += &format!("  pin   = \"{}\"\n", around(lowest, PinStyle::Minor));
    }
    let lower_bound = Constraint::at_least(&series_start(lowest));
    let upper_bound = Constraint::below(&next_breaking(highest));
    block += &format!("  allow = \"{}\"\n}}\n", lower_bound.and(&upper_bound));
    Some(block)
}
