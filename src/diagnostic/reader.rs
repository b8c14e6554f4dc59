//! Finds Terraform's errors in its output: text from 0.12 on or JSON, as printed or as CI saved it.

use std::borrow::Cow;

use serde_json::Value;

use super::Diagnostic;
use super::classify::classify;
use crate::text::pattern;

/// What follows an error without a frame is cut off here, as nothing marks its end.
const MAX_LINES: usize = 400;
/// Of a flood of errors, at least this many of the last are kept.
const KEPT_ERRORS: usize = 10_000;

pub fn errors_in(output: &str) -> Vec<Diagnostic> {
    let mut reader = Reader::default();
    for line in output.lines().flat_map(|line| line.split_terminator('\r')) {
        reader.read_line(&undecorated(line));
        if reader.errors.len() > 2 * KEPT_ERRORS {
            reader.errors.drain(..KEPT_ERRORS);
        }
    }
    reader.close_error();
    for error in &mut reader.errors {
        error.kind = classify(error);
    }
    reader.errors
}

/// A line without colours, and without what CI systems and Terragrunt put before it.
pub(super) fn undecorated(line: &str) -> Cow<'_, str> {
    let prefix = pattern!(
        r"(?x)^(?:
            [^\t]*\t[^\t]*\t\u{feff}? (?:[0-9]{4}-[0-9-]{5}T[0-9:.]+Z\ ?)
          | \[? (?:[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}[T\ ])? [0-9]{2}:[0-9]{2}:[0-9]{2} (?:[.,][0-9]+)? (?:Z|[-+][0-9:]{4,5})? \]? (?:\ [0-9]{2}[OE]\+?)? \ ?
          | (?:STDERR|STDOUT|ERROR|INFO|WARN)\ + (?:\[[^\]]*\]\ )? (?:(?:terraform|tofu|tfguard):\ ?)?
          | \#\#\[error\]
          | \[[^\]\ ]+\]\ 
        )+"
    );
    let line = if line.contains('\x1b') {
        pattern!(r"\x1b\[[0-9;]*[A-Za-z]").replace_all(line, "")
    } else {
        line.into()
    };
    match prefix.find(&line) {
        Some(found) => line[found.end()..].to_owned().into(),
        None => line,
    }
}

#[derive(Default)]
struct Reader {
    errors: Vec<Diagnostic>,
    /// The lines of the error that is being read, from its summary on.
    open_error: Vec<String>,
    /// Whether each line of that error starts with `│`.
    is_framed: bool,
    /// The lines so far of the one document that `validate -json` prints.
    open_document: Option<String>,
}

impl Reader {
    fn close_error(&mut self) {
        let lines = std::mem::take(&mut self.open_error);
        if let Some((summary, detail)) = lines.split_first() {
            self.errors.push(from_lines(summary, detail));
        }
    }

    fn read_json(&mut self, text: &str) {
        let json: Value = serde_json::from_str(text).unwrap_or_default();
        if let Some(diagnostics) = json["diagnostics"].as_array() {
            self.errors.extend(diagnostics.iter().filter_map(from_json));
        }
        self.errors.extend(from_json(&json["diagnostic"]));
    }

    fn read_line(&mut self, line: &str) {
        if let Some(mut document) = self.open_document.take()
            && line.starts_with([' ', '}'])
        {
            document.push_str(line);
            if line.trim_end() == "}" {
                self.read_json(&document);
            } else {
                self.open_document = Some(document);
            }
            return;
        }
        if line.trim_end() == "{" {
            self.open_document = Some(line.into());
        }
        self.read_text(line);
    }

