//! Locked, slow, switched-off and oddly placed states.

use super::{SECRET, TEMPLATE};
use crate::sandbox::backend::HttpBackend;
use crate::sandbox::running::{Running, wait_until};
use crate::sandbox::{Sandbox, TFGUARD};

const HOLDER: &str = r#"{"ID": "one", "Who": "colleague"}"#;

fn with_template_in_a_remote_state() -> (Sandbox, HttpBackend) {
    let sandbox = Sandbox::default();
    let backend = HttpBackend::start();
    sandbox.write("backend.tf", backend.block());
    sandbox.write_template_user().apply().lose_template();
    (sandbox, backend)
}

fn start_heal_behind_a_lock(sandbox: &Sandbox, backend: &HttpBackend) -> Running {
    let mut stored = backend.stored.lock().unwrap();
    stored.lock = Some(HOLDER.into());
    stored.methods.clear();
    drop(stored);
    let heal = sandbox.command_line(TFGUARD, "heal --yes -- init -lock-timeout=5m");
    let running = Running::on_pipes(heal);
    let has_tried = || {
        backend
            .stored
            .lock()
            .unwrap()
            .methods
            .contains(&"LOCK".into())
    };
    wait_until(|| running.output(), has_tried);
    running
}

#[test]
fn a_locked_state_leaves_no_backup_and_no_restore_command() {
    let (sandbox, backend) = with_template_in_a_remote_state();
    backend.stored.lock().unwrap().lock = Some(HOLDER.into());
    let heal = sandbox.tfguard("heal --yes").exits(2);
    heal.says("lock").never_says("saved the state");
    assert!(sandbox.files_holding(SECRET).is_empty());
}

#[test]
fn heal_waits_for_the_lock_as_long_as_the_user_says() {
    let (sandbox, backend) = with_template_in_a_remote_state();
    let mut heal = start_heal_behind_a_lock(&sandbox, &backend);
    heal.shows("tfguard: waiting for the state");
    backend.stored.lock().unwrap().lock = None;
    assert!(heal.finish().success(), "{}", heal.output());
    assert!(heal.output().contains("state push"));
}

#[test]
fn a_backup_that_a_colleagues_apply_has_outdated_gets_no_restore_command() {
    let (sandbox, backend) = with_template_in_a_remote_state();
    let mut heal = start_heal_behind_a_lock(&sandbox, &backend);
    let mut stored = backend.stored.lock().unwrap();
    stored.state = stored.state.replace(SECRET, "ROTATED");
    stored.lock = None;
    drop(stored);
    assert!(heal.finish().success(), "{}", heal.output());
    assert!(heal.output().contains("another run changed the state"));
    assert!(!heal.output().contains("state push"));
}

#[test]
fn with_the_backend_off_no_command_reaches_it() {
    let (sandbox, backend) = with_template_in_a_remote_state();
    sandbox.write("motd.tf", TEMPLATE).remove(".terraform");
    backend.stored.lock().unwrap().methods.clear();
    sandbox
        .tfguard("init -backend=false")
        .fails()
        .says("did not read the state: the command turns the backend off")
        .says("templatefile");
    sandbox.tfguard("validate").fails();
    sandbox.tfguard("heal --yes -- init -backend=false");
    sandbox.tfguard("heal --yes -- validate");
    assert_eq!(backend.stored.lock().unwrap().methods, [""; 0]);
}

#[test]
fn a_local_backend_that_the_command_names_is_the_one_that_changes() {
    let sandbox = Sandbox::default();
    sandbox.write("backend.tf", "terraform {\n  backend \"local\" {}\n}\n");
    sandbox.write_template_user();
    for name in ["stage", "prod"] {
        let init = format!("init -reconfigure -backend-config=path=states/{name}.json");
        sandbox.terraform(&init).passes();
        sandbox.terraform("apply -auto-approve").passes();
    }
    sandbox.lose_template().write("motd.tf", TEMPLATE);
    sandbox
        .tfguard("heal --yes -- init -reconfigure -backend-config=path=states/stage.json")
        .passes()
        .says("in the local file states/stage.json");
    assert!(!sandbox.read("states/stage.json").contains("template_file"));
    assert!(sandbox.read("states/prod.json").contains("template_file"));
}

#[test]
fn a_state_that_a_flag_names_is_the_one_that_changes() {
    let sandbox = Sandbox::default();
    sandbox.write_template_user().apply();
    let apply = "apply -auto-approve -state=prod.tfstate";
    sandbox.terraform(apply).passes();
    let stored = sandbox.read("prod.tfstate");
    sandbox.lose_template().write("motd.tf", TEMPLATE);
    sandbox.remove("terraform.tfstate");
    let heal = sandbox.tfguard("heal --yes -- plan -state=prod.tfstate");
    let heal = heal.passes().says("in the local file prod.tfstate");
    assert!(!sandbox.read("prod.tfstate").contains("template_file"));
    sandbox.shell(&heal.restore_command()).passes();
    assert_eq!(sandbox.read("prod.tfstate"), stored);
}

#[test]
fn the_restore_command_keeps_the_data_folder_and_the_workspace() {
    let mut sandbox = Sandbox::default();
    sandbox.write_template_user().apply();
    sandbox.terraform("workspace new stage").passes();
    sandbox.apply().lose_template().remove(".terraform");
    let default_state = sandbox.read("terraform.tfstate");
    sandbox
        .set("TF_DATA_DIR", "my data")
        .set("TF_WORKSPACE", "stage");
    let restore = sandbox.tfguard("heal --yes").passes().restore_command();

    sandbox.env.retain(|name, _| name != "TF_DATA_DIR");
    sandbox.set("TF_WORKSPACE", "default");
    let stage = || sandbox.read("terraform.tfstate.d/stage/terraform.tfstate");
    assert!(!stage().contains("template_file"));
    sandbox.shell(&format!("cd / && {restore}")).passes();
    assert!(stage().contains("template_file"));
    assert_eq!(sandbox.read("terraform.tfstate"), default_state);
}

#[test]
fn the_restore_command_keeps_a_variable_that_names_the_state() {
    let stage = HttpBackend::start();
    let prod = HttpBackend::start();
    let mut sandbox = Sandbox::default();
    sandbox.set("TF_HTTP_ADDRESS", &stage.address);
    sandbox.write("backend.tf", "terraform {\n  backend \"http\" {}\n}\n");
    sandbox.write_template_user().apply().lose_template();
    let restore = sandbox.tfguard("heal --yes").passes().restore_command();

    sandbox.set("TF_HTTP_ADDRESS", &prod.address);
    sandbox.shell(&restore).passes();
    assert!(stage.state().contains("template_file"));
    assert_eq!(prod.state(), "");

    let with_password = stage.address.replace("://", "://ci:backend-password@");
    sandbox.set("TF_HTTP_ADDRESS", with_password);
    let heal = sandbox.tfguard("heal --yes").passes();
    heal.says("set TF_HTTP_ADDRESS as it is now")
        .never_says("backend-password");
}

#[test]
fn without_a_home_folder_the_backup_stays_out_of_git() {
    let (mut sandbox, _backend) = with_template_in_a_remote_state();
    sandbox.set("XDG_STATE_HOME", "/dev/null/state");
    let backup = sandbox.tfguard("heal --yes").passes().backup();
    assert!(backup.starts_with(sandbox.path(".tfguard-backups")));
    let search = format!("git init -q && git add -A && ! git grep --cached -l {SECRET}");
    sandbox.shell(&search).passes();
}
