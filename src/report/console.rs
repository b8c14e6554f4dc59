//! The few lines that tfguard adds to a run.

use std::io::Write;

use super::Edited;
use crate::analysis::diagnose::{Diagnosis, Step};
use crate::analysis::rules::Finding;
use crate::model::ProviderAddress;
use crate::policy::Word;
use crate::text;

const SHOWN_WARNINGS: usize = 4;
const SHOWN_ERRORS: usize = 20;

/// A closed stderr must not end a run.
pub fn show(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

fn paragraph<'a>(headline: &str, details: impl IntoIterator<Item = &'a String>) -> String {
    let details = details
        .into_iter()
        .map(|detail| format!("  {}\n", text::escape_controls(detail)));
    format!("tfguard: {}\n", text::escape_controls(headline)) + &details.collect::<String>()
}

pub fn print_status(message: &str) {
    show(&paragraph(message, []));
}

pub fn edited(edit: &Edited) {
    show(&paragraph(&edit.summary, &edit.why));
}

fn headline(finding: &Finding) -> String {
    format!(
        "{}: {}:{}: {} [{}]",
        finding.level.word(),
        text::path(&finding.path),
        finding.line,
        finding.message,
        finding.rule
    )
}

fn and_more(total: usize, shown: usize) {
    if total > shown {
        print_status(&format!(
            "and {} more; `tfguard check` lists them",
            total - shown
        ));
    }
}

pub fn warnings(findings: &[Finding]) {
    findings
        .iter()
        .take(SHOWN_WARNINGS)
        .for_each(|finding| print_status(&headline(finding)));
    and_more(findings.len(), SHOWN_WARNINGS);
}

pub fn errors(findings: &[&Finding]) {
    for finding in findings.iter().take(SHOWN_ERRORS) {
        show(&paragraph(
            &headline(finding),
            finding.notes.iter().chain(&finding.help),
        ));
    }
    and_more(findings.len(), SHOWN_ERRORS);
}

/// A note has a line of its own, so that the command above it can be pasted whole.
fn step_lines(step: &Step, starts_alternative: bool) -> impl Iterator<Item = String> {
    let label = match (starts_alternative, step.is_command) {
        (true, _) => "or:",
        (_, true) => "run:",
        (_, false) => "do:",
    };
    [format!("{label:4} {}", step.text)]
        .into_iter()
        .chain(step.note.iter().map(|note| format!("     ({note})")))
}

pub fn command(step: &Step) {
    step_lines(step, false).for_each(|line| show(&format!("  {}\n", text::escape_controls(&line))));
}

pub fn lost_hashes(provider: &ProviderAddress, relock: Step) {
    print_status(&format!(
        "the new lock entry of {provider} lacks the hashes of other platforms"
    ));
    command(&relock);
}

pub fn advice(diagnosis: &Diagnosis) -> String {
    let steps = diagnosis
        .steps
        .iter()
        .flat_map(|step| step_lines(step, false));
    let others = diagnosis
        .alternatives
        .iter()
        .flat_map(|way| way.iter().enumerate())
        .flat_map(|(index, step)| step_lines(step, index == 0));
    let lines: Vec<String> = steps.chain(others).collect();
    paragraph(&diagnosis.cause, diagnosis.notes.iter().chain(&lines))
}

pub fn advise(diagnoses: &[Diagnosis]) {
    diagnoses
        .iter()
        .for_each(|diagnosis| show(&format!("\n{}", advice(diagnosis))));
}
