//! What blocks a move, what needs consent, and what is none of the move's doing.

use super::{CERTIFICATE, REPLACED, UPGRADE, changes_of, proof_of};
use crate::sandbox::projects::{TLS, TLS_3_CODE, requiring};
use crate::sandbox::{Sandbox, on_each_tool};

#[test]
fn a_replacement_blocks_until_it_is_accepted_by_name() {
    on_each_tool(|sandbox| {
        sandbox.write_certificate(".").apply().release_tls_4_2();
        let files = sandbox.files();
        let run = sandbox
            .upgrade_as_json("--accept tls_private_key.site")
            .fails();
        assert_eq!(changes_of(&run), [format!("replace {REPLACED}")]);
        assert_eq!(run.json()["folders"][0]["obstacles"][0]["kind"], "plan");
        assert_eq!(sandbox.files(), files);

        sandbox
            .tfguard(&format!("{UPGRADE} --accept 'tls_self_*'"))
            .passes()
            .prints(REPLACED);
        assert_eq!(sandbox.locked(TLS), "4.2.0");
    });
}

#[test]
fn only_a_state_with_resources_proves_the_same_plan() {
    let sandbox = Sandbox::default();
    sandbox.write_key(".").init().release_tls_4_2();
    for flags in ["--diff", "--diff --plan"] {
        assert_eq!(
            proof_of(&sandbox.upgrade_as_json(flags).passes()),
            "validated"
        );
    }
    sandbox.apply();
    assert_eq!(
        proof_of(&sandbox.upgrade_as_json("--diff --no-plan").passes()),
        "validated"
    );
    assert_eq!(proof_of(&sandbox.upgrade_as_json("").passes()), "same-plan");
}

#[test]
fn a_quiet_root_costs_one_plan() {
    let mut sandbox = Sandbox::default();
    sandbox.write_key(".").apply().release_tls_4_2();
    let log = sandbox.root.join("calls");
    let script = format!(
        "echo \"$@\" >>{log:?}\nexec {:?} \"$@\"",
        sandbox.tool.path()
    );
    let wrapper = sandbox.write_script("../bin/logging-terraform", &script);
    sandbox
        .set("TFGUARD_TERRAFORM", wrapper)
        .tfguard(UPGRADE)
        .passes();
    let calls = sandbox.read("../calls");
    assert_eq!(
        (
            calls.matches(" plan ").count(),
            calls.matches(" show ").count()
        ),
        (1, 0),
        "{calls}"
    );
}

#[test]
fn the_clock_and_the_path_of_a_copy_change_nothing() {
    let code = r#"resource "terraform_data" "place" {
  input = { path = abspath(path.root), cwd = path.cwd }
}

resource "terraform_data" "time" {
  input = formatdate("hhmmss", plantimestamp())
}

output "time" {
  value = plantimestamp()
}
"#;
    let sandbox = Sandbox::default();
    sandbox
        .write_key(".")
        .write("main.tf", code)
        .apply()
        .release_tls_4_2();
    let run = sandbox.upgrade_as_json("").passes();
    assert_eq!(
        (proof_of(&run), changes_of(&run)),
        ("same-plan".into(), vec![])
    );
}

#[test]
fn prevent_destroy_is_told_as_the_moves_doing() {
    let sandbox = Sandbox::default();
    let protected =
        CERTIFICATE.replace("}\n", "  lifecycle {\n    prevent_destroy = true\n  }\n}\n");
    sandbox
        .write_key(".")
        .write("main.tf", protected)
        .apply()
        .release_tls_4_2();
    sandbox
        .tfguard(UPGRADE)
        .fails()
        .prints(&format!("would destroy {REPLACED}"));
}

#[test]
fn code_that_fits_only_the_new_release_is_still_judged() {
    let sandbox = Sandbox::default();
    sandbox
        .write("versions.tf", requiring(&[(TLS, "~> 3.1")]))
        .write("main.tf", TLS_3_CODE)
        .apply();
    let lines = TLS_3_CODE
        .split_inclusive('\n')
        .filter(|line| !line.contains("key_algorithm"));
    sandbox.write("main.tf", lines.collect::<String>());
    sandbox
        .tfguard("upgrade tls --to 4 --yes")
        .fails()
        .prints("replaces tls_cert_request.site (subject)");
}

#[test]
fn the_plans_get_the_users_variables() {
    let sandbox = Sandbox::default();
    sandbox
        .write_certificate("site")
        .replace("site/certificate.tf", "8760", "var.hours")
        .write("site/variables.tf", "variable \"hours\" {}\n")
        .write("site/.env/prod.tfvars", "hours = 8760\n");
    sandbox
        .shell("cd site && terraform init && terraform apply -auto-approve -var hours=8760")
        .passes();
    sandbox.release_tls_4_2();
    for given in [
        "tfguard {} -- -var hours=8760",
        "tfguard {} -- -var-file=.env/prod.tfvars",
        "tfguard {} -- -var-file site/.env/prod.tfvars",
        "echo 'hours = 8760' | tfguard {} -- -var-file=/dev/stdin",
        "TF_CLI_ARGS_plan=-var=hours=8760 tfguard {}",
    ] {
        sandbox
            .shell(&given.replace("{}", UPGRADE))
            .fails()
            .prints(REPLACED);
    }
    sandbox
        .tfguard(&format!("{UPGRADE} -- -destroy"))
        .exits(2)
        .prints("cannot take -destroy");
    sandbox
        .tfguard(&format!("{UPGRADE} --plan"))
        .fails()
        .prints("var.hours");
    sandbox
        .tfguard(UPGRADE)
        .passes()
        .prints("No real plan")
        .prints("var.hours");
}

#[test]
fn a_provider_that_only_the_state_needs_does_not_stop_the_plans() {
    let sandbox = Sandbox::default();
    sandbox
        .write_certificate(".")
        .write("pet.tf", crate::sandbox::projects::PET)
        .apply();
    sandbox.remove("pet.tf").release_tls_4_2();
    assert_eq!(
        changes_of(&sandbox.upgrade_as_json("").fails()),
        [format!("replace {REPLACED}")]
    );
}

#[test]
fn files_that_the_code_finds_through_variables_reach_the_plans() {
    let variables = r#"variable "hosts" {}
variable "team" {}
"#;
    let sandbox = Sandbox::default();
    let hours = r#"file(join("/", ["..", var.team, "hours"]))
  for_each = fileset(var.hosts, "*")"#;
    sandbox
        .write_certificate("site")
        .replace("site/certificate.tf", "8760", hours)
        .write("site/variables.tf", variables)
        .write(
            "site/terraform.tfvars",
            "hosts = \"../hosts\"\nteam = \"web\"\n",
        )
        .write("hosts/shop", "")
        .write("web/hours", "8760");
    sandbox
        .shell("cd site && terraform init && terraform apply -auto-approve")
        .passes();
    let run = sandbox
        .release_tls_4_2()
        .upgrade_as_json("-- -var of_another_root=1")
        .fails();
    assert_eq!(changes_of(&run), [format!("replace {REPLACED}[\"shop\"]")]);
}
