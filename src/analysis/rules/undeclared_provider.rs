use super::{Context, Finding, Rule, missing_source};
use crate::analysis::pin::{RootProvider, floor};
use crate::edit::Fix;
use crate::model::{ModuleId, Project, Role};
use crate::rewrite::requirements;
use crate::schema;
use crate::text;

pub static RULE: Rule = Rule {
    name: "undeclared-provider",
    summary: "A reusable module states no version of a provider that it uses.",
    page: r#"
```hcl
variable "name" {}
resource "random_pet" "this" {}   # no required_providers entry with a version
```

Callers cannot tell which releases the module was written for. A reusable module states a floor
with `>=` and leaves the cap to its roots.

`tfguard fix` writes the floor where the policy, a caller or the catalog tells one, and
`tfguard fix --resolve` asks Terraform for the rest.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let module = context.project.module();
    let is_undeclared = |provider: &&RootProvider| {
        let means_another =
            |caller: &&Project| missing_source::reports(&caller.tree, module, provider.address);
        !provider.requirement.is_pinned()
            && provider.requirement.first().module == ModuleId::TOP
            && schema::archived(provider.address).is_none()
            && schema::moved_to(provider.address).is_none()
            && !provider.terms().is_denied()
            && !context.callers.iter().any(means_another)
    };
    let finding = |provider: &RootProvider| {
        let (address, location) = (provider.address, provider.requirement.first().item);
        let floor = floor(provider, context.callers);
        let fix = floor.as_ref().and_then(|floor| {
            let edits = requirements::constrain(module, address, &address.name, floor)?;
            let file = text::path(&edits[0].location.file.path);
            Some(Fix::safe(
                format!("declared {address} as \"{floor}\" in {file}"),
                edits,
            ))
        });
        let floor = floor.map_or("a `>=` version".into(), |floor| format!("\"{floor}\""));
        let finding = Finding::new(
            location.clone(),
            format!("this module states no version of {address}"),
        );
        finding
            .about(address)
            .help(format!("give it {floor} in required_providers"))
            .fixed_by(fix)
    };
    context
        .providers()
        .filter(|_| context.role == Role::Reusable)
        .filter(is_undeclared)
        .map(finding)
        .collect()
}
