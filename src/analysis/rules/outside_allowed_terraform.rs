use super::{Context, Finding, Rule};
use crate::config::{ModuleId, WrittenConstraint};
use crate::edit::{Edit, Fix};
use crate::hcl::Location;
use crate::policy::{Policy, Setting, Terms};
use crate::repository::Project;
use crate::text;
use crate::version::{Constraint, Version};

pub static RULE: Rule = Rule {
    name: "outside-allowed-terraform",
    summary: "The binary that runs, or one that required_version allows, is outside the policy.",
    page: r#"
```hcl
# .tfguard.hcl
terraform { allow = ">= 1.9, < 2.0" }   # `opentofu` is its twin

# versions.tf
terraform { required_version = "~> 1.5.0" }
```

A guarded run and `heal` ask the binary for its version, and go by that alone. `check` runs no
binary, so it reads `required_version`. Every version that a root module allows must be allowed. A
reusable module fails only if none of its versions is. A missing `required_version` is left to
`unpinned-terraform`.

Run an allowed version, and narrow `required_version`. `tfguard fix --unsafe` narrows it.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    // Without a binary the tool is a guess, and nobody runs the one that is denied.
    let mut tool = context.project.tool;
    if context.policy.core(tool).is_denied() {
        tool = tool.other();
    }
    let terms = context.policy.core(tool);
    if !terms.is_limited() {
        return Vec::new();
    }
    let constraints = context.project.tree.core_constraints(tool);
    let Some(own) = constraints
        .iter()
        .find(|written| written.module == ModuleId::TOP)
    else {
        return Vec::new();
    };
    let wanted = Constraint::all_of(constraints.iter().map(|written| &written.constraint));

    let mut findings = Vec::new();
    for allow in terms.allowances() {
        let allowed = &allow.value;
        // A reusable module leaves the choice to its root modules.
        if !context.is_known_root() && wanted.overlaps(allowed) {
            continue;
        }
        let Some(outsider) = wanted.first_outside(allowed) else {
            continue;
        };
        let message = format!(
            "\"{wanted}\" allows {} {outsider}, outside the allowed \"{allowed}\"",
            tool.product()
        );
        let finding = outside(own.location.clone(), message, terms, allow);
        let mut finding = finding.about_versions(Some(wanted.clone()));
        if wanted.overlaps(&terms.allowed()) {
            finding = with_narrower_constraint(finding, own, terms);
        }
        findings.push(finding);
    }
    findings
}

fn outside(
    location: Location,
    message: String,
    terms: Terms,
    allow: &Setting<Constraint>,
) -> Finding {
    Finding::new(location, message)
        .because(terms.reason(allow))
        .with_notes([format!("allowed at {}", allow.origin)])
}

fn with_narrower_constraint(finding: Finding, own: &WrittenConstraint, terms: Terms) -> Finding {
    let narrowed = own.constraint.narrowed_to(&terms.allowed());
    let written = text::hcl_string(&narrowed.to_string());
    let summary = format!("narrowed required_version to {written} at {}", own.location);
    let edit = Edit::replace(own.location.clone(), &written);
    finding
        .help(format!("write {written}"))
        .fixed_by(Some(Fix::changing_plans(summary, vec![edit])))
}

/// `version` is the binary's answer, or why it gave none.
pub(super) fn binary_finding(
    project: &Project,
    policy: &Policy,
    version: Result<Version, String>,
) -> Option<Finding> {
    let terms = policy.core(project.tool);
    let name = project.tool.product();
    let mut values = project
        .module()
        .core_version_values(project.tool)
        .into_iter();
    let written = values.next().map(|value| value.location());
    // A folder with no block at all has only the policy to point at.
    let location = |setting_at: Option<&Location>| {
        written
            .or_else(|| project.heading())
            .or(setting_at.cloned())
    };

    if let Some(deny) = terms.denial() {
        let message = format!("this is {name}, which the policy denies");
        let finding = Finding::new(location(deny.origin.location())?, message)
            .because(terms.reason(deny))
            .with_notes([format!("denied at {}", deny.origin)]);
        return Some(finding.help(format!("run {}", project.tool.other().product())));
    }
    let accepts = |allow: &Setting<Constraint>| {
        version
            .as_ref()
            .is_ok_and(|version| allow.value.accepts_core(version))
    };
    let allow = terms
        .allowances()
        .into_iter()
        .find(|allow| !accepts(allow))?;
    let allowed = &allow.value;
    let message = match &version {
        Ok(version) => format!("this is {name} {version}, outside the allowed \"{allowed}\""),
        Err(cause) => format!("this {name} may be outside the allowed \"{allowed}\": {cause}"),
    };
    let release = version.map(|it| Version::new(it.major, it.minor, it.patch));
    let finding = outside(location(allow.origin.location())?, message, terms, allow)
        .about_versions(release.as_ref().ok().map(Constraint::exactly));
    Some(finding.help(format!("run a version within \"{}\"", terms.allowed())))
}
