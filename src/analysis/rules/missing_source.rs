use super::{Context, Finding, Rule};
use crate::config::{Module, ModuleId, ProviderAddress, RequiredProvider, Tree};
use crate::edit::Fix;
use crate::hcl::Location;
use crate::rewrite::requirements;
use crate::text;

pub static RULE: Rule = Rule {
    name: "missing-source",
    summary: "A called module gets hashicorp/NAME where its caller means another provider.",
    page: r#"
```hcl
# main.tf
github = { source = "integrations/github" }

# modules/repo/main.tf, with no required_providers
resource "github_repository" "this" {}
```

A `source` is not inherited. The called module gets `hashicorp/github`, which is another provider
or none at all.

Add an entry with the caller's `source` to the called module. `tfguard fix --unsafe` does. If the
state holds resources of the implied provider, `terraform state replace-provider` moves them.
"#,
    check,
};

/// A module that gets the implied provider of a name to which its caller gives a source.
struct Suspect<'a> {
    module: ModuleId,
    location: &'a Location,
    implied: &'a ProviderAddress,
    meant: &'a RequiredProvider,
}

pub fn has_no_source(module: &Module, address: &ProviderAddress) -> bool {
    module.address_of(&address.name) == *address
        && module
            .entry_for(address)
            .is_none_or(|entry| entry.source.is_none())
}

fn suspects(tree: &Tree) -> Vec<Suspect<'_>> {
    let mut suspects = Vec::new();
    for (implied, requirement) in &tree.requirements {
        if !is_name_of_another(tree, implied) {
            continue;
        }
        for (module, location) in requirement.locations() {
            if let Some(meant) = callers_entry(tree, module, &implied.name)
                && meant.address != *implied
                && has_no_source(&tree[module].module, implied)
            {
                suspects.push(Suspect {
                    module,
                    location,
                    implied,
                    meant,
                });
            }
        }
    }
    suspects
}

/// Whether some module gives this provider's name to another provider.
fn is_name_of_another(tree: &Tree, address: &ProviderAddress) -> bool {
    let others = tree
        .requirements
        .iter()
        .filter(|(other, _)| *other != address);
    let mut entries = others.flat_map(|(_, requirement)| &requirement.entries);
    entries.any(|entry| entry.local_name == address.name)
}

/// The nearest entry above a module that gives a local name a source.
fn callers_entry<'a>(
    tree: &'a Tree,
    module: ModuleId,
    local_name: &str,
) -> Option<&'a RequiredProvider> {
    let callers = tree.lineage(module).skip(1);
    let mut entries = callers.filter_map(|caller| caller.module.entry(local_name));
    entries.find(|entry| entry.source.is_some())
}

/// Whether this rule reports a module's provider in a tree, which other rules then leave to it.
pub fn reports(tree: &Tree, module: &Module, address: &ProviderAddress) -> bool {
    suspects(tree).iter().any(|suspect| {
        suspect.implied == address && tree[suspect.module].module.dir() == module.dir()
    })
}

/// Makes the implied provider's local name mean another one.
pub fn sourcing(
    module: &Module,
    implied: &ProviderAddress,
    meant: &ProviderAddress,
) -> Option<Fix> {
    let local_name = module
        .entry_for(implied)
        .map_or(&implied.name, |entry| &entry.local_name);
    let edits = requirements::set_source(module, local_name, meant)?;
    let summary = format!(
        "set the source of {local_name} to {meant} in {}",
        text::path(&edits[0].location.file.path)
    );
    Some(Fix::changing_plans(summary, edits))
}

fn check(context: &Context) -> Vec<Finding> {
    let tree = &context.project.tree;
    let suspects = suspects(tree);
    suspects
        .iter()
        .map(|suspect| finding(tree, suspect))
        .collect()
}

fn finding(tree: &Tree, suspect: &Suspect) -> Finding {
    let called = &tree[suspect.module];
    let implied = suspect.implied;
    let meant = &suspect.meant.address;
    let message = format!(
        "{} gets {implied}, but its caller means {meant} ({})",
        called.name(),
        suspect.meant.location
    );
    let help = format!(
        "add {} = {{ source = \"{meant}\" }} to that module's required_providers",
        implied.name
    );
    let location = tree.editable(suspect.module, suspect.location);
    let finding = Finding::new(location, message).about(implied).help(help);
    if called.is_downloaded {
        return finding;
    }
    finding.fixed_by(sourcing(&called.module, implied, meant))
}
