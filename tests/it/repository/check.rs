//! `check` and `fix` over a whole repository, and the formats of their reports.

use crate::sandbox::projects::{PET, call, requiring};
use crate::sandbox::{REPOSITORY, Run, Sandbox};
use serde_json::{Value, json};

fn paths(sandbox: &Sandbox) -> Vec<Value> {
    sandbox
        .findings()
        .iter()
        .map(|finding| finding["path"].clone())
        .collect()
}

#[test]
fn it_needs_no_terraform_and_skips_what_is_ignored() {
    let sandbox = Sandbox::default();
    for dir in [
        "b",
        "a",
        "a/.terraform/modules/x",
        "a/.terragrunt-cache/x",
        "build",
        "samples/x",
    ] {
        sandbox.write(&format!("{dir}/main.tf"), PET);
    }
    sandbox
        .write(".gitignore", "build/\n")
        .write(".tfguardignore", "samples\n")
        .remove("../bin/terraform");
    assert_eq!(paths(&sandbox), ["a/main.tf", "b/main.tf"]);
    sandbox
        .tfguard("check")
        .fails()
        .prints("2 errors and 0 warnings in 2 modules");
    sandbox
        .tfguard("check build b/main.tf b")
        .fails()
        .prints("in 2 modules")
        .never_prints("a/main.tf");
}

#[test]
fn an_empty_variable_counts_as_unset() {
    let mut sandbox = Sandbox::default();
    sandbox
        .write("main.tofu", PET)
        .write("variables.tf", "variable \"a\" {}\n");
    for name in [
        "TFGUARD_TERRAFORM",
        "TFGUARD_MODE",
        "TFGUARD_POLICY",
        "TFGUARD_LOG",
        "TF_DATA_DIR",
        "TF_WORKSPACE",
    ] {
        assert_eq!(paths(sandbox.set(name, "")), ["main.tofu"], "{name}");
    }
    assert!(paths(sandbox.set("TFGUARD_TERRAFORM", "terraform")).is_empty());
}

#[test]
fn a_fault_in_a_shared_module_is_reported_once() {
    let sandbox = Sandbox::default();
    sandbox.write(
        "modules/old/main.tf",
        "data \"template_file\" \"a\" {}\ndata \"template_file\" \"b\" {}\n",
    );
    for root in ["a", "b", "c"] {
        sandbox.write(&format!("{root}/main.tf"), call("old", "../modules/old"));
    }
    assert_eq!(paths(&sandbox), ["modules/old/main.tf"]);
}

#[test]
fn it_says_when_downloads_were_not_there_and_reads_them_when_they_are() {
    let sandbox = Sandbox::default();
    sandbox
        .write_helm_story()
        .tfguard("check")
        .passes()
        .prints("called modules are not downloaded and were not read");
    sandbox.terraform("get").passes();
    sandbox
        .tfguard("check")
        .fails()
        .prints("hashicorp/helm, which module.addon uses, is not pinned")
        .never_prints("not read");
}

#[test]
fn resolve_is_advised_only_where_it_would_download() {
    let sandbox = Sandbox::default();
    let remote = "module \"vpc\" {\n  source  = \"acme/vpc/aws\"\n  version = \"1.0.0\"\n}\n";
    sandbox
        .write("web/main.tf", remote)
        .write("modules/network/main.tf", remote);
    sandbox.tfguard("check web").prints("fix --resolve");
    sandbox
        .tfguard("check modules")
        .prints("`terraform get` there fetches them");
}

#[test]
fn a_path_that_is_missing_or_holds_no_module_is_refused() {
    let sandbox = Sandbox::default();
    sandbox.write("docs/README.md", "");
    for command in ["check", "fix"] {
        sandbox
            .tfguard(&format!("{command} gone"))
            .exits(2)
            .says("cannot read gone");
        sandbox
            .tfguard(&format!("{command} docs"))
            .exits(2)
            .says("docs holds no Terraform module");
    }
}

#[test]
fn fix_diff_writes_nothing_and_its_diff_is_what_fix_writes() {
    let write = |sandbox: &Sandbox| {
        let root =
            "provider \"random\" {\n  version = \"~> 3.6\"\n}\n\n".to_owned() + &call("a", "./a");
        sandbox.write("main.tf", root).write(
            "a/main.tf",
            "variable \"a\" {\n  type    = \"string\"\n  default = \"\"\n}\n".to_owned() + PET,
        );
    };
    let (patched, fixed) = (Sandbox::default(), Sandbox::default());
    write(&patched);
    let files = patched.files();
    // The quoted type is an error, and it is still on disk.
    let diff = patched.tfguard("fix --diff").fails().stdout;
    assert_eq!(patched.files(), files);
    patched
        .write("../fix.diff", diff)
        .shell("git apply ../fix.diff")
        .passes();
    write(&fixed);
    fixed
        .tfguard("fix")
        .passes()
        .prints("0 errors and 0 warnings");
    assert_eq!(
        Vec::from_iter(patched.files().values()),
        Vec::from_iter(fixed.files().values())
    );
    fixed.init().terraform("fmt -check -recursive").passes();
}

