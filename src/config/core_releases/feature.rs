//! The table of the language's parts, with the releases that have each.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use crate::config::Tool;
use crate::version::{Constraint, Version, parse_version};

/// The releases of one tool that have a feature.
#[derive(Debug)]
pub struct Lifetime {
    pub since: Option<Version>,
    /// The first release without it.
    pub until: Option<Version>,
}

impl Lifetime {
    fn parse(cell: &str) -> Option<Self> {
        let (since, until) = cell.split_once("..")?;
        Some(Self {
            since: parse_version(since),
            until: parse_version(until),
        })
    }

    pub fn releases(&self) -> Constraint {
        let since = self.since.as_ref().map(Constraint::at_least);
        let until = self.until.as_ref().map(Constraint::below);
        Constraint::all_of(since.iter().chain(&until))
    }
}

#[derive(Debug)]
pub struct Feature {
    /// As in `variable.nullable`, `startswith()` or `backend.s3.role_arn`.
    pub name: &'static str,
    terraform: Option<Lifetime>,
    tofu: Option<Lifetime>,
    /// What to do on a release that no longer has it.
    pub instead: &'static str,
}

fn next_cell(rest: &mut &'static str) -> &'static str {
    let (cell, after) = rest.split_once(' ').unwrap_or((rest, ""));
    *rest = after.trim_start();
    cell
}

impl Feature {
    fn parse(mut line: &'static str) -> Self {
        Self {
            name: next_cell(&mut line),
            terraform: Lifetime::parse(next_cell(&mut line)),
            tofu: Lifetime::parse(next_cell(&mut line)),
            instead: line,
        }
    }

    fn table() -> &'static HashMap<&'static str, Self> {
        static TABLE: LazyLock<HashMap<&str, Feature>> = LazyLock::new(|| {
            let lines = include_str!("features.txt").lines();
            let rows = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
            rows.map(Feature::parse).map(|it| (it.name, it)).collect()
        });
        &TABLE
    }

    /// `None` for a name that every release has, or none.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::table().get(name)
    }

    pub(super) fn all() -> impl Iterator<Item = &'static Self> {
        Self::table().values()
    }

    /// `None` if no release of the tool has it.
    pub fn lifetime(&self, tool: Tool) -> Option<&Lifetime> {
        match tool {
            Tool::Terraform => self.terraform.as_ref(),
            Tool::Tofu => self.tofu.as_ref(),
        }
    }

    pub fn since(&self, tool: Tool) -> Option<&Version> {
        self.lifetime(tool)?.since.as_ref()
    }

    pub fn until(&self, tool: Tool) -> Option<&Version> {
        self.lifetime(tool)?.until.as_ref()
    }

    pub fn is_in(&self, tool: Tool, release: &Version) -> bool {
        self.lifetime(tool)
            .is_some_and(|lifetime| lifetime.releases().accepts_core(release))
    }

    /// Whether the tool has it in a release and in every later one.
    pub fn is_in_all_from(&self, tool: Tool, release: &Version) -> bool {
        self.lifetime(tool)
            .is_some_and(|Lifetime { since, until }| {
                until.is_none() && since.as_ref().is_none_or(|since| since <= release)
            })
    }

    /// Whether any release of the tool that a constraint allows has it.
    pub fn is_in_any(&self, tool: Tool, releases: &Constraint) -> bool {
        let existing = releases.and(&Constraint::at_least(&tool.first_release()));
        self.lifetime(tool)
            .is_some_and(|lifetime| lifetime.releases().overlaps(&existing))
    }

    pub fn is_of_a_backend(&self) -> bool {
        self.name.starts_with("backend.") || self.name == "form.computed_backend"
    }

    /// The word that the code writes, which Terraform quotes when it does not know it.
    pub fn word(&self) -> &'static str {
        let last = self.name.rsplit('.').next().unwrap_or_default();
        last.trim_end_matches("()")
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts: Vec<&str> = self.name.split('.').collect();
        match parts[..] {
            ["form", form] => f.write_str(describe_form(form)),
            ["backend", kind] => write!(f, "the {kind} backend"),
            ["backend", kind, argument] => write!(f, "the {kind} backend's `{argument}`"),
            ["experiment", name] => write!(f, "the experiment {name}"),
            ["provisioner", name] => write!(f, "the {name} provisioner"),
            [block, inner] => write!(f, "`{inner}` in `{block}`"),
            _ if self.name.ends_with("()") => f.write_str(self.name),
            _ => write!(f, "the `{}` block", self.name),
        }
    }
}

fn describe_form(form: &str) -> &str {
    match form {
        "computed_backend" => "a variable in a backend",
        "computed_error_message" => "an expression in an `error_message`",
        "computed_import_id" => "an expression in an import's `id`",
        "computed_module_source" => "a variable in a module's `source` or `version`",
        "computed_prevent_destroy" => "a variable in `prevent_destroy`",
        "free_error_message" => "an `error_message` that is not a full sentence",
        "move_between_types" => "a `moved` block between two resource types",
        "provider_function" => "a provider's function",
        "validation_of_others" => "a validation that reads more than its own variable",
        "write_only_argument" => "a write-only argument",
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::{Feature, Tool};

    #[test]
    fn every_row_is_complete() {
        for feature in Feature::table().values() {
            let tools = [Tool::Terraform, Tool::Tofu];
            let is_removed = tools.iter().any(|&tool| feature.until(tool).is_some());
            assert_eq!(is_removed, !feature.instead.is_empty(), "{feature}");
            assert!(tools.iter().any(|&tool| feature.lifetime(tool).is_some()));
            let is_form = feature.name.starts_with("form.");
            assert!(!is_form || feature.to_string() != feature.word());
        }
    }
}
