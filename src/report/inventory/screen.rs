//! The inventory as a summary for people. Each part is cut short, so that the whole fits one screen.

use super::role_word;
use super::table::{folder_list, spread, table};
use crate::analysis::inventory::{
    FolderEntry, FolderKind, Inventory, Lagging, ModuleSummary, ProviderSummary, Series,
};
use crate::text;
use crate::version::{Version, next_breaking};

/// With more folders than this, they are only counted.
const FOLDER_ROWS: usize = 10;
const PROVIDER_ROWS: usize = 7;
const BEHIND_ROWS: usize = 6;
const NEXT_MAJOR_ROWS: usize = 8;
const OBSTACLES_OF_EACH: usize = 2;
const MODULE_ROWS: usize = 4;

pub(super) fn render(inventory: &Inventory) -> String {
    let providers = inventory.by_provider();
    let parts = [
        headline(inventory),
        folders(inventory),
        providers_in_use(&providers),
        behind(&providers),
        lagging(&inventory.lagging()),
        next_majors(&providers),
        modules(&inventory.by_module()),
        required_versions(inventory),
        inventory
            .notes
            .iter()
            .map(|note| format!("note: {}\n", text::escape_controls(note)))
            .collect(),
    ];
    let parts: Vec<String> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    parts.join("\n")
}

fn headline(inventory: &Inventory) -> String {
    let count_of = |kind| {
        inventory
            .folders
            .iter()
            .filter(|folder| folder.kind == kind)
            .count()
    };
    let kinds = [
        (FolderKind::Root, "root"),
        (FolderKind::Unit, "Terragrunt unit"),
        (FolderKind::Reusable, "reusable module"),
    ];
    let present = kinds.into_iter().filter(|(kind, _)| count_of(*kind) > 0);
    let counts = text::list(present.map(|(kind, noun)| text::count(count_of(kind), noun)));
    let lacks_lock = |folder: &&FolderEntry| {
        folder.is_run() && !folder.has_lock_file && !folder.providers.is_empty()
    };
    match inventory.folders.iter().filter(lacks_lock).count() {
        _ if counts.is_empty() => "no module\n".into(),
        0 => format!("{counts}\n"),
        unlocked => format!("{counts}; no lock file in {unlocked}\n"),
    }
}

fn folders(inventory: &Inventory) -> String {
    if inventory.folders.len() > FOLDER_ROWS {
        return String::new();
    }
    let row = |folder: &FolderEntry| {
        vec![
            text::path(&folder.dir),
            role_word(folder.kind).into(),
            folder.why.to_string(),
        ]
    };
    table(
        &["FOLDER", "ROLE", "WHY"],
        inventory.folders.iter().map(row).collect(),
        FOLDER_ROWS,
    )
}

/// `5.x`, or `0.13.x` where each minor may break.
fn series_name(start: &Version) -> String {
    match start.major {
        0 => format!("0.{}.x", start.minor),
        major => format!("{major}.x"),
    }
}

fn providers_in_use(providers: &[ProviderSummary]) -> String {
    let is_outdated_known = providers
        .iter()
        .any(|provider| provider.newest_release.is_some());
    let row = |provider: &ProviderSummary| {
        let series = provider.series.iter().rev();
        let mut counts: Vec<_> = series
            .map(|(start, series)| (series_name(start), series.dirs.len()))
            .collect();
        if provider.floating_count() > 0 {
            counts.push(("floating".into(), provider.floating_count()));
        }
        let mut row = vec![
            provider.address.to_string(),
            provider.user_count.to_string(),
            spread(counts.into_iter()),
            locked_range(provider),
        ];
        if is_outdated_known {
            row.push(
                provider
                    .newest_release
                    .map(ToString::to_string)
                    .unwrap_or_default(),
            );
        }
        row
    };
    let mut heading = vec!["PROVIDER", "ROOTS", "IN USE", "LOCKED"];
    if is_outdated_known {
        heading.push("NEWEST");
    }
    table(&heading, providers.iter().map(row).collect(), PROVIDER_ROWS)
}

fn locked_range(provider: &ProviderSummary) -> String {
    let versions = Vec::from_iter(&provider.locked_versions);
    match versions[..] {
        [] => "none".into(),
        [only] => only.to_string(),
        [oldest, .., newest] => format!("{} versions, {oldest} to {newest}", versions.len()),
    }
}

