//! Old defaults, written where the plan would change without them.

use super::{Major, call, resource, variable};

const HEADING: &str = "\n  # These keep what release 1.0.0 did.\n";

#[test]
fn defaults_in_optional_try_and_lookup_are_kept_in_the_elements_that_lack_them() {
    let pools = |input: &str| resource("pool", &format!("for_each = var.pools\ninput = {input}"));
    let old = variable("pools", "type = any")
        + &pools("[try(each.value.image, \"v1\"), \"${lookup(each.value, \"disk\", 20)} GB\"]");
    let kind = "map(object({ image = optional(string, \"v2\"), disk = optional(number, 50) }))";
    let new = variable("pools", &format!("type = {kind}"))
        + &pools("[each.value.image, \"${each.value.disk} GB\"]");
    let code = |a: &str, b: &str| {
        call(&format!(
            "\n  pools = {{\n    a = {{ {a} }}\n    b = {{ {b} }}\n  }}\n"
        ))
    };
    Major::new(&old, &new)
        .applied(&code("image = \"x\"", "disk = 5"))
        .moves_to(&code(
            "image = \"x\", disk = 20",
            "disk = 5, image = \"v1\"",
        ));
}

#[test]
fn a_nested_calls_default_a_constant_and_a_new_switch_are_kept_and_nothing_else() {
    let inner = |size: u8| {
        variable("size", &format!("default = {size}")) + &resource("disk", "input = var.size")
    };
    let old = "module \"disk\" { source = \"./disk\" }\n".to_owned()
        + &variable("unused", "default = 1")
        + &resource("acl", "input = \"private\"");
    let new = "module \"disk\" {\nsource = \"./disk\"\nsize = var.disk_size\n}\n".to_owned()
        + &variable("unused", "default = 2")
        + &variable("disk_size", "default = 50")
        + &variable("acl", "default = null")
        + &variable("audited", "type = bool\ndefault = true")
        + &resource("acl", "count = var.acl == null ? 0 : 1\ninput = var.acl")
        + &resource("audit", "count = var.audited ? 1 : 0");
    let major = Major::of_files(
        &[("main.tf", &old), ("disk/main.tf", &inner(20))],
        &[("main.tf", &new), ("disk/main.tf", &inner(50))],
    );
    let kept = "  disk_size = 20\n  acl       = \"private\"\n  audited   = false\n";
    major
        .applied(&call(""))
        .moves_to(&call(&format!("{HEADING}{kept}")));
}

#[test]
fn a_variables_value_is_never_copied_into_the_code() {
    let old = variable("password", "") + &resource("a", "input = \"${var.password}!\"");
    let new = variable("password", "")
        + &variable("phrase", "default = \"\"")
        + &resource("a", "input = var.phrase");
    Major::new(&old, &new)
        .write("terraform.tfvars", "password = \"hunter2\"\n")
        .applied(&(variable("password", "") + &call("\n  password = var.password\n")))
        .is_blocked()
        .prints("updates module.it.terraform_data.a")
        .never_prints("hunter2");
}

#[test]
fn an_argument_is_not_kept_at_the_price_of_a_new_resource() {
    let old = resource("role", "input = \"wide\"");
    let new = variable("auto", "type = bool\ndefault = false")
        + &resource("role", "input = var.auto ? \"wide\" : \"narrow\"")
        + &resource("node_role", "count = var.auto ? 1 : 0");
    Major::new(&old, &new)
        .applied(&call(""))
        .is_blocked()
        .prints("updates module.it.terraform_data.role");
}
