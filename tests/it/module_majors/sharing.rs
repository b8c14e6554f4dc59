//! Calls that are not in the root itself: in a local module, or as a unit's source.

use super::{Major, call, moved, resource, variable};

const STATE: &str = r#"remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_terragrunt_dir()}/terraform.state" }
}
"#;

fn release(input: &str, size: u8, name: &str) -> String {
    variable(input, "")
        + &variable("size", &format!("type = number\ndefault = {size}"))
        + &resource(name, &format!("input = [var.{input}, var.size]"))
}

#[test]
fn a_module_that_two_roots_share_gets_the_blocks_of_both() {
    let major = Major::new(&release("title", 1, "a"), &release("name", 1, "b"));
    let site = |input: &str| {
        variable("teams", "")
            + &call(&format!(
                "\n  for_each = toset(var.teams)\n  {input} = each.key\n"
            ))
    };
    major.write("site/main.tf", &site("title   "));
    for team in ["blue", "red"] {
        let code =
            format!("module \"site\" {{\n  source = \"../site\"\n  teams  = [\"{team}\"]\n}}\n");
        major.write(&format!("{team}/main.tf"), &code);
        for command in ["init", "apply -auto-approve"] {
            major
                .sandbox
                .terraform(&format!("-chdir={team} {command}"))
                .passes();
        }
    }
    major.upgrade("").passes();

    let block = |team: &str| {
        let [from, to] = ["a", "b"].map(|it| format!("module.it[\"{team}\"].terraform_data.{it}"));
        moved(&from, &to)
    };
    major.has(
        "site/main.tf",
        &(site("name    ") + &block("red") + &block("blue")),
    );
    major.plans_nothing_in("blue");
    major.plans_nothing_in("red");
}

#[test]
fn a_unit_gets_its_inputs_rewritten_and_a_file_of_moved_blocks() {
    let output =
        |name: &str, of: &str| format!("output \"{name}\" {{ value = terraform_data.{of}.id }}\n");
    let old = release("title", 1, "a") + &output("this_id", "a");
    let new = release("name", 2, "b") + &output("id", "b");
    let unit =
        |inputs: &str| format!("terraform {{\n  source = SOURCE\n}}\n\ninputs = {{\n{inputs}}}\n");
    let major = Major::new(&old, &new);
    major
        .write(
            "app/terragrunt.hcl",
            &unit("  title = get_env(\"TITLE\", \"x\")\n"),
        )
        .upgrade("")
        .passes()
        .prints("this_id is now id");
    major
        .has(
            "app/terragrunt.hcl",
            &unit("  name = get_env(\"TITLE\", \"x\")\n  size = 1\n"),
        )
        .has(
            "app/moved_by_upgrade.tf",
            &moved("terraform_data.a", "terraform_data.b")[1..],
        );
}

#[test]
fn a_unit_gets_no_list_that_would_reach_its_module_as_text() {
    let release = |zones: &str| {
        variable("zones", &format!("default = {zones}")) + &resource("a", "input = var.zones")
    };
    let major = Major::new(&release(r#"["a"]"#), &release(r#"["a", "b"]"#));
    let unit = format!("terraform {{\n  source = SOURCE\n}}\n{STATE}");
    let unit = unit.replace("\"local\"", "\"http\"");
    let blocked = major.write("app/terragrunt.hcl", &unit).is_blocked();
    blocked.prints("updates terraform_data.a (input)");
}

#[test]
fn units_that_read_a_renamed_output_work_before_and_after_its_apply() {
    let output =
        |name: &str, of: &str| format!("output \"{name}\" {{ value = terraform_data.{of}.id }}\n");
    let old = release("title", 1, "a") + &output("this_id", "a");
    let new = release("name", 1, "b") + &output("id", "b");
    let mut major = Major::new(&old, &new);
    major.with_terragrunt();
    let unit = |dependency: &str, input: &str| {
        format!("terraform {{\n  source = SOURCE\n}}\n{STATE}{dependency}inputs = {{ {input} }}\n")
    };
    let on_base = "dependency \"base\" {\n  config_path = \"${get_terragrunt_dir()}/../base\"\n}\n";
    major
        .write("base/terragrunt.hcl", &unit("", "title = \"x\""))
        .write(
            "app/terragrunt.hcl",
            &unit(on_base, "title = dependency.base.outputs.this_id"),
        );
    let terragrunt = |dir: &str, command: &str| {
        let script = format!("cd {dir} && terragrunt {command} -no-color");
        major.sandbox.shell(&script).passes()
    };
    terragrunt("base", "apply -auto-approve");
    terragrunt("app", "apply -auto-approve");
    major
        .upgrade("")
        .passes()
        .prints("both names are now tried in app/terragrunt.hcl");

    let both = "name = try(dependency.base.outputs.id, dependency.base.outputs.this_id)";
    major.has("app/terragrunt.hcl", &unit(on_base, both));
    let only_moves = "0 to add, 0 to change, 0 to destroy";
    terragrunt("app", "plan").prints(only_moves);
    terragrunt("base", "apply -auto-approve").prints(only_moves);
    terragrunt("app", "plan").prints(only_moves);
}

#[test]
fn an_applied_unit_is_planned_with_its_rewritten_inputs() {
    let mut major = Major::new(&release("title", 1, "a"), &release("name", 2, "a"));
    major.with_terragrunt();
    let unit = |inputs: &str| {
        let include = "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n";
        format!("{include}terraform {{\n  source = SOURCE\n}}\ninputs = {{\n{inputs}}}\n")
    };
    major.write("root.hcl", STATE).write(
        "app/terragrunt.hcl",
        &unit("  title = get_terragrunt_dir()\n"),
    );
    let apply = "cd app && terragrunt apply -auto-approve -no-color";
    major.sandbox.shell(apply).passes();

    major.upgrade("").passes().prints("the same plan");
    let inputs = "  name = get_terragrunt_dir()\n  size = 1\n";
    major.has("app/terragrunt.hcl", &unit(inputs));
    major.sandbox.shell(apply).passes().prints("No changes");
}
