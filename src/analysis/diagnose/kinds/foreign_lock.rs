use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Action, Diagnosis, FailureContext, Step};
use crate::config::{Locked, Tool};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::edit::{Edit, Fix};
use crate::text;

pub static KIND: Kind = Kind {
    name: "foreign-lock",
    errors: &["Inconsistent dependency lock file: no version is selected"],
    page: "
The other tool wrote the lock file, and `init` would drop its versions without a word. Change the
host in it, or keep to that tool. For `hashicorp/*` under OpenTofu, a plain `init` keeps the versions.
",
    heal: Heal::Only("under OpenTofu"),
    check: Check::Error(check),
    check_log: None,
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    match error.kind {
        ErrorKind::ProviderNotLocked
        | ErrorKind::ProviderNotLoaded
        | ErrorKind::PluginNotInstalled
        | ErrorKind::ReadOnlyLock => find(context).or_else(|| awaiting_init(context)),
        ErrorKind::LockExcluded { .. } => find(context),
        _ => None,
    }
}

/// OpenTofu reads Terraform's entries only once its `init` has carried them over.
fn awaiting_init(context: &FailureContext) -> Option<Diagnosis> {
    let mut entries = context.project.all_locked();
    let (_, entry) = entries.find(|(_, locked)| locked.is_carried_over)?;
    let cause = format!(
        "Terraform wrote {}, and OpenTofu has not taken it over yet",
        context.lock_name()
    );
    let init = context.commands.init();
    let diagnosis = Diagnosis::new(&KIND, cause)
        .at(&entry.location)
        .with_steps([init.with_note("from OpenTofu 1.10 on, this keeps each version")]);
    Some(diagnosis.cured_by([Action::Init]))
}

pub fn find(context: &FailureContext) -> Option<Diagnosis> {
    let project = context.project;
    let lock = project.lock.as_ref()?;
    let own = project.tool;
    let other = own.other();
    let mut locations = Vec::new();
    let mut versions = Vec::new();
    let mut edits = Vec::new();
    for address in project.tree.requirements.keys() {
        if let Some(locked) = lock.foreign_entry(address, own) {
            locations.push(&locked.location);
            versions.push(format!("{} {}", address.name, locked.version));
            edits.push(carried_over(locked, &address.in_full(own)));
        }
    }
    let location = locations.first()?;

    let versions = text::list(versions);
    let lock_name = context.lock_name();
    let cause = format!(
        "{} wrote {lock_name}, and {} does not read its entries for {}",
        other.command(),
        own.command(),
        other.host()
    );
    let switch = Step::by_hand(format!(
        "to switch tools and keep {versions}: in {lock_name}, change {} to {} and delete the hashes",
        other.host(),
        own.host()
    ));
    let stay = Step::by_hand(format!("keep to {} for this project", other.command()));
    let diagnosis = Diagnosis::new(&KIND, cause)
        .at(location)
        .with_steps([switch, context.commands.init()]);
    let diagnosis = diagnosis.with_alternative([stay]);
    // People switch to OpenTofu. Terraform on OpenTofu's lock file is more likely a slip.
    if own != Tool::Tofu {
        return Some(diagnosis);
    }
    let summary = format!("carried {versions} over to {} in {lock_name}", own.host());
    Some(diagnosis.cured_by([Action::Edit(Fix::safe(summary, edits)), Action::Init]))
}

/// Each registry builds its own packages, so the hashes do not carry over.
fn carried_over(locked: &Locked, address: &str) -> Edit {
    let address = text::hcl_string(address);
    let version = text::hcl_string(&locked.version.to_string());
    let entry = format!("provider {address} {{\n  version = {version}\n}}");
    Edit::replace(locked.location.clone(), entry)
}
