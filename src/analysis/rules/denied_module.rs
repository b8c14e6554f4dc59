use super::{Context, Finding, Rule, module_finding};
use crate::config::Tool;
use crate::policy::Policy;
use crate::repository::ModuleRequest;

pub static RULE: Rule = Rule {
    name: "denied-module",
    summary: "The policy denies the source of a module.",
    page: r#"
```hcl
# .tfguard.hcl
module "github.com/oldcorp/*" {
  deny   = true
  reason = "Nobody maintains these."
}
```

The rule covers every call in the tree, those in downloaded modules included, and the sources of
Terragrunt units and stacks. It knows a repository under any scheme, user or port.

Call another module, or ask the policy's owners for a waiver.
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
        let Some(deny) = terms.denial() else {
            continue;
        };
        let message = format!(
            "{} comes from {}, which the policy denies",
            request.name(),
            request.source.name()
        );
        // What is wrong is the source, and not the version.
        let mut at_source = request.clone();
        if let Some(call) = request.call {
            at_source.location = &call.call.source_location;
        }
        let finding = module_finding(&at_source, message)
            .about_versions(request.releases())
            .because(terms.reason(deny));
        findings.push(finding.with_notes([format!("denied at {}", deny.origin)]));
    }
    findings
}
