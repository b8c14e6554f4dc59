//! Renamed outputs, and the references to them.

use super::{Major, call, resource};

fn output(name: &str, value: &str) -> String {
    format!("output \"{name}\" {{\n  value = {value}\n}}\n")
}

#[test]
fn every_reference_follows_the_output_that_reads_the_same() {
    let zone = resource("zone", "count = 1\ninput = \"a\"");
    let old = zone.clone()
        + &output(
            "zone",
            "element(concat(terraform_data.zone.*.id, [\"\"]), 0)",
        );
    let new = zone
        + &output("zone_name", "terraform_data.zone[0].output")
        + &output("id", "try(terraform_data.zone[0].id, null)");
    let code = |name: &str| {
        call("  count  = 2\n")
            + &output("behind_try", &format!("try(module.it[0].{name}, null)"))
            + &output("splat", &format!("module.it[*].{name}"))
            + &output("loop", &format!("[for it in module.it : it.{name}]"))
            + &output("lookup", &format!("lookup(module.it[1], \"{name}\", null)"))
            + &output("another", "[for it in [{ zone = 1 }] : it.zone]")
    };
    Major::new(&old, &new)
        .applied(&code("zone"))
        .moves_to(&code("id"));
}

#[test]
fn a_name_that_has_another_meaning_is_left_for_the_one_with_the_old() {
    let cluster = resource("cluster", "");
    let old = cluster.clone() + &output("id", "terraform_data.cluster.id");
    let new = cluster + &output("id", "null") + &output("name", "terraform_data.cluster.id");
    let code = |name: &str| call("") + &output("cluster", &format!("module.it.{name}"));
    Major::new(&old, &new)
        .applied(&code("id"))
        .moves_to(&code("name"));
}

#[test]
fn an_output_that_only_reads_the_same_attribute_is_no_successor() {
    let key = resource("key", "");
    let old = key.clone() + &output("command", "\"decrypt ${terraform_data.key.id}\"");
    let new = key + &output("key", "terraform_data.key.id");
    Major::new(&old, &new)
        .write(
            "main.tf",
            &(call("") + &output("it", "try(module.it.command, null)")),
        )
        .is_blocked()
        .prints("main.tf:5: 2.0.0 has no output \"command\"");
}

#[test]
fn an_output_is_not_left_for_another_that_has_its_old_value_by_chance() {
    let release = |least: u8| {
        super::variable("least", &format!("default = {least}"))
            + &super::variable("wanted", "default = 1")
            + &output("least", "var.least")
            + &output("wanted", "var.wanted")
    };
    let code = call("") + &output("it", "module.it.least");
    let major = Major::new(&release(1), &release(2));
    major.write("main.tf", &code).upgrade("").passes();
    major.has("main.tf", &code);
}
