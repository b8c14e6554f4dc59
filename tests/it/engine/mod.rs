//! What every move gets from the engine: companions, the search, and one download for each release.

mod companions;
mod downloads;
mod progress;
mod weekly;

use crate::sandbox::projects::requiring;
use crate::sandbox::registry::HOST;

/// A formatted call of a module of the sandbox's registry.
fn call(name: &str, version: &str) -> String {
    format!(
        "module \"{name}\" {{\n  source  = \"{HOST}/acme/{name}/any\"\n  version = \"{version}\"\n}}\n"
    )
}

/// A module that has one private key, and asks this of tls.
fn module_needing_tls(constraint: &str) -> String {
    requiring(&[("hashicorp/tls", constraint)])
        + "resource \"tls_private_key\" \"this\" {\n  algorithm = \"ECDSA\"\n}\n"
}
