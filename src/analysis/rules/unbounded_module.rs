use super::unpinned_module::{note_on_the_lock, release_in_use};
use super::{Context, Finding, Rule, module_finding};
use crate::config::Wanted;
use crate::edit::Fix;
use crate::repository::ModuleRequest;
use crate::rewrite::module_call;
use crate::version::{Constraint, next_breaking};

pub static RULE: Rule = Rule {
    name: "unbounded-module",
    summary: "A registry module's version has no upper bound.",
    page: r#"
```hcl
module "network" {
  source  = "acme/network/aws"
  version = ">= 5.0"
}
```

Terraform's lock file does not cover modules, so each fresh `init` takes the newest major. For a module,
`~> 5` has no upper bound either. A [module lock](lock.md) holds the call only for guarded runs.

Write `~> 5.0`, or add a `<` term. `tfguard fix --unsafe` adds one above the downloaded release, and
with `--resolve` it first downloads what is missing.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let mut requests = context.project.module_requests();
    requests.retain(ModuleRequest::is_at_top);
    let finding_of = |request| finding(context, request);
    requests.iter().filter_map(finding_of).collect()
}

fn finding(context: &Context, request: &ModuleRequest) -> Option<Finding> {
    let Wanted::Range(wanted) = &request.wanted else {
        return None;
    };
    if wanted.is_open() || wanted.is_bounded() {
        return None;
    }
    let call = request.call?;
    let message = format!(
        "{} allows every future major of {}",
        call.name(),
        call.source.name()
    );
    let finding = module_finding(request, message).with_notes(note_on_the_lock(context, request));
    let Some((in_use, why)) = release_in_use(context, &call) else {
        return Some(finding.help("use `~>` with two numbers, or add a `<` term"));
    };

    let bounded = wanted.and(&Constraint::below(&next_breaking(&in_use)));
    let summary = format!(
        "limited {} to \"{bounded}\" at {}",
        call.name(),
        call.location()
    );
    let edits = module_call::set_version(call.call, &bounded)?;
    let fix = Fix::changing_plans(summary, edits).because(&why);
    Some(
        finding
            .help(format!("write \"{bounded}\""))
            .fixed_by(Some(fix)),
    )
}
