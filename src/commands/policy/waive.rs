//! Turns today's errors into waivers, so that `check` can be required before they are fixed.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use jiff::civil::Date;

use super::init::HEADER;
use crate::analysis::rules::{
    Finding, denied_module, denied_provider, outside_allowed_modules, outside_allowed_terraform,
};
use crate::commands::{ExitStatus, write};
use crate::config::{Getter, RemoteSource, Tool};
use crate::edit::PendingEdits;
use crate::edit::layout::append_to_file;
use crate::engine::Repository;
use crate::hcl::File;
use crate::policy::{Level, ModulePattern, POLICY_FILE, Paths, PolicyStore, is_past};
use crate::report::console;
use crate::rewrite::waivers::{Subject, Terms, Waived, waiver_blocks};
use crate::text;
use crate::version::{Constraint, Version, series_start};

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
    let narrowest = |(checked_dir, finding)| {
        let tool = repository.graph.guess_tool(checked_dir);
        narrowest_terms(finding, checked_dir, dir, tool)
    };
    let waived: Vec<Waived> = errors.into_iter().map(narrowest).collect();
    if !waived.is_empty() {
        let path = dir.join(POLICY_FILE);
        refuse_below_final(dir, &path)?;
        append(dir, &waiver_blocks(waived, options.until, &options.reason))?;
    }
    Ok(checked.report().count(Level::Error))
}

/// The series that a finding's versions lie in, so that a waiver outlasts a patch and no other
/// major. `None` if it is about any version.
fn series_of(finding: &Finding) -> Option<Constraint> {
    let versions = finding.versions.as_ref().filter(|it| !it.is_open())?;
    let lowest = versions.lowest()?;
    let mut series = Constraint::at_least(&series_start(&lowest));
    if let Some(end) = versions.end_of_series() {
        series = series.and(&Constraint::below(&end));
    }
    // Terraform has had one major for years, and a policy limits its minors.
    if finding.is(&outside_allowed_terraform::RULE) {
        series = Constraint::pessimistic(&Version::new(lowest.major, lowest.minor, 0), 3);
    }
    // No range holds a pre-release.
    Some(if versions.is_within(&series) {
        series
    } else {
        versions.clone()
    })
}

/// Without its host, an address in a waiver would mean that of any registry.
fn with_host(source: &RemoteSource, tool: Tool) -> String {
    match source.getter {
        Getter::Registry => source.identity(tool),
        _ => ModulePattern::label_for(source),
    }
}

fn narrowest_terms(finding: &Finding, checked_dir: &Path, policy_dir: &Path, tool: Tool) -> Waived {
    let subject = match (&finding.provider, finding.block()) {
        (Some(address), _) => Subject::Provider(address.in_full(tool)),
        (None, Some(block)) => Subject::Block(block),
        (None, None) => Subject::WholeFile,
    };
    // A block's name alone would also cover any other forbidden source that is put there.
    let is_about_source =
        finding.is(&denied_module::RULE) || finding.is(&outside_allowed_modules::RULE);
    let source = finding.module.as_ref().filter(|_| is_about_source);
    // A finding about a provider moves with the code that uses it. One about its versions does not,
    // and a wide constraint must not excuse what the lock file holds later.
    let has_own_file = finding.provider.is_none()
        || finding.versions.is_some() && !finding.is(&denied_provider::RULE);
    Waived {
        terms: Terms {
            rule: finding.rule,
            module: source.map(|source| with_host(source, tool)),
            versions: series_of(finding).map(|it| it.to_string()),
        },
        subject,
        folder: Paths::pattern_for(checked_dir, policy_dir),
        file: has_own_file.then(|| Paths::pattern_for(&finding.path, policy_dir)),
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
