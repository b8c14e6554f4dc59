//! A version moves at the one constant that holds it, and nothing else changes.

use super::{INCLUDE, listed, lock, repository, terragrunt, unit};
use crate::sandbox::Sandbox;
use crate::sandbox::projects::{PET, RANDOM, call, requiring};

/// A repository whose module has the releases v1.4.0 and v1.10.0, and the module's address.
fn with_a_module() -> (Sandbox, String) {
    let sandbox = repository();
    let module = sandbox.git_module("dns");
    for tag in ["v1.4.0", "v1.10.0"] {
        module.release(tag, &[("main.tf", "locals {}\n")]);
    }
    let address = module.source("");
    (sandbox, address)
}

/// Runs a command, and sees that it changes in these files one text to another, and nothing else.
#[track_caller]
fn assert_changes(sandbox: &Sandbox, command: &str, changes: &[(&str, &str, &str)]) {
    let code = || {
        let mut files = sandbox.files();
        files.retain(|path, _| {
            !path.ends_with(".terraform.lock.hcl") && !path.iter().any(|it| it == ".git")
        });
        files
    };
    let mut expected = code();
    for (name, from, to) in changes {
        let (_, text) = expected
            .iter_mut()
            .find(|(path, _)| path.ends_with(name))
            .unwrap();
        assert!(text.contains(from), "{name} lacks {from}");
        *text = text.replacen(from, to, 1);
    }
    sandbox.tfguard(command).passes();
    assert_eq!(code(), expected);
}

