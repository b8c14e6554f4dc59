use super::{Context, Finding, Rule};
use crate::analysis::pin::Subject;
use crate::model::Role;
use crate::schema::{Fit, Usage};

pub static RULE: Rule = Rule {
    name: "incompatible-major",
    summary: "Code cannot run on the locked version of a provider, or on the newest that is admitted.",
    page: r#"
```hcl
aws = { source = "hashicorp/aws", version = ">= 5.0" }

resource "aws_eip" "nat" {
  vpc = true   # aws 6 removed this
}
```

The code fails now, or on the next `init -upgrade`. The rule knows the providers and majors that
the catalog has measured, and says nothing of others.

Make the edit that the finding names, or cap the provider. `tfguard fix` caps it in a root, unless
a newer major has written the local state.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for subject in context.subjects() {
        let Some(fit) = subject.fit.as_ref().filter(|fit| !fit.usages.is_empty()) else {
            continue;
        };
        let own: Vec<Finding> = fit
            .usages
            .iter()
            .filter_map(|usage| finding(subject, fit, usage, context.role))
            .collect();
        let narrowing =
            (context.role == Role::Root && subject.project.tree.is_complete() && !own.is_empty())
                .then(|| subject.narrowing());
        let narrowing = narrowing.flatten();
        findings.extend(
            own.into_iter()
                .map(|finding| finding.fixed_by(narrowing.clone())),
        );
    }
    findings
}

fn finding(subject: &Subject, fit: &Fit, usage: &Usage, role: Role) -> Option<Finding> {
    let (tree, address, wanted) = (
        &subject.project.tree,
        subject.address,
        subject.need.constraint(),
    );
    let locked = subject
        .selected()
        .filter(|locked| role == Role::Root && usage.is_rejected_by(locked));
    let version = locked.cloned().or_else(|| {
        fit.newest_within(&wanted)
            .filter(|newest| usage.is_rejected_by(newest))
    })?;
    let how = match locked {
        Some(locked) => format!("the lock file holds {address} {locked}"),
        None if wanted.is_open() => format!("nothing constrains {address}"),
        None => format!("\"{wanted}\" admits {address} {}", version.major),
    };
    let (node, clash) = (
        &tree.nodes[usage.node],
        usage.clash_with(&address.name, &version),
    );
    let user = if node.is_downloaded {
        format!("{} ({})", node.name(), usage.place)
    } else {
        "this".into()
    };
    let finding = Finding::at(
        tree.editable(usage.node, &usage.place),
        format!("{user} uses {clash}; {how}"),
    )
    .about(address);
    let help = match (
        usage.broken_in(&version),
        usage.first_accepted_after(&version),
    ) {
        (Some(major), _) if node.is_downloaded => {
            format!(
                "keep {} below {major}, or take a newer release of the module",
                address.name
            )
        }
        (Some(major), _) => format!(
            "{}, or keep {} below {major}",
            fit.edit_for(usage, &version),
            address.name
        ),
        (None, Some(release)) => format!("{} {release} accepts it", address.name),
        (None, None) => fit.edit_for(usage, &version),
    };
    Some(finding.help(help))
}
