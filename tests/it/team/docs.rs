//! The manual says what the program does.

use std::path::{Path, PathBuf};

use crate::sandbox::projects::{PET, TLS_3_CODE, requiring};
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

fn stage(name: &str, page: &str) -> Sandbox {
    let sandbox = Sandbox::default();
    let tls_root = |dir: &str, code: &str| {
        sandbox.write(
            &format!("{dir}/versions.tf"),
            requiring(&[("hashicorp/tls", "~> 3.1")]),
        );
        sandbox
            .write(&format!("{dir}/main.tf"), code)
            .terraform(&format!("-chdir={dir} init"))
            .passes();
        &sandbox
    };
    match name {
        "helm-3-locked" => sandbox.write_helm_story().init(),
        "template-in-state" => sandbox.write_template_story(),
        "unpinned-pet" => sandbox.write("main.tf", PET).init(),
        "floor-only" => sandbox.write(
            "main.tf",
            requiring(&[("hashicorp/aws", ">= 5.0")])
                + "resource \"aws_eip\" \"nat\" {\n  vpc = true\n}\n",
        ),
        "helm-3-against-policy" => sandbox
            .write(".tfguard.hcl", blocks(page, "hcl")[0])
            .write("versions.tf", requiring(&[("hashicorp/helm", "~> 3.0")])),
        "two-roots-on-tls-3" => {
            tls_root("web", TLS_3_CODE.split("\n\n").next().unwrap());
            tls_root("legacy", TLS_3_CODE)
        }
        _ => panic!("there is no stage named {name}"),
    };
    sandbox
}

/// A `terraform` example shows tfguard's own lines, with `...` for Terraform's. Any other shows stdout, then stderr.
#[test]
fn each_console_example_is_real_output() {
    for page in pages().map(read) {
        let examples: Vec<&str> = page.split("<!-- example: ").skip(1).collect();
        assert_eq!(examples.len(), blocks(&page, "console").len());
        for example in examples {
            let (command, shown) = blocks(example, "console")[0].split_once('\n').unwrap();
            let (program, arguments) = command.strip_prefix("$ ").unwrap().split_once(' ').unwrap();
            let run = stage(example.split(' ').next().unwrap(), &page).tfguard(arguments);
            let real = if program == "terraform" {
                run.own()
            } else {
                run.stdout + &run.stderr
            };
            assert!(
                shown.replace("...\n", "") == real,
                "{command} prints:\n{real}"
            );
        }
    }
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
fn the_rules_page_is_current() {
    assert!(
        read("docs/rules.md") == Sandbox::default().tfguard("rules --markdown").stdout,
        "see docs/architecture.md"
    );
}

#[test]
fn the_failures_page_is_current() {
    let generated = Sandbox::default().tfguard("explain --markdown").stdout;
    assert!(
        read("docs/failures.md") == generated,
        "see docs/architecture.md"
    );
}

#[test]
fn links_lead_somewhere() {
    let link = regex::Regex::new(r"\]\(([^)#]*)#?([^)]*)\)").unwrap();
    for page in pages() {
        for found in link.captures_iter(&read(&page)) {
            let target = if found[1].is_empty() {
                page.clone()
            } else {
                page.with_file_name(&found[1])
            };
            let has_heading = || {
                read(&target)
                    .to_lowercase()
                    .contains(&format!("# {}\n", &found[2]))
                    || read(&target)
                        .to_lowercase()
                        .contains(&format!("# {}\n", found[2].replace('-', " ")))
            };
            assert!(
                target.exists() && (found[2].is_empty() || has_heading()),
                "{}: {}",
                page.display(),
                &found[0]
            );
        }
    }
}
