use super::failing_now::spare_what_may_be_skipped;
use super::{Context, Finding, Rule};
use crate::config::{Module, ModuleId, Reference, Tree};
use crate::edit::{Edit, Fix};
use crate::hcl::Item;
use crate::text;

pub static RULE: Rule = Rule {
    name: "module-boundary",
    summary: "A reference reaches into a called module, or across to a sibling.",
    page: r#"
```hcl
vpc_id = module.network.aws_vpc.main.id
```

A module shows its caller only its outputs, and sees nothing of its siblings. `check` fails on such a
reference, unless it stands in quotes or may not be evaluated.

The finding names the output to use, or the output and the variable to add. Where a called module
has the output already, `tfguard fix --unsafe` writes it.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let tree = &context.project.tree;
    let own_modules = tree.ids().filter(|&id| !tree[id].is_downloaded);
    let mut findings: Vec<Finding> = own_modules.flat_map(|id| findings(tree, id)).collect();
    spare_what_may_be_skipped(&mut findings);
    findings
}

pub fn findings(tree: &Tree, id: ModuleId) -> Vec<Finding> {
    let references = tree[id].module.module_references().iter();
    references
        .filter_map(|reference| finding(tree, id, reference))
        .collect()
}

pub fn finding(tree: &Tree, id: ModuleId, reference: &Reference) -> Option<Finding> {
    let [kind, call_name, _, ..] = reference.names.as_slice() else {
        return None;
    };
    if kind != "module" {
        return None;
    }
    let finding = if tree[id].module.declares(&format!("module.{call_name}")) {
        reaching_inside(tree, id, call_name, reference)?
    } else {
        reaching_across(tree, id, call_name, reference)?
    };
    Some(finding.failing_now_if(!reference.is_quoted))
}

/// The output that gives what a reference wants of a module.
enum Output {
    /// The reference names it already.
    Named(String),
    Existing(String),
    Missing(String),
}

impl Output {
    fn find(target: &Module, reference: &Reference) -> Option<Self> {
        let names: Vec<&str> = reference.names[2..].iter().map(String::as_str).collect();
        let (_, inner) = reference.split_at(2);
        if target.declares(&format!("output.{}", names[0])) {
            return Some(Self::Named(inner.into()));
        }
        if target.declared_part(&names).is_none() || !target.errors.is_empty() {
            return None;
        }
        let gives_it = |output: &Item| {
            let value = output.get("value").map(|value| value.source());
            value.is_some_and(|value| value == inner || value == format!("\"${{{inner}}}\""))
        };
        if let Some(output) = target.blocks("output").find(gives_it) {
            return Some(Self::Existing(output.label(0).into()));
        }
        // `aws_vpc.main.id` suggests `main_id`.
        let first = names.len().saturating_sub(2).max(1);
        Some(Self::Missing(names[first..].join("_")))
    }

    fn name(&self) -> &str {
        let (Self::Named(name) | Self::Existing(name) | Self::Missing(name)) = self;
        name
    }

    /// The expression that reads it.
    fn value(&self, reference: &Reference) -> String {
        let (call, _) = reference.split_at(2);
        format!("{call}{}", self.name())
    }

    fn step_to_add(&self, target: &Module, reference: &Reference) -> Option<String> {
        let Self::Missing(name) = self else {
            return None;
        };
        let (_, inner) = reference.split_at(2);
        let dir = text::path(target.dir());
        Some(format!(
            "add output \"{name}\" {{ value = {inner} }} to {dir}"
        ))
    }
}

fn reaching_inside(
    tree: &Tree,
    id: ModuleId,
    call_name: &str,
    reference: &Reference,
) -> Option<Finding> {
    let target_id = tree.callee(id, call_name)?;
    let target = &tree[target_id].module;
    let output = Output::find(target, reference)?;
    if target_id == id || matches!(output, Output::Named(_)) {
        return None;
    }
    let location = &reference.location;
    let value = output.value(reference);
    let mut steps = Vec::from_iter(output.step_to_add(target, reference));
    let mut fix = None;
    if steps.is_empty() {
        let edit = Edit::replace(location.clone(), &value);
        fix = Some(Fix::changing_plans(
            format!("wrote {value} at {location}"),
            vec![edit],
        ));
    }
    if reference.is_quoted {
        steps.push(format!("write {value} without quotes"));
    } else {
        steps.push(format!("write {value}"));
    }
    let message = format!(
        "{} reaches inside module.{call_name}, which shows only its outputs",
        reference.text()
    );
    let finding = Finding::new(location.clone(), message);
    Some(finding.help(steps.join(", then ")).fixed_by(fix))
}

fn reaching_across(
    tree: &Tree,
    id: ModuleId,
    call_name: &str,
    reference: &Reference,
) -> Option<Finding> {
    let here = &tree[id];
    let parent = here.parent?;
    let sibling_id = tree.callee(parent, call_name)?;
    if sibling_id == id {
        return None;
    }
    let sibling = &tree[sibling_id].module;
    let output = Output::find(sibling, reference)?;
    let own_name = here.key.rsplit('.').next()?;
    let mut calls = tree[parent].module.calls.iter();
    let own_call = calls.find(|call| call.name == own_name)?;

    let variable = output.name().split(['.', '[']).next()?;
    let dir = text::path(here.module.dir());
    let value = output.value(reference);
    let mut steps = Vec::from_iter(output.step_to_add(sibling, reference));
    steps.push(format!("add variable \"{variable}\" {{}} to {dir}"));
    steps.push(format!(
        "pass {variable} = {value} at {}",
        own_call.location
    ));
    steps.push(format!("write var.{variable} here"));
    let message = format!("{} cannot see its sibling module.{call_name}", here.name());
    Some(Finding::new(reference.location.clone(), message).help(steps.join(", then ")))
}
