//! Holds the built-in recipes against the real schemas on both sides of their major.

use crate::sandbox::projects::requiring;
use crate::sandbox::{REPOSITORY, Sandbox};

/// No build at hand has these: they came after azurerm 3.62.1, or only google-beta has them.
const WITHOUT_A_BUILD: [&str; 6] = [
    "azurerm_container_app_job.",
    "google_dataflow_flex_template_job.",
    "google_firebase_project_location",
    "google_firebase_web_app.",
    "google_gkeonprem_bare_metal_admin_cluster",
    "google_workstations_workstation_config.",
];

/// Gives a major's built-in recipes to `upgrade` as a team's own, which it checks. One that is
/// wrong on purpose shows that it did.
pub(super) fn assert_recipes_fit(name: &str, old: &str, new: &str) {
    let major = new.split('.').next().unwrap();
    let path = format!("{REPOSITORY}/policies/providers/hashicorp/{name}/{major}.hcl");
    let recipes = std::fs::read_to_string(path).unwrap() + "delete \"provider.wrong\" {}\n";
    let policy = format!("provider \"acme/{name}\" {{\nrecipes \"{major}\" {{\n{recipes}}}\n}}\n");
    let source = format!("acme/{name}");
    let sandbox = Sandbox::default();
    sandbox
        .offer(&source, old, (name, old))
        .offer(&source, new, (name, new))
        .write(".tfguard.hcl", policy)
        .write("main.tf", requiring(&[(&source, old)]));
    let upgrade = format!("upgrade {name} --to {major} --diff");
    let run = sandbox.tfguard(&upgrade).passes();
    let mut misfits: Vec<&str> = run.stdout.lines().collect();
    misfits.retain(|line| line.contains("does not fit"));
    misfits.retain(|line| !WITHOUT_A_BUILD.iter().any(|name| line.contains(name)));
    assert!(
        matches!(misfits[..], [only] if only.contains("provider.wrong")),
        "{name} {major}: {misfits:#?}"
    );
}

#[test]
fn the_recipes_for_helm_fit_its_schemas() {
    assert_recipes_fit("helm", "2.17.0", "3.0.2");
}
