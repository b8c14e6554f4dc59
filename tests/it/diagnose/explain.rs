//! `explain` reads logs as CI systems save them.

use crate::sandbox::projects::{PET, TLS_3_CODE, requiring};
use crate::sandbox::{Sandbox, Tool, on_each_tool};

fn prefixed(log: &str, prefix: &str) -> String {
    log.lines()
        .map(|line| format!("{prefix}{line}\n"))
        .collect()
}

#[test]
fn a_log_in_any_dress_gives_the_shims_advice() {
    on_each_tool(|sandbox| {
        let advice = sandbox.write_lock_behind().tfguard("plan").fails().own();
        for flag in ["", "-no-color"] {
            let log = sandbox.terraform(&format!("plan {flag}")).stderr;
            let prefixes = [
                "2026-03-01T10:00:00.1234567Z ",
                "deploy\tRun terraform\t2026-03-01T10:00:00.1234567Z ",
                "2026-03-01T10:00:00.123456Z 01E ",
                "[2026-03-01T10:00:00.123Z] ",
                "10:00:00.123 STDERR [envs/prod] terraform: ",
                "[envs/prod] ",
            ];
            let utf16 = format!("\u{feff}{log}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect();
            let ended_by = |line_end| log.replace('\n', line_end).into_bytes();
            let others = [
                ended_by("\r\n"),
                ended_by("\r"),
                [b"\xFF\xFA\n", log.trim_end().as_bytes()].concat(),
                utf16,
            ];
            for dressed in prefixes
                .map(|prefix| prefixed(&log, prefix).into_bytes())
                .into_iter()
                .chain(others)
            {
                let explained = sandbox
                    .write("../ci.log", &dressed)
                    .tfguard("explain ../ci.log")
                    .fails();
                assert_eq!(
                    explained.own(),
                    advice,
                    "{}",
                    String::from_utf8_lossy(&dressed)
                );
            }
        }
    });
}

#[test]
fn standard_input_and_json() {
    let sandbox = Sandbox::default();
    let explained = sandbox
        .write_lock_behind()
        .shell("terraform init -json | tfguard explain --format json")
        .fails();
    assert_eq!(explained.json()["diagnoses"][0]["kind"], "lock-behind");
}

#[test]
fn the_output_of_terraform_0_12_and_0_13() {
    for tool in [Tool::Terraform0_12, Tool::Terraform0_13] {
        let sandbox = Sandbox::with(tool);
        sandbox.write(
            "main.tf",
            "locals {\n  n = 1\n}\noutput \"a\" {\n  value = 1 + \"local.n\"\n}\n",
        );
        sandbox
            .tfguard("validate")
            .fails()
            .says("at main.tf:5, write local.n without quotes");
        sandbox.explained("validate -no-color").says("at main.tf:5");
    }
}

#[test]
fn without_the_project_it_says_what_the_log_shows() {
    on_each_tool(|sandbox| {
        let elsewhere = |command| sandbox.explained_elsewhere(command);
        sandbox.write_lock_behind();
        elsewhere("init")
            .says("excludes the locked version of hashicorp/random")
            .says(&format!("run: {} init", sandbox.tool.name()));
        sandbox.replace("pet/versions.tf", ">= 3.7", "~> 2.3");
        elsewhere("init")
            .says("no version of hashicorp/random can meet")
            .never_says("-upgrade");
        sandbox
            .write("versions.tf", requiring(&[("hashicorp/tls", "~> 4.0")]))
            .write("main.tf", TLS_3_CODE);
        sandbox.terraform("init -upgrade").passes();
        elsewhere("validate")
            .says("main.tf:6 uses `tls_cert_request.key_algorithm`")
            .says("pin hashicorp/tls to \"~> 3.0\"");
        sandbox.remove(".terraform");
        elsewhere("plan")
            .says("hashicorp/tls is not installed")
            .never_says("-upgrade");
        sandbox.write("main.tf", PET);
        elsewhere("init -lockfile=readonly")
            .says("does not list the providers that the code needs");
        sandbox.write(".terraform.lock.hcl", "provider {");
        elsewhere("init").says("the lock file is damaged");
        sandbox
            .remove(".terraform.lock.hcl")
            .write("main.tf", "provider \"template\" {}\n")
            .drop_build("template", "2.2.0");
        elsewhere("init")
            .says("hashicorp/template is archived")
            .never_says("state rm");
        sandbox
            .write("main.tf", PET.replace("{}", "{\n  lenght = 1\n}"))
            .init();
        elsewhere("validate").says("nothing to add");
    });
}

/// Only a cloud gives this error, so the log is written here in azurerm's words.
#[test]
fn a_failed_apply_is_traced_back_to_the_quotes() {
    let sandbox = Sandbox::default();
    let code = "resource \"azurerm_subnet\" \"a\" {}\nresource \"azurerm_network_interface\" \"b\" {\n  subnet_id = \"azurerm_subnet.a.id\"\n}\n";
    let log = "Error: parsing \"azurerm_subnet.a.id\": parsing Azure ID: invalid URI for request\n\n  on main.tf line 2, in resource \"azurerm_network_interface\" \"b\":\n";
    sandbox
        .write("../apply.log", log)
        .tfguard("explain ../apply.log")
        .fails()
        .says("find \"azurerm_subnet.a.id\" in the code");
    sandbox
        .write("main.tf", code)
        .tfguard("explain ../apply.log")
        .fails()
        .says("at main.tf:3, write azurerm_subnet.a.id without");
}

#[test]
fn a_clean_log_and_a_missing_one() {
    let sandbox = Sandbox::default();
    sandbox
        .write_pinned_pet()
        .shell("terraform plan | tfguard explain")
        .passes()
        .says("holds no error");
    sandbox
        .tfguard("explain gone.log")
        .exits(2)
        .says("cannot read gone.log");
}

/// No registry is at hand, so these logs are written here in the words of Terraform's registry client.
#[test]
fn a_registrys_wording() {
    let log = |name: &str, hint: &str| {
        format!(
            "Error: Failed to query available provider packages\n\nCould not retrieve the list of available versions for provider\n\
             hashicorp/{name}: provider registry registry.terraform.io does not have a\n\
             provider named registry.terraform.io/hashicorp/{name}\n\n{hint}"
        )
    };
    let sandbox = Sandbox::default();
    let hint = "Did you intend to use acme/widget? If so, you must specify that source\naddress in each module.\n";
    sandbox.write(
        "main.tf",
        "resource \"widget_box\" \"a\" {}\nresource \"radnom_id\" \"a\" {}\n",
    );
    sandbox
        .write("../a.log", log("widget", hint))
        .tfguard("explain ../a.log")
        .fails()
        .says("source = \"acme/widget\"");
    sandbox
        .write("../a.log", log("radnom", ""))
        .tfguard("explain ../a.log")
        .fails()
        .says("at main.tf:2, write random_id");
    sandbox
        .write("../a.log", log("cloudflare", ""))
        .remove("main.tf");
    sandbox
        .tfguard("explain ../a.log")
        .fails()
        .says("published as cloudflare/cloudflare");
}
