//! The things that a module says about providers and other modules.

use super::{ModuleSource, ProviderAddress, RemoteSource, Tool};
use crate::hcl::eval::{self, Text};
use crate::hcl::{Item, Location, ReadError, Value};
use crate::text::pattern;
use crate::version::Constraint;

/// A constraint, and where it is written.
#[derive(Clone, Debug)]
pub struct WrittenConstraint {
    /// The value, with its quotes.
    pub location: Location,
    pub constraint: Constraint,
}

impl WrittenConstraint {
    pub(super) fn read(value: Value) -> Result<Self, ReadError> {
        let location = value.location();
        let text = value
            .string()
            .ok_or_else(|| location.error("a provider's version must be a plain string"))?;
        Ok(Self {
            constraint: Constraint::parse(&text).map_err(|cause| location.error(cause))?,
            location,
        })
    }
}

/// An entry of `required_providers`.
#[derive(Clone, Debug)]
pub struct RequiredProvider {
    pub local_name: String,
    pub address: ProviderAddress,
    pub source: Option<Location>,
    pub version: Option<WrittenConstraint>,
    pub has_aliases: bool,
    pub location: Location,
    index: usize,
}

impl RequiredProvider {
    pub(super) fn read(item: Item, tool: Tool) -> Result<Self, ReadError> {
        let (local_name, value) = (item.name().into_owned(), item.value());
        let members = value.members();
        let member = |name| {
            members
                .as_ref()?
                .iter()
                .rfind(|(key, _)| key.key() == name)
                .map(|&(_, value)| value)
        };
        let version = if members.is_some() {
            member("version")
        } else {
            Some(value)
        };
        let address = match member("source") {
            None => ProviderAddress::implied(&local_name),
            Some(source) => (source
                .string()
                .and_then(|text| ProviderAddress::parse(&text, tool)))
            .ok_or_else(|| {
                source
                    .location()
                    .error("a provider's source must be a string like \"hashicorp/aws\"")
            })?,
        };
        Ok(Self {
            address,
            source: member("source").map(Value::location),
            version: version.map(WrittenConstraint::read).transpose()?,
            has_aliases: member("configuration_aliases").is_some(),
            location: item.head(),
            index: item.index,
            local_name,
        })
    }

    pub fn item(&self) -> Item<'_> {
        self.location.file.item(self.index)
    }
}

/// A block that requires a provider: a resource of any mode, an import or a provider block.
#[derive(Clone, Debug)]
pub struct Use {
    pub local_name: String,
    pub location: Location,
    index: usize,
}

impl Use {
    pub(super) fn read(block: Item) -> Option<Self> {
        let local_name = match block.get("provider") {
            _ if block.is("provider") => block.label(0).into_owned(),
            Some(reference) => local_name_in(reference),
            None if block.is("import") => type_prefix(import_target(block)?.rsplit('.').nth(1)?),
            None => type_prefix(&block.label(0)),
        };
        (!local_name.is_empty()).then(|| Self {
            local_name,
            location: block.head(),
            index: block.index,
        })
    }

    pub fn item(&self) -> Item<'_> {
        self.location.file.item(self.index)
    }
}

/// The resource that an import block names, without instance keys.
pub(super) fn import_target(block: Item) -> Option<String> {
    let target = block.get("to")?.key();
    let keys = pattern!(r#"\[("(\\.|[^"])*"|\[[^\]]*\]|[^\]])*\]"#);
    let without_keys = keys.replace_all(&target, "");
    Some(without_keys.trim_matches(['$', '{', '}', ' ']).into())
}

fn type_prefix(resource_type: &str) -> String {
    resource_type
        .split('_')
        .next()
        .unwrap_or_default()
        .to_lowercase()
}

/// The local name in a reference such as `aws.west`.
pub(super) fn local_name_in(reference: Value) -> String {
    let text = reference.key();
    let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '-');
    words
        .find(|word| !word.is_empty())
        .unwrap_or_default()
        .to_lowercase()
}

/// The `version` of a module call.
#[derive(Clone, Debug)]
pub enum CallVersion {
    Absent,
    Written(WrittenConstraint),
    /// An expression, or text that is no constraint. Only Terraform can tell what it means.
    Unknown,
}

impl CallVersion {
    fn read(value: Value) -> Self {
        let text = constant(value).unwrap_or_default();
        match Constraint::parse_for_module(&text) {
            Ok(constraint) => Self::Written(WrittenConstraint {
                location: value.location(),
                constraint,
            }),
            Err(_) => Self::Unknown,
        }
    }
}

/// A string that holds no expression. In JSON, the two look alike.
fn constant(value: Value) -> Option<String> {
    let text = value.string()?;
    if text.contains("${") {
        return None;
    }
    Some(text.into())
}

/// A `module` block, or the `module` of a test's `run`.
#[derive(Clone, Debug)]
pub struct Call {
    pub name: String,
    pub source: ModuleSource,
    pub source_location: Location,
    pub version: CallVersion,
    /// What its `version` came to, if that is an expression.
    pub evaluated_version: Option<Text>,
    /// Its source or version is an expression, which Terraform evaluates with the root's variables.
    pub has_expression: bool,
    /// Where its `version` is, in whichever file gives it.
    version_location: Option<Location>,
    pub location: Location,
    index: usize,
}

impl Call {
    pub(super) fn read(name: String, block: Item) -> Result<Self, ReadError> {
        let mut call = Self {
            name,
            source: ModuleSource::Computed,
            source_location: block.head(),
            version: CallVersion::Absent,
            evaluated_version: None,
            has_expression: false,
            version_location: None,
            location: block.head(),
            index: block.index,
        };
        block
            .get("source")
            .ok_or_else(|| call.location.error("this module has no source"))?;
        call.take_arguments_of(block);
        Ok(call)
    }

    pub(super) fn take_arguments_of(&mut self, block: Item) {
        if let Some(source) = block.get("source") {
            self.source = constant(source).map_or(ModuleSource::Computed, ModuleSource::parse);
            self.source_location = source.location();
        }
        if let Some(version) = block.get("version")
            && version.bytes() != b"null"
        {
            self.version = CallVersion::read(version);
            self.version_location = Some(version.location());
        }
        self.has_expression = self.is_computed();
    }

    /// Takes what the expressions come to. A local folder stays unknown, as the graph has no edge to it.
    pub(super) fn evaluate(&mut self, mut evaluate: impl FnMut(Value) -> eval::Value) {
        let mut text_at = |at: &Location| match evaluate(Value::new(&at.file, at.span)) {
            eval::Value::Text(text) if !text.has_holes() => Some(text),
            _ => None,
        };
        if self.source == ModuleSource::Computed
            && let Some(text) = text_at(&self.source_location)
            && !text.starts_with('.')
        {
            self.source = ModuleSource::Remote(RemoteSource::evaluated(&text));
        }
        if let (CallVersion::Unknown, Some(location)) =
            (&self.version, self.version_location.clone())
            && let Some(text) = text_at(&location)
            && let Ok(constraint) = Constraint::parse_for_module(&text)
        {
            self.version = CallVersion::Written(WrittenConstraint {
                location,
                constraint,
            });
            self.evaluated_version = Some(text);
        }
    }

    /// Whether only Terraform can tell which code this calls.
    pub fn is_computed(&self) -> bool {
        self.source == ModuleSource::Computed || matches!(self.version, CallVersion::Unknown)
    }

    pub fn item(&self) -> Item<'_> {
        self.location.file.item(self.index)
    }
}
