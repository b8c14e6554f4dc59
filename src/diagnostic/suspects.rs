//! The providers whose release may be the cause of an error, whatever its wording.

use super::{Diagnostic, ErrorKind, ErrorSite, InstanceSite, SchemaFault};
use crate::config::{ModuleId, ProviderAddress, Tool, Tree, reference_to};
use crate::hcl::{Item, Value};
use crate::repository::Project;
use crate::text::{self, pattern};

/// How summaries start where the code breaks one of Terraform's own rules.
const OWN_RULES: [&str; 24] = [
    "Reference to undeclared",
    "Invalid reference",
    "Self-referential",
    "Missing resource instance key",
    "Unexpected resource instance key",
    "Reference to \"count\"",
    "Reference to \"each\"",
    "Invalid count argument",
    "Invalid combination of \"count\"",
    "Duplicate",
    "Attribute redefined",
    "Cycle",
    "Not enough function arguments",
    "Too many function arguments",
    "Invalid expression",
    "Argument or block definition required",
    "Unclosed",
    "Missing newline",
    "Invalid character",
    "Invalid multi-line string",
    "Resource precondition failed",
    "Resource postcondition failed",
    "Instance cannot be destroyed",
    "Provider configuration not present",
];

/// How summaries start where an expression fails on what it reads, and not on where it stands.
const FAILED_READS: [&str; 10] = [
    "Unsupported attribute",
    "Invalid index",
    "Invalid function argument",
    "Error in function call",
    "Invalid template",
    "Invalid operand",
    "Invalid for_each argument",
    "Inconsistent conditional",
    "Iteration over",
    "Attempt to",
];

/// How summaries start where a block lacks something that its schema requires.
const OMISSIONS: [&str; 2] = ["Missing required argument", "Insufficient "];

/// Terraform's own words inside a resource, which no provider's release changes.
const META_ARGUMENTS: [&str; 8] = [
    "count",
    "for_each",
    "depends_on",
    "provider",
    "lifecycle",
    "provisioner",
    "connection",
    "dynamic",
];

/// A resource, data source or provider block that an error lies in or reads.
#[derive(Clone)]
pub struct Suspect<'a> {
    pub provider: ProviderAddress,
    pub block: Item<'a>,
    /// If the error is in an expression that reads the block: the names after the block's own.
    pub read: Option<Vec<String>>,
}

impl Diagnostic {
    fn starts_with_any(&self, starts: &[&str]) -> bool {
        starts.iter().any(|start| self.summary.starts_with(start))
    }

    /// Whether a schema alone decides this error: it is about a name, and not about a value.
    pub fn is_about_a_name(&self) -> bool {
        let is_omission = self.starts_with_any(&OMISSIONS) && !self.says("must be specified");
        matches!(self.kind, ErrorKind::Schema { .. }) || is_omission
    }

    /// A guess at whether `validate` gives this error, for when it cannot be asked.
    pub fn reads_like_validation(&self) -> bool {
        let summaries = [
            "Invalid ",
            "Incorrect ",
            "Conflict",
            "Too many ",
            "expected ",
        ];
        let is_about_credentials = self.summary.starts_with("Invalid provider configuration");
        self.is_about_a_name() || self.starts_with_any(&summaries) && !is_about_credentials
    }

    /// The provider whose configuration the error is about.
    pub fn configured_provider(&self, tool: Tool) -> Option<ProviderAddress> {
        let (_, rest) = self.subject.as_ref()?.rsplit_once("provider[\"")?;
        ProviderAddress::parse(rest.split('"').next()?, tool)
    }

    pub(super) fn is_a_failed_read(&self) -> bool {
        self.starts_with_any(&FAILED_READS)
    }

    pub(super) fn breaks_terraforms_own_rule(&self) -> bool {
        if let ErrorKind::Schema {
            fault: SchemaFault::UnknownArgument | SchemaFault::UnknownBlock,
            name: Some(name),
            ..
        } = &self.kind
        {
            return text::misspelling_of(name, META_ARGUMENTS).is_some();
        }
        let calls_unknown_function =
            self.summary.starts_with("Call to unknown function") && !self.says("provider::");
        calls_unknown_function || self.starts_with_any(&OWN_RULES)
    }

    pub fn suspected_providers(&self, project: &Project) -> Vec<ProviderAddress> {
        let suspects = self.suspects(project).into_iter();
        let mut providers: Vec<_> = suspects.map(|suspect| suspect.provider).collect();
        providers.extend(self.configured_provider(project.tool));
        providers
    }