fn behind(providers: &[ProviderSummary]) -> String {
    let mut rows = Vec::new();
    for provider in providers {
        for (start, series) in provider
            .series
            .iter()
            .filter(|(start, _)| provider.is_behind(start))
        {
            let name = format!("{} {}", provider.address.name, series_name(start));
            rows.push(vec![
                name,
                series.dirs.len().to_string(),
                folder_list(&series.dirs),
            ]);
        }
    }
    table(&["BEHIND", "ROOTS", "WHERE"], rows, BEHIND_ROWS)
}

fn lagging(all: &[Lagging]) -> String {
    let row = |lagging: &Lagging| {
        vec![
            format!("{} below {}", lagging.name, lagging.release),
            lagging.dirs.len().to_string(),
            folder_list(&lagging.dirs),
        ]
    };
    let heading = ["BEHIND WITHIN A MAJOR", "ROOTS", "WHERE"];
    table(&heading, all.iter().map(row).collect(), BEHIND_ROWS)
}

fn next_majors(providers: &[ProviderSummary]) -> String {
    let mut moves: Vec<(String, &Series)> = Vec::new();
    for provider in providers {
        for (start, series) in &provider.series {
            if provider.has_successor(start) && series.blocked_count() + series.ready_count() > 0 {
                let next = series_name(&next_breaking(start));
                moves.push((
                    format!("{} {} to {next}", provider.address.name, series_name(start)),
                    series,
                ));
            }
        }
    }
    moves.sort_by_key(|(_, series)| std::cmp::Reverse((series.blocked_count(), series.dirs.len())));

    let mut rows = Vec::new();
    for (name, series) in moves {
        let mut in_the_way = in_the_way(series).into_iter();
        let ready = format!("{} of {}", series.ready_count(), series.dirs.len());
        rows.push(vec![name, ready, in_the_way.next().unwrap_or_default()]);
        rows.extend(in_the_way.map(|obstacle| vec![String::new(), String::new(), obstacle]));
    }
    table(
        &["NEXT MAJOR", "READY", "IN THE WAY"],
        rows,
        NEXT_MAJOR_ROWS,
    )
}

fn in_the_way(series: &Series) -> Vec<String> {
    let obstacles = series.obstacles();
    let describe = |(obstacle, count): &(&str, usize)| match count {
        1 => obstacle.to_string(),
        _ => format!("{obstacle} ({count} roots)"),
    };
    let mut lines: Vec<String> = obstacles
        .iter()
        .take(OBSTACLES_OF_EACH)
        .map(describe)
        .collect();
    if let Some(last) = lines.last_mut()
        && obstacles.len() > OBSTACLES_OF_EACH
    {
        *last += &format!(", and {} more", obstacles.len() - OBSTACLES_OF_EACH);
    }
    let unchecked = series.dirs.len() - series.ready_count() - series.blocked_count();
    if lines.is_empty() && unchecked > 0 {
        lines.push(format!("{unchecked} with code that was not read"));
    }
    lines
}

/// A commit is cut as git cuts it.
fn short_version(version: Option<&str>) -> &str {
    match version {
        Some(commit) if text::pattern!("^[0-9a-f]{40,}$").is_match(commit) => &commit[..7],
        Some(version) => version,
        None => "no version",
    }
}

fn modules(modules: &[ModuleSummary]) -> String {
    let row = |module: &ModuleSummary| {
        let versions = module.calls_by_version.iter().rev();
        let mut versions =
            spread(versions.map(|(version, calls)| (short_version(*version).into(), *calls)));
        if let [place] = Vec::from_iter(&module.places)[..]
            && module.call_count() > 1
        {
            versions += &format!(", kept at {place}");
        }
        if !module.locked.is_empty() {
            versions += &format!("; locked at {}", text::list(&module.locked));
        }
        if let Some(newest) = module.newest {
            versions += &format!("; the newest is {newest}");
        }
        vec![
            module.source.into(),
            module.call_count().to_string(),
            versions,
        ]
    };
    table(
        &["MODULE", "CALLS", "ASKED FOR"],
        modules.iter().map(row).collect(),
        MODULE_ROWS,
    )
}

fn required_versions(inventory: &Inventory) -> String {
    let counts = inventory.by_required_version();
    if counts.iter().all(|(written, _)| written.is_none()) {
        return String::new();
    }
    let describe = |(written, count): (Option<&str>, usize)| match written {
        Some(written) => (format!("\"{}\"", text::escape_controls(written)), count),
        None => ("none".into(), count),
    };
    format!(
        "required_version: {}\n",
        spread(counts.into_iter().map(describe))
    )
}
