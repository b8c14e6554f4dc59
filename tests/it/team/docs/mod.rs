//! The manual says what the program does.

mod examples;
mod stages;

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::sandbox::{REPOSITORY, Sandbox};

fn read(relative: impl AsRef<Path>) -> String {
    std::fs::read_to_string(Path::new(REPOSITORY).join(relative)).unwrap()
}

fn files_in(relative: &str) -> impl Iterator<Item = PathBuf> {
    Path::new(REPOSITORY)
        .join(relative)
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
}

fn pages() -> impl Iterator<Item = PathBuf> {
    files_in("docs").chain([Path::new(REPOSITORY).join("README.md")])
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```\n").next().unwrap())
        .collect()
}

#[test]
fn the_policy_examples_load() {
    for policy in blocks(&read("docs/policy.md"), "hcl") {
        Sandbox::default()
            .write(".tfguard.hcl", policy)
            .tfguard("policy show")
            .passes()
            .prints(".tfguard.hcl:");
    }
}

#[test]
fn the_generated_pages_are_current() {
    for (page, command) in [
        ("rules", "rules"),
        ("failures", "explain"),
        ("commands", "about"),
    ] {
        let generated = Sandbox::default()
            .tfguard(&format!("{command} --markdown"))
            .stdout;
        assert!(
            read(format!("docs/{page}.md")) == generated,
            "run scripts/docs"
        );
    }
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let headings = page.lines().filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let mut anchor = heading.trim_start_matches(['#', ' ']).replace(' ', "-");
        anchor.retain(|c| c.is_alphanumeric() || c == '-' || c == '_');
        anchor.to_lowercase()
    };
    headings.map(anchor).collect()
}

#[test]
fn links_lead_somewhere() {
    let link = Regex::new(r"\]\(([^)#]*)#?([^)]*)\)").unwrap();
    let mut broken = Vec::new();
    for page in pages() {
        for found in link.captures_iter(&read(&page)) {
            let (whole, [file, anchor]) = found.extract();
            let mut target = page.clone();
            if !file.is_empty() {
                target.set_file_name(file);
            }
            let has_anchor = || anchors(&read(&target)).contains(&anchor.into());
            if !target.exists() || !anchor.is_empty() && !has_anchor() {
                broken.push(format!("{}: {whole}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page() {
    let readme = read("README.md");
    for page in files_in("docs") {
        let link = format!("](docs/{})", page.file_name().unwrap().display());
        assert!(readme.contains(&link), "{link}");
    }
}

#[test]
fn each_page_that_the_help_names_exists() {
    let page = Regex::new(r"docs/[\w-]+\.md").unwrap();
    let reference = read("docs/commands.md");
    assert!(page.is_match(&reference));
    for found in page.find_iter(&reference) {
        let path = Path::new(REPOSITORY).join(found.as_str());
        assert!(path.exists(), "{path:?}");
    }
}

#[test]
fn each_command_has_an_example_in_its_help() {
    let reference = read("docs/commands.md");
    for section in reference.split("\n## ").skip(1) {
        assert!(section.contains("\nExample"), "{section}");
    }
}
