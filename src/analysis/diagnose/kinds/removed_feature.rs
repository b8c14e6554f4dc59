use super::code_too_new::{named_feature, rejected_use};
use super::{Check, Heal, Kind};
use crate::analysis::diagnose::module_move::ModuleMove;
use crate::analysis::diagnose::{Action, Commands, Diagnosis, FailureContext, Step};
use crate::config::core_releases::{BackendRecord, Feature, FeatureUse, short_name};
use crate::config::{InModule, Tool};
use crate::diagnostic::Diagnostic;
use crate::edit::Fix;
use crate::rewrite::core_version::replacement;
use crate::text::{self, pattern};
use crate::version::Version;

pub static KIND: Kind = Kind {
    name: "removed-feature",
    errors: &[
        "Unsupported argument",
        "Unsupported backend type",
        "Experiment has concluded",
        "Invalid backend configuration argument",
        "Backend configuration changed",
    ],
    page: "
Terraform has moved past a release that removed something which the code uses, such as the s3 backend's
`role_arn`. Write the new form, or go back to an earlier Terraform. `heal` writes it where that takes no
judgement, with the same role and the same state.

Terraform 1.10 and later also refuse a folder whose s3 backend an earlier release set up. If the block
holds every recorded setting, `init -reconfigure` leads to the same state. Nothing needs to be migrated.
",
    heal: Heal::Only("where the new form is certain"),
    check: Check::Error(check),
    check_log: Some(check_log),
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    in_the_code(context, error)
        .or_else(|| in_backend_config(context, error))
        .or_else(|| in_the_record(context, error))
}

fn has_moved(tool: Tool, until: &Version, what: &str) -> String {
    let (product, until) = (tool.product(), short_name(until));
    format!("this is {product} {until} or later, and {until} removed {what}")
}

fn go_back(tool: Tool, until: &Version) -> Step {
    let (command, until) = (tool.command(), short_name(until));
    Step::by_hand(format!("switch to a {command} before {until}"))
}

fn in_the_code(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let (tool, tree) = (context.project.tool, &context.project.tree);
    let rejected = rejected_use(context, error)?;
    let until = match rejected.feature.lifetime(tool) {
        Some(lifetime) => lifetime.until.as_ref()?,
        // OpenTofu began after Terraform had removed it.
        None => rejected.feature.until(tool.other())?,
    };
    if let Some(&call) = tree.calls_that_download(&tree[rejected.module].key).first() {
        let module = ModuleMove::new(context, call);
        let cause = format!(
            "{} uses {} ({}), which Terraform {} removed",
            module.subject(),
            rejected.feature,
            rejected.location,
            short_name(until)
        );
        let newer = Step::by_hand(format!("take a newer release of {}", call.name()));
        let diagnosis = Diagnosis::new(&KIND, cause).about_module(call.source);
        let trial = module.has_releases().then(|| module.trial());
        return Some(
            diagnosis
                .at(call.location())
                .with_steps([newer])
                .cured_by(trial),
        );
    }
    own_code(context, until)
}

/// All that the user's own code has lost up to a release.
fn lost_uses(context: &FailureContext, until: &Version) -> Vec<InModule<FeatureUse>> {
    let (tool, tree) = (context.project.tool, &context.project.tree);
    let mut uses = tree.feature_uses();
    uses.retain(|used| {
        let gone = match used.feature.lifetime(tool) {
            Some(lifetime) => lifetime.until.as_ref(),
            None => used.feature.until(tool.other()),
        };
        !tree[used.module].is_downloaded && gone.is_some_and(|gone| gone <= until)
    });
    uses
}

