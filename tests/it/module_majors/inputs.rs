//! Renamed, converted, dropped and newly required inputs.

use super::{Major, call, resource, variable};

#[test]
fn an_input_is_followed_by_what_it_feeds_and_not_by_its_name() {
    let release = |first: &str, second: &str, switch: &str, count: &str| {
        variable(first, "")
            + &variable(second, "")
            + &variable(switch, "type = bool")
            + &resource("a", &format!("input = var.{first}"))
            + &resource("b", &format!("input = var.{second}"))
            + &resource("spare", &format!("count = var.{switch} ? {count}"))
    };
    let old = release("east_size", "west_size", "no_spare", "0 : 1");
    let new = release("west", "east", "has_spare", "1 : 0");
    Major::new(&old, &new)
        .applied(&call(
            "\n  east_size = 1\n  west_size = 1\n  no_spare  = true\n",
        ))
        .moves_to(&call(
            "\n  west      = 1\n  east      = 1\n  has_spare = false\n",
        ));
}

#[test]
fn a_field_is_renamed_where_it_is_written_or_else_on_its_way() {
    let pools = |size: &str| resource("pool", &format!("for_each = var.pools\ninput = {size}"));
    let old = variable("pools", "type = any") + &pools("try(each.value.nodes, 1)");
    let new = variable(
        "pools",
        "type = map(object({ size = optional(number, 1) }))",
    ) + &pools("each.value.size");
    let code = |field: &str, passed: &str| {
        format!(
            "locals {{\n  pools = {{ a = {{ {field} = 3 }}, b = {{}} }}\n}}\n\nvariable \"more\" {{}}\n\n"
        ) + &call(&format!("  pools  = merge(local.pools, {passed})\n"))
    };
    let renamed = "{ for key, item in var.more : key => \
        { for key, field in item : (key == \"nodes\" ? \"size\" : key) => field } }";
    Major::new(&old, &new)
        .write("terraform.tfvars", "more = { c = { nodes = 5 } }\n")
        .applied(&code("nodes", "var.more"))
        .moves_to(&code("size", renamed));
}

#[test]
fn an_input_that_became_a_field_moves_into_its_object() {
    let old = variable("cores", "") + &resource("a", "input = var.cores");
    let new = variable("cpu", "type = object({ cores = number })")
        + &resource("a", "input = var.cpu.cores");
    Major::new(&old, &new)
        .applied(&call("\n  cores = 4\n"))
        .moves_to(&call("  cpu = {\n    cores = 4\n  }\n"));
}

#[test]
fn a_list_of_objects_becomes_a_map_by_their_names() {
    let old = variable("users", "type = any")
        + &resource(
            "user",
            "count = length(var.users)\ninput = var.users[count.index].name",
        );
    let new = variable("users", "type = any")
        + &resource("user", "for_each = var.users\ninput = each.key");
    let user = |key: &str| format!("module.it.terraform_data.user[{key}]");
    let expected = call("  users  = { bo = { name = \"bo\" }, al = { name = \"al\" } }\n")
        + &super::moved(&user("0"), &user("\"bo\""))
        + &super::moved(&user("1"), &user("\"al\""));
    Major::new(&old, &new)
        .applied(&call("  users  = [{ name = \"bo\" }, { name = \"al\" }]\n"))
        .moves_to(&expected);
}

#[test]
fn all_that_does_not_fit_is_named_at_once_and_the_advice_works() {
    let old = variable("days", "") + &resource("a", "input = var.days * 24");
    let new = variable("hours", "") + &variable("zone", "") + &resource("a", "input = var.hours");
    let major = Major::new(&old, &new);
    major.applied(&call("  days   = 2\n"));
    major
        .is_blocked()
        .prints("main.tf:3: 2.0.0 takes no input \"days\"")
        .prints("now fed by hours")
        .prints("requires hours, zone");

    let mended = call("  hours  = 48\n  zone   = 1\n");
    major.write("main.tf", &mended).moves_to(&mended);
}

#[test]
fn a_dropped_field_is_named_beside_the_change_that_it_causes() {
    let old = variable("pool", "") + &resource("a", "input = try(var.pool.nodes, 1)");
    let new = variable("pool", "type = object({})") + &resource("a", "input = 1");
    Major::new(&old, &new)
        .applied(&call("  pool   = { nodes = 30 }\n"))
        .is_blocked()
        .prints("ignores pool.nodes")
        .prints("updates module.it.terraform_data.a");
}

