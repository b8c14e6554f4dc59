//! tfguard reads Terragrunt's files as Terragrunt does, and runs nothing from them.

use std::path::Path;

use super::{generating, repository, unit};
use crate::sandbox::Sandbox;
use crate::sandbox::projects::{PET, requiring};

const INCLUDE: &str =
    "include \"root\" {\n  path   = find_in_parent_folders(\"root.hcl\")\n  expose = true\n}\n";

const LOCALS: &str = r#"locals {
  account = read_terragrunt_config(find_in_parent_folders("account.hcl"))
  env     = local.account.locals.env
  parts   = split("/", path_relative_to_include())
  sources = { prod = "modules/pet", dev = "modules/other" }
}
"#;

/// Each leads from `live/prod/pet` to `modules/pet`, when it stands in the included `root.hcl`.
const SOURCES: [&str; 21] = [
    r#""../../../modules//pet""#,
    r#""${get_repo_root()}/modules/pet""#,
    r#""${get_path_to_repo_root()}//modules/pet""#,
    r#""${get_parent_terragrunt_dir()}/modules/${basename(get_terragrunt_dir())}""#,
    r#""${path_relative_from_include()}/modules/${local.parts[length(local.parts) - 1]}""#,
    r#""${dirname(find_in_parent_folders("root.hcl"))}/${local.sources[local.env]}""#,
    r#""${find_in_parent_folders("modules")}//${element(reverse(local.parts), 0)}""#,
    r#"local.env == "prod" ? "../../../modules/pet" : "../../../modules/other""#,
    r#"format("%s/%s", get_repo_root(), lookup(local.sources, "test", "modules/pet"))"#,
    r#"join("/", concat([for part in local.parts : ".."], ["modules", lower("PET")]))"#,
    r#""../../../${try(local.account.locals.missing, local.sources.prod)}""#,
    r#""../../../modules/%{if fileexists("absent")}other%{else}pet%{endif}""#,
    r#""../../../modules/${trimspace(file("name.txt"))}""#,
    r#""../../../${replace(get_path_from_repo_root(), "live/prod", "modules")}""#,
    r#""../../../${merge(local.sources, jsondecode("{\"dev\": \"modules/pet\"}")).dev}""#,
    r#""../../../modules/${basename(get_original_terragrunt_dir())}""#,
    r#""../../../modules/${yamldecode(file("settings.yaml")).prod.module}""#,
    r#""../../../modules/${regex("live/(?P<env>[^/]+)/(?P<name>.*)", get_terragrunt_dir()).name}""#,
    r#""../../../modules/${regex("([a-z]+)/([a-z]+)$", get_terragrunt_dir())[1]}""#,
    r#""../../../modules/${regexall("[a-z]+", path_relative_to_include())[2]}""#,
    r#""../../../${replace(path_relative_to_include(), "/^.*/(.+)$/", "modules/$1")}""#,
];

fn with_a_tree_of_includes() -> Sandbox {
    let sandbox = repository();
    sandbox.write("modules/pet/main.tf", PET);
    sandbox.write("modules/other/main.tf", "locals {}\n");
    sandbox.write("name.txt", "pet\n");
    sandbox.write(
        "settings.yaml",
        "all: &all\n  module: pet\nprod:\n  <<: *all\n",
    );
    sandbox.write("live/prod/account.hcl", "locals {\n  env = \"prod\"\n}\n");
    sandbox.write("live/prod/pet/terragrunt.hcl", INCLUDE);
    sandbox.commit_everything();
    sandbox
}

#[test]
fn a_source_is_the_folder_that_terragrunt_takes() {
    let sandbox = with_a_tree_of_includes();
    for source in SOURCES {
        sandbox.write(
            "root.hcl",
            format!("{LOCALS}terraform {{\n  source = {source}\n}}\n"),
        );
        let rendered = sandbox
            .bare_terragrunt_in("live/prod/pet", "render --json")
            .passes()
            .json();
        let theirs = rendered["terraform"]["source"].as_str().unwrap();
        let folder = |source: &str| {
            sandbox
                .path("live/prod/pet")
                .join(Path::new(source))
                .canonicalize()
                .unwrap()
        };
        assert_eq!(folder(theirs), sandbox.path("modules/pet"), "{source}");

        let why = &sandbox.listed_folder("modules/pet")["why"];
        assert_eq!(
            why, "it is the source of the unit live/prod/pet",
            "{source}"
        );
        let why = &sandbox.listed_folder("modules/other")["why"];
        assert_eq!(why, "it lies below a folder named modules", "{source}");
    }
}

#[test]
fn generated_pins_count_and_a_units_own_block_wins_over_an_included_one() {
    let sandbox = with_a_tree_of_includes();
    let pins = |version| generating("pins", &requiring(&[("hashicorp/random", version)]));
    sandbox.write(
        "root.hcl",
        "locals {\n  major = 3\n}\n".to_owned()
            + &unit("${get_repo_root()}/modules/pet")
            + &pins("~> ${local.major}.6"),
    );
    sandbox.write(
        "live/prod/old/terragrunt.hcl",
        INCLUDE.replace("expose", "merge_strategy = \"deep\"\n  expose")
            + &pins("~> ${include.root.locals.major - 1}.3"),
    );
    sandbox
        .tfguard("check")
        .passes()
        .prints("0 errors and 0 warnings");

    for (dir, constraint, version) in [
        ("live/prod/pet", "~> 3.6", "3.7.2"),
        ("live/prod/old", "~> 2.3", "2.3.0"),
    ] {
        sandbox.bare_terragrunt_in(dir, "init").passes();
        let provider = &sandbox.listed_folder(dir)["providers"][0];
        assert_eq!(provider["constraint"], constraint);
        assert_eq!(provider["locked"], version);
    }
}

