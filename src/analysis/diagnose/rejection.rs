//! Finds the provider behind an error in the code, and what the tables know of that place.

use super::{Action, FailureContext, Suspicion};
use crate::analysis::pin::RootProvider;
use crate::diagnostic::{Diagnostic, ErrorKind, ErrorSite, Suspect};
use crate::hcl::Location;
use crate::schema::{Compatibility, SyntaxForm, Usage};
use crate::version::Version;

pub struct Rejection<'a> {
    pub provider: RootProvider<'a>,
    /// The locked version.
    pub version: &'a Version,
    /// The line of the error.
    pub location: Location,
    /// What the built-in table makes of the error.
    pub cause: Cause,
    site: ErrorSite<'a>,
    suspect: Suspect<'a>,
}

pub enum Cause {
    /// The table knows that the locked version rejects this use.
    Break(Usage),
    /// The error is about a name that is the same in all releases around the locked one.
    Mistake,
    /// Only trials can tell.
    Unknown,
}

impl<'a> Rejection<'a> {
    pub fn from_error(context: &'a FailureContext, error: &Diagnostic) -> Option<Self> {
        let site = error.site_in(context.project)?;
        let suspect = error.suspects(context.project).into_iter().next()?;
        let mut provider = context.provider(&suspect.provider)?;
        let version = &context.project.locked(&suspect.provider)?.version;
        let cause = match &mut provider.compatibility {
            Some(compatibility) => cause_by(compatibility, error, site, &suspect, version),
            None => Cause::Unknown,
        };
        Some(Self {
            provider,
            version,
            location: site.location(),
            cause,
            site,
            suspect,
        })
    }

    pub fn trial(&self) -> Action {
        Action::Trial {
            provider: self.provider.address.clone(),
            suspicion: Suspicion::Code,
        }
    }

    pub fn is_a_read(&self) -> bool {
        self.suspect.read.is_some()
    }

    /// The use at fault, by the schemas that earlier trials cached.
    pub fn cached_usage(&self, error: &Diagnostic) -> Option<Usage> {
        let project = self.provider.project;
        let mut cached =
            Compatibility::from_cache(&project.tree, self.provider.address, project.tool)?;
        match cause_by(&mut cached, error, self.site, &self.suspect, self.version) {
            Cause::Break(usage) => Some(usage),
            Cause::Mistake | Cause::Unknown => None,
        }
    }
}

fn cause_by(
    compatibility: &mut Compatibility,
    error: &Diagnostic,
    site: ErrorSite,
    suspect: &Suspect,
    version: &Version,
) -> Cause {
    let mut is_in_tables = suspect.read.is_none();
    // A table holds nothing of what lies inside an attribute.
    if let ErrorKind::Schema { name, .. } = &error.kind
        && let Some(attribute) = name
        && suspect
            .read
            .as_ref()
            .is_some_and(|read| read.first() == Some(attribute))
    {
        compatibility.note_read(suspect.block, attribute, &site.location(), site.module);
        is_in_tables = true;
    }
    let table = &compatibility.table;
    let is_measured = table.covers(version.major);
    let is_within_table = is_measured && version <= table.newest_measured();

    let mut has_a_row = false;
    for usage in &mut compatibility.usages {
        if !is_at_fault(usage, site, error) {
            continue;
        }
        has_a_row = true;
        // The table is unsure of a release between two measured ones, and this error settles it.
        if is_measured && error.says(usage.last_name()) && usage.row.may_reject(usage.form, version)
        {
            usage.failed_on = Some(version.clone());
        }
        if usage.is_rejected_by(version) {
            return Cause::Break(usage.clone());
        }
    }
    if is_within_table && !has_a_row && error.is_about_a_name() && is_in_tables {
        return Cause::Mistake;
    }
    Cause::Unknown
}

/// The error points at the use, or at the head of its block and names it.
fn is_at_fault(usage: &Usage, site: ErrorSite, error: &Diagnostic) -> bool {
    if usage.location.file.path != site.block.file.path {
        return false;
    }
    let is_named = error.says(usage.last_name());
    if usage.location.line() == site.line {
        return match usage.form {
            SyntaxForm::Omitted => is_named,
            SyntaxForm::Indexed => true,
            _ => error.is_about_a_name() || is_named,
        };
    }
    site.block.head().line() == site.line
        && site.block.whole().covers_line(usage.location.line())
        && is_named
}
