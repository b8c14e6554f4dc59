//! The few lines that tfguard adds to a run.

use std::io::Write;

use super::Edited;
use crate::analysis::diagnose::{Diagnosis, Step};
use crate::analysis::rules::Finding;

use crate::text;

const SHOWN_WARNINGS: usize = 4;
const SHOWN_ERRORS: usize = 20;

/// A closed stderr must not end a run. The text may quote a file, as a diff does.
pub fn show(text: &str) {
    let text = text::escape_controls_in_lines(text);
    let _ = super::progress::hidden_while(|| std::io::stderr().write_all(text.as_bytes()));
}

fn paragraph<'a>(headline: &str, details: impl IntoIterator<Item = &'a String>) -> String {
    let mut paragraph = format!("tfguard: {}\n", text::escape_controls(headline));
    for detail in details {
        paragraph += &indented(detail);
    }
    paragraph
}

fn indented(line: &str) -> String {
    format!("  {}\n", text::escape_controls(line))
}

pub fn print_status(message: &str) {
    show(&paragraph(message, []));
}

pub fn print_paragraph(headline: &str, details: &[String]) {
    show(&paragraph(headline, details));
}

pub fn edited(edit: &Edited) {
    show(&paragraph(&edit.summary, &edit.why));
}

fn headline(finding: &Finding) -> String {
    super::headline(finding, &text::path(&finding.path))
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
    for finding in findings.iter().take(SHOWN_WARNINGS) {
        print_status(&headline(finding));
    }
    and_more(findings.len(), SHOWN_WARNINGS);
}

pub fn errors(findings: &[&Finding]) {
    for finding in findings.iter().take(SHOWN_ERRORS) {
        let details = finding.notes.iter().chain(&finding.help);
        show(&paragraph(&headline(finding), details));
    }
    and_more(findings.len(), SHOWN_ERRORS);
}

fn label(step: &Step) -> &'static str {
    if step.is_command() { "run:" } else { "do:" }
}

/// A note has a line of its own, so that the command above it can be pasted whole.
fn step_lines(label: &str, step: &Step) -> Vec<String> {
    let mut lines = vec![format!("{label:4} {}", step.text())];
    if let Some(note) = &step.note {
        lines.push(format!("     ({note})"));
    }
    lines
}

pub fn command(step: &Step) {
    for line in step_lines(label(step), step) {
        show(&indented(&line));
    }
}

pub fn advice(diagnosis: &Diagnosis) -> String {
    let mut lines = diagnosis.notes.clone();
    for step in &diagnosis.steps {
        lines.extend(step_lines(label(step), step));
    }
    for alternative in &diagnosis.alternatives {
        for (index, step) in alternative.iter().enumerate() {
            let label = if index == 0 { "or:" } else { label(step) };
            lines.extend(step_lines(label, step));
        }
    }
    paragraph(&diagnosis.cause, &lines)
}

pub fn advise(diagnoses: &[Diagnosis]) {
    for diagnosis in diagnoses {
        show(&format!("\n{}", advice(diagnosis)));
    }
}
