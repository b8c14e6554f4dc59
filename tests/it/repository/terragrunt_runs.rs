//! Real Terragrunt runs tfguard as its binary.

use super::{DENY_RANDOM, generating, repository, unit};
use crate::sandbox::Sandbox;
use crate::sandbox::projects::{PET, TLS_3_CODE, requiring};

/// The unit has locked random 2, and its source has since moved on to random 3.
fn with_a_lock_behind() -> Sandbox {
    let sandbox = repository();
    sandbox.write(
        "pet/main.tf",
        requiring(&[("hashicorp/random", "~> 3.6")]) + PET,
    );
    sandbox.write("live/terragrunt.hcl", unit("../pet"));
    sandbox.lock_random_in("live", "2.3.0");
    sandbox
}

#[test]
fn a_sound_unit_runs_without_a_word_or_an_edit() {
    let sandbox = repository();
    let pins = generating("pins", &requiring(&[("hashicorp/random", "~> 3.6")]));
    sandbox.write("pet/main.tf", PET);
    sandbox.write("live/terragrunt.hcl", unit("../pet") + &pins);
    sandbox.commit_everything();
    sandbox
        .shell("cd live && terragrunt plan")
        .passes()
        .never_prints("tfguard:");
    assert_eq!(
        sandbox.shell("git status --porcelain").stdout,
        "?? live/.terraform.lock.hcl\n"
    );
}

#[test]
fn the_policy_holds_wherever_terragrunt_puts_its_copy() {
    for download_dir in ["", "TG_DOWNLOAD_DIR=$TMPDIR/copies"] {
        let sandbox = repository();
        sandbox.write("pet/main.tf", PET);
        sandbox.write("live/prod/terragrunt.hcl", unit("../../pet"));
        sandbox.write("live/prod/.tfguard.hcl", DENY_RANDOM);
        for command in [
            "cd live/prod && terragrunt init",
            "terragrunt run --all init",
        ] {
            let run = sandbox.shell(&format!("export {download_dir} >/dev/null; {command}"));
            run.fails().prints("denied-provider");
        }
    }
}

#[test]
fn advice_in_a_unit_can_be_pasted_there() {
    let sandbox = with_a_lock_behind();
    let failed = sandbox
        .shell("cd live && terragrunt init")
        .fails()
        .says("run: terragrunt");
    for command in failed.commands() {
        sandbox.shell(&format!("cd live && {command}")).passes();
    }
    assert_eq!(
        sandbox.locked_in("live", "hashicorp/random").unwrap(),
        "3.7.2"
    );
    sandbox.bare_terragrunt_in("live", "plan").passes();
}

#[test]
fn heal_in_a_unit_moves_its_own_lock_file() {
    let sandbox = with_a_lock_behind();
    sandbox.shell("cd live && tfguard heal --yes").passes();
    assert_eq!(
        sandbox.locked_in("live", "hashicorp/random").unwrap(),
        "3.7.2"
    );
    sandbox.bare_terragrunt_in("live", "plan").passes();
}

#[test]
fn heal_in_a_unit_cures_a_new_major() {
    let sandbox = repository();
    sandbox.write("site/main.tf", TLS_3_CODE);
    sandbox.write("live/terragrunt.hcl", unit("../site"));
    sandbox.bare_terragrunt_in("live", "plan").fails();

    sandbox.shell("cd live && tfguard heal --yes").passes();
    sandbox.remove("live/.terragrunt-cache");
    sandbox.bare_terragrunt_in("live", "plan").passes();
    assert_eq!(sandbox.locked_in("live", "hashicorp/tls").unwrap(), "3.1.0");
}

#[test]
fn heal_in_a_unit_breaks_no_other_unit_of_the_same_source() {
    let sandbox = repository();
    let legacy_part = generating("site", TLS_3_CODE);
    sandbox.write("base/main.tf", "provider \"tls\" {}\n");
    sandbox.write("old/terragrunt.hcl", unit("../base") + &legacy_part);
    sandbox.write("new/terragrunt.hcl", unit("../base"));
    sandbox.bare_terragrunt_in("new", "plan").passes();

    sandbox.shell("cd old && tfguard heal --yes");
    sandbox.remove("new/.terragrunt-cache");
    sandbox.bare_terragrunt_in("new", "plan").passes();
    assert_eq!(sandbox.locked_in("new", "hashicorp/tls").unwrap(), "4.1.0");
}