    /// The line without the frame's bar, if it has one.
    fn inside_frame<'a>(&self, line: &'a str) -> Option<&'a str> {
        // In an error without a frame, an indented bar belongs to the values of an expression.
        let is_in_plain_error = !self.open_error.is_empty() && !self.is_framed;
        if is_in_plain_error {
            return line.strip_prefix('│');
        }
        line.trim_start().strip_prefix('│')
    }

    fn read_text(&mut self, line: &str) {
        let inside_frame = self.inside_frame(line);
        let is_framed = inside_frame.is_some();
        let content = inside_frame.unwrap_or(line).trim();
        let is_open = !self.open_error.is_empty();
        // A frame holds one error, whose detail may quote the errors of other programs.
        let continues_frame = is_open && self.is_framed && is_framed;

        if !is_framed && content.starts_with("{\"") {
            self.read_json(content);
        } else if !continues_frame && let Some(summary) = content.strip_prefix("Error: ") {
            self.close_error();
            self.is_framed = is_framed;
            self.open_error.push(summary.into());
        } else if !is_open && is_an_error_without_a_heading(line) {
            self.is_framed = false;
            self.open_error.push(content.into());
        } else if ends_an_error(content) {
            self.close_error();
        } else if is_open && is_framed == self.is_framed && self.open_error.len() < MAX_LINES {
            self.open_error.push(content.into());
        }
    }
}

/// Errors of the state, the backend and the command line, and crashes, lack the usual `Error:`.
fn is_an_error_without_a_heading(line: &str) -> bool {
    let start = pattern!(
        r"^(?:Error [a-z]+ing [a-z]|Failed to (?:load|read|get|refresh|write|persist|marshal) [a-z ]*(?:state|backend|workspace|plugin|plan)|panic: )"
    );
    start.is_match(line)
}

/// Whether a log shows that a run failed, in the words of whatever ran Terraform.
pub fn shows_a_failure(log: &str) -> bool {
    // Under `-detailed-exitcode`, 2 stands for a plan with changes.
    let failure = pattern!(
        r"(?:[Ee]xit(?:ed with)? (?:code|status):? |\] Error )(?:[13-9]|[1-9][0-9]+)\b|Planning failed|TERRAFORM CRASH|OPENTOFU CRASH|Job failed|Finished: FAILURE|tfguard: stopped "
    );
    failure.is_match(log)
}

fn ends_an_error(line: &str) -> bool {
    line.starts_with(['╷', '╵']) || line.starts_with("Warning: ") || line.starts_with("tfguard: ")
}

fn from_json(json: &Value) -> Option<Diagnostic> {
    if json["severity"] != "error" {
        return None;
    }
    let summary = json["summary"].as_str()?;
    let detail = json["detail"].as_str().unwrap_or_default();
    Some(Diagnostic {
        summary: summary.lines().next().unwrap_or_default().into(),
        text: one_line([summary, detail]),
        location: start_of(&json["range"]),
        context: json["snippet"]["context"].as_str().map(String::from),
        subject: json["address"].as_str().map(String::from),
        argument: json["snippet"]["code"].as_str().and_then(argument_in),
        ..Diagnostic::default()
    })
}

fn start_of(range: &Value) -> Option<(String, usize)> {
    let file = range["filename"].as_str()?;
    let line = range["start"]["line"].as_u64()?;
    Some((file.into(), line.try_into().ok()?))
}

fn from_lines(summary: &str, detail: &[String]) -> Diagnostic {
    let place = pattern!(r"^on (.+?) line ([0-9]+)(?:, in (.+))?:$");
    let line_number = pattern!(r"^[0-9]+:(?: |$)");
    let values = pattern!(r"^[│├|]");
    let subject = pattern!(r#"^with (\S+\..*),$|^with (\S*provider\["\S+)$"#);

    let mut error = Diagnostic {
        summary: summary.into(),
        ..Diagnostic::default()
    };
    let mut prose = vec![summary];
    for line in detail {
        if let Some(found) = place.captures(line) {
            if error.location.is_none()
                && let Ok(number) = found[2].parse()
            {
                error.location = Some((found[1].into(), number));
                error.context = found.get(3).map(|context| context.as_str().into());
            }
        } else if let Some(number) = line_number.find(line) {
            if error.argument.is_none() {
                error.argument = argument_in(&line[number.end()..]);
            }
        } else if let Some(found) = subject.captures(line) {
            let (_, [address]) = found.extract();
            error.subject = Some(address.into());
        } else if !values.is_match(line) {
            prose.push(line);
        }
    }
    error.text = one_line(prose);
    error
}

fn argument_in(code: &str) -> Option<String> {
    let found = pattern!(r"^\s*([\w-]+)\s*=").captures(code)?;
    Some(found[1].into())
}

fn one_line<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let words: Vec<&str> = parts.into_iter().flat_map(str::split_whitespace).collect();
    words.join(" ")
}
