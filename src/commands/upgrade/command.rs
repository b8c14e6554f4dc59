use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::{Obstacles, Verdict, plan};
use crate::analysis::diagnose::Commands;
use crate::analysis::pin::RootProvider;
use crate::commands::repository::{ModuleDir, Repository};
use crate::commands::{ExitStatus, print, print_patch, write};
use crate::model::{Invocation, Loader, ProviderAddress, Role};
use crate::report::console;
use crate::sys::interruption;
use crate::terraform::{Binary, Runner, TrialRunner, download_modules};
use crate::text;

#[derive(clap::Args)]
pub struct Options {
    /// The provider, such as hashicorp/helm or helm
    provider: String,
    /// Folders to search for roots
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Move the pin to this major. Without it, the pin stays
    #[arg(long, value_name = "MAJOR")]
    to: Option<u64>,
    /// Show the changes as a diff, and write nothing
    #[arg(long)]
    diff: bool,
}

struct Row {
    root: String,
    result: &'static str,
    detail: String,
}

impl Options {
    /// `None` if the root does not use the provider.
    fn upgrade(
        &self,
        site: &mut ModuleDir,
        binary: &Binary,
        runner: &mut TrialRunner,
    ) -> Result<Option<Row>> {
        let (loader, root) = (Loader::default(), text::path(&site.dir));
        let named = ProviderAddress::parse(&self.provider, binary.tool);
        let is_it = |address: &&ProviderAddress| {
            Some(*address) == named.as_ref() || address.name == self.provider
        };
        let mut project = site.project(&loader, Some(binary.tool));
        // A lock file lists every provider of the tree, so it can spare the download.
        let may_use_it = project.lock.is_none()
            || project
                .all_locked()
                .map(|(address, _)| address)
                .chain(project.tree.requirements.keys())
                .any(|address| is_it(&address));
        if !project.tree.missing.is_empty() && may_use_it {
            site.downloads = Some(download_modules(&Runner::new(binary, &project))?);
            project = site.project(&loader, Some(binary.tool));
        }
        let state = crate::commands::state::of_root(&project);
        let project = project.with_state(&state);
        let addresses: Vec<&ProviderAddress> =
            project.tree.requirements.keys().filter(is_it).collect();
        ensure!(
            addresses.len() < 2,
            "{} may mean {}; give the namespace",
            self.provider,
            text::list(&addresses)
        );
        let Some(provider) = addresses
            .first()
            .and_then(|address| RootProvider::new(&project, &site.policy, address))
        else {
            return Ok(None);
        };
        let from = project
            .locked(provider.address)
            .map_or("nothing locked".into(), |locked| locked.version.to_string());
        Ok(Some(match plan(runner, &provider, self.to)? {
            Verdict::Moved {
                to,
                pending,
                has_lost_hashes,
            } => {
                if self.diff {
                    print_patch(&pending.diff())
                } else {
                    write::commit(&pending)
                }?;
                if has_lost_hashes && !self.diff {
                    let invocation = Invocation::parse(vec![format!("-chdir={root}").into()]);
                    console::lost_hashes(
                        provider.address,
                        Commands {
                            tool: binary.tool,
                            invocation: &invocation,
                        }
                        .relock(provider.address),
                    );
                }
                Row {
                    root,
                    result: if self.diff { "would move" } else { "moved" },
                    detail: format!("{from} -> {to}"),
                }
            }
            Verdict::AlreadyThere(detail) => Row {
                root,
                result: "already there",
                detail,
            },
            Verdict::Blocked(obstacles) => blocked(root, &obstacles)?,
        }))
    }
}

fn blocked(root: String, obstacles: &Obstacles) -> Result<Row> {
    let mut listing = format!("{} is blocked\n", text::escape_controls(&root));
    for (title, lines) in obstacles.groups() {
        listing += &format!("  {title}:\n");
        listing.extend(
            lines
                .iter()
                .map(|line| format!("    {}\n", text::escape_controls(line))),
        );
    }
    print(&(listing + "\n"))?;
    let summary = |(title, lines): (&str, &Vec<String>)| match &lines[..] {
        [only] if title == "other" => only.clone(),
        _ => format!("{title} ({})", lines.len()),
    };
    Ok(Row {
        root,
        result: "blocked",
        detail: obstacles
            .groups()
            .map(summary)
            .collect::<Vec<_>>()
            .join(", "),
    })
}

fn table(rows: &[Row]) -> String {
    let head = Row {
        root: "root".into(),
        result: "result",
        detail: "detail".into(),
    };
    let width = rows
        .iter()
        .chain([&head])
        .map(|row| text::escape_controls(&row.root).chars().count())
        .max()
        .unwrap_or(0);
    let line = |row: &Row| {
        format!(
            "{:width$}  {:13}  {}\n",
            text::escape_controls(&row.root),
            row.result,
            text::escape_controls(&row.detail)
        )
    };
    [&head].into_iter().chain(rows).map(line).collect()
}

pub fn run(options: Options) -> Result<ExitStatus> {
    let binary = Binary::find(None)?;
    ProviderAddress::parse(&options.provider, binary.tool)
        .with_context(|| format!("{:?} is not a provider's address", options.provider))?;
    let mut repository = Repository::discover(&options.paths)?;
    repository.tool = Some(binary.tool);
    let roots: Vec<&mut ModuleDir> = repository
        .dirs
        .iter_mut()
        .filter(|site| site.role() == Role::Root && repository.graph.unit(&site.dir).is_none())
        .collect();
    let (total, mut runner, mut rows) = (roots.len(), TrialRunner::new(&binary)?, Vec::new());
    for (index, site) in roots.into_iter().enumerate() {
        console::print_status(&format!(
            "[{}/{total}] {}",
            index + 1,
            text::path(&site.dir)
        ));
        match options.upgrade(site, &binary, &mut runner) {
            Ok(row) => rows.extend(row),
            Err(error) if interruption().is_some() => return Err(error),
            Err(error) => rows.push(blocked(
                text::path(&site.dir),
                &Obstacles::other(format!("{error:#}")),
            )?),
        }
        site.downloads = None;
    }
    ensure!(!rows.is_empty(), "no root here uses {}", options.provider);
    print(&table(&rows))?;
    if rows.iter().any(|row| row.result == "moved") {
        console::print_status(&format!(
            "run `{} init` in each root that moved, and read its plan",
            binary.tool.command()
        ));
    }
    Ok(ExitStatus::failure_if(
        rows.iter().any(|row| row.result == "blocked"),
    ))
}
