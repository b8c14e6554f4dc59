//! Finds Terraform's errors in its output: text from 0.12 on or JSON, as printed or as CI saved it.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::Value;

use super::{ProviderAddress, Tool};
use crate::text::{self, pattern};

/// What follows an error without a frame is cut off here, as nothing marks its end.
const MAX_LINES: usize = 400;
/// Of a flood of errors, at least this many of the last are kept.
const KEPT_ERRORS: usize = 10_000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostic {
    pub summary: String,
    /// The summary and the detail on one line.
    pub text: String,
    /// A file, relative to the root module, and a line.
    pub location: Option<(String, usize)>,
    /// The block that the line is in, as in `resource "aws_eip" "nat"`.
    pub context: Option<String>,
    /// The name of the argument on that line. Its value may be a secret, and is not kept.
    pub argument: Option<String>,
}

impl Diagnostic {
    pub fn says(&self, phrase: &str) -> bool {
        self.text.contains(phrase)
    }

    pub fn says_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.says(phrase))
    }

    pub fn capture(&self, pattern: &regex::Regex) -> Option<&str> {
        Some(pattern.captures(&self.text)?.get(1)?.as_str())
    }

    /// The providers that the error names, in order.
    pub fn providers(&self, tool: Tool) -> Vec<ProviderAddress> {
        let named = pattern!(
            r#"(?:[Pp]rovider|installing|package for) "?((?:[\w.-]+(?::[0-9]+)?/)?[\w-]+/[\w-]+)"#
        );
        let mut seen = HashSet::new();
        let addresses = named
            .captures_iter(&self.text)
            .filter_map(|found| ProviderAddress::parse(&found[1], tool));
        addresses
            .filter(|address| seen.insert(address.clone()))
            .collect()
    }

    /// The summary and the place. The detail may quote values, so it stays out.
    pub fn brief(&self) -> String {
        let location = self
            .location
            .as_ref()
            .map(|(file, line)| format!(" at {file}:{line}"));
        text::without_secrets(&self.summary).into_owned() + &location.unwrap_or_default()
    }

    fn from_json(json: &Value) -> Option<Self> {
        let string = |value: &Value| value.as_str().map(String::from);
        let summary = string(&json["summary"]).filter(|_| json["severity"] == "error")?;
        let line = json["range"]["start"]["line"]
            .as_u64()
            .and_then(|line| line.try_into().ok());
        Some(Self {
            text: one_line([
                summary.as_str(),
                json["detail"].as_str().unwrap_or_default(),
            ]),
            summary: summary.lines().next().unwrap_or_default().into(),
            location: string(&json["range"]["filename"]).zip(line),
            context: string(&json["snippet"]["context"]),
            argument: json["snippet"]["code"].as_str().and_then(argument_in),
        })
    }

    fn from_lines(lines: &[String]) -> Self {
        let mut error = Self {
            summary: lines[0].clone(),
            ..Self::default()
        };
        let mut prose = vec![lines[0].as_str()];
        for line in &lines[1..] {
            if let Some(found) = pattern!(r"^on (.+?) line ([0-9]+)(?:, in (.+))?:$").captures(line)
            {
                if error.location.is_none() {
                    error.location = found[2]
                        .parse()
                        .ok()
                        .map(|number| (found[1].into(), number));
                    error.context = found.get(3).map(|context| context.as_str().into());
                }
            } else if let Some(number) = pattern!(r"^[0-9]+:(?: |$)").find(line) {
                error.argument = error
                    .argument
                    .or_else(|| argument_in(&line[number.end()..]));
            } else if !pattern!(r"^(?:[│├|]|with \S+\..*,$)").is_match(line) {
                prose.push(line);
            }
        }
        error.text = one_line(prose);
        error
    }
}

fn argument_in(code: &str) -> Option<String> {
    Some(pattern!(r"^\s*([\w-]+)\s*=").captures(code)?[1].into())
}

fn one_line<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    parts
        .into_iter()
        .flat_map(str::split_whitespace)
        .collect::<Vec<_>>()
        .join(" ")
}

/// A line without colours, and without what CI systems and Terragrunt put before it.
fn plain(line: &str) -> Cow<'_, str> {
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
    open: Vec<String>,
    is_framed: bool,
    /// The lines of the one document that `validate -json` prints.
    document: Option<String>,
}

impl Reader {
    fn close(&mut self) {
        if !self.open.is_empty() {
            self.errors
                .push(Diagnostic::from_lines(&std::mem::take(&mut self.open)));
        }
    }

    fn read_json(&mut self, text: &str) {
        let json: Value = serde_json::from_str(text).unwrap_or_default();
        let all = json["diagnostics"]
            .as_array()
            .into_iter()
            .flatten()
            .chain([&json["diagnostic"]]);
        self.errors.extend(all.filter_map(Diagnostic::from_json));
    }

    fn read(&mut self, line: &str) {
        if let Some(document) = &mut self.document
            && line.starts_with([' ', '}'])
        {
            document.push_str(line);
            if line.trim_end() == "}" {
                let document = self.document.take().unwrap_or_default();
                self.read_json(&document);
            }
            return;
        }
        self.document = (line.trim_end() == "{").then(|| line.into());
        let framed = line
            .trim_start()
            .strip_prefix('│')
            .filter(|_| self.is_framed || self.open.is_empty() || line.starts_with('│'));
        let content = framed.unwrap_or(line).trim();
        // State commands print their errors without the usual heading.
        let heading = content
            .strip_prefix("Error: ")
            .or(Some(content).filter(|text| text.starts_with("Error loading the state")));
        if content.starts_with("{\"") && framed.is_none() {
            self.read_json(content);
        } else if let Some(summary) =
            heading.filter(|_| !(self.is_framed && framed.is_some()) || self.open.is_empty())
        {
            self.close();
            self.is_framed = framed.is_some();
            self.open.push(summary.into());
        } else if content.starts_with(['╷', '╵'])
            || content.starts_with("Warning: ")
            || content.starts_with("tfguard: ")
        {
            self.close();
        } else if !self.open.is_empty()
            && framed.is_some() == self.is_framed
            && self.open.len() < MAX_LINES
        {
            self.open.push(content.into());
        }
    }
}

pub fn errors_in(output: &str) -> Vec<Diagnostic> {
    let mut reader = Reader::default();
    for line in output.lines().flat_map(|line| line.split_terminator('\r')) {
        reader.read(&plain(line));
        if reader.errors.len() > 2 * KEPT_ERRORS {
            reader.errors.drain(..KEPT_ERRORS);
        }
    }
    reader.close();
    reader.errors
}
