use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Action, Commands, Diagnosis, FailureContext, Step};
use crate::diagnostic::{Diagnostic, ErrorKind, LockField};
use crate::edit::{Edit, Fix};
use crate::text;

pub static KIND: Kind = Kind {
    name: "malformed-lock",
    errors: &[
        "Failed to read dependency lock file",
        "Invalid provider version constraints",
        "Duplicate provider lock",
    ],
    page: "
A line of the lock file cannot be read. Fix that line. Deleting the file would move every provider.
",
    heal: Heal::Only("where a value is misspelt"),
    check: Check::Error(check),
    check_log: Some(check_log),
};

fn is_about_lock(error: &Diagnostic) -> bool {
    matches!(
        error.kind,
        ErrorKind::UnreadableLock | ErrorKind::MisspeltLockField { .. }
    )
}

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    if !is_about_lock(error) {
        return None;
    }
    duplicate_entry(context)
        .or_else(|| misspelt_field(context, error))
        .or_else(|| damaged_line(context))
}

fn check_log(_: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    if !is_about_lock(error) {
        return None;
    }
    let step = Step::by_hand(
        "fix .terraform.lock.hcl or restore it from version control, which keeps its versions",
    );
    Some(Diagnosis::new(&KIND, "the lock file is damaged").with_steps([step]))
}

fn duplicate_entry(context: &FailureContext) -> Option<Diagnosis> {
    let mut entries = std::collections::HashMap::new();
    for second in context.project.lock.as_ref()?.file.items() {
        let Some(first) = entries.insert(second.label(0), second) else {
            continue;
        };
        let cause = format!(
            "the lock file lists {} twice, at {} and {}",
            first.label(0),
            first.head(),
            second.head()
        );
        let delete = Step::by_hand("delete one of the blocks");
        let diagnosis = Diagnosis::new(&KIND, cause).at(&second.head());
        return Some(diagnosis.with_steps([delete, context.commands.init()]));
    }
    None
}

fn misspelt_field(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::MisspeltLockField { field, normal_form } = &error.kind else {
        return None;
    };
    let name = field.name();
    let entry = context.project.locked(&context.provider_in(error)?)?;
    let attribute = entry.item().items().attribute(name)?;
    let location = attribute.value().location();
    let step;
    let edit;
    if let Some(normal_form) = normal_form {
        let value = text::hcl_string(normal_form);
        step = format!("at {location}, write {name} = {value}");
        edit = Edit::replace(location.clone(), value);
    } else if *field == LockField::Constraints {
        // Terraform does without this line, and writes it anew.
        step = format!("delete the line at {location}");
        edit = Edit::remove(attribute)?;
    } else {
        return None;
    }
    let cause = format!(
        "the {name} line at {location} is not as Terraform writes it; the configuration needs no change"
    );
    let fix = Fix::safe(format!("fixed the {name} line at {location}"), vec![edit]);
    let diagnosis = Diagnosis::new(&KIND, cause)
        .at(&location)
        .with_steps([Step::by_hand(step)]);
    Some(diagnosis.cured_by([Action::Edit(fix)]))
}

fn damaged_line(context: &FailureContext) -> Option<Diagnosis> {
    let fault = context.project.lock_error.as_ref()?;
    let cause = format!("the lock file is damaged: {fault}");
    let fix = Step::by_hand("fix that line, or restore the file from version control");
    Some(Diagnosis::new(&KIND, cause).with_steps([fix, context.commands.init()]))
}
