//! Code written for another major, in both directions. A typo is neither.

use crate::sandbox::projects::{PET, TLS, TLS_3_CODE, requiring};
use crate::sandbox::{Sandbox, on_each_tool};

fn on_tls_4(sandbox: &Sandbox, code: &str) {
    sandbox
        .write("versions.tf", requiring(&[(TLS, "~> 4.0")]))
        .write("main.tf", code)
        .init();
}

#[test]
fn old_code_on_a_new_provider_has_two_ways_out() {
    on_each_tool(|sandbox| {
        on_tls_4(&sandbox, TLS_3_CODE);
        let plan = sandbox
            .tfguard("plan")
            .fails()
            .says("main.tf:6 uses `tls_cert_request.key_algorithm`, which tls 4");
        let plan = plan
            .says("at versions.tf:5, write version = \"~> 3.0\"")
            .says("or:  at main.tf:6, ");
        sandbox
            .replace("main.tf", "  key_algorithm   = \"ECDSA\"\n", "")
            .tfguard("plan")
            .passes()
            .says_nothing();
        sandbox
            .write("main.tf", TLS_3_CODE)
            .replace("versions.tf", "~> 4.0", "~> 3.0")
            .follow(&plan);
        sandbox.tfguard("plan").passes().says_nothing();
    });
}

#[test]
fn new_code_on_an_old_lock() {
    on_each_tool(|sandbox| {
        let code = "resource \"random_bytes\" \"key\" {\n  length = 8\n}\n";
        sandbox
            .write("versions.tf", requiring(&[("hashicorp/random", "~> 2.3")]))
            .write("main.tf", code)
            .init();
        let plan = sandbox
            .tfguard("plan")
            .fails()
            .says("`random_bytes`, which random 2 does not have yet");
        sandbox
            .replace("versions.tf", "~> 2.3", "~> 3.0")
            .follow(&plan.says("write version = \"~> 3.0\""));
        sandbox.tfguard("plan").passes().says_nothing();
    });
}

#[test]
fn ten_errors_of_one_cause_give_one_diagnosis() {
    let sandbox = Sandbox::default();
    on_tls_4(
        &sandbox,
        &(0..10)
            .map(|index| TLS_3_CODE.replace("site", &format!("site{index}")))
            .collect::<String>(),
    );
    for command in ["validate", "validate -json", "plan -json"] {
        assert_eq!(
            sandbox
                .tfguard(command)
                .fails()
                .says("fix 2 more")
                .own()
                .matches("tfguard: ")
                .count(),
            1
        );
    }
}

#[test]
fn a_typo_is_no_majors_fault() {
    on_each_tool(|sandbox| {
        sandbox.write_pinned_pet();
        for body in ["lenght = 2", "lifecyle {\n  }", "colour = \"red\""] {
            sandbox
                .write(
                    "main.tf",
                    format!("resource \"random_pet\" \"a\" {{\n  {body}\n}}\n"),
                )
                .tfguard("plan")
                .fails()
                .says_nothing();
        }
        sandbox
            .write("main.tf", PET.replace("pet", "pets"))
            .tfguard("plan")
            .fails()
            .says_nothing();
    });
}

#[test]
fn an_unknown_provider_is_named_and_heal_is_suggested() {
    on_each_tool(|sandbox| {
        sandbox.write_unknown_major();
        sandbox.follow_with(
            "--yes",
            &sandbox
                .tfguard("plan")
                .fails()
                .says("examplecorp/tls 4.1.0 rejects the code at main.tf:6"),
        );
        sandbox.tfguard("plan").passes().says_nothing();
        sandbox
            .replace("main.tf", "subject {", "lifecyle {\n  }\n  subject {")
            .tfguard("plan")
            .fails()
            .says_nothing();
    });
}

#[test]
fn a_release_that_was_not_measured_is_checked_by_its_error() {
    let sandbox = Sandbox::default();
    let code = "resource \"helm_release\" \"a\" {\n  name = \"a\"\n  chart = \"./chart\"\n  upgrade_install = true\n}\n";
    sandbox
        .write_chart("chart", "")
        .write("main.tf", code)
        .write("versions.tf", requiring(&[("hashicorp/helm", "~> 2.12")]));
    sandbox
        .init_at(&[("hashicorp/helm", "2.12.1")])
        .tfguard("check")
        .passes()
        .prints("0 warnings");
    sandbox.follow(
        &sandbox
            .tfguard("validate")
            .fails()
            .says("which came in a later helm release")
            .never_says("do:"),
    );
    sandbox.tfguard("validate").passes().says_nothing();
}

#[test]
fn old_syntax_is_offered_the_upgrade_unless_it_is_in_a_download() {
    let sandbox = Sandbox::default();
    sandbox.write_helm_2_module(".").init();
    let upgrade = "tfguard upgrade hashicorp/helm --to 3 .";
    let validate = sandbox.tfguard("validate").fails();
    validate.says(&format!("or:  {upgrade}"));
    sandbox.shell(&format!("{upgrade} --yes")).passes();
    sandbox.init().terraform("validate").passes();

    let downloading = Sandbox::default();
    let validate = downloading.write_helm_story().init().tfguard("validate");
    validate
        .fails()
        .says("helm 3")
        .never_says("tfguard upgrade");
}
