use super::{Context, Finding, Rule};
use crate::edit::{Edit, Fix};
use crate::hcl::Item;
use crate::model::{Module, ModuleId, Reference, Tree};
use crate::text;

pub static RULE: Rule = Rule {
    name: "module-boundary",
    summary: "A reference reaches into a called module, or across to a sibling.",
    page: r#"
```hcl
vpc_id = module.network.aws_vpc.main.id
```

A module shows its caller only its outputs, and sees nothing of its siblings.

The finding names the output to use, or the output and the variable to add. Where a called module
has the output already, `tfguard fix --unsafe` writes it.
"#,
    check,
};

fn check(Context { project, .. }: &Context) -> Vec<Finding> {
    let tree = &project.tree;
    tree.ids()
        .filter(|&node| !tree[node].is_downloaded)
        .flat_map(|node| findings(tree, node))
        .collect()
}

pub fn findings(tree: &Tree, node: ModuleId) -> Vec<Finding> {
    tree[node]
        .module
        .module_references()
        .iter()
        .filter_map(|reference| finding(tree, node, reference))
        .collect()
}

/// The output that gives what a reference wants of a module.
enum Way {
    Named,
    Existing(String),
    ToAdd(String),
}

fn way(target: &Module, reference: &Reference) -> Option<Way> {
    let names: Vec<&str> = reference.names[2..].iter().map(String::as_str).collect();
    if target.declares(&format!("output.{}", names[0])) {
        return Some(Way::Named);
    }
    target
        .declared_part(&names)
        .filter(|_| target.errors.is_empty())?;
    let inner = reference.split_at(2).1;
    let gives_it = |output: &Item| {
        let value = output
            .get("value")
            .map(|value| value.source())
            .unwrap_or_default();
        value == inner || value == format!("\"${{{inner}}}\"")
    };
    let existing = target
        .blocks("output")
        .find(gives_it)
        .map(|output| Way::Existing(output.label(0).into()));
    Some(
        existing
            .unwrap_or_else(|| Way::ToAdd(names[names.len().saturating_sub(2).max(1)..].join("_"))),
    )
}

pub fn finding(tree: &Tree, node: ModuleId, reference: &Reference) -> Option<Finding> {
    let (here, call) = (
        &tree[node],
        reference
            .names
            .get(1)
            .filter(|_| reference.names.len() > 2 && reference.names[0] == "module")?,
    );
    let is_own = here.module.declares(&format!("module.{call}"));
    let target = &tree[tree.callee(if is_own { node } else { here.parent? }, call)?];
    let (module, inner) = reference.split_at(2);
    let mut steps = Vec::new();
    let output = match way(&target.module, reference).filter(|_| target.key != here.key)? {
        Way::Named if is_own => return None,
        Way::Named => inner.into(),
        Way::Existing(output) => output,
        Way::ToAdd(output) => {
            steps.push(format!(
                "add output \"{output}\" {{ value = {inner} }} to {}",
                text::path(target.module.dir())
            ));
            output
        }
    };
    let (location, value) = (reference.location.clone(), format!("{module}{output}"));
    if is_own {
        let fix = Fix::changing_plans(
            format!("wrote {value} at {location}"),
            vec![Edit::replace(location.clone(), &value)],
        );
        let fix = steps.is_empty().then_some(fix);
        steps.push(format!(
            "write {value}{}",
            if reference.is_quoted {
                " without quotes"
            } else {
                ""
            }
        ));
        let message = format!(
            "{} reaches inside module.{call}, which shows only its outputs",
            reference.text()
        );
        return Some(
            Finding::new(location, message)
                .help(steps.join(", then "))
                .fixed_by(fix),
        );
    }
    let variable = output.split(['.', '[']).next().unwrap_or_default();
    let own_call = tree[here.parent?]
        .module
        .calls
        .iter()
        .find(|call| here.key.rsplit('.').next() == Some(&call.name))?;
    steps.push(format!(
        "add variable \"{variable}\" {{}} to {}",
        text::path(here.module.dir())
    ));
    steps.push(format!(
        "pass {variable} = {value} at {}",
        own_call.location
    ));
    steps.push(format!("write var.{variable} here"));
    let message = format!("{} cannot see its sibling module.{call}", here.name());
    Some(Finding::new(location, message).help(steps.join(", then ")))
}
