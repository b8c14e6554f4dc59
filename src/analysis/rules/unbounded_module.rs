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

The lock file does not cover modules, so each fresh `init` takes the newest major. For a module,
`~> 5` has no upper bound either.

Write `~> 5.0`, or add a `<` term. `tfguard fix --unsafe` adds one above the downloaded release, and
with `--resolve` it first downloads what is missing.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let mut requests = context.project.module_requests();
    requests.retain(ModuleRequest::is_at_top);
    requests.iter().filter_map(finding).collect()
}

fn finding(request: &ModuleRequest) -> Option<Finding> {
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
    let finding = module_finding(request, message);
    let Some(downloaded) = call.sound_version() else {
        return Some(finding.help("use `~>` with two numbers, or add a `<` term"));
    };

    let bounded = wanted.and(&Constraint::below(&next_breaking(&downloaded)));
    let summary = format!(
        "limited {} to \"{bounded}\" at {}",
        call.name(),
        call.location()
    );
    let why = format!("{} {downloaded} is downloaded", call.source.name());
    let edits = module_call::set_version(call.call, &bounded)?;
    let fix = Fix::changing_plans(summary, edits).because(&why);
    Some(
        finding
            .help(format!("write \"{bounded}\""))
            .fixed_by(Some(fix)),
    )
}