#[test]
fn a_terragrunt_hcl_that_units_include_is_no_unit() {
    let sandbox = repository();
    sandbox.write(
        "live/terragrunt.hcl",
        generating("pins", &requiring(&[("hashicorp/random", "~> 3.6")])),
    );
    sandbox.write(
        "live/pet/terragrunt.hcl",
        "include {\n  path = find_in_parent_folders()\n}\n",
    );
    sandbox.write("live/pet/main.tf", PET);
    let folders = sandbox.listed_folders();
    assert_eq!(folders.len(), 1);
    assert_eq!(folders[0]["role"], "unit");
    sandbox.tfguard("check").passes();
}

#[test]
fn the_units_of_a_stack_are_known_before_terragrunt_generates_them() {
    let sandbox = repository();
    let block = |name: &str, pin: &str| {
        format!(
            "unit \"{name}\" {{\n  source = \"../units/pet\"\n  path   = \"{name}\"\n  values = {{ pin = \"{pin}\" }}\n}}\n"
        )
    };
    let pins = generating("pins", &requiring(&[("hashicorp/random", "${values.pin}")]));
    sandbox.write("modules/pet/main.tf", PET);
    sandbox.write(
        "units/pet/terragrunt.hcl",
        unit("${get_repo_root()}/modules/pet") + &pins,
    );
    sandbox.write(
        "live/terragrunt.stack.hcl",
        block("old", "~> 2.3") + &block("new", "~> 3.6"),
    );
    let before = sandbox.listed_folders();
    assert_eq!(before.len(), 3);
    let old = sandbox.listed_folder("live/.terragrunt-stack/old");
    assert_eq!(old["providers"][0]["constraint"], "~> 2.3");

    sandbox
        .bare_terragrunt_in("live", "stack generate")
        .passes();
    assert!(sandbox.has("live/.terragrunt-stack/old/terragrunt.hcl"));
    assert_eq!(sandbox.listed_folders(), before);
}

#[test]
fn a_stack_of_remote_templates_is_listed_and_said_to_be_unread() {
    let sandbox = repository();
    let source = "git::https://example.test/catalog.git//pet?ref=v1.2.0";
    let block = format!("unit \"pet\" {{\n  source = \"{source}\"\n  path   = \"pet\"\n}}\n");
    sandbox.write("live/terragrunt.stack.hcl", block);
    sandbox
        .tfguard("check")
        .passes()
        .prints("1 remote template, such as at live/terragrunt.stack.hcl:2");
    assert_eq!(
        sandbox.listed_folder("live")["modules"][0]["version"],
        "v1.2.0"
    );
}

#[test]
fn a_broken_or_cyclic_file_is_a_finding_and_the_rest_is_judged() {
    let sandbox = repository();
    let files = [
        ("broken/terragrunt.hcl", "locals {}\nterraform {\n"),
        (
            "locals/terragrunt.hcl",
            "locals {\n  a = local.b\n  b = local.a\n}\n",
        ),
        ("missing/terragrunt.hcl", INCLUDE),
        (
            "reads/terragrunt.hcl",
            "locals {\n  a = read_terragrunt_config(\"other.hcl\")\n}\n",
        ),
        (
            "reads/other.hcl",
            "locals {\n  a = read_terragrunt_config(\"terragrunt.hcl\")\n}\n",
        ),
        (
            "stack/terragrunt.stack.hcl",
            "stack \"self\" {\n  source = \".\"\n  path   = \"self\"\n}\n",
        ),
        (
            "stack/gone/terragrunt.stack.hcl",
            "unit \"a\" {\n  source = \"../a\"\n  path   = \"a\"\n}\n",
        ),
        ("sound/main.tf", PET),
    ];
    for (path, text) in files {
        sandbox.write(path, text);
    }
    insta::assert_snapshot!(sandbox.transcript(&sandbox.tfguard("check")));
}

#[test]
fn locals_that_double_at_each_step_end_as_unknown() {
    let sandbox = repository();
    let mut locals = "  step0 = \"0123456789\"\n".to_owned();
    for step in 1..=64 {
        locals += &format!(
            "  step{step} = \"${{local.step{0}}}${{local.step{0}}}\"\n",
            step - 1
        );
    }
    sandbox.write(
        "live/terragrunt.hcl",
        format!("locals {{\n{locals}}}\n{}", unit("${local.step64}")),
    );
    sandbox
        .tfguard("check")
        .prints("only Terragrunt can evaluate the source at live/terragrunt.hcl:69");
}

#[test]
fn a_file_as_people_save_it_reads_as_a_clean_one() {
    let sandbox = repository();
    let clean = "# 設定\n".to_owned()
        + &unit("../pet")
        + &generating("pins", &requiring(&[("hashicorp/random", "~> 3.6")]));
    sandbox
        .write("pet/main.tf", PET)
        .write("live/terragrunt.hcl", &clean);
    let expected = sandbox.listed_folder("live");
    assert_eq!(expected["providers"][0]["constraint"], "~> 3.6");

    let variants = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace("  ", "\t"),
        clean.trim_end().into(),
    ];
    for saved in variants {
        sandbox.write("live/terragrunt.hcl", &saved);
        assert_eq!(sandbox.listed_folder("live"), expected, "{saved:?}");
    }
}
