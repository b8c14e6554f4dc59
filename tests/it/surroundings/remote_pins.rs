//! A state is read before a pin takes a root below what it runs.

use super::servers::Server;
use super::{BOTH_TOOLS, ENCRYPTION, PASSPHRASE};
use crate::sandbox::backend::HttpBackend;
use crate::sandbox::projects::{KEY, TLS, TLS_3_CODE, requiring};
use crate::sandbox::{LOCK, Sandbox, Tool};

const POLICY: &str = "provider \"hashicorp/tls\" {\n  pin = \"~> 3.1\"\n}\n";
const UNREADABLE_BY_3: &str = "tls 3 cannot read the state of tls_private_key.this";

fn written_by_tls_4() -> (Sandbox, HttpBackend) {
    let sandbox = Sandbox::default();
    let backend = HttpBackend::start();
    sandbox.write("backend.tf", backend.block());
    sandbox.write("main.tf", KEY).apply();
    (sandbox, backend)
}

fn cut_off(sandbox: &Sandbox, backend: &HttpBackend) {
    backend.stored.lock().unwrap().state = "not a state".into();
    sandbox.terraform("state pull").fails();
}

#[test]
fn a_fresh_clone_is_not_pinned_below_its_state_on_any_backend() {
    for start in [Server::http, Server::s3, Server::pg] {
        let server = start();
        for (tool, environment) in BOTH_TOOLS.into_iter().zip(["prod", "stage"]) {
            let sandbox = Sandbox::with(tool);
            server.attach(&sandbox);
            sandbox.write("main.tf", KEY).switch_to(environment);
            sandbox.terraform("apply -auto-approve").passes();
            sandbox.remove(".terraform").remove(LOCK);
            sandbox.write(".tfguard.hcl", POLICY);
            let init = format!("init -backend-config={environment}.tfbackend");
            sandbox.tfguard(&init).passes();
            assert_eq!(sandbox.locked(TLS), "4.1.0");
            sandbox.terraform("plan -detailed-exitcode").passes();
        }
    }
}

#[test]
fn the_same_pin_is_written_where_the_older_major_wrote_the_state() {
    let sandbox = Sandbox::default();
    let backend = HttpBackend::start();
    sandbox
        .write("backend.tf", backend.block())
        .write("main.tf", KEY);
    sandbox.init_at(&[(TLS, "3.1.0")]).apply();
    sandbox.remove(".terraform").remove(LOCK);
    let init = sandbox.write(".tfguard.hcl", POLICY).tfguard("init");
    init.passes().says("pinned hashicorp/tls to \"~> 3.1\"");
    sandbox.terraform("plan -detailed-exitcode").passes();
}

#[test]
fn no_command_takes_a_root_below_its_remote_state() {
    let (sandbox, _backend) = written_by_tls_4();
    let files = sandbox.write("site.tf", TLS_3_CODE).files();
    sandbox.tfguard("plan").fails().says(UNREADABLE_BY_3);
    sandbox.tfguard("fix");
    sandbox.tfguard("heal --yes -- plan").fails();
    sandbox.tfguard("upgrade tls --to 3 --yes");
    assert_eq!(sandbox.files(), files);
}

#[test]
fn fix_and_upgrade_do_not_pin_a_fresh_clone_below_its_remote_state() {
    let (sandbox, _backend) = written_by_tls_4();
    sandbox.remove(".terraform").remove(LOCK);
    let files = sandbox.write(".tfguard.hcl", POLICY).files();
    sandbox.tfguard("fix");
    assert_eq!(sandbox.files(), files);

    let files = sandbox.remove(".tfguard.hcl").files();
    sandbox.tfguard("upgrade tls --to 3 --yes").passes();
    assert_eq!(sandbox.files(), files);
}

#[test]
fn a_locked_major_is_not_left_while_the_state_cannot_be_read() {
    let (sandbox, backend) = written_by_tls_4();
    cut_off(&sandbox, &backend);
    let files = sandbox.write("site.tf", TLS_3_CODE).files();
    sandbox
        .tfguard("plan")
        .fails()
        .says("did not read the state");
    sandbox.tfguard("fix").prints("did not read the state");

    assert_eq!(sandbox.files(), files);
}

#[test]
fn a_pin_of_the_locked_release_costs_no_request() {
    let (sandbox, backend) = written_by_tls_4();
    sandbox.write("versions.tf", requiring(&[(TLS, "")]));
    backend.stored.lock().unwrap().methods.clear();
    sandbox.tfguard("fix").passes();
    assert!(sandbox.read("versions.tf").contains("~> 4.1"));
    assert_eq!(backend.stored.lock().unwrap().methods, [""; 0]);
}

#[test]
fn a_state_that_a_flag_names_counts() {
    let sandbox = Sandbox::default();
    sandbox.write("main.tf", KEY).init();
    let apply = "apply -auto-approve -state=prod.tfstate";
    sandbox.terraform(apply).passes();
    let files = sandbox.write("site.tf", TLS_3_CODE).files();
    let plan = sandbox.tfguard("plan -state prod.tfstate");
    plan.fails().says(UNREADABLE_BY_3);
    assert_eq!(sandbox.files(), files);
}

#[test]
fn an_encrypted_state_counts() {
    let sandbox = Sandbox::with(Tool::Tofu);
    sandbox.write("encryption.tf", ENCRYPTION);
    sandbox.write("terraform.tfvars", PASSPHRASE);
    sandbox.write("main.tf", KEY).apply();
    let files = sandbox.write("site.tf", TLS_3_CODE).files();
    sandbox.tfguard("plan").fails().says(UNREADABLE_BY_3);
    assert_eq!(sandbox.files(), files);
}