#[test]
fn a_units_release_moves_where_it_is_kept() {
    let (sandbox, address) = with_a_module();
    // The file, its text, and the expression that reads it.
    let places = [
        (
            "a.hcl",
            "locals {\n  other = \"v1.4.0x\"\n  dns   = \"v1.4.0\"\n}\n",
            r#"read_terragrunt_config("../a.hcl").locals.dns"#,
        ),
        (
            "b.yaml",
            "\u{feff}# 版\r\nother: v1.4.0x\r\ndns: &a v1.4.0 # ours\r\nsame: *a",
            r#"yamldecode(file("../b.yaml")).same"#,
        ),
        (
            "c.json",
            "{\"other\": \"1.4.0x\", \"dns\": \"1.4.0\"}",
            r#"format("v%s", jsondecode(file("../c.json")).dns)"#,
        ),
        ("VERSION", "v1.4.0\n", r#"trimspace(file("../VERSION"))"#),
    ];
    for (index, (name, text, reading)) in places.iter().enumerate() {
        let source = unit(&format!("{address}?ref=${{{reading}}}"));
        sandbox
            .write(name, text)
            .write(&format!("unit{index}/terragrunt.hcl"), source);
    }
    assert_eq!(
        listed(&sandbox, "unit1")["modules"][0]["written_at"],
        "b.yaml:3"
    );
    let changes = [
        ("a.hcl", "v1.4.0\"", "v1.10.0\""),
        ("b.yaml", "v1.4.0 #", "v1.10.0 #"),
        ("c.json", "1.4.0\"", "1.10.0\""),
        ("VERSION", "1.4.0", "1.10.0"),
    ];
    assert_changes(
        &sandbox,
        &format!("upgrade --module {address} --yes"),
        &changes,
    );
}

#[test]
fn units_with_their_own_lines_in_one_file_move_alone_or_all_at_once() {
    let (sandbox, address) = with_a_module();
    let locals = "locals {\n  release = yamldecode(file(\"units.yaml\"))[basename(get_terragrunt_dir())]\n}\n";
    sandbox
        .write("units.yaml", "a: v1.4.0\nb: v1.4.0\nc: v1.4.0\n")
        .write(
            "root.hcl",
            locals.to_owned() + &unit(&format!("{address}?ref=${{local.release}}")),
        );
    for name in ["a", "b", "c"] {
        sandbox.write(&format!("{name}/terragrunt.hcl"), INCLUDE);
    }
    let alone = [("units.yaml", "b: v1.4.0", "b: v1.10.0")];
    assert_changes(
        &sandbox,
        &format!("upgrade --module {address} b --yes"),
        &alone,
    );
    let others = [
        ("units.yaml", "a: v1.4.0", "a: v1.10.0"),
        ("units.yaml", "c: v1.4.0", "c: v1.10.0"),
    ];
    assert_changes(&sandbox, "upgrade --all --yes", &others);
}

#[test]
fn a_constant_moves_only_with_every_unit_that_reads_it() {
    let (sandbox, address) = with_a_module();
    let source = unit(&format!("{address}?ref=${{values.release}}"));
    let block = |name: &str| {
        format!(
            "unit \"{name}\" {{\n  source = \"../template\"\n  path = \"{name}\"\n  values = {{ release = local.release }}\n}}\n"
        )
    };
    let locals = "locals {\n  release = \"v1.4.0\"\n}\n";
    let of_the_stack = locals.to_owned() + &block("a") + &block("b");
    let shared = locals.to_owned() + &unit(&format!("{address}?ref=${{local.release}}"));
    sandbox
        .write("template/terragrunt.hcl", source)
        .write("stack/terragrunt.stack.hcl", of_the_stack)
        .write("root.hcl", shared)
        .write("a/terragrunt.hcl", INCLUDE)
        .write("b/terragrunt.hcl", INCLUDE);
    sandbox
        .tfguard(&format!("upgrade --module {address} a --yes"))
        .fails();
    let changes = [
        ("root.hcl", "1.4.0", "1.10.0"),
        ("terragrunt.stack.hcl", "1.4.0", "1.10.0"),
    ];
    assert_changes(&sandbox, "upgrade --all --yes", &changes);
}

#[test]
fn a_calls_release_moves_in_the_variables_default_or_in_the_file_that_sets_it() {
    let (sandbox, address) = with_a_module();
    let variable = "variable \"release\" {\n  default = \"v1.4.0\"\n  const   = true\n}\n";
    let code = variable.to_owned() + &call("dns", &format!("{address}?ref=${{var.release}}"));
    sandbox
        .write("a/a.tf", &code)
        .write("b/b.tf", &code)
        .write("b/terraform.tfvars", "release = \"v1.4.0\"\n")
        .write("c/c.tf", &code)
        .write("c/prod.tfvars", "release = \"v1.4.0\"\n");
    assert!(listed(&sandbox, "c")["modules"][0]["version"].is_null());
    let changes = [
        ("a.tf", "1.4.0", "1.10.0"),
        ("terraform.tfvars", "1.4.0", "1.10.0"),
    ];
    assert_changes(
        &sandbox,
        &format!("upgrade --module {address} a b --yes"),
        &changes,
    );
}

#[test]
fn a_generated_pin_moves_where_it_is_kept() {
    let sandbox = repository();
    let generate = |contents: &str| {
        format!(
            "generate \"pins\" {{\n  path      = \"pins.tf\"\n  if_exists = \"overwrite\"\n  contents  = {contents}\n}}\n"
        )
    };
    let pins = |version: &str| requiring(&[(RANDOM, version)]);
    let indented: String = pins("~> ${local.random}")
        .lines()
        .map(|it| format!("    {it}\n"))
        .collect();
    let units = [
        "locals {\n  random = \"2.3\"\n}\n".to_owned()
            + &generate(&format!("<<-EOT\n{indented}  EOT")),
        generate(r#"file("../shared/pins.tf")"#),
        generate(r#"templatefile("../pins.tpl", yamldecode(file("../pins.yaml")))"#),
        generate(&serde_json::to_string(&pins("= 2.3.0")).unwrap()),
    ];
    sandbox
        .write("shared/pins.tf", pins("2.3.0"))
        .write("pins.tpl", pins("${random}"))
        .write("pins.yaml", "random: ~> 2.3\n");
    for (index, config) in units.iter().enumerate() {
        sandbox
            .write(&format!("unit{index}/terragrunt.hcl"), config)
            .write(&format!("unit{index}/main.tf"), PET);
        lock(&sandbox, &format!("unit{index}"), "random", "2.3.0");
    }
    assert_eq!(
        listed(&sandbox, "unit2")["providers"][0]["written_at"],
        "pins.yaml:1"
    );
    let changes = [
        ("unit0/terragrunt.hcl", "2.3", "3.7"),
        ("shared/pins.tf", "2.3.0", "3.7.2"),
        ("pins.yaml", "2.3", "3.7"),
        ("unit3/terragrunt.hcl", "2.3.0", "3.7.2"),
    ];
    assert_changes(&sandbox, "upgrade random --to 3 --yes", &changes);
    assert_eq!(sandbox.locked_in("unit2", RANDOM).unwrap(), "3.7.2");
    terragrunt(&sandbox, "unit2", "plan").passes();
}

#[test]
fn fix_adds_a_pin_to_the_block_that_units_share() {
    let sandbox = repository();
    let pins: String = requiring(&[(RANDOM, "")])
        .lines()
        .map(|it| format!("    {it}\n"))
        .collect();
    let block = format!(
        "generate \"pins\" {{\n  path      = \"pins.tf\"\n  if_exists = \"overwrite\"\n  contents  = <<-EOT\n{pins}  EOT\n}}\n"
    );
    sandbox.write("root.hcl", block);
    for name in ["a", "b"] {
        sandbox
            .write(&format!("{name}/terragrunt.hcl"), INCLUDE)
            .write(&format!("{name}/main.tf"), PET);
        lock(&sandbox, name, "random", "3.6.3");
    }
    let pinned = "source  = \"hashicorp/random\"\n          version = \"~> 3.6\"\n";
    assert_changes(
        &sandbox,
        "fix",
        &[("root.hcl", "source = \"hashicorp/random\"\n", pinned)],
    );
}
