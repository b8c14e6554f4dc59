//! No source is asked twice, and a bad release is passed over.

use super::call;
use crate::sandbox::Sandbox;
use crate::sandbox::projects::{PET, requiring};
use crate::sandbox::registry::{HOST, Registry};

fn random() -> String {
    format!("{HOST}/acme/random")
}

/// Roots on random 3.6.3 that call one module, as a fresh checkout has them.
fn roots(sandbox: &Sandbox, names: &[&str]) -> Registry {
    let registry = sandbox.start_registry();
    registry.publish_provider("acme/random", "3.6.3", ("random", "3.6.3"));
    registry.publish_module("acme/note/any", "1.0.0", &[("main.tf", "# The first.\n")]);
    let code = requiring(&[(&random(), "~> 3.6")]) + PET + &call("note", "1.0.0");
    sandbox.write("main.tf", &code).init();
    let lock_file = sandbox.read(".terraform.lock.hcl");
    sandbox
        .remove("main.tf")
        .remove(".terraform")
        .remove(".terraform.lock.hcl");
    for name in names {
        sandbox.write(&format!("{name}/main.tf"), &code);
        sandbox.write(&format!("{name}/.terraform.lock.hcl"), &lock_file);
    }
    registry.publish_provider("acme/random", "3.7.2", ("random", "3.7.2"));
    registry.publish_module("acme/note/any", "1.1.0", &[("main.tf", "# The second.\n")]);
    registry.take_requests();
    registry
}

#[test]
fn each_release_is_downloaded_once_for_all_roots_and_a_provider_once_for_all_runs() {
    let sandbox = Sandbox::default();
    let registry = roots(&sandbox, &["a", "b", "c", "d", "e"]);
    sandbox
        .tfguard("upgrade --all --diff")
        .passes()
        .prints("5 would move");
    let mut downloads = registry.take_downloads();
    let count = downloads.len();
    downloads.sort();
    downloads.dedup();
    assert_eq!(downloads.len(), count, "{downloads:?}");
    assert!(
        downloads.iter().any(|it| it.contains("3.7.2")),
        "{downloads:?}"
    );

    sandbox.tfguard("upgrade random").passes();
    let downloads = registry.take_downloads();
    assert!(
        downloads.iter().all(|it| !it.contains("random")),
        "{downloads:?}"
    );
    sandbox
        .terraform("-chdir=e init -lockfile=readonly")
        .passes()
        .prints("v3.7.2");
}

#[test]
fn the_requests_do_not_grow_with_the_roots() {
    let requests_for = |names: &[&str]| {
        let sandbox = Sandbox::default();
        let registry = roots(&sandbox, names);
        sandbox.tfguard("upgrade --all").passes();
        registry.take_requests().len()
    };
    assert_eq!(requests_for(&["a"]), requests_for(&["a", "b", "c", "d"]));
}

#[test]
fn a_release_that_cannot_be_had_is_named_and_passed_over() {
    let sandbox = Sandbox::default();
    let registry = roots(&sandbox, &["a", "b"]);
    registry.list_without_files("acme/random", "3.8.0");
    registry.list_module_without_files("acme/note/any", "1.2.0");
    sandbox
        .tfguard("upgrade random --to 3 a")
        .passes()
        .prints("random 3.8.0: cannot install it");
    assert_eq!(sandbox.locked_in("a", "acme/random").unwrap(), "3.7.2");
    sandbox
        .tfguard("upgrade --module acme/note/any b")
        .passes()
        .prints("any 1.2.0: cannot install it");
    assert!(sandbox.read("b/main.tf").contains(&call("note", "1.1.0")));
}

#[test]
fn a_source_that_refuses_is_quoted_and_asked_once() {
    let sandbox = Sandbox::default();
    let registry = roots(&sandbox, &["a", "b"]);
    registry.fail_with(401);
    sandbox
        .tfguard("upgrade random")
        .exits(1)
        .prints("credentials")
        .never_prints("no release");
    let requests = registry.take_requests();
    assert_eq!(
        requests.iter().filter(|it| it.contains("random")).count(),
        1,
        "{requests:?}"
    );
}
