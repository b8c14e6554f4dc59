use std::collections::HashSet;

use super::{Context, Finding, Rule, missing_output, unit_inputs};
use crate::config::{Call, Module, ModuleId, Tree, Wanted};
use crate::hcl::Item;
use crate::text;

pub static RULE: Rule = Rule {
    name: "broken-call",
    summary: "A call does not fit the variables or outputs of its module.",
    page: r#"
```hcl
module "queue" {
  source = "../../modules/queue"
  size   = 3   # the module has renamed this variable to capacity
}
```

The rule finds an argument that the module lacks, a required variable that the call leaves out, and
a reference to an output that is gone. It reads local modules, and remote ones that are downloaded.
Given a module's changed files, `check` runs it on every caller.

Terragrunt ignores an input that the module lacks, and a unit's variables may also come from the
environment. So a required variable that a unit lacks is a warning, unless the unit's own `inputs` hold
a name that the module lacks too, as after a rename. Nothing is said of a secret, of a variable that a
pipeline sets, or if the unit has other ways to set variables. A `dependency` output that the other unit's code lacks is a warning.

Change the call, or give the module its variable or output back.
"#,
    check,
};

/// These belong to Terraform, and reach no variable.
const META_ARGUMENTS: [&str; 8] = [
    "count",
    "depends_on",
    "for_each",
    "ignore_nested_deprecations",
    "lifecycle",
    "providers",
    "source",
    "version",
];

fn check(context: &Context) -> Vec<Finding> {
    let tree = &context.project.tree;
    let mut findings = Vec::new();
    // A module that is checked by itself answers for its calls, but only a root has their downloads.
    let is_left_to_this = |id: ModuleId| {
        let mut calls = tree[id].module.calls.iter();
        id == ModuleId::TOP
            || !context.surroundings.modules_checked_apart.contains(&id)
            || calls.any(|call| call.source.remote().is_some())
    };
    for id in tree
        .ids()
        .filter(|&id| !tree[id].is_downloaded && is_left_to_this(id))
    {
        for call in &tree[id].module.calls {
            if let Some(callee) = known_callee(tree, id, call) {
                findings.extend(argument_findings(&tree[id].module, call, callee));
            }
        }
        findings.extend(missing_output::findings(tree, id));
    }
    findings.extend(unit_inputs::findings(context));
    findings
}

/// The called module, if all of its code was read.
pub(super) fn known_callee<'a>(
    tree: &'a Tree,
    caller: ModuleId,
    call: &Call,
) -> Option<&'a Module> {
    let id = tree.callee(caller, &call.name)?;
    let callee = &*tree[id].module;
    let is_whole = callee.errors.is_empty() && !callee.files.is_empty();
    // A unit's top module has files that its source, when called, has not.
    if !is_whole || call.is_computed() || id == ModuleId::TOP {
        return None;
    }
    Some(callee)
}

/// The variables without a default. An override file may give one.
pub(super) fn required_variables(module: &Module) -> Vec<Item<'_>> {
    let has_default = |variable: &Item| variable.items().any(|item| item.is("default"));
    let mut variables: Vec<Item> = module
        .blocks("variable")
        .filter(|it| !has_default(it))
        .collect();
    variables.retain(|variable| {
        !module.is_an_override(*variable)
            && !module
                .merged_items(*variable)
                .iter()
                .any(|item| item.is("default"))
    });
    variables
}

/// How a message names a called module, and what else may cure it.
pub(super) fn describe(call: &Call, callee: &Module) -> (String, Option<String>) {
    let Some(source) = call.source.remote() else {
        return (text::folder(callee.dir()), None);
    };
    let may_be_behind = Wanted::from_call(call).can_move();
    let note = "this goes by the downloaded copy; `terraform init -upgrade` may fetch a newer one";
    (source.name(), may_be_behind.then(|| note.into()))
}

fn argument_findings(caller: &Module, call: &Call, callee: &Module) -> Vec<Finding> {
    let mut arguments = Vec::new();
    for item in caller.merged_items(call.item()) {
        if item.is("_") {
            // It escapes variables that are named like meta-arguments.
            arguments.extend(item.items());
        } else if !META_ARGUMENTS.iter().any(|name| item.is(name)) {
            arguments.push(item);
        }
    }
    let mut missing: Vec<_> = required_variables(callee)
        .iter()
        .map(|it| it.label(0))
        .collect();
    // Terraform wants a required argument in the block itself, whatever an override file adds.
    let escaped = call.item().items().blocks("_").flat_map(Item::items);
    let in_base: HashSet<_> = call.item().items().chain(escaped).map(Item::name).collect();
    missing.retain(|name| !in_base.contains(name));
    arguments.retain(|argument| !callee.declares(&format!("var.{}", argument.name())));
    if missing.is_empty() && arguments.is_empty() {
        return Vec::new();
    }

    let (module, note) = describe(call, callee);
    let mut unset: Vec<_> = callee.blocks("variable").map(|it| it.label(0)).collect();
    unset.retain(|name| !in_base.contains(name));
    let mut findings = Vec::new();
    for argument in arguments {
        let name = argument.name();
        let help = match text::misspelling_of(&name, unset.iter().map(|it| &**it)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "delete the argument, or give it the variable's new name".into(),
        };
        let message = format!(
            "module.{} sets `{name}`, but {module} has no such variable",
            call.name
        );
        findings.push(Finding::new(argument.head(), message).help(help));
    }
    if !missing.is_empty() {
        let names = text::list(missing.iter().map(|name| format!("`{name}`")));
        let message = format!(
            "module.{} does not set {names}, which {module} requires",
            call.name
        );
        findings.push(Finding::new(call.location.clone(), message).help("add it to the call"));
    }
    let complete = |finding: Finding| finding.with_notes(note.clone()).failing_now_if(true);
    findings.into_iter().map(complete).collect()
}
