//! Drafts a policy from the versions that are locked today.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};

use crate::analysis::pin::around;
use crate::commands::repository::Repository;
use crate::commands::write;
use crate::edit::PendingEdits;
use crate::hcl::File;
use crate::model::ProviderAddress;
use crate::policy::{POLICY_FILE, PinStyle};
use crate::report::console;
use crate::text;
use crate::version::{Constraint, Version, next_breaking, series_start};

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
    write::commit(&pending)?;
    console::print_status(&format!(
        "wrote {name}; `tfguard check` shows what it asks of each module"
    ));
    Ok(())
}

pub fn draft(dir: &Path) -> Result<String> {
    let repository = Repository::discover(&[dir.into()])?;
    let projects = repository.projects();
    let mut locked: BTreeMap<&ProviderAddress, BTreeSet<&Version>> = BTreeMap::new();
    for project in &projects {
        for (address, entry) in project.all_locked() {
            locked.entry(address).or_default().insert(&entry.version);
        }
    }

    let mut draft = HEADER.to_owned();
    for (address, versions) in &locked {
        // No range allows a pre-release, so `allow` would reject the root that locks one.
        if versions.iter().any(|version| !version.pre.is_empty()) {
            tracing::debug!(provider = %address, "left out of the draft: a pre-release is locked");
            continue;
        }
        draft.extend(provider_block(address, versions));
    }
    Ok(draft)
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
