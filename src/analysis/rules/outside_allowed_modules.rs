use super::{Context, Finding, Rule, module_finding};
use crate::config::{Getter, Tool, Wanted};
use crate::edit::Fix;
use crate::policy::{ModulePattern, Policy, Terms};
use crate::repository::ModuleRequest;
use crate::rewrite::module_call;
use crate::text;
use crate::version::Constraint;

pub static RULE: Rule = Rule {
    name: "outside-allowed-modules",
    summary: "A module call allows a release that the policy does not allow.",
    page: r#"
```hcl
# .tfguard.hcl
module "acme/network/aws" { allow = ">= 5.0, < 6.0" }

# main.tf
module "network" {
  source  = "acme/network/aws"
  version = ">= 5.2"   # allows 6.0.0
}
```

Every release that a call can get must be allowed. This holds in a reusable module too, as no root
module can limit its calls. A git tag counts by its version, and a commit by the tag in a comment
after it, as in `# v5.2.0`. A branch is never within a limit. A call inside a downloaded module
counts by the release that it got.

Narrow `version`. `tfguard fix` does where the downloaded release stays within it, and `--unsafe`
elsewhere. `tfguard upgrade --module` moves a call that is behind.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let project = context.project;
    findings(&project.module_requests(), context.policy, project.tool)
}

pub(super) fn findings(requests: &[ModuleRequest], policy: &Policy, tool: Tool) -> Vec<Finding> {
    let mut findings = Vec::new();
    for request in requests {
        let terms = policy.module(request.source, tool);
        // An archive has no releases.
        if terms.is_denied() || request.source.getter == Getter::Other {
            continue;
        }
        for allow in terms.allowances() {
            let Some(fault) = fault(request, &allow.value) else {
                continue;
            };
            let message = format!("{} {fault}", request.name());
            let finding = module_finding(request, message)
                .about_versions(request.releases())
                .because(terms.reason(allow))
                .with_notes([format!("allowed at {}", allow.origin)]);
            findings.push(with_way_out(finding, request, terms));
        }
    }
    findings
}

fn fault(request: &ModuleRequest, allowed: &Constraint) -> Option<String> {
    let name = request.source.name();
    let outside = format!("outside the allowed \"{allowed}\"");
    let is_beyond_editing = !request.is_own() || request.wanted == Wanted::Unknown;
    if let Some(version) = request.version()
        && (is_beyond_editing || !request.wanted.can_move())
    {
        if allowed.keeps(&version) {
            return None;
        }
        return Some(format!("gets {name} {version}, {outside}"));
    }
    match &request.wanted {
        // The release counts once it is downloaded.
        Wanted::Unknown => None,
        Wanted::Range(wanted) if is_beyond_editing && wanted.overlaps(allowed) => None,
        Wanted::Range(wanted) if !wanted.is_open() => {
            let outsider = wanted.first_outside(allowed)?;
            Some(format!(
                "asks for \"{wanted}\", which allows {name} {outsider}, {outside}"
            ))
        }
        _ => Some(format!(
            "names no version, so it may get a release of {name} {outside}"
        )),
    }
}

fn with_way_out(finding: Finding, request: &ModuleRequest, terms: Terms) -> Finding {
    if !request.is_own() {
        return finding.help("take another release of the module that makes the call");
    }
    let allowed = terms.allowed();
    match (&request.wanted, request.call) {
        (Wanted::Range(wanted), Some(call)) if wanted.overlaps(&allowed) => {
            let narrowed = wanted.narrowed_to(&allowed);
            let summary = format!(
                "narrowed {} to \"{narrowed}\" at {}",
                call.name(),
                call.location()
            );
            let keeps_download = call
                .sound_version()
                .is_some_and(|used| narrowed.allows(&used));
            let fix = module_call::set_version(call.call, &narrowed).map(|edits| Fix {
                is_safe: keeps_download,
                ..Fix::safe(summary, edits)
            });
            finding
                .help(format!("write version = \"{narrowed}\""))
                .fixed_by(fix)
        }
        (Wanted::Commit { tag: None, .. }, _) => {
            finding.help("name the commit's tag in a comment after the source, as in `# v1.2.0`")
        }
        _ => match major_to_catch_up_with(request, &allowed) {
            Some(major) => {
                let label = text::shell_word(&ModulePattern::label_for(request.source));
                finding.help(format!(
                    "run `tfguard upgrade --module {label} --to {major}`"
                ))
            }
            None => finding.help(format!("ask for a release within \"{allowed}\"")),
        },
    }
}

/// The first allowed major, if every release that the call can get is older.
fn major_to_catch_up_with(request: &ModuleRequest, allowed: &Constraint) -> Option<u64> {
    let oldest_allowed = allowed.lowest()?;
    let is_behind = request.wanted.constraint()?.highest()? < oldest_allowed;
    if !is_behind || !request.source.can_be_listed() {
        return None;
    }
    Some(oldest_allowed.major)
}
