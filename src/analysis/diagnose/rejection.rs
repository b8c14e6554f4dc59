//! Finds the provider that rejected a name in the code, and what the catalog knows of that name.

use super::FailureContext;
use crate::analysis::pin::RootProvider;
use crate::hcl::{Item, Location};
use crate::model::{Diagnostic, ErrorKind, ErrorSite, Module, SchemaFault, reference_to};
use crate::schema::Usage;
use crate::version::Version;

pub struct Rejection<'a> {
    pub provider: RootProvider<'a>,
    /// The locked version.
    pub version: &'a Version,
    /// The line of the error.
    pub location: Location,
    /// The use at fault, if the catalog knows that this version rejects it.
    pub usage: Option<Usage>,
    /// Whether the catalog has the schema of this major.
    pub is_measured: bool,
}

impl<'a> Rejection<'a> {
    pub fn from_error(context: &'a FailureContext, error: &Diagnostic) -> Option<Self> {
        let ErrorKind::Schema { fault, name, .. } = &error.kind else {
            return None;
        };
        let site = error.site_in(context.project)?;
        let module = &context.project.tree[site.module].module;
        let is_read = *fault == SchemaFault::UnknownAttribute;
        let owner = if is_read {
            resource_read_at(module, site, name.as_ref()?)?
        } else {
            site.block
        };
        let used = module.uses.iter().find(|used| {
            used.location.file.path == owner.file.path && used.location.span == owner.head().span
        })?;
        let address = module.address_of(&used.local_name);
        let mut rejection = Self {
            provider: context.provider(&address)?,
            version: &context.project.locked(&address)?.version,
            location: site.location(),
            usage: None,
            is_measured: false,
        };
        let version = rejection.version;
        let Some(compatibility) = &mut rejection.provider.compatibility else {
            return Some(rejection);
        };
        if is_read {
            compatibility.note_read(owner, name.as_ref()?, &rejection.location, site.module);
        }
        rejection.is_measured = compatibility.table.covers(version.major);
        // The catalog is unsure of a release between two measured ones, and this error settles it.
        for usage in &mut compatibility.usages {
            if rejection.is_measured
                && is_at_fault(usage, site, error)
                && error.says(usage.last_name())
                && usage.row.may_reject(usage.form, version)
            {
                usage.failed_on = Some(version.clone());
            }
        }
        rejection.usage = compatibility
            .rejected_by(version)
            .find(|usage| is_at_fault(usage, site, error))
            .cloned();
        Some(rejection)
    }
}

/// The error points at the use, or at the head of its block and names it.
fn is_at_fault(usage: &Usage, site: ErrorSite, error: &Diagnostic) -> bool {
    if usage.location.file.path != site.block.file.path {
        return false;
    }
    if usage.location.line() == site.line {
        return true;
    }
    site.block.head().line() == site.line
        && site.block.whole().covers_line(usage.location.line())
        && error.says(usage.last_name())
}

/// The resource whose missing attribute an expression on this line reads.
fn resource_read_at<'a>(module: &'a Module, site: ErrorSite, attribute: &str) -> Option<Item<'a>> {
    for argument in site.arguments() {
        for traversal in argument.value().traversals() {
            let names = traversal.names();
            if let Some(target) = module.declared_part(&names)
                && names.get(target.split('.').count()) == Some(&attribute)
            {
                let mut resources = module.uses.iter().map(|used| used.item());
                return resources.find(|resource| reference_to(*resource) == target);
            }
        }
    }
    None
}