#[test]
fn a_call_in_json_is_rewritten_too() {
    let release = |input: &str, size: u8, name: &str| {
        variable(input, "")
            + &variable("size", &format!("default = {size}"))
            + &resource(name, &format!("input = [var.{input}, var.size]"))
    };
    let major = Major::new(&release("title", 1, "a"), &release("name", 2, "b"));
    let json = |inputs: &str| format!(r#"{{"module": {{"it": {{"source": SOURCE, {inputs}}}}}}}"#);
    major.write("main.tf.json", &json(r#""title": "x""#));
    major.sandbox.apply();
    major.upgrade("").passes();
    major.has("main.tf.json", &json(r#""name": "x", "size": 1"#));
    major.plans_nothing_in(".");
}

#[test]
fn an_input_is_followed_into_a_module_that_the_release_downloads() {
    let major = Major::new("", "");
    let inner = major.sandbox.git_module("inner");
    let code = variable("name", "") + &resource("a", "input = var.name");
    inner.release("v1.0.0", &[("main.tf", &code)]);
    let release = |input: &str| {
        let source = inner.source("v1.0.0");
        variable(input, "")
            + &format!("module \"inner\" {{\nsource = \"{source}\"\nname = var.{input}\n}}\n")
    };
    let outer = major.sandbox.git_module("outer");
    outer.release("v1.0.0", &[("main.tf", &release("title"))]);
    outer.release("v2.0.0", &[("main.tf", &release("label"))]);
    let source = outer.source("");
    Major { source, ..major }
        .applied(&call("  title  = \"x\"\n"))
        .moves_to(&call("  label  = \"x\"\n"));
}

#[test]
fn a_dropped_input_that_says_nothing_is_left_out() {
    let old = variable("tier", "default = \"basic\"")
        + &variable("classic", "default = true")
        + &resource("link", "count = var.classic ? 1 : 0\ninput = var.tier");
    Major::new(&old, "")
        .applied(&call("\n  tier    = \"basic\"\n  classic = false\n"))
        .moves_to(&call(""));
}

#[test]
fn defaults_for_all_elements_go_into_each_that_has_no_value_of_its_own() {
    let pool = |size: &str| resource("pool", &format!("for_each = var.pools\ninput = {size}"));
    let old = variable("pools", "type = any")
        + &variable("pool_defaults", "default = {}")
        + &pool("try(each.value.size, var.pool_defaults.size, 1)");
    let new = variable(
        "pools",
        "type = map(object({ size = optional(number, 1) }))",
    ) + &pool("each.value.size");
    let pools = |a: &str| format!("\n  pools = {{ a = {a}, b = {{ size = 9 }} }}\n");
    Major::new(&old, &new)
        .applied(&call(
            &(pools("{}") + "\n  pool_defaults = {\n    size = 3\n  }\n"),
        ))
        .moves_to(&call(&pools("{ size = 3 }")));
}

#[test]
fn a_field_moves_into_an_object_inside_its_own_element() {
    let rule = |target: &str| resource("rule", &format!("for_each = var.rules\ninput = {target}"));
    let old = variable("rules", "type = any") + &rule("each.value.group");
    let new = variable("rules", "type = any") + &rule("each.value.forward.group");
    let rules = |field: &dyn Fn(u8) -> String| {
        let [a, b] = [1, 2].map(field);
        call(&format!(
            "\n  rules = {{\n    a = {{\n{a}    }}\n    b = {{\n{b}    }}\n  }}\n"
        ))
    };
    Major::new(&old, &new)
        .applied(&rules(&|it| format!("      group = {it}\n")))
        .moves_to(&rules(&|it| {
            format!("      forward = {{\n        group = {it}\n      }}\n")
        }));
}

#[test]
fn an_object_whose_fields_are_still_read_is_not_wrapped_to_hide_them() {
    let old = variable("pool", "type = any") + &resource("a", "input = try(var.pool.size, 1)");
    let new = variable("pool", "type = any")
        + &resource("a", "count = try(var.pool.spot, false) ? 0 : 1\ninput = 1");
    Major::new(&old, &new)
        .applied(&call("\n  pool = { spot = true }\n"))
        .is_blocked()
        .prints("deletes module.it.terraform_data.a");
}

#[test]
fn an_input_is_followed_whose_resources_match_only_once_a_default_is_kept() {
    let release = |input: &str, name: &str, role: &str| {
        let body = format!(
            "for_each = var.{input}\ninput = each.value\ntriggers_replace = terraform_data.role.input"
        );
        variable(input, "type = map(string)\ndefault = {}")
            + &resource("role", &format!("input = {role}"))
            + &resource(name, &body)
    };
    let old = release("arns", "a", "\"ci\"");
    let new = release("policies", "b", "var.prefixed ? \"x-ci\" : \"ci\"")
        + &variable("prefixed", "type = bool\ndefault = true");
    let major = Major::new(&old, &new);
    major
        .applied(&call("\n  arns = { read = \"r\" }\n"))
        .upgrade("")
        .passes()
        .prints("renames arns to policies");
    major.plans_nothing_in(".");
}