#[test]
fn fix_resolve_reads_downloads_and_leaves_the_folder_otherwise_untouched() {
    let sandbox = Sandbox::default();
    sandbox.write_helm_story().tfguard("fix --resolve").passes();
    assert_eq!(
        sandbox.read("versions.tf"),
        requiring(&[
            ("hashicorp/helm", "~> 2.17"),
            ("hashicorp/time", "~> 0.13.1")
        ])
    );
    assert!(sandbox.files().len() == 2 && !sandbox.has(".terraform"));
}

fn report(format: &str) -> Run {
    let sandbox = Sandbox::default();
    sandbox.write(
        "envs/my app/main.tf",
        format!("\n{PET}{}", call("vpc", "acme/vpc/aws")),
    );
    sandbox
        .shell(&format!(
            "git init -q && cd envs && tfguard check --format {format}"
        ))
        .fails()
}

#[test]
fn json_has_its_documented_fields() {
    let report = report("json").json();
    assert_eq!(
        [&report["version"], &report["edits"], &report["diagnoses"]],
        [&json!(1), &json!([]), &json!([])]
    );
    let fields = ["rule", "level", "path", "line", "message", "provider"]
        .map(|name| report["findings"][0][name].clone());
    let expected = json!([
        "unpinned-provider",
        "error",
        "my app/main.tf",
        2,
        "hashicorp/random is not pinned",
        "hashicorp/random"
    ]);
    assert_eq!(json!(fields), expected);
}

/// The serde-sarif crate carries a copy of the standard's schema.
fn sarif_schema() -> Value {
    let mut cargo = std::process::Command::new(env!("CARGO"));
    let metadata = Run::of(
        cargo
            .args(["metadata", "--locked", "--format-version=1"])
            .current_dir(REPOSITORY),
    )
    .passes()
    .json();
    let package = metadata["packages"]
        .as_array()
        .unwrap()
        .iter()
        .find(|package| package["name"] == "serde-sarif")
        .unwrap();
    let path = package["manifest_path"]
        .as_str()
        .unwrap()
        .replace("Cargo.toml", "src/schema.json");
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

#[test]
fn sarif_is_valid() {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.enable_format_assertions();
    compiler.add_resource("urn:sarif", sarif_schema()).unwrap();
    let schema = compiler.compile("urn:sarif", &mut schemas).unwrap();
    let mut sarif = report("sarif").json();
    schemas.validate(&sarif, schema).unwrap();
    let result = &mut sarif["runs"][0]["results"][0];
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "envs/my%20app/main.tf"
    );
    result["level"] = "fatal".into();
    assert!(schemas.validate(&sarif, schema).is_err());
}

#[test]
fn ci_formats_give_paths_from_the_repositorys_top() {
    let github = report("github").prints(
        "::error file=envs/my app/main.tf,line=2,title=unpinned-provider::hashicorp/random is",
    );
    github
        .prints("::warning file=envs/my app/main.tf,line=4,title=unpinned-module::")
        .prints("::notice ");
    let gitlab = report("gitlab").json();
    assert_eq!(
        gitlab[0]["location"],
        json!({ "path": "envs/my app/main.tf", "lines": { "begin": 2 } })
    );
    assert_eq!(
        [&gitlab[0]["severity"], &gitlab[1]["severity"]],
        ["major", "minor"]
    );
    assert_ne!(gitlab[0]["fingerprint"], gitlab[1]["fingerprint"]);
    report("markdown").prints(
        "| error | unpinned-provider | envs/my app/main.tf:2 | hashicorp/random is not pinned |",
    );
}

#[test]
fn the_shim_reports_its_findings_and_edits() {
    let mut sandbox = Sandbox::default();
    sandbox.set("TFGUARD_REPORT", "../report.json").write(
        "main.tf",
        PET.to_owned() + "provider \"null\" {\n  version = \"~> 3.2\"\n}\n",
    );
    sandbox.tfguard("init").passes();
    let report: Value = serde_json::from_str(&sandbox.read("../report.json")).unwrap();
    assert_eq!(
        [&report["edits"][0]["path"], &report["findings"][0]["rule"]],
        ["versions.tf", "legacy-provider-version"]
    );
}
