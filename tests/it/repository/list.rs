//! `tfguard list`.

use serde_json::json;

use super::{repository, unit};
use crate::sandbox::Sandbox;
use crate::sandbox::projects::{PET, TLS_3_CODE, call, requiring};
use crate::team::released::assert_keeps;

fn with_roots_on_two_majors() -> Sandbox {
    let sandbox = repository();
    let pinning = |constraint| requiring(&[("hashicorp/random", constraint)]);
    let pet = call("pet", "../../modules/pet");
    sandbox.write("modules/pet/main.tf", PET);
    sandbox.write("modules/legacy/main.tf", pinning("< 3.0") + PET);
    sandbox.write("live/new/main.tf", pinning("~> 3.6") + &pet);
    sandbox.write(
        "live/new/core.tf",
        "terraform {\n  required_version = \">= 1.5\"\n}\n",
    );
    sandbox.lock_random_in("live/new", "3.6.3");
    sandbox.write(
        "live/old/main.tf",
        pinning("~> 2.3") + &call("legacy", "../../modules/legacy"),
    );
    sandbox.lock_random_in("live/old", "2.3.0");
    sandbox.write("live/floating/main.tf", &pet);
    sandbox.write(
        "live/unlocked/main.tf",
        requiring(&[("hashicorp/tls", "~> 3.1")]) + TLS_3_CODE,
    );
    sandbox.write(
        "live/unit/terragrunt.hcl",
        unit("git::https://example.test/pet.git?ref=v1.2.0"),
    );
    sandbox.lock_random_in("live/unit", "3.7.2");
    sandbox
}

#[test]
fn each_format_shows_what_runs_where_with_no_terraform() {
    let sandbox = with_roots_on_two_majors();
    sandbox.remove("../bin/terraform");
    for format in ["text", "csv", "markdown"] {
        let run = sandbox.tfguard(&format!("list --format {format}"));
        insta::assert_snapshot!(format, sandbox.transcript(&run));
    }
    let run = sandbox.tfguard("list --format json live/old live/unit");
    assert_keeps(&run.json(), include_str!("../team/released/list.json"));
    insta::assert_snapshot!("json", sandbox.transcript(&run));
}

#[test]
fn outdated_asks_once_for_each_provider_and_writes_nothing() {
    let sandbox = with_roots_on_two_majors();
    sandbox.remove("live/unit");
    let files = sandbox.files();
    let run = sandbox.tfguard("list --outdated").passes();
    assert_eq!(
        run.stderr.matches("hashicorp/random").count(),
        1,
        "{}",
        run.stderr
    );
    insta::assert_snapshot!(run.stdout);
    assert_eq!(sandbox.files(), files);

    let list = sandbox
        .tfguard("list --outdated --format json live/old")
        .json();
    let provider = &list["folders"][0]["providers"][0];
    assert_eq!(
        json!([provider["locked"], provider["newest"]]),
        json!(["2.3.0", "3.7.2"])
    );
}

#[test]
fn a_hundred_roots_fit_one_screen() {
    let sandbox = repository();
    for index in 0..100 {
        let dir = format!("teams/team-{}/service-{index}", index % 9);
        let source = format!("acme/provider{}", index % 20);
        let pin = format!("~> {}.0", 1 + index % 7);
        let module = format!(
            "git::https://example.test/module{}.git?ref=v1.{index}.0",
            index % 11
        );
        sandbox.write(
            &format!("{dir}/main.tf"),
            requiring(&[(&source, &pin)]) + &call("shared", &module),
        );
    }
    let screen = sandbox.tfguard("list").passes().stdout;
    assert!(screen.starts_with("100 roots"), "{screen}");
    assert!(screen.lines().count() <= 45, "{screen}");
    assert!(screen.lines().all(|line| line.len() <= 120), "{screen}");
}

#[test]
fn cells_stay_text() {
    let sandbox = repository();
    sandbox.write("=SUM(1,2)/main.tf", "locals {}\n");
    sandbox.write(
        "a|<b>*c*/main.tf",
        "terraform {\n  required_version = \"= 1.5.7\"\n}\n",
    );
    let csv = sandbox.tfguard("list --format csv").passes();
    csv.prints("\"'=SUM(1,2)\",root,").prints(",'= 1.5.7,");
    let markdown = sandbox.tfguard("list --format markdown").passes();
    markdown
        .never_prints("a|")
        .never_prints("<b>")
        .never_prints("*c*");
}
