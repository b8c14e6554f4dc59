//! `upgrade --all`.

use super::call;
use crate::sandbox::Sandbox;
use crate::sandbox::projects::{KEY, PET, RANDOM, TLS, requiring};

fn password(length: usize) -> String {
    format!("resource \"random_password\" \"this\" {{\n  length = {length}\n}}\n")
}

#[test]
fn a_move_that_harms_is_left_out_and_a_second_run_has_nothing_to_do() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    for (version, length) in [("1.0.0", 20), ("1.1.0", 20), ("1.2.0", 32), ("2.0.0", 32)] {
        registry.publish_module("acme/login/any", version, &[("main.tf", &password(length))]);
    }
    let pins = |random| requiring(&[(RANDOM, random), (TLS, "~> 3.1")]);
    sandbox.write("main.tf", pins("3.6.3") + KEY + &call("login", "1.0.0"));
    sandbox.init().apply();

    let run = sandbox
        .tfguard("upgrade --all --yes --format markdown")
        .passes();
    assert_eq!(
        sandbox.read("main.tf"),
        pins("3.7.2") + KEY + &call("login", "1.1.0")
    );
    let titles: Vec<&str> = run
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix("#### "))
        .collect();
    assert_eq!(titles, ["Moves", "Held back", "Majors that wait"]);
    run.prints("same-plan")
        .prints("random_password.this")
        .prints("`tfguard upgrade hashicorp/tls --to 4`");
    sandbox.init().terraform("plan -detailed-exitcode").passes();

    let after = sandbox.files();
    sandbox.tfguard("upgrade --all --yes").passes();
    assert_eq!(sandbox.files(), after);
}

#[test]
fn a_release_that_the_call_does_not_fit_is_held_back_in_one_line() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    registry
        .publish_module("acme/login/any", "1.0.0", &[("main.tf", "locals {}\n")])
        .publish_module(
            "acme/login/any",
            "1.1.0",
            &[("main.tf", "variable \"owner\" {}\n")],
        );
    sandbox.write("main.tf", call("login", "1.0.0")).init();
    let run = sandbox.tfguard("upgrade --all --yes").passes();
    let lines: Vec<&str> = run
        .stdout
        .lines()
        .filter(|it| it.contains("1.1.0"))
        .collect();
    assert!(
        matches!(lines[..], [line] if line.contains("owner")),
        "{run}"
    );
}

#[test]
fn a_cap_stays_and_a_banned_release_is_left() {
    let sandbox = Sandbox::default();
    sandbox.write(
        "capped/main.tf",
        requiring(&[(RANDOM, ">= 3.0, < 3.7")]) + PET,
    );
    sandbox.write("banned/main.tf", requiring(&[(RANDOM, "3.7.2")]) + PET);
    for dir in ["capped", "banned"] {
        sandbox.terraform(&format!("-chdir={dir} init")).passes();
    }
    sandbox.write(
        "banned/.tfguard.hcl",
        "provider \"hashicorp/random\" {\n  allow = \"!= 3.7.2\"\n}\n",
    );
    let capped = sandbox.read("capped/main.tf");

    sandbox
        .tfguard("upgrade --all")
        .passes()
        .prints("To decide");
    assert_eq!(sandbox.read("capped/main.tf"), capped);
    assert_eq!(
        sandbox.read("banned/main.tf"),
        requiring(&[(RANDOM, "3.6.3")]) + PET
    );
    assert_eq!(sandbox.locked_in("banned", RANDOM).unwrap(), "3.6.3");
}

#[test]
fn roots_that_share_a_call_go_as_far_as_all_can_and_keep_their_other_moves() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    for (version, length) in [("1.0.0", 20), ("1.1.0", 20), ("1.2.0", 32)] {
        registry.publish_module("acme/login/any", version, &[("main.tf", &password(length))]);
    }
    sandbox.write("shared/main.tf", call("login", "1.0.0"));
    for dir in ["draft", "live"] {
        let wrapper = "module \"shared\" {\n  source = \"../shared\"\n}\n";
        sandbox.write(
            &format!("{dir}/main.tf"),
            requiring(&[(RANDOM, "3.6.3")]) + wrapper,
        );
        sandbox.terraform(&format!("-chdir={dir} init")).passes();
    }
    sandbox
        .terraform("-chdir=live apply -auto-approve")
        .passes();

    sandbox
        .tfguard("upgrade --all --yes")
        .passes()
        .prints("2 moved");
    assert_eq!(sandbox.read("shared/main.tf"), call("login", "1.1.0"));
    for dir in ["draft", "live"] {
        assert_eq!(sandbox.locked_in(dir, RANDOM).unwrap(), "3.7.2");
    }
}

#[test]
fn a_root_that_is_broken_already_fails_the_job_and_holds_no_other_back() {
    let sandbox = Sandbox::default();
    for dir in ["broken", "sound"] {
        sandbox.write(
            &format!("{dir}/main.tf"),
            requiring(&[(RANDOM, "3.6.3")]) + PET,
        );
        sandbox.terraform(&format!("-chdir={dir} init")).passes();
    }
    sandbox.write(
        "broken/outputs.tf",
        "output \"name\" {\n  value = random_pet.gone.id\n}\n",
    );
    sandbox
        .tfguard("upgrade --all")
        .exits(1)
        .prints("before any move");
    assert_eq!(sandbox.locked_in("broken", RANDOM).unwrap(), "3.6.3");
    assert_eq!(sandbox.locked_in("sound", RANDOM).unwrap(), "3.7.2");
}
