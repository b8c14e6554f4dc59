//! Turns today's errors into waivers, so that `check` can be required before they are fixed.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use jiff::civil::Date;

use super::init::HEADER;
use crate::analysis::rules::{Finding, denied_module};
use crate::commands::{ExitStatus, write};
use crate::config::ProviderAddress;
use crate::edit::PendingEdits;
use crate::edit::layout::append_to_file;
use crate::engine::Repository;
use crate::hcl::File;
use crate::policy::{Level, ModulePattern, POLICY_FILE, Paths, PolicyStore, is_past};
use crate::report::console;
use crate::repository::Graph;
use crate::rewrite::waivers::{Subject, Waived, waiver_blocks};
use crate::text;

#[derive(clap::Args)]
pub struct Options {
    /// The last day on which the waivers hold, such as 2027-03-31
    #[arg(long, value_name = "DATE")]
    until: Date,
    /// Why, for whoever reads the policy
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "From before the check was required."
    )]
    reason: String,
}

/// `dir` is searched for errors, and its policy file gets the waivers.
pub fn run(dir: &Path, options: &Options) -> Result<ExitStatus> {
    ensure!(
        !is_past(options.until),
        "--until {} is in the past",
        options.until
    );
    ensure!(!options.reason.trim().is_empty(), "--reason is empty");
    write::recover_from_kills([dir])?;

    let error_count = write::retrying(|| add_waivers(dir, options))?;
    let report = Repository::discover(&[dir.into()])?.check().report();
    let is_error = |finding: &&Finding| finding.level == Level::Error;
    let remaining: Vec<&Finding> = report.findings.iter().filter(is_error).collect();
    if error_count == 0 {
        console::print_status("there is no error to waive");
    } else if error_count > remaining.len() {
        console::print_status(&format!(
            "waived {} until {} in {}",
            text::count(error_count - remaining.len(), "error"),
            options.until,
            text::path(&dir.join(POLICY_FILE))
        ));
    }
    if !remaining.is_empty() {
        console::errors(&remaining);
        let errors = text::count(remaining.len(), "error");
        console::print_status(&format!("{errors} cannot be waived"));
    }
    for note in &report.notes {
        console::print_status(&format!("note: {note}"));
    }
    Ok(ExitStatus::failure_if(!remaining.is_empty()))
}

/// Returns how many errors there were.
fn add_waivers(dir: &Path, options: &Options) -> Result<usize> {
    let repository = Repository::discover(&[dir.into()])?;
    let checked = repository.check();
    let mut errors: Vec<(&Path, &Finding)> = checked.findings_by_dir().collect();
    errors.retain(|(_, finding)| finding.level == Level::Error && !finding.is_waived);
    let known: HashSet<Fault> = errors
        .iter()
        .map(|(dir, finding)| Fault::new(dir, finding))
        .collect();
    let mut waived = Vec::new();
    for (checked_dir, finding) in errors {
        let source = source_at_fault(&repository.graph, &known, checked_dir, finding);
        waived.push(narrowest_terms(finding, source.unwrap_or(checked_dir), dir));
    }
    if !waived.is_empty() {
        let path = dir.join(POLICY_FILE);
        refuse_below_final(dir, &path)?;
        append(dir, &waiver_blocks(waived, options.until, &options.reason))?;
    }
    Ok(checked.report().count(Level::Error))
}

/// What one folder's check found, and in which folder.
#[derive(PartialEq, Eq, Hash)]
struct Fault<'a> {
    checked_dir: &'a Path,
    found_in: Option<&'a Path>,
    rule: &'static str,
    provider: Option<&'a ProviderAddress>,
}

impl<'a> Fault<'a> {
    fn new(checked_dir: &'a Path, finding: &'a Finding) -> Self {
        Self {
            checked_dir,
            found_in: finding.path.parent(),
            rule: finding.rule,
            provider: finding.provider.as_ref(),
        }
    }
}

/// A unit's source, if the finding lies there and all that use the source have it. That one folder
/// then stands for all its units.
fn source_at_fault<'a>(
    graph: &'a Graph,
    known: &HashSet<Fault>,
    checked_dir: &Path,
    finding: &Finding,
) -> Option<&'a Path> {
    let source = graph.unit(checked_dir)?.code_dir()?;
    let has_it = |user| known.contains(&Fault::new(user, finding));
    if finding.path.parent() != Some(source) || !graph.callers(source).all(has_it) {
        return None;
    }
    Some(source)
}

/// A finding about a provider moves as the code that uses the provider changes, so its folder is
/// the narrowest path that lasts. Any other stays in its file.
fn narrowest_terms(finding: &Finding, checked_dir: &Path, policy_dir: &Path) -> Waived {
    let (path, subject) = if let Some(address) = &finding.provider {
        (checked_dir, Subject::Provider(address.to_string()))
    } else if let Some(source) = &finding.module
        && finding.is(&denied_module::RULE)
    {
        // A waiver for the block would also cover any other denied source that is put there.
        (
            finding.path.as_path(),
            Subject::Module(ModulePattern::label_for(source)),
        )
    } else if let Some(block) = finding.block() {
        (finding.path.as_path(), Subject::Block(block))
    } else {
        (finding.path.as_path(), Subject::WholeFile)
    };
    Waived {
        rule: finding.rule,
        path: Paths::pattern_for(path, policy_dir),
        subject,
    }
}

fn refuse_below_final(dir: &Path, policy_path: &Path) -> Result<()> {
    let policy = PolicyStore::default().policy_for(dir)?;
    let name = text::path(policy_path);
    if let Some(layer) = policy.first_final_layer()
        && layer.name != name
    {
        bail!(
            "waivers in {name} would be ignored, as {} is final; ask its owners for them",
            layer.name
        );
    }
    Ok(())
}

fn append(dir: &Path, blocks: &[String]) -> Result<()> {
    let path = &dir.join(POLICY_FILE);
    let mut added = blocks.join("\n");
    let file = if path.exists() {
        File::read(path)?
    } else {
        added = format!("{HEADER}\n{added}");
        Arc::new(File::unparsed(path, Vec::new()))
    };
    let mut pending = PendingEdits::default();
    pending.apply_edit(append_to_file(&file, &added))?;
    super::save(dir, pending)
}
