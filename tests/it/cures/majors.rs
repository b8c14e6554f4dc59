//! Which release a cure takes: what ran before, and another major only if it must.

use super::commit;
use crate::sandbox::projects::{TLS_3_CODE, requiring};
use crate::sandbox::{LOCK, Sandbox, Tool};

const HELM: &str = "hashicorp/helm";
const HELM_2_CODE: &str = "resource \"helm_release\" \"a\" {\n  name  = \"a\"\n  chart = \"a\"\n\n  set {\n    name  = \"b\"\n    value = \"c\"\n  }\n}\n";
const UNKNOWN: &str = "examplecorp/tls";
const ACCEPTS: (&str, &str) = ("tls", "3.1.0");
const REJECTS: (&str, &str) = ("tls", "4.1.0");

fn offering(releases: &[(&str, (&str, &str))]) -> Sandbox {
    let sandbox = Sandbox::default();
    for (version, build) in releases {
        sandbox.offer(UNKNOWN, version, *build);
    }
    sandbox.write("versions.tf", requiring(&[(UNKNOWN, ">= 1.0")]));
    sandbox.write("main.tf", TLS_3_CODE);
    sandbox
}

#[test]
fn a_cure_within_the_major_wins_over_a_newer_major() {
    let sandbox = offering(&[("1.0.0", ACCEPTS), ("1.1.0", REJECTS), ("2.0.0", ACCEPTS)]);
    sandbox.init_at(&[(UNKNOWN, "1.1.0")]);
    sandbox.tfguard("heal --yes").passes().never_says("2.0.0");
    assert_eq!(sandbox.locked(UNKNOWN), "1.0.0");
}

#[test]
fn what_ran_before_wins_over_a_later_release_that_passes() {
    let sandbox = offering(&[("1.0.0", ACCEPTS), ("1.1.0", ACCEPTS), ("2.0.0", REJECTS)]);
    commit(sandbox.init_at(&[(UNKNOWN, "1.0.0")]));
    sandbox.terraform("init -upgrade").passes();
    sandbox.tfguard("heal --yes").passes();
    assert_eq!(sandbox.locked(UNKNOWN), "1.0.0");
    assert_eq!(
        sandbox.read("versions.tf"),
        requiring(&[(UNKNOWN, ">= 1.0, < 2.0")])
    );
}

#[test]
fn a_release_that_cannot_be_installed_is_named_and_passed_over() {
    let sandbox = offering(&[("1.0.0", ACCEPTS), ("1.2.0", REJECTS)]);
    sandbox
        .offer_for("darwin_amd64", UNKNOWN, "1.1.0", ACCEPTS)
        .init();
    let heal = sandbox.tfguard("heal --yes").passes();
    heal.says("passing over examplecorp/tls 1.1.0");
    assert_eq!(sandbox.locked(UNKNOWN), "1.0.0");
}

#[test]
fn a_pin_that_moved_up_a_major_gets_the_rewrites_of_upgrade() {
    let sandbox = Sandbox::default();
    sandbox.write("versions.tf", requiring(&[(HELM, "~> 2.17")]));
    sandbox
        .write("main.tf", HELM_2_CODE)
        .init()
        .replace("versions.tf", "2.17", "3.0");
    sandbox.tfguard("heal --yes").passes();
    assert_eq!(sandbox.locked(HELM), "3.0.2");
    assert!(sandbox.read("main.tf").contains("set = ["));
}

#[test]
fn code_is_rewritten_where_no_older_release_may_be_taken() {
    let sandbox = Sandbox::default();
    sandbox.write("versions.tf", requiring(&[(HELM, "~> 3.0")]));
    sandbox.write(
        ".tfguard.hcl",
        "provider \"hashicorp/helm\" {\n  allow = \">= 3.0\"\n}\n",
    );
    sandbox.write("main.tf", HELM_2_CODE).init();
    sandbox.tfguard("heal --yes").passes();
    assert_eq!(sandbox.locked(HELM), "3.0.2");
    assert!(sandbox.read("main.tf").contains("set = ["));
}

#[test]
fn opentofu_takes_over_the_version_of_any_namespace() {
    let sandbox = Sandbox::with(Tool::Tofu);
    let random = "examplecorp/random";
    for version in ["3.6.3", "3.7.2"] {
        sandbox.offer(random, version, ("random", version));
    }
    sandbox.write("main.tf", requiring(&[(random, "~> 3.6")]));
    let entry =
        format!("provider \"registry.terraform.io/{random}\" {{\n  version = \"3.6.3\"\n}}\n");
    sandbox.write(LOCK, entry).tfguard("heal --yes").passes();
    assert_eq!(sandbox.locked(random), "3.6.3");
    assert!(!sandbox.read(LOCK).contains("registry.terraform.io"));
}
