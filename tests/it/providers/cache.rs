//! What trials leave in the user's cache, and what `check` and the next `heal` make of it.

use std::path::PathBuf;

use crate::sandbox::Sandbox;
use crate::sandbox::projects::{TLS_3_CODE, requiring};

const TLS: &str = "registry.example.test/acme/tls";

fn cached_schemas(sandbox: &Sandbox) -> Vec<PathBuf> {
    let folder = sandbox.root.join("home/.cache/tfguard/schemas-2").join(TLS);
    let entries = folder.read_dir().unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_trial_is_explained_and_spares_later_runs_the_work() {
    let sandbox = Sandbox::default();
    let registry = sandbox.start_registry();
    registry
        .publish_provider("acme/tls", "3.1.0", ("tls", "3.1.0"))
        .publish_provider("acme/tls", "4.1.0", ("tls", "4.1.0"));
    let policy = "rule \"incompatible-major\" {\n  level = \"error\"\n}\n";
    sandbox.write(".tfguard.hcl", policy);
    for root in ["a", "b"] {
        sandbox
            .write(
                &format!("{root}/versions.tf"),
                requiring(&[(TLS, "~> 4.0")]),
            )
            .write(&format!("{root}/main.tf"), TLS_3_CODE);
        sandbox.terraform(&format!("-chdir={root} init")).passes();
    }
    let clash = "`tls_cert_request.key_algorithm`, which tls 4 made read-only";
    sandbox.tfguard("check b").passes().never_prints(clash);

    sandbox.tfguard("-chdir=a heal --yes").passes().says(clash);
    // The verdict stays that of a machine with an empty cache, whatever level the policy sets.
    sandbox.tfguard("check b").passes().prints(clash);
    let files = sandbox.files();
    sandbox.tfguard("fix b").passes();
    assert_eq!(sandbox.files(), files);

    for path in cached_schemas(&sandbox) {
        std::fs::write(path, "damaged").unwrap();
    }
    sandbox.tfguard("check b").passes().never_prints(clash);
    registry.take_downloads();
    sandbox.tfguard("-chdir=b heal --yes").passes().says(clash);
    assert_eq!(registry.take_downloads(), Vec::<String>::new());
}
