//! The `moved` blocks that a caller gets.

use super::{Major, call, moved, resource, variable};

fn inside(name: &str) -> String {
    format!("module.it.terraform_data.{name}")
}

#[test]
fn from_count_to_for_each_each_instance_goes_where_its_arguments_went() {
    let old = variable("names", "")
        + &resource(
            "net",
            "count = length(var.names)\ninput = var.names[count.index]",
        )
        + &resource(
            "route",
            "count = length(var.names)\ninput = terraform_data.net[count.index].id",
        );
    let new = variable("names", "")
        + &resource("net", "for_each = toset(var.names)\ninput = each.key")
        + &resource(
            "link",
            "for_each = terraform_data.net\ninput = each.value.id",
        );
    let code = call("  names  = [\"b\", \"a\"]\n");
    let moves = [
        ("net[0]", "net[\"b\"]"),
        ("net[1]", "net[\"a\"]"),
        ("route[0]", "link[\"b\"]"),
        ("route[1]", "link[\"a\"]"),
    ];
    let blocks = moves.map(|(from, to)| moved(&inside(from), &inside(to)));
    Major::new(&old, &new)
        .applied(&code)
        .moves_to(&(code.clone() + &blocks.concat()));
}

#[test]
fn the_modules_own_blocks_are_neither_repeated_nor_contradicted() {
    let old = resource("told", "input = 1") + &resource("untold", "input = 2");
    let new = resource("a", "input = 1")
        + &resource("b", "input = 2")
        + &moved("terraform_data.told", "terraform_data.a")
        + &moved("terraform_data.between", "terraform_data.b");
    Major::new(&old, &new)
        .applied(&call(""))
        .moves_to(&(call("") + &moved(&inside("untold"), &inside("between"))));
}

#[test]
fn keys_that_only_a_run_can_tell_come_from_the_real_plan() {
    let code = call("\n  for_each = fileset(path.module, \"*.txt\")\n");
    let [from, to] = ["a", "b"].map(|it| format!("module.it[\"red.txt\"].terraform_data.{it}"));
    Major::new(&resource("a", "input = 1"), &resource("b", "input = 1"))
        .write("red.txt", "")
        .applied(&code)
        .moves_to(&(code.clone() + &moved(&from, &to)));
}

#[test]
fn two_candidates_are_named_and_the_users_choice_is_taken() {
    let major = Major::new(
        &resource("key", ""),
        &(resource("a", "") + &resource("b", "")),
    );
    major
        .applied(&call(""))
        .is_blocked()
        .prints(&format!("deletes {}", inside("key")))
        .prints(&format!(
            "may have become {} or {}",
            inside("a"),
            inside("b")
        ));

    let chosen = call("") + &moved(&inside("key"), &inside("b"));
    major
        .write("main.tf", &chosen)
        .upgrade("")
        .passes()
        .prints("creates module.it.terraform_data.a");
    major.has("main.tf", &chosen);
}

#[test]
fn what_is_gone_is_not_paired_with_a_stranger_and_blocks_until_it_is_accepted() {
    let major = Major::new(
        &resource("ledger", "input = 1"),
        &resource("audit", "input = 2"),
    );
    major
        .applied(&call(""))
        .is_blocked()
        .prints(&format!("deletes {}", inside("ledger")));
    major
        .upgrade(&format!("--accept {}", inside("ledger")))
        .passes();
    major.has("main.tf", &call(""));
}

#[test]
fn a_folder_that_is_gone_is_followed_to_the_one_with_its_resources() {
    let role = |input: &str, name: &str| {
        variable(input, "")
            + &variable("tags", "default = {}")
            + &resource(name, &format!("input = [var.{input}, var.tags]"))
    };
    let (old, new, other) = (role("title", "a"), role("name", "b"), resource("a", ""));
    let major = Major::of_files(
        &[("modules/assumable/main.tf", &old)],
        &[
            ("modules/role/main.tf", &new),
            ("modules/assumable2/main.tf", &other),
        ],
    );
    let code = |folder: &str, tag: &str, input: &str| {
        let source = format!("\"{}//modules/{folder}?ref={tag}\"", major.source);
        call(&format!("  {input} = \"x\"\n")).replace("SOURCE", &source)
    };
    major
        .applied(&code("assumable", "v1.0.0", "title "))
        .upgrade("")
        .passes()
        .prints("has no folder modules/assumable, so module.it goes to modules/role");
    let expected = code("role", "v2.0.0", "name  ") + &moved(&inside("a"), &inside("b"));
    major.has("main.tf", &expected).plans_nothing_in(".");
}

#[test]
fn a_key_that_is_gone_is_not_paired_with_a_new_one_that_has_other_values() {
    let rules = |second: &str| {
        let body = "input = each.value\ntriggers_replace = var.group";
        variable("group", "default = \"g\"")
            + &resource(
                "rule",
                &format!("for_each = {{ web = 80, {second} }}\n{body}"),
            )
    };
    let major = Major::new(&rules("dns = 53"), &rules("ntp = 123"));
    major.applied(&call("")).is_blocked().prints("deletes");
    major.upgrade("--accept '*'").passes();
    major.has("main.tf", &call(""));
}

#[test]
fn the_only_resource_of_a_type_is_followed_though_all_its_inputs_are_new() {
    let release = |name: &str, size: &str, mark: &str, default: u8| {
        let body = format!("input = var.{size}\ntriggers_replace = var.style.{mark}");
        variable(size, &format!("default = {default}"))
            + &variable(
                "style",
                &format!("type = object({{ {mark} = optional(string) }})"),
            )
            + &resource(name, &body)
    };
    let (old, new) = (
        release("a", "words", "sep", 2),
        release("b", "size", "mark", 3),
    );
    let kept =
        "\n  style = { mark = \"+\" }\n\n  # These keep what release 1.0.0 did.\n  size = 2\n";
    Major::new(&old, &new)
        .applied(&call("\n  style = { sep = \"+\" }\n"))
        .moves_to(&(call(kept) + &moved(&inside("a"), &inside("b"))));
}