    /// The provider that was at work, also where the error points at no code.
    pub fn failing_provider(&self, project: &Project) -> Option<ProviderAddress> {
        if let ErrorKind::PluginCrashed { name: Some(name) } = &self.kind {
            let mut locked = project.all_locked().map(|(address, _)| address);
            return locked.find(|address| address.name == *name).cloned();
        }
        if self.kind == ErrorKind::ProviderContradictsItself {
            let named = pattern!(r#"[Pp]rovider(?:\[\\?| )"([\w.:-]+/[\w-]+/[\w-]+)"#);
            if let Some(address) = self.capture(named) {
                return ProviderAddress::parse(address, project.tool);
            }
        }
        if self.site_in(project).is_some() || self.configured_provider(project.tool).is_some() {
            return self.suspected_providers(project).into_iter().next();
        }
        InstanceSite::of(&project.tree, self.subject.as_ref()?).provider()
    }

    /// The likeliest comes first.
    pub fn suspects<'a>(&self, project: &'a Project) -> Vec<Suspect<'a>> {
        let Some(site) = self.site_in(project) else {
            return Vec::new();
        };
        if self.breaks_terraforms_own_rule() {
            return Vec::new();
        }
        let tree = &project.tree;
        let mut suspects = Vec::new();
        let is_failed_read = self.is_a_failed_read();
        if !is_failed_read && !lies_in_terraforms_own_block(site) {
            suspects.extend(suspect(tree, site.module, site.block, None));
        }
        if is_failed_read || self.kind == ErrorKind::BadValue {
            suspects.extend(self.read_resources(tree, site));
        }
        suspects.retain(|suspect| !suspect.provider.is_builtin());
        suspects
    }

    fn read_resources<'a>(&self, tree: &'a Tree, site: ErrorSite<'a>) -> Vec<Suspect<'a>> {
        let mut reads = Vec::new();
        for value in expressions_at(site) {
            for source in tree.sources_of(site.module, value) {
                let module = &tree[source.module].module;
                for traversal in source.traversals() {
                    let names = traversal.names();
                    let Some(target) = module.declared_part(&names) else {
                        continue;
                    };
                    let mut blocks = module.uses.iter().map(|used| used.item());
                    let Some(block) = blocks.find(|block| reference_to(*block) == target) else {
                        continue;
                    };
                    let is_quoted = |name: &&str| self.says(&format!("named \"{name}\""));
                    let is_named = names.iter().any(is_quoted);
                    let is_on_line = source.file.location(traversal.span()).line() == site.line;
                    let path = names.iter().skip(target.split('.').count());
                    let read = path.map(|name| name.to_string()).collect();
                    let found = suspect(tree, source.module, block, Some(read));
                    reads.extend(found.map(|found| (!is_named, !is_on_line, found)));
                }
            }
        }
        reads.sort_by_key(|(is_unnamed, is_off_line, _)| (*is_unnamed, *is_off_line));
        reads.into_iter().map(|(_, _, suspect)| suspect).collect()
    }
}

/// The expressions on an error's line, and the collections that their iterators come from.
pub(super) fn expressions_at(site: ErrorSite) -> Vec<Value> {
    let mut values: Vec<Value> = site.arguments().map(Item::value).collect();
    if values.iter().any(|value| value.source().contains(".value")) {
        let around = site.block.descendants().chain([site.block]);
        let blocks = around.filter(|item| item.is_block() && item.whole().covers_line(site.line));
        values.extend(blocks.filter_map(|block| block.get("for_each")));
    }
    values
}

/// `ignore_changes` names the provider's arguments, so `lifecycle` is not among these.
fn lies_in_terraforms_own_block(site: ErrorSite) -> bool {
    site.block.items().any(|item| {
        (item.is("provisioner") || item.is("connection"))
            && item.is_block()
            && item.whole().covers_line(site.line)
    })
}

pub(super) fn suspect<'a>(
    tree: &Tree,
    module: ModuleId,
    block: Item<'a>,
    read: Option<Vec<String>>,
) -> Option<Suspect<'a>> {
    let module = &tree[module].module;
    let is_same = |other: Item| {
        // An override file repeats the head of the block that it changes.
        other.name() == block.name() && reference_to(other) == reference_to(block)
    };
    let used = module.uses.iter().find(|used| is_same(used.item()))?;
    Some(Suspect {
        provider: module.address_of(&used.local_name),
        block,
        read,
    })
}
