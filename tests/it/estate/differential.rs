//! Holds the evaluator against real Terragrunt: what it tells is right, and the rest is unknown.

use serde_json::Value;

use super::{INCLUDE, listed, repository, terragrunt};
use crate::sandbox::Sandbox;

/// One expression a line. tfguard must come to what Terragrunt does.
const KNOWN: &str = r#"path_relative_to_include()
path_relative_from_include()
[get_terragrunt_dir(), get_parent_terragrunt_dir(), get_original_terragrunt_dir(), get_repo_root()]
[get_path_to_repo_root(), get_path_from_repo_root()]
find_in_parent_folders("absent.hcl", "fallback")
try(find_in_parent_folders("absent.hcl"), "failed")
read_terragrunt_config("../../base").locals
read_terragrunt_config("../../base").inputs
read_terragrunt_config("absent.hcl", { locals = {} })
try(read_terragrunt_config("absent.hcl").locals, "failed")
jsondecode(read_tfvars_file("${get_repo_root()}/shared.tfvars"))
yamldecode(file("data.yaml"))
jsondecode("{\"a\": [1, 2.5, null, true, \"\\u00e9\"]}")
try(jsondecode("{"), "failed")
try(file("absent"), "failed")
[fileexists("data.yaml"), fileexists("absent")]
templatefile("text.tpl", { names = ["a", "b"], on = true })
try({ a = local.map.absent }, "failed")
try([for x in local.list : x.name], "failed")
try("${null}-", "failed")
[can(local.map.absent == 1), can(local.map.a), can(local.list[5])]
{ for x in ["ab", "ac", "b"] : substr(x, 0, 1) => x... }
[for k, v in local.map : "${k}:${v}" if v > 1]
[for x in [{ a = 1 }, {}] : x.a if can(x.a)]
[{ a = { b = 1 } }, { a = { b = 2 } }][*].a.b
[local.list["1"], local.list.0, element(local.list, 4)]
[7 % 3, 8 / 2, 2 * -3, 1 - 1, -0, 1e3, 1 == "1", null == null]
"%{for x in local.list~} ${x},%{endfor} %{if false}a%{else}b%{endif} $${x}"
[lookup(local.map, "z", 0), lookup({ a = null }, "a", 1), coalesce("", null, "c")]
merge(local.map, null, { a = 3 })
[flatten([["a"], [], [["b"]]]), compact(["", "a"]), distinct(["b", "a", "b"]), sort(["b", "B", "a"])]
[keys(local.map), values(local.map), zipmap(["a"], [1]), slice(local.list, 1, 2), reverse(local.list)]
[length("abc"), length(local.map), contains(local.list, "y"), tonumber("12"), tobool("true"), tostring(1)]
[trim("--a-", "-"), trimprefix("v1", "v"), trimsuffix("a.b", ".b"), chomp("a\n\n"), indent(2, "a\nb")]
[split(",", ""), split(",", "a,,b"), join("-", [1, true, "a"]), format("%s-%d-%v%%", "a", 1, true)]
[replace("a.b.c", ".", "-"), replace("a1b22", "/([0-9]+)/", "<$1>"), upper("a"), substr("abc", 1, -1)]
[regex("(a)(x)?", "a"), regex("(?P<n>[0-9]+)", "v12"), regexall("[a-z]", "a1b"), try(regex("x", "a"), 0)]
[basename("a/b/"), basename("a/.."), dirname("a"), dirname("/a"), dirname("a/b/"), dirname("../a/b")]
jsonencode({ b = "<\"\\>", a = [1, null] })"#;

/// tfguard may say of any part of these that it is unknown.
const MAY_BE_UNKNOWN: &str = r#"get_env("HOME")
get_env("NOT_SET", "default")
try("${run_cmd("--terragrunt-quiet", "echo", "a")}-b", "failed") == "failed"
try(read_terragrunt_config("../../base").terraform_binary, "failed")
yamldecode("[2024-01-02, 012, 1_000, 0x1F, 0o17, 1e3, 1.10, ~, .5, +1]")
yamldecode("a: &a {x: 1, z: 1}\nb: {x: 2, <<: *a, z: 3}")
[tolist(["a"]) == ["a"], 0.1 + 0.2, 1 / 3, 12345678901234567890]
[for k, v in toset(["b", "a"]) : k]
[length("é👍🏽"), substr("héllo", 1, 2), format("%05d", 1), dirname("a//b/../c")]
[tolist([1, "a"]), tomap({ a = 1, b = "b" }), startswith(timestamp(), "2")]"#;

fn with_shared_files() -> Sandbox {
    let sandbox = repository();
    let data = "base: &base {tag: v1.2.0}\nprod:\n  <<: *base\n  flags: [yes, 'no', Off, \"1\", 2]\n  text: |\n    a\n";
    let base = "locals {\n  here = get_terragrunt_dir()\n  unit = get_original_terragrunt_dir()\n  path = path_relative_to_include()\n}\ninputs = { a = 1 }\n";
    sandbox
        .write("data.yaml", data)
        .write("shared.tfvars", "zones = [\"a\"]\n")
        .write(
            "text.tpl",
            "%{ for name in names ~}\n  ${name}\n%{ endfor ~}\n%{ if on }on%{ endif }\n",
        )
        .write("base/terragrunt.hcl", base);
    sandbox
}

/// What each makes of the expressions, when they stand in an included file.
fn both_results(expressions: &str) -> (Vec<Value>, Vec<Value>) {
    let sandbox = with_shared_files();
    let all = expressions.replace('\n', ",\n");
    let locals =
        format!("map = {{ a = 1, b = 2 }}\nlist = [\"x\", \"y\", \"z\"]\nall = [\n{all}\n]");
    let source = "terraform {\n  source = jsonencode(local.all)\n}\n";
    sandbox
        .write("root.hcl", format!("locals {{\n{locals}\n}}\n{source}"))
        .write("live/app/terragrunt.hcl", INCLUDE);
    let rendered = terragrunt(&sandbox, "live/app", "render --json")
        .passes()
        .json();
    let decode = |source: &Value| serde_json::from_str(source.as_str().unwrap()).unwrap();
    let ours = decode(&listed(&sandbox, "live/app")["modules"][0]["source"]);
    (ours, decode(&rendered["terraform"]["source"]))
}

#[test]
fn what_tfguard_evaluates_is_what_terragrunt_does() {
    let (ours, theirs) = both_results(KNOWN);
    assert_eq!(ours.len(), KNOWN.lines().count());
    let results = KNOWN.lines().zip(ours.iter().zip(&theirs));
    let wrong: Vec<_> = results
        .filter(|(_, (ours, theirs))| ours != theirs)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn is_right_or_unknown(ours: &Value, theirs: &Value) -> bool {
    match (ours, theirs) {
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => ours
            .iter()
            .zip(theirs)
            .all(|(a, b)| is_right_or_unknown(a, b)),
        _ => ours == "*" || ours == theirs,
    }
}

#[test]
fn what_it_cannot_evaluate_is_unknown_and_never_wrong() {
    let (ours, theirs) = both_results(MAY_BE_UNKNOWN);
    assert_eq!(ours.len(), MAY_BE_UNKNOWN.lines().count());
    let results = MAY_BE_UNKNOWN.lines().zip(ours.iter().zip(&theirs));
    let wrong: Vec<_> = results
        .filter(|(_, (a, b))| !is_right_or_unknown(a, b))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
