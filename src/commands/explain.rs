//! `tfguard explain`: diagnoses a saved log.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::ExitStatus;
use crate::analysis::diagnose::kinds::{self, Kind};
use crate::analysis::diagnose::{self, Commands, Diagnosis, FailureContext};
use crate::config::{Announced, Loader, Manifest, Tool};
use crate::diagnostic::{Diagnostic, errors_in, shows_a_failure, with_destructions};
use crate::invocation::Invocation;
use crate::policy::PolicyStore;
use crate::report::{Format, Report, console, failures_page};
use crate::repository::Project;
use crate::text;

const MAX_LOG_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Style {
    Text,
    Json,
}

const EXAMPLES: &str = "\
Examples:
  tfguard explain plan.log          Run it in the root's folder, where it sees the code and git's history
  terraform apply 2>&1 | tee apply.log; tfguard explain apply.log
  tfguard explain lock-behind       The page of one kind of failure

Exit code: 0 if the log shows no failure, 1 if it does, 2 if it cannot be read.
Manual: docs/heal.md";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// The log, or a kind of failure whose page to show; without one, or with -, standard input
    #[arg(value_name = "LOG|KIND")]
    log: Option<PathBuf>,
    /// The form of the diagnoses
    #[arg(long, value_enum, default_value = "text")]
    format: Style,
    /// Print the page of every kind of failure, as docs/failures.md holds them
    #[arg(long, hide = true)]
    markdown: bool,
}

/// `global` is what came before the command, such as `-chdir`.
pub fn run(options: Options, mut global: Vec<OsString>) -> Result<ExitStatus> {
    if options.markdown {
        super::print(&failures_page::render())?;
        return Ok(ExitStatus::Success);
    }
    if let Some(kind) = kind_named_by(options.log.as_deref())? {
        super::print(&failures_page::section(kind))?;
        return Ok(ExitStatus::Success);
    }
    let bytes = read_log(options.log.as_deref())?;
    let (log, _, _) = encoding_rs::UTF_8.decode(&bytes);
    let errors = errors_in(&log);
    // The log does not say which command ran, and a `plan` that passes proves the most.
    global.push("plan".into());
    let has_failed = !errors.is_empty() || shows_a_failure(&log);
    let symptoms = with_destructions(errors.clone(), &log);
    let report = Report {
        diagnoses: diagnose_errors(&log, &symptoms, &Invocation::parse(global))?,
        ..Report::default()
    };

    match options.format {
        Style::Json => super::print(&report.render(Format::Json))?,
        Style::Text => {
            let paragraphs: Vec<String> = report.diagnoses.iter().map(console::advice).collect();
            super::print(&paragraphs.join("\n"))?;
        }
    }
    if errors.is_empty() && has_failed {
        console::print_status(
            "the run failed, but the log holds no error of Terraform's; look at its stderr",
        );
    } else if errors.is_empty() && report.diagnoses.is_empty() {
        console::print_status("the log holds no error of Terraform's");
    } else if report.diagnoses.is_empty() {
        let errors = text::count(errors.len(), "error");
        console::print_status(&format!("nothing to add to the log's {errors}"));
    }
    report.save_if_asked();
    Ok(ExitStatus::failure_if(has_failed))
}

/// A file of that name comes first.
fn kind_named_by(argument: Option<&Path>) -> Result<Option<&'static Kind>> {
    let Some(name) = argument
        .filter(|path| !path.exists())
        .and_then(Path::to_str)
    else {
        return Ok(None);
    };
    let kind = kinds::named(name);
    let names = kinds::ALL.iter().map(|kind| kind.name);
    if kind.is_none()
        && let Some(meant) = text::misspelling_of(name, names)
    {
        bail!("{name} is no file and no kind of failure; did you mean {meant}?");
    }
    Ok(kind)
}

fn read_log(path: Option<&Path>) -> Result<Vec<u8>> {
    match path {
        Some(path) if path != "-" => {
            let name = path.display().to_string();
            let file = std::fs::File::open(path).with_context(|| format!("cannot read {name}"))?;
            read_within_limit(file, &name)
        }
        _ => read_within_limit(std::io::stdin(), "standard input"),
    }
}

fn read_within_limit(input: impl Read, name: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input
        .take(MAX_LOG_BYTES + 1)
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(
        bytes.len() as u64 <= MAX_LOG_BYTES,
        "{name} is larger than the limit of {} MiB; pass its end",
        MAX_LOG_BYTES >> 20
    );
    Ok(bytes)
}

fn diagnose_errors(
    log: &str,
    errors: &[Diagnostic],
    invocation: &Invocation,
) -> Result<Vec<Diagnosis>> {
    let dir = invocation.dir().context("cannot open the folder")?;
    super::repository::distrust_checkouts_of(std::slice::from_ref(&dir));
    let tool = tool_that_wrote(log, errors, &dir);
    let project = Project::unit_as_last_run(&Loader::default(), &dir, tool)
        .unwrap_or_else(|| Project::read(&dir, tool));
    let invocation = &invocation.for_unit(project.unit.as_deref());
    let commands = Commands { tool, invocation };
    if !may_come_from(errors, &project) {
        tracing::debug!("this folder lacks the files that the log names, so only the log is used");
        return Ok(diagnose::diagnose_log(&commands, errors));
    }
    let policy = PolicyStore::default().policy_for(&dir)?;
    let state = crate::engine::state::of_root(&project);
    let announced = downloads_in(log, &project);
    let project = project.with_state(&state).with_announced(&announced);
    let context = FailureContext::new(&project, &policy, invocation);
    let diagnoses = diagnose::diagnose(&context, errors);
    Ok(diagnose::for_people(diagnoses, &context.commands))
}

/// After a failure, Terraform 1.15's record still holds what was there before.
fn downloads_in(log: &str, project: &Project) -> Vec<Announced> {
    Announced::all_in(log, &Manifest::read(&project.data_dir, &[]))
}

fn tool_that_wrote(log: &str, errors: &[Diagnostic], dir: &Path) -> Tool {
    for tool in [Tool::Tofu, Tool::Terraform] {
        if errors.iter().any(|error| error.says(tool.host())) {
            return tool;
        }
    }
    if log.contains("OpenTofu") {
        return Tool::Tofu;
    }
    Project::guess_tool(&Loader::default(), dir)
}

/// Whether the project has the files that the errors name.
fn may_come_from(errors: &[Diagnostic], project: &Project) -> bool {
    if project.unit.is_none() && !project.module().folder.holds_a_module(project.tool) {
        return false;
    }
    let mut locations = errors.iter().filter_map(|error| error.location.as_ref());
    locations.all(|(file, _)| {
        // A unit's generated files lie only in Terragrunt's copy.
        project.file_in_message(file.as_ref()).exists() || project.working_dir().join(file).exists()
    })
}
