//! Which versions of a provider a tree's code can run on.

use super::table::Section;
use super::{Provider, Row, SyntaxForm, Table};
use crate::hcl::{File, Item, Location, Span};
use crate::model::{InModule, Module, ModuleId, ProviderAddress, State, StateResource, Tree};
use crate::version::{Constraint, Version};

/// A name in the code that some measured release rejects.
#[derive(Clone)]
pub struct Usage {
    /// The catalog's key, such as `resource.aws_eip.vpc`.
    pub key: String,
    pub form: SyntaxForm,
    pub row: Row,
    pub location: Location,
    pub node: ModuleId,
    /// A release between the measured ones that was seen to reject it.
    pub failed_on: Option<Version>,
}

impl Usage {
    /// A type, or a name in it, that the newest measured release rejects, with that release.
    pub fn removed(
        address: &ProviderAddress,
        owner: &str,
        name: Option<&str>,
        is_block: bool,
    ) -> Option<(Self, Version)> {
        let table = super::provider(address)?.table()?;
        let key = name.map_or(owner.into(), |name| format!("{owner}.{name}"));
        let form = if is_block || name.is_none() {
            SyntaxForm::Block
        } else {
            SyntaxForm::Argument
        };
        let location =
            std::sync::Arc::new(File::unparsed("".as_ref(), Vec::new())).location(Span::default());
        let usage = Self {
            row: table.section(owner).row(&key)?,
            key,
            form,
            location,
            node: ModuleId::TOP,
            failed_on: None,
        };
        usage
            .is_rejected_by(table.newest())
            .then(|| (usage, table.newest().clone()))
    }

    pub fn is_rejected_by(&self, version: &Version) -> bool {
        self.failed_on.as_ref() == Some(version) || self.row.rejects(self.form, version)
    }

    /// The shape in a version that rejects this. The next measured release tells, unless that accepts it.
    fn shape_in(&self, version: &Version) -> Option<u8> {
        self.row
            .shape_in(version)
            .filter(|_| self.broken_in(version).is_some() || self.row.rejects(self.form, version))
    }

    /// The newest release below a version that accepts this.
    pub fn last_accepted_before(&self, version: &Version) -> Option<&'static Version> {
        self.row
            .accepted_by(self.form)
            .rfind(|release| *release < version)
    }

    pub fn first_accepted_after(&self, version: &Version) -> Option<&'static Version> {
        self.row
            .accepted_by(self.form)
            .find(|release| *release > version)
    }

    /// The major in which this stopped to work, for a version that is past it.
    pub fn broken_in(&self, version: &Version) -> Option<u64> {
        Some((self.last_accepted_before(version)?.major + 1).min(version.major))
    }

    fn path(&self) -> &str {
        self.key.strip_prefix("resource.").unwrap_or(&self.key)
    }

    pub fn last_name(&self) -> &str {
        self.key.rsplit('.').next().unwrap_or_default()
    }

    /// What the code writes and what a version that rejects it makes of that.
    pub fn clash_with(&self, name: &str, version: &Version) -> String {
        let (path, is_type) = (
            self.path(),
            self.key.split('.').count() == 2 && !self.key.starts_with("provider."),
        );
        let subject = match (self.form, self.key.strip_prefix("provider.")) {
            (SyntaxForm::Block, Some(setting)) => format!("the provider's `{setting}` block"),
            (_, Some(setting)) => format!("the provider's `{setting}` argument"),
            (SyntaxForm::Block, None) if !is_type => format!("the `{path}` block"),
            _ => format!("`{path}`"),
        };
        let change = match (self.broken_in(version), self.shape_in(version)) {
            (Some(major), Some(b'a')) => format!("{name} {major} turned into an argument"),
            (Some(major), Some(b'b')) => format!("{name} {major} turned into a block"),
            (Some(major), Some(b'r')) => format!("{name} {major} made read-only"),
            (Some(major), _) => format!("{name} {major} removed"),
            (None, Some(b'b')) => format!("{name} {} has only as a block", version.major),
            (None, Some(b'a')) => format!("{name} {} has only as an argument", version.major),
            (None, _) => match self.first_accepted_after(version) {
                Some(later) if later.major > version.major => {
                    format!("{name} {} does not have yet", version.major)
                }
                _ => format!("came in a later {name} release"),
            },
        };
        format!("{subject}, which {change}")
    }
}

fn form_of(item: Item, module: &Module) -> SyntaxForm {
    let value = item.value();
    let may_be_null = || {
        value
            .tokens()
            .any(|token| item.file.slice(token.span) == b"null")
            || value
                .source()
                .strip_prefix("var.")
                .is_some_and(|name| module.is_null_by_default(name))
    };
    match item.is_block() {
        true => SyntaxForm::Block,
        false if item.file.is_json => SyntaxForm::Either,
        false if may_be_null() => SyntaxForm::Null,
        false => SyntaxForm::Argument,
    }
}

pub struct Compatibility {
    pub provider: &'static Provider,
    pub table: &'static Table,
    pub usages: Vec<Usage>,
}

