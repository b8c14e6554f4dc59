//! The lines of pipelines and images that name another release. They are told, and never edited:
//! their forms are free, and a CI job's token may not push a workflow.

use std::path::{Path, PathBuf};

use super::CoreTarget;
use crate::config::Tool;
use crate::engine::Repository;
use crate::git;
use crate::hcl::read_at_most;
use crate::text::pattern;

const SKIPPED_FOLDERS: [&str; 5] = [
    ".git",
    ".terraform",
    ".terragrunt-cache",
    ".venv",
    "node_modules",
];
const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PipelineLine {
    pub path: PathBuf,
    pub line: usize,
    /// As it is written.
    pub version: String,
}

fn may_be_a_pipeline(path: &Path) -> bool {
    let names = pattern!(
        r"\.(ya?ml|sh|mk|env|groovy|dockerfile)$|^(dockerfile|containerfile|jenkinsfile|makefile|justfile|earthfile|\.envrc|\.?devcontainer\.json)"
    );
    names.is_match(
        &path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_ascii_lowercase(),
    )
}

impl CoreTarget {
    /// The version that a line names, unless it is this release or a range that may hold it.
    fn other_version_in<'t>(&self, line: &'t str) -> Option<&'t str> {
        let naming = match self.tool {
            Tool::Terraform => pattern!(
                r#"(?:(?:^|[^a-z])(?:terraform|tf)[_-]?(?:cli[_-]?)?ver(?:sion)?s?["']?[ \t:=?]+[\["']*(?:~>? ?|= ?)?|\bterraform(?:-[a-z]+)?:[ \["']*|(?:^|[^-a-z])terraform[_/@]|tfenv (?:install|use) )v?([0-9]+\.[0-9]+(?:\.[0-9]+)?)"#
            ),
            Tool::Tofu => pattern!(
                r#"(?:tofu[_-]?ver(?:sion)?s?["']?[ \t:=?]+[\["']*(?:~>? ?|= ?)?|tofu:[ \["']*|tofu[_@]|tofuenv (?:install|use) )v?([0-9]+\.[0-9]+(?:\.[0-9]+)?)"#
            ),
        };
        let version = &line[naming.captures(&line.to_ascii_lowercase())?.get(1)?.range()];
        let is_this = format!("{}.", self.release).starts_with(&format!("{version}."));
        let is_comment = line.trim_start().starts_with('#');
        (!is_this && !is_comment).then_some(version)
    }

    /// Sorted by file and line.
    pub fn pipelines_behind(&self, repository: &Repository) -> Vec<PipelineLine> {
        let Some(first) = repository.dirs.first() else {
            return Vec::new();
        };
        let mut walk = ignore::WalkBuilder::new(git::checkout_of(&first.dir));
        // An ignore file may be a link to what has no end.
        walk.standard_filters(false).filter_entry(|entry| {
            let name = entry.file_name();
            !SKIPPED_FOLDERS.iter().any(|skipped| name == *skipped)
        });
        let mut found = Vec::new();
        for entry in walk.build().flatten() {
            let path = entry.path();
            if !entry.file_type().is_some_and(|it| it.is_file()) || !may_be_a_pipeline(path) {
                continue;
            }
            let bytes = read_at_most(path, MAX_FILE_BYTES).unwrap_or_default();
            for (index, line) in String::from_utf8_lossy(&bytes).lines().enumerate() {
                found.extend(self.other_version_in(line).map(|version| PipelineLine {
                    path: path.into(),
                    line: index + 1,
                    version: version.into(),
                }));
            }
        }
        found.sort();
        found
    }
}

#[cfg(test)]
mod tests {
    use super::{CoreTarget, Tool};
    use crate::version::Version;

    #[test]
    fn a_line_counts_if_it_holds_terraform_at_another_release() {
        let target = CoreTarget {
            tool: Tool::Terraform,
            release: Version::new(1, 15, 5),
            binary: None,
            earlier_binary: None,
        };
        for (line, found) in [
            ("  terraform_version: \"1.9.8\"", Some("1.9.8")),
            ("  terraform_version: v1.1", Some("1.1")),
            ("FROM hashicorp/terraform:1.9.8 AS base", Some("1.9.8")),
            ("ARG TF_VERSION=1.9.8", Some("1.9.8")),
            ("TERRAFORM_VERSION ?= 1.9.8", Some("1.9.8")),
            ("  terraform_version: ~1.15", None),
            ("  terraform_version: ^1.9.8", None),
            ("  uses: hashicorp/setup-terraform@v3.1.2", None),
            ("TERRAFORM_DOCS_VERSION: 0.19.0", None),
            ("CDKTF_VERSION: 0.19.0", None),
        ] {
            assert_eq!(target.other_version_in(line), found, "{line}");
        }
    }
}
