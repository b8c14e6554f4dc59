//! `check` fails on a lock file exactly where Terraform refuses it.

use super::found;
use crate::sandbox::projects::{PET, RANDOM, requiring};
use crate::sandbox::{LOCK, Sandbox};

#[test]
fn check_agrees_with_terraform_and_fix_mends_spellings() {
    let sandbox = Sandbox::default();
    let constraint = "< 9, != 3.1, >= 3, ~> 3.6, ~> 3, >= 3.0";
    sandbox
        .write("main.tf", requiring(&[(RANDOM, constraint)]) + PET)
        .init();
    let lock = sandbox.read(LOCK);
    assert!(found(&sandbox, "invalid-lock").is_empty(), "{lock}");

    let no_hashes = format!("{}hashes = []\n}}\n", lock.split("hashes").next().unwrap());
    let cases = [
        (lock.replace(">= 3.0.0", ">= 3.0"), true),
        (lock.replace("!= 3.1.0, ~> 3.6", "~> 3.6, != 3.1.0"), true),
        (lock.replace("< 9.0.0", "latest"), true),
        (lock.replace("registry.terraform.io/", ""), true),
        (lock.replace("hashicorp/", "HashiCorp/"), true),
        (no_hashes, true),
        (lock.repeat(2), false),
        (lock.replace("h1:", ""), false),
        (lock.replace("hashes", "checksums"), false),
        (
            lock.replace("  version", "  version = \"3.7.2\"\n  version"),
            false,
        ),
        (lock.clone() + "terraform {}\n", false),
    ];
    for (damaged, is_mended) in cases {
        assert_ne!(damaged, lock);
        sandbox.write(LOCK, &damaged).terraform("init").fails();
        sandbox.tfguard("check").fails().prints("invalid-lock");
        sandbox.tfguard("fix").exits(i32::from(!is_mended));
        if is_mended {
            sandbox.init();
        }
    }
}