impl Compatibility {
    /// `None` if the provider has not been measured.
    pub fn new(tree: &Tree, address: &ProviderAddress) -> Option<Self> {
        let provider = super::provider(address)?;
        let mut compatibility = Self {
            provider,
            table: provider.table()?,
            usages: Vec::new(),
        };
        // A module that only tests run cannot fail a plan.
        for InModule {
            module: node,
            item: block,
        } in tree
            .blocks_of(address)
            .into_iter()
            .filter(|block| !tree.is_for_tests(block.module))
        {
            let mut key = if block.is("provider") {
                "provider".into()
            } else {
                format!("{}.{}", block.name(), block.label(0))
            };
            let section = compatibility.table.section(&key);
            if !section.is_empty() {
                section
                    .row(&key)
                    .into_iter()
                    .for_each(|row| compatibility.note(row, &key, SyntaxForm::Block, block, node));
                compatibility.walk(section, &mut key, block, (node, &tree[node].module));
            }
        }
        Some(compatibility)
    }

    fn note(&mut self, row: Row, key: &str, form: SyntaxForm, item: Item, node: ModuleId) {
        if row.is_ever_rejected(form) {
            self.usages.push(Usage {
                key: key.into(),
                form,
                row,
                location: item.head(),
                node,
                failed_on: None,
            });
        }
    }

    /// Adds an expression that reads an attribute of a resource. Only an error proves that one is evaluated.
    pub fn note_read(
        &mut self,
        resource: Item,
        attribute: &str,
        location: &Location,
        node: ModuleId,
    ) {
        let owner = format!("{}.{}", resource.name(), resource.label(0));
        let key = format!("{owner}.{attribute}");
        let row = self.table.section(&owner).row(&key);
        self.usages.extend(row.map(|row| Usage {
            key,
            form: SyntaxForm::Read,
            row,
            location: location.clone(),
            node,
            failed_on: None,
        }));
    }

    fn walk(
        &mut self,
        section: Section,
        key: &mut String,
        block: Item,
        (node, module): (ModuleId, &Module),
    ) {
        let parent = key.len();
        for item in block.items() {
            let is_dynamic = item.is_block() && item.is("dynamic");
            key.push('.');
            key.push_str(&if is_dynamic {
                item.label(0)
            } else {
                item.name()
            });
            if let Some(row) = section.row(key) {
                self.note(row, key, form_of(item, module), item, node);
            }
            match is_dynamic {
                true => item
                    .items()
                    .blocks("content")
                    .for_each(|content| self.walk(section, key, content, (node, module))),
                false => self.walk(section, key, item, (node, module)),
            }
            key.truncate(parent);
        }
    }

    pub fn rejected_by<'a>(
        &'a self,
        version: &Version,
    ) -> impl Iterator<Item = &'a Usage> + use<'a> {
        let version = version.clone();
        self.usages
            .iter()
            .filter(move |usage| usage.is_rejected_by(&version))
    }

    pub fn runs_on(&self, version: &Version) -> bool {
        self.rejected_by(version).next().is_none()
    }

    /// What Terraform would take under a constraint, as far as the catalog knows.
    pub fn newest_within(&self, constraint: &Constraint) -> Option<Version> {
        let measured = constraint.and(&Constraint::below(&Version::new(
            self.table.newest().major + 1,
            0,
            0,
        )));
        measured.highest()
    }

    /// The newest version that a constraint allows in each measured major, from the newest down.
    pub fn candidates(&self, constraint: &Constraint) -> impl Iterator<Item = Version> {
        self.table
            .majors()
            .into_iter()
            .filter_map(|major| constraint.and(&Constraint::major(major)).highest())
    }

    pub fn newest_runnable_major(&self, constraint: &Constraint) -> Option<u64> {
        self.candidates(constraint)
            .find(|version| self.runs_on(version))
            .map(|version| version.major)
    }

    /// A resource whose state is in a newer format than a major can read.
    pub fn unreadable_by<'a>(
        &self,
        major: u64,
        state: &'a State,
        address: &'a ProviderAddress,
    ) -> Option<&'a StateResource> {
        let is_newer = |resource: &&StateResource| {
            self.table
                .schema_version(&resource.resource_type, major)
                .is_some_and(|known| resource.schema_version > known)
        };
        state
            .resources_of(address)
            .filter(|resource| resource.is_managed)
            .find(is_newer)
    }

    /// The edit that makes a usage run on a version that is past it.
    pub fn edit_for(&self, usage: &Usage, version: &Version) -> String {
        let name = usage.last_name();
        self.provider
            .replacement(&usage.key)
            .unwrap_or_else(|| match usage.shape_in(version) {
                Some(b'a') => format!("write `{name}` as an argument, with `=`"),
                Some(b'b') => format!("write `{name}` as a block, without `=`"),
                Some(b'r') => format!("delete `{name}`"),
                _ => format!("remove or replace `{name}`"),
            })
    }
}
