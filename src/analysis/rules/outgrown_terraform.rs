use super::core_facts::CoreFacts;
use super::failing_now::spare_what_may_be_skipped;
use super::{Context, Finding, Rule};
use crate::config::core_releases::{FeatureUse, short_name};
use crate::config::{ModuleId, is_configuration};
use crate::edit::Fix;
use crate::hcl::File;
use crate::rewrite::core_version::with_floor;
use crate::version::{Constraint, Version};

pub static RULE: Rule = Rule {
    name: "outgrown-terraform",
    summary: "Code needs a newer Terraform than its required_version promises.",
    page: r#"
```hcl
terraform { required_version = ">= 1.0" }

moved {   # came in Terraform 1.1
  from = aws_instance.a
  to   = aws_instance.b
}
```

Whoever runs an older release gets an error that names no version. The rule knows which release of
Terraform and of OpenTofu brought each block, argument and function. It is an error if no release
that the constraints and the version manager's file allow has the feature.

`tfguard fix` raises `required_version` to the lowest release that runs the code. It takes `--unsafe`
if older releases fail only for some values.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let core = context.core();
    if core.demands.is_empty() && core.version_files.is_empty() {
        return Vec::new();
    }
    let mut findings = Vec::from_iter(beyond_every_release(context, core));
    if findings.iter().all(|finding| !finding.fails_now) {
        findings.extend(false_promise(context, core));
    }
    findings
}

/// Whether Terraform reads it whatever the values are.
fn is_always_read(used: &FeatureUse) -> bool {
    if !used.fails_only_if_evaluated() {
        return true;
    }
    let mut probe = [Finding::new(used.location.clone(), "").failing_now_if(true)];
    spare_what_may_be_skipped(&mut probe);
    probe[0].fails_now
}

/// The uses in the called modules that pass a test, each with its module.
fn uses_below(
    context: &Context,
    is_wanted: impl Fn(ModuleId) -> bool,
) -> Vec<(ModuleId, FeatureUse)> {
    let tree = &context.project.tree;
    let mut uses: Vec<_> = context
        .core()
        .uses
        .iter()
        .map(|it| (ModuleId::TOP, it.clone()))
        .collect();
    for id in tree
        .ids()
        .skip(1)
        .filter(|&id| is_wanted(id) && !tree.is_for_tests(id))
    {
        let own = tree[id].module.feature_uses().iter().cloned();
        uses.extend(own.filter(|it| !it.is_in_own_backend()).map(|it| (id, it)));
    }
    uses
}

/// The newest feature that no release which may run the project has yet.
fn beyond_every_release(context: &Context, core: &CoreFacts) -> Option<Finding> {
    if !core
        .runners
        .iter()
        .all(|(_, releases)| releases.is_bounded())
    {
        return None;
    }
    let (_, releases) = core.runners.first()?;
    let is_ahead = |used: &FeatureUse| {
        let since = used.feature.since(core.tool);
        since.is_some_and(|since| !releases.overlaps(&Constraint::at_least(since)))
    };
    let mut uses = uses_below(context, |_| true);
    uses.retain(|(_, used)| core.none_has(used) && is_ahead(used) && is_always_read(used));
    let (module, used) = uses
        .iter()
        .rev()
        .max_by_key(|(_, it)| it.feature.since(core.tool))?;
    let since = used.feature.since(core.tool)?;
    let tree = &context.project.tree;
    let subject = match *module {
        ModuleId::TOP => "this".into(),
        module => format!("{} ({})", tree[module].name(), used.location),
    };
    let message = format!(
        "{subject} uses {}, which needs {} {}, but {}",
        used.feature,
        core.tool.product(),
        short_name(since),
        core.what_excludes(&Constraint::at_least(since))
    );
    let location = match *module {
        ModuleId::TOP => used.location.clone(),
        module => tree.seen_from_top(module, &used.location),
    };
    let help = format!(
        "run `tfguard upgrade {} --to VERSION` with {} or later, or do without it",
        core.tool.product().to_lowercase(),
        short_name(since)
    );
    Some(
        Finding::new(location, message)
            .help(help)
            .failing_now_if(true),
    )
}

fn false_promise(context: &Context, core: &CoreFacts) -> Option<Finding> {
    let tree = &context.project.tree;
    let written = tree.core_constraints(core.tool);
    let own = written.iter().find(|it| it.module == ModuleId::TOP)?;
    let wanted = core.wanted();
    let lowest = wanted.lowest()?.max(core.tool.first_release());
    // A module that makes a promise of its own answers for it, and a download differs by machine.
    let relies_on_top =
        |id: ModuleId| !tree[id].is_downloaded && core.demands.iter().all(|it| it.module != id);
    let mut uses = uses_below(context, relies_on_top);
    // A unit's source makes no promise about the backend and the code that Terragrunt adds to it.
    let dir = own.location.file.path.parent();
    let is_added = |id: ModuleId, file: &File| {
        let is_code = file.path.file_name().is_some_and(is_configuration);
        id == ModuleId::TOP
            && (!is_code || file.generated_at.is_some() || file.path.parent() != dir)
    };
    if own.location.file.generated_at.is_none() {
        uses.retain(|(id, used)| !is_added(*id, &used.location.file));
    }
    let mut newer: Vec<(&Version, &FeatureUse)> = uses
        .iter()
        .filter_map(|(_, used)| Some((used.feature.since(core.tool)?, used)))
        .filter(|(since, _)| **since > lowest)
        .collect();
    newer.sort_by_key(|(since, _)| std::cmp::Reverse(*since));
    let &(needed, used) = newer.first()?;

    let product = core.tool.product();
    let floor = short_name(needed);
    let message = format!(
        "\"{}\" allows {product} {}, but {} uses {}, which needs {floor}",
        own.constraint,
        short_name(&lowest),
        used.location,
        used.feature
    );
    let finding = Finding::new(own.location.clone(), message);
    if !wanted.allows(needed) {
        return Some(finding.help(format!("ask for {product} {floor} or later")));
    }
    let edit = with_floor(own, needed);
    let help = format!("write {}", edit.text);
    let summary = format!("raised the lowest {product} to {floor} at {}", own.location);
    let mut newest = newer.iter().take_while(|(since, _)| *since == needed);
    let other_tool_runs_earlier = |used: &FeatureUse| {
        let since = used.feature.since(core.tool.other());
        since.is_some_and(|since| since < needed)
    };
    let is_sure = newest.any(|(_, used)| is_always_read(used) && !other_tool_runs_earlier(used));
    let fix = if is_sure {
        Fix::safe(summary, vec![edit])
    } else {
        Fix::changing_plans(summary, vec![edit])
    };
    Some(finding.help(help).fixed_by(Some(fix)))
}