fn own_code(context: &FailureContext, until: &Version) -> Option<Diagnosis> {
    let tool = context.project.tool;
    let uses = lost_uses(context, until);
    let first = uses.first()?;
    let mut names = vec![first.feature.to_string()];
    for used in &uses[1..] {
        let is_alike = used.feature.is_of_a_backend() && first.feature.is_of_a_backend();
        let name = if is_alike {
            format!("`{}`", used.feature.word())
        } else {
            used.feature.to_string()
        };
        if !names.contains(&name) {
            names.push(name);
        }
    }
    let what = text::list(names);
    let was_had = first.feature.lifetime(tool).is_some();
    let cause = if was_had {
        has_moved(tool, until, &what)
    } else {
        format!("{} has never had {what}", tool.product())
    };
    let step = |used: &InModule<FeatureUse>| {
        Step::by_hand(format!("at {}, {}", used.location, used.instead()))
    };
    let mut diagnosis = Diagnosis::new(&KIND, cause)
        .at(&first.location)
        .with_steps(uses.iter().map(step));
    if was_had {
        diagnosis = diagnosis.with_alternative([go_back(tool, until)]);
    }

    let fixes: Option<Vec<Fix>> = uses.iter().map(|used| replacement(used)).collect();
    let mut fixes = fixes.unwrap_or_default();
    fixes.dedup_by_key(|fix| fix.identity());
    let mut cure: Vec<Action> = fixes.into_iter().map(Action::Edit).collect();
    let changes_backend = uses.iter().any(|used| used.is_in_own_backend());
    if changes_backend && !cure.is_empty() && is_recorded_as_written(context) {
        diagnosis.steps.push(reconfigure(context));
        cure.push(Action::Reconfigure);
    }
    Some(diagnosis.cured_by(cure))
}

fn reconfigure(context: &FailureContext) -> Step {
    let step = context.commands.init_reconfigure();
    step.with_note("the settings are the recorded ones, so the state stays where it is")
}

fn is_recorded_as_written(context: &FailureContext) -> bool {
    let record = BackendRecord::read(&context.project.data_dir);
    let block = context.project.module().backend_block();
    let matches = record
        .zip(block)
        .is_some_and(|(record, block)| record.is_all_in(block));
    matches && !context.commands.invocation.names_a_backend()
}

/// The argument comes from `-backend-config`, as a word or in a file.
fn in_backend_config(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let tool = context.project.tool;
    if !context.commands.invocation.names_a_backend() || error.site_in(context.project).is_some() {
        return None;
    }
    let name = pattern!(r#"(?:backend configuration argument|An argument named) "(\w+)""#);
    let kind = context.project.module().backend_block()?.label(0);
    let feature = Feature::named(&format!("backend.{kind}.{}", error.capture(name)?))?;
    let until = feature.until(tool)?;
    let place = match &error.location {
        Some((file, line)) => format!("at {file}:{line}"),
        None => "in -backend-config".into(),
    };
    let cause = has_moved(tool, until, &feature.to_string());
    let mut step = Step::by_hand(format!("{place}, {}", feature.instead));
    if error.location.is_none() && feature.instead.contains("assume_role") {
        step = step.with_note(r#"as in -backend-config='assume_role={role_arn="..."}'"#);
    }
    let diagnosis = Diagnosis::new(&KIND, cause).with_steps([step]);
    Some(diagnosis.with_alternative([go_back(tool, until)]))
}

/// Terraform takes a record with arguments that it no longer knows for a change to the backend.
fn in_the_record(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let phrases = [
        "Backend configuration changed",
        "Backend configuration block has changed",
        "Failed to decode current backend config",
    ];
    if !error.says_any(&phrases) || !is_recorded_as_written(context) {
        return None;
    }
    let tool = context.project.tool;
    let record = BackendRecord::read(&context.project.data_dir)?;
    let until = record.features().filter_map(|it| it.until(tool)).max()?;
    let mut lost = lost_uses(context, until).into_iter();
    if lost.any(|used| used.feature.until(tool) == Some(until)) {
        return own_code(context, until);
    }
    let cause = format!(
        "a {} before {} set this folder up, and recorded the same backend in another form",
        tool.product(),
        short_name(until)
    );
    let diagnosis = Diagnosis::new(&KIND, cause).with_steps([reconfigure(context)]);
    Some(diagnosis.cured_by([Action::Reconfigure]))
}

fn check_log(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    let tool = commands.tool;
    let in_s3 = || {
        let is_in_settings = error.context.as_deref() == Some("terraform");
        let name = error.capture(pattern!(r#"An argument named "(\w+)""#));
        Feature::named(&format!("backend.s3.{}", name.filter(|_| is_in_settings)?))
    };
    let feature = named_feature(error).or_else(in_s3)?;
    let until = feature.until(tool)?;
    let diagnosis = Diagnosis::new(&KIND, has_moved(tool, until, &feature.to_string()));
    let diagnosis = diagnosis.with_steps([Step::by_hand(feature.instead)]);
    Some(diagnosis.with_alternative([go_back(tool, until)]))
}
