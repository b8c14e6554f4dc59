//! No state is put at risk on a guess.

use super::{checkout, commit_all};
use crate::sandbox::Sandbox;
use crate::sandbox::backend::HttpBackend;
use crate::sandbox::projects::{PET, TLS_3_CODE};

const TEMPLATE: &str = "data \"template_file\" \"motd\" {\n  template = \"hello\"\n}\n";

#[test]
fn no_pin_goes_below_the_newest_major_while_the_state_cannot_be_read() {
    let sandbox = checkout();
    let backend = HttpBackend::start();
    backend.stored.lock().unwrap().state = "not a state".into();
    sandbox
        .write("backend.tf", backend.block())
        .write("main.tf", TLS_3_CODE);
    for command in ["fix", "fix --resolve", "init"] {
        sandbox.tfguard(command).says("did not read the state");
        assert!(!sandbox.has("versions.tf"), "{command}");
    }
}

#[test]
fn fix_reaches_only_a_backend_that_the_user_has_set_up() {
    let sandbox = checkout();
    let [teams, strangers] = [HttpBackend::start(), HttpBackend::start()];
    sandbox
        .write("backend.tf", teams.block())
        .write("main.tf", TLS_3_CODE);
    sandbox
        .tfguard("fix --diff")
        .says("run `terraform init` there");
    assert_eq!(teams.stored.lock().unwrap().methods, [""; 0]);

    sandbox
        .init()
        .tfguard("fix --diff")
        .prints("+++ b/versions.tf");

    // The folder stays set up when a stranger's commit is checked out.
    sandbox.write("backend.tf", strangers.block());
    let with_settings = "TF_CLI_ARGS_init=-backend-config=retry_max=0 tfguard fix --diff";
    for script in ["tfguard fix --diff", with_settings] {
        sandbox.shell(script).says("did not read the state");
    }
    assert_eq!(strangers.stored.lock().unwrap().methods, [""; 0]);

    // A commit can bring the record of an `init` along.
    sandbox
        .write("backend.tf", teams.block())
        .remove(".terraform/providers");
    commit_all(&sandbox);
    teams.stored.lock().unwrap().methods.clear();
    sandbox.tfguard("fix --diff").says("did not read the state");
    assert_eq!(teams.stored.lock().unwrap().methods, [""; 0]);
}

/// Only a change to the state cures it.
fn with_template_left_in(state_flag: &str) -> Sandbox {
    let sandbox = checkout();
    sandbox
        .write("main.tf", PET)
        .write("motd.tf", TEMPLATE)
        .init();
    sandbox
        .terraform(&format!("apply -auto-approve {state_flag}"))
        .passes();
    sandbox
        .remove("motd.tf")
        .remove(".terraform")
        .remove(".terraform.lock.hcl");
    sandbox.drop_build("template", "2.2.0");
    sandbox
}

#[test]
fn where_the_home_folder_is_thrown_away_the_backup_lies_beside_the_code() {
    let mut sandbox = with_template_left_in("");
    sandbox.set("TFGUARD_EPHEMERAL_HOME", "1");
    let heal = sandbox.tfguard("heal --yes").passes();
    sandbox.remove("../home");
    sandbox
        .shell("git status --porcelain -uall")
        .never_prints("tfguard-backups");
    sandbox.shell(heal.commands().last().unwrap()).passes();
    assert!(sandbox.read("terraform.tfstate").contains("template_file"));
}

#[test]
fn a_file_is_not_restored_over_a_later_apply() {
    let sandbox = with_template_left_in("-state=prod.tfstate");
    sandbox.write("motd.tf", TEMPLATE);
    let heal = sandbox
        .tfguard("heal --yes -- plan -state=prod.tfstate")
        .passes();
    sandbox.write("later.tf", "resource \"terraform_data\" \"later\" {}\n");
    sandbox
        .terraform("apply -auto-approve -state=prod.tfstate")
        .passes();
    sandbox.shell(heal.commands().last().unwrap()).fails();
    assert!(sandbox.read("prod.tfstate").contains("later"));
}
