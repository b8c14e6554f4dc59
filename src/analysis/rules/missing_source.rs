use super::{Context, Finding, Rule};
use crate::edit::Fix;
use crate::hcl::Location;
use crate::model::{Module, ModuleId, ProviderAddress, RequiredProvider, Tree};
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

struct Suspect<'a> {
    node: ModuleId,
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

fn suspects(tree: &Tree) -> impl Iterator<Item = Suspect<'_>> {
    let is_renamed = |address: &ProviderAddress| {
        tree.requirements.iter().any(|(other, requirement)| {
            other != address
                && requirement
                    .entries
                    .iter()
                    .any(|entry| entry.local_name == address.name)
        })
    };
    tree.requirements
        .iter()
        .filter(move |(address, _)| is_renamed(address))
        .flat_map(move |(implied, requirement)| {
            requirement
                .locations()
                .into_iter()
                .filter_map(move |(node, location)| {
                    let meant = tree.lineage(node).skip(1).find_map(|above| {
                        above
                            .module
                            .entry(&implied.name)
                            .filter(|entry| entry.source.is_some())
                    })?;
                    (meant.address != *implied && has_no_source(&tree[node].module, implied))
                        .then_some(Suspect {
                            node,
                            location,
                            implied,
                            meant,
                        })
                })
        })
}

/// Whether this rule reports a module's provider in a tree, which other rules then leave to it.
pub fn reports(tree: &Tree, module: &Module, address: &ProviderAddress) -> bool {
    suspects(tree).any(|suspect| {
        suspect.implied == address && tree[suspect.node].module.dir() == module.dir()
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

fn check(Context { project, .. }: &Context) -> Vec<Finding> {
    let finding = |Suspect {
                       node,
                       location,
                       implied,
                       meant,
                   }: Suspect| {
        let called = &project.tree[node];
        let message = format!(
            "{} gets {implied}, but its caller means {} ({})",
            called.name(),
            meant.address,
            meant.location
        );
        let help = format!(
            "add {} = {{ source = \"{}\" }} to that module's required_providers",
            implied.name, meant.address
        );
        let fix =
            sourcing(&called.module, implied, &meant.address).filter(|_| !called.is_downloaded);
        Finding::new(project.tree.editable(node, location), message)
            .about(implied)
            .help(help)
            .fixed_by(fix)
    };
    suspects(&project.tree).map(finding).collect()
}
