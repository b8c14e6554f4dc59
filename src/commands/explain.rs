use std::ffi::OsString;
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::ExitStatus;
use crate::analysis::diagnose::{self, Commands, Diagnosis, FailureContext};
use crate::model::{Diagnostic, Invocation, Loader, Project, Tool, errors_in};
use crate::policy::PolicyStore;
use crate::report::{Format, Report, console};
use crate::terraform::{Binary, pull_state};
use crate::text;

const MAX_LOG_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Style {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct Options {
    /// The log; without one, or with -, standard input
    log: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: Style,
}

fn read(log: Option<PathBuf>) -> Result<Vec<u8>> {
    let log = log.filter(|path| path.as_os_str() != "-");
    let name = log
        .as_ref()
        .map_or("standard input".into(), |path| path.display().to_string());
    let mut bytes = Vec::new();
    let read = match log {
        Some(path) => std::fs::File::open(path)
            .and_then(|file| file.take(MAX_LOG_BYTES + 1).read_to_end(&mut bytes)),
        None => std::io::stdin()
            .take(MAX_LOG_BYTES + 1)
            .read_to_end(&mut bytes),
    };
    let length = read.with_context(|| format!("cannot read {name}"))? as u64;
    ensure!(
        length <= MAX_LOG_BYTES,
        "{name} is larger than the limit of {} MiB; pass its end",
        MAX_LOG_BYTES >> 20
    );
    Ok(bytes)
}

/// Whether the errors can have come from this project: it has the files that they name.
fn is_at_hand(project: &Project, errors: &[Diagnostic]) -> bool {
    let has_file = |error: &Diagnostic| {
        error
            .location
            .as_ref()
            .is_none_or(|(file, _)| project.dir().join(file).exists())
    };
    project.module().folder.holds_a_module(project.tool) && errors.iter().all(has_file)
}

fn diagnoses(log: &str, errors: &[Diagnostic], invocation: &Invocation) -> Result<Vec<Diagnosis>> {
    let dir = invocation.dir().context("cannot open the folder")?;
    let named = [Tool::Tofu, Tool::Terraform]
        .into_iter()
        .find(|tool| errors.iter().any(|error| error.says(tool.host())));
    let tool = named
        .or(log.contains("OpenTofu").then_some(Tool::Tofu))
        .unwrap_or_else(|| Project::guess_tool(&Loader::default(), &dir));
    let (project, commands) = (Project::read(&dir, tool), Commands { tool, invocation });
    if !is_at_hand(&project, errors) {
        return Ok(diagnose::diagnose_log(&commands, errors));
    }
    let policy = PolicyStore::default().policy_for(&dir)?;
    let pull = || pull_state(&Binary::find(Some(tool)).ok()?, &project, invocation);
    Ok(diagnose::for_people(
        diagnose::diagnose(
            &FailureContext::new(&project, &policy, invocation, &pull),
            errors,
        ),
        &commands,
    ))
}

pub fn run(Options { log, format }: Options, mut global: Vec<OsString>) -> Result<ExitStatus> {
    let bytes = read(log)?;
    let log = encoding_rs::UTF_8.decode(&bytes).0;
    let errors = errors_in(&log);
    global.push("plan".into());
    let report = Report {
        diagnoses: diagnoses(&log, &errors, &Invocation::parse(global))?,
        ..Report::default()
    };
    match format {
        Style::Json => super::print(&report.render(Format::Json))?,
        Style::Text => super::print(
            &report
                .diagnoses
                .iter()
                .map(console::advice)
                .collect::<Vec<_>>()
                .join("\n"),
        )?,
    }
    match errors.len() {
        0 => console::print_status("the log holds no error of Terraform's"),
        count if report.diagnoses.is_empty() => console::print_status(&format!(
            "nothing to add to the log's {}",
            text::count(count, "error")
        )),
        _ => {}
    }
    report.save_if_asked();
    Ok(ExitStatus::failure_if(!errors.is_empty()))
}
