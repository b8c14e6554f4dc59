//! Recipes keep the meaning of the code. The operations are tried by way of a team's recipes for helm 3.

mod conditions;
mod fit;
mod heavy;
mod honesty;
mod overlap;
mod test_files;

use crate::sandbox::projects::requiring;
use crate::sandbox::{Run, Sandbox};

const UPGRADE: &str = "upgrade helm --to 3 --yes";

/// A root on helm 2, with a team's recipes for helm 3.
fn helm_root(recipes: &str, code: &str) -> Sandbox {
    let sandbox = Sandbox::default();
    let policy = format!("provider \"hashicorp/helm\" {{\nrecipes \"3\" {{\n{recipes}\n}}\n}}\n");
    sandbox
        .write(".tfguard.hcl", policy)
        .write("versions.tf", requiring(&[("hashicorp/helm", "~> 2.12")]))
        .write("main.tf", code)
        .init();
    sandbox
}

fn release(name: &str, body: &str) -> String {
    format!(
        "resource \"helm_release\" \"{name}\" {{\n  name  = \"app\"\n  chart = \"../chart\"\n\n{body}\n}}\n\n"
    )
}

/// The code with single spaces, to compare it whatever its alignment.
fn words(sandbox: &Sandbox, file: &str) -> String {
    let code = sandbox.read(file);
    code.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_has(code: &str, parts: &[&str]) {
    for part in parts {
        assert!(code.contains(part), "no `{part}` in\n{code}");
    }
}

/// The upgrade fails, and no file changes.
fn refused(sandbox: &Sandbox) -> Run {
    let before = sandbox.files();
    let run = sandbox.tfguard(UPGRADE).fails();
    assert_eq!(sandbox.files(), before);
    run
}
