//! The manual says what the program does.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::sandbox::projects::{PET, TLS_3_CODE, requiring};
use crate::sandbox::registry::{HOST, Registry};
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

/// A module whose 2.0.0 renames its password and makes it longer, and a root that has applied 1.0.0.
fn login_applied(sandbox: &Sandbox) -> Registry {
    let registry = sandbox.start_registry();
    for (version, name, length) in [("1.0.0", "this", 20), ("2.0.0", "admin", 32)] {
        let code = format!(
            "variable \"length\" {{\n  default = {length}\n}}\n\
             resource \"random_password\" \"{name}\" {{\n  length = var.length\n}}\n"
        );
        registry.publish_module("acme/login/random", version, &[("main.tf", &code)]);
    }
    let call = format!(
        "module \"login\" {{\n  source  = \"{HOST}/acme/login/random\"\n  version = \"1.0.0\"\n}}\n"
    );
    sandbox.write("main.tf", call).apply();
    registry
}

/// The registry serves for as long as it is kept.
fn stage(name: &str, page: &str) -> (Sandbox, Option<Registry>) {
    if name == "tls-moved" {
        return (crate::cures::certificate_after_a_move(), None);
    }
    let sandbox = Sandbox::default();
    if name == "login-applied" {
        let registry = login_applied(&sandbox);
        return (sandbox, Some(registry));
    }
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
        "tls-bumped" => crate::review::stage_a_bump_of_tls(&sandbox),
        "new-pet" => sandbox.write("main.tf", PET),
        "unpinned-pet" => sandbox.write("main.tf", PET).init(),
        "helm-3-against-policy" => sandbox
            .write(".tfguard.hcl", blocks(page, "hcl")[0])
            .write("versions.tf", requiring(&[("hashicorp/helm", "~> 3.0")])),
        "two-roots-on-tls-3" => {
            tls_root("web", TLS_3_CODE.split("\n\n").next().unwrap());
            tls_root("legacy", TLS_3_CODE)
        }
        _ => panic!("there is no stage named {name}"),
    };
    (sandbox, None)
}

/// A `terraform` example shows tfguard's own lines, with `...` for Terraform's. Any other shows
/// stdout, then stderr.
fn replay(command: &str, sandbox: &Sandbox) -> String {
    let line = command.strip_prefix("$ ").unwrap();
    let (program, arguments) = line.split_once(' ').unwrap();
    let run = sandbox.tfguard(arguments);
    if program == "terraform" {
        return run.own();
    }
    run.stdout + &run.stderr
}

#[test]
fn each_console_example_is_real_output() {
    let mut outdated = String::new();
    for path in pages() {
        let page = read(&path);
        let examples: Vec<&str> = page.split("<!-- example: ").skip(1).collect();
        assert_eq!(examples.len(), blocks(&page, "console").len(), "{path:?}");
        for example in examples {
            let stage_name = example.split(' ').next().unwrap();
            let (command, shown) = blocks(example, "console")[0].split_once('\n').unwrap();
            let (sandbox, _registry) = stage(stage_name, &page);
            let real = replay(command, &sandbox);
            if shown.replace("...\n", "") != real {
                outdated += &format!("\n{}: {command} prints:\n{real}", path.display());
            }
        }
    }
    assert!(outdated.is_empty(), "{outdated}");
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
        let link = format!("](docs/{}) |", page.file_name().unwrap().display());
        assert!(readme.contains(&link), "{link}");
    }
}

#[test]
fn each_command_has_an_example_in_its_help() {
    let reference = read("docs/commands.md");
    for section in reference.split("\n## ").skip(1) {
        assert!(section.contains("\nExample"), "{section}");
    }
}
