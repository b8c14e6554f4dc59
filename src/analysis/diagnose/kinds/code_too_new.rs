use super::{Check, Heal, Kind};
use crate::analysis::diagnose::module_move::ModuleMove;
use crate::analysis::diagnose::{Commands, Diagnosis, FailureContext, Step};
use crate::config::core_releases::{Feature, FeatureUse, short_name};
use crate::config::{InModule, Tool};
use crate::diagnostic::Diagnostic;
use crate::text::pattern;
use crate::version::{Constraint, Version};

pub static KIND: Kind = Kind {
    name: "code-too-new",
    errors: &[
        "Call to unknown function",
        "Unsupported block type",
        "Unsupported argument",
        "Invalid type specification",
        "Invalid reference in variable validation",
    ],
    page: "
The code uses a block, argument or function that came after this Terraform, and its `required_version`
does not say so. tfguard names the lowest release that reads all of the tree. Switch to it. If the code
is a download, `heal` [finds](versions.md#what-heal-takes) a release of the module that runs on this Terraform.
",
    heal: Heal::Only("for a downloaded module, by trial"),
    check: Check::Error(check),
    check_log: Some(check_log),
};

/// Whether an error is what a release without the feature says of it.
fn is_about(error: &Diagnostic, feature: &Feature) -> bool {
    let summaries = match feature.name {
        "form.validation_of_others" => {
            pattern!("^(Invalid reference in variable validation|Variables not allowed)")
        }
        "form.free_error_message" => pattern!("^Invalid validation error message"),
        "form.move_between_types" => pattern!("^Resource type mismatch"),
        "form.write_only_argument" => pattern!("^Write-?[Oo]nly Attribute Not Allowed"),
        // A parser that does not know `::` trips over it in many ways.
        "form.provider_function" => pattern!(
            r"^(Missing (newline|\w+ separator|false|close)|Extra characters|Unbalanced|Invalid (expression|'for'|single-argument))"
        ),
        "required_providers.configuration_aliases" => {
            pattern!("^(Invalid required_providers object|Variables not allowed)")
        }
        name if name.starts_with("form.") => pattern!("^(Variables|Function calls) not allowed"),
        name if name.starts_with("experiment.") => pattern!("[Ee]xperiment"),
        // An older release takes the type for a resource's, before it misses the function.
        "convert()" if error.says("must be followed by") => pattern!("^Invalid reference"),
        // A later word may be Terraform's guess at what was meant.
        _ if error.capture(pattern!(r#""([\w-]+)""#)) != Some(feature.word()) => return false,
        _ => pattern!(
            "^(Unsupported (argument|block|backend)|Reserved|Call to unknown function|Invalid (type specification|resource type)|Extraneous JSON|The .* provisioner)"
        ),
    };
    summaries.is_match(&error.summary)
}

/// The feature at the error's place that this Terraform does not have.
pub(super) fn rejected_use(
    context: &FailureContext,
    error: &Diagnostic,
) -> Option<InModule<FeatureUse>> {
    let site = error.site_in(context.project)?;
    let uses = context.project.tree[site.module].module.feature_uses();
    let item = uses.iter().find(|used| {
        let is_here = used.location.file.path == site.block.file.path;
        // A `terraform_remote_state` is faulted for its `config` as a whole.
        if error.says(&format!("unexpected attribute \"{}\"", used.feature.word())) {
            let is_inside = site.block.whole().span.contains(used.location.span);
            return is_here && is_inside && used.feature.is_of_a_backend();
        }
        is_here && used.location.covers_line(site.line) && is_about(error, used.feature)
    })?;
    Some(InModule {
        module: site.module,
        item: item.clone(),
    })
}

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let tool = context.project.tool;
    let tree = &context.project.tree;
    let rejected = rejected_use(context, error)?;
    if rejected.feature.lifetime(tool).is_none() {
        return of_the_other_tool(tool, &rejected);
    }
    if rejected.feature.until(tool).is_some() && !error.says("Unknown experiment") {
        return None;
    }
    let since = rejected.feature.since(tool)?;
    // One switch must do, so the newest feature of the whole tree counts.
    let uses = tree.feature_uses();
    let newest = uses.iter().rev().max_by_key(|it| it.feature.since(tool))?;
    let needed = newest.feature.since(tool)?;
    let switch = switch_steps(context, needed);

    let product = tool.product();
    let Some(&call) = tree.calls_that_download(&tree[rejected.module].key).first() else {
        let cause = format!(
            "the code needs {product} {} or later, and this one is older: {} uses {}",
            short_name(needed),
            newest.location,
            newest.feature
        );
        let diagnosis = Diagnosis::new(&KIND, cause).at(&newest.location);
        return Some(diagnosis.with_steps(switch));
    };
    let module = ModuleMove::new(context, call);
    let cause = format!(
        "{} needs {product} {} or later, and this one is older: {} uses {}",
        module.subject(),
        short_name(since),
        rejected.location,
        rejected.feature
    );
    let diagnosis = module.diagnosis(&KIND, cause);
    if diagnosis.steps.is_empty() {
        return Some(diagnosis.with_steps(switch));
    }
    Some(diagnosis.with_alternative(switch))
}

fn switch_step(tool: Tool, needed: &Version) -> Step {
    let (command, needed) = (tool.command(), short_name(needed));
    Step::by_hand(format!("switch to {command} {needed} or later"))
}

fn switch_steps(context: &FailureContext, needed: &Version) -> Vec<Step> {
    let (tool, tree) = (context.project.tool, &context.project.tree);
    let mut steps = vec![switch_step(tool, needed)];
    for demand in tree.core_constraints(tool) {
        if !demand.constraint.overlaps(&Constraint::at_least(needed)) {
            let allow = format!("make the code allow it: {}", tree.demand(&demand));
            steps.push(Step::by_hand(allow));
        }
    }
    steps
}

fn of_the_other_tool(tool: Tool, used: &FeatureUse) -> Option<Diagnosis> {
    let other = tool.other();
    let lifetime = used.feature.lifetime(other)?;
    // A variable where none may stand is more often a slip than code for the other tool.
    if lifetime.until.is_some() || used.feature.name.starts_with("form.") {
        return None;
    }
    let since = lifetime.since.as_ref()?;
    let cause = format!(
        "{} uses {}, which {} has from {} on and {} lacks",
        used.location,
        used.feature,
        other.product(),
        short_name(since),
        tool.product()
    );
    let diagnosis = Diagnosis::new(&KIND, cause).at(&used.location);
    let without = Step::by_hand(format!("do without it, to stay on {}", tool.product()));
    Some(
        diagnosis
            .with_steps([switch_step(other, since)])
            .with_alternative([without]),
    )
}

/// The feature that an error names, where its words alone tell which.
pub(super) fn named_feature(error: &Diagnostic) -> Option<&'static Feature> {
    if error.says("can only refer to the variable itself") {
        return Feature::named("form.validation_of_others");
    }
    let function = pattern!(r#"(?:no function named|Keyword) "(\w+)""#);
    if let Some(name) = error.capture(function) {
        return Feature::named(&format!("{name}()"));
    }
    let name = error.capture(pattern!(r#"(?:Blocks of type|An argument named) "(\w+)""#))?;
    let block = error.context.as_deref().and_then(|it| it.split(' ').next());
    match block {
        Some(block @ ("variable" | "output" | "import" | "terraform")) => {
            Feature::named(&format!("{block}.{name}"))
        }
        None if error.says("Blocks of type") => Feature::named(name),
        _ => None,
    }
}

fn check_log(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    let tool = commands.tool;
    let feature = named_feature(error).filter(|it| it.until(tool).is_none())?;
    let since = feature.since(tool)?;
    let cause = format!(
        "{feature} needs {} {} or later, and this one is older",
        tool.product(),
        short_name(since)
    );
    Some(Diagnosis::new(&KIND, cause).with_steps([switch_step(tool, since)]))
}
