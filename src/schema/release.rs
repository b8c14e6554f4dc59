//! What one release of a provider accepts, as `providers schema -json` prints it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The key of the provider's own configuration.
pub const PROVIDER_KEY: &str = "provider";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    /// By key: `provider`, `resource.TYPE`, `data.TYPE` or `ephemeral.TYPE`.
    pub types: BTreeMap<String, TypeSchema>,
}

/// One resource type, data source or provider configuration.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TypeSchema {
    /// The format of the type's state.
    pub version: u64,
    pub block: Block,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Block {
    #[serde(skip_serializing_if = "is_default")]
    pub attributes: BTreeMap<String, Attribute>,
    #[serde(rename = "block_types", skip_serializing_if = "is_default")]
    pub blocks: BTreeMap<String, NestedBlock>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attribute {
    /// An attribute has either this or `nested_type`.
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub value_type: Option<Type>,
    #[serde(skip_serializing_if = "is_default")]
    pub nested_type: Option<NestedType>,
    #[serde(skip_serializing_if = "is_default")]
    pub required: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub optional: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub computed: bool,
}

/// Objects whose attributes are each required, optional or computed, like helm 3's `set`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NestedType {
    #[serde(rename = "nesting_mode")]
    pub nesting: Nesting,
    #[serde(default)]
    pub attributes: BTreeMap<String, Attribute>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NestedBlock {
    #[serde(rename = "nesting_mode")]
    pub nesting: Nesting,
    #[serde(default, skip_serializing_if = "is_default")]
    pub min_items: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_items: Option<u64>,
    #[serde(default)]
    pub block: Block,
}

/// How a name holds its values, which decides how an expression reaches one of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Nesting {
    /// One object, or one plain value.
    #[serde(alias = "group")]
    Single,
    List,
    Set,
    Map,
}

/// A type in Terraform's JSON notation, such as `"string"` or `["list", "number"]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Type {
    /// `string`, `number`, `bool` or `dynamic`.
    Primitive(String),
    Collection(Nesting, Box<Type>),
    Object(ObjectTag, BTreeMap<String, Type>),
    /// A tuple, or whatever a later Terraform adds.
    Other(serde_json::Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ObjectTag {
    Object,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Deserialize)]
struct Printed {
    #[serde(default)]
    provider_schemas: BTreeMap<String, PrintedProvider>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PrintedProvider {
    provider: TypeSchema,
    resource_schemas: BTreeMap<String, TypeSchema>,
    data_source_schemas: BTreeMap<String, TypeSchema>,
    ephemeral_resource_schemas: BTreeMap<String, TypeSchema>,
}

impl Schema {
    /// Reads the output of `providers schema -json`. The keys are the providers' full addresses.
    pub fn parse_all(json: &[u8]) -> serde_json::Result<BTreeMap<String, Self>> {
        let printed: Printed = serde_json::from_slice(json)?;
        let providers = printed.provider_schemas.into_iter();
        Ok(providers
            .map(|(address, provider)| (address, Self::from_printed(provider)))
            .collect())
    }

    fn from_printed(printed: PrintedProvider) -> Self {
        let mut types = BTreeMap::from([(PROVIDER_KEY.to_owned(), printed.provider)]);
        for (kind, schemas) in [
            ("resource", printed.resource_schemas),
            ("data", printed.data_source_schemas),
            ("ephemeral", printed.ephemeral_resource_schemas),
        ] {
            for (name, schema) in schemas {
                types.insert(format!("{kind}.{name}"), schema);
            }
        }
        Self { types }
    }
}

impl Attribute {
    pub fn is_settable(&self) -> bool {
        self.required || self.optional
    }

    pub fn nesting(&self) -> Nesting {
        match (&self.nested_type, &self.value_type) {
            (Some(nested), _) => nested.nesting,
            (None, Some(Type::Collection(nesting, _))) => *nesting,
            (None, _) => Nesting::Single,
        }
    }

    /// Terraform lets a plain list or set of objects be written as blocks too.
    pub fn accepts_blocks(&self) -> bool {
        match &self.value_type {
            Some(Type::Collection(Nesting::List | Nesting::Set, element)) => {
                matches!(**element, Type::Object(..))
            }
            _ => false,
        }
    }
}
