//! One view of the three ways in which a schema nests names.

use std::collections::BTreeMap;

use super::release::Type;
use super::{Attribute, Block, Nesting, Schema, Shape, Syntax};

/// The names of a block or an object.
#[derive(Clone, Copy, Debug)]
pub enum Fields<'a> {
    Block(&'a Block),
    Attributes(&'a BTreeMap<String, Attribute>),
    /// A plain object type, whose value must have every key.
    Object(&'a BTreeMap<String, Type>),
}

#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    pub syntax: Syntax,
    pub nesting: Nesting,
    /// `None` unless it holds objects.
    pub fields: Option<Fields<'a>>,
    pub is_required: bool,
    /// The provider gives it a value if the code does not.
    pub is_computed: bool,
}

impl Schema {
    pub fn fields_of(&self, type_key: &str) -> Option<Fields<'_>> {
        Some(Fields::Block(&self.types.get(type_key)?.block))
    }
}

impl<'a> Fields<'a> {
    pub fn get(self, name: &str) -> Option<Field<'a>> {
        match self {
            Self::Block(block) => {
                let syntax = Shape::in_block(block, name).syntax()?;
                if let Some(attribute) = block.attributes.get(name) {
                    return Some(Field::from_attribute(attribute, syntax));
                }
                let nested = block.blocks.get(name)?;
                Some(Field {
                    syntax,
                    nesting: nested.nesting,
                    fields: Some(Self::Block(&nested.block)),
                    is_required: nested.min_items > 0,
                    is_computed: false,
                })
            }
            Self::Attributes(attributes) => {
                let attribute = attributes.get(name)?;
                let syntax = if attribute.is_settable() {
                    Syntax::Argument
                } else {
                    Syntax::ReadOnly
                };
                Some(Field::from_attribute(attribute, syntax))
            }
            Self::Object(types) => {
                Some(Field::from_type(types.get(name)?, Syntax::BlockOrArgument))
            }
        }
    }

    /// The field at the end of a path of names.
    pub fn at(self, path: &[String]) -> Option<Field<'a>> {
        let (last, parents) = path.split_last()?;
        let mut fields = self;
        for name in parents {
            fields = fields.get(name)?.fields?;
        }
        fields.get(last)
    }

    pub fn names(self) -> Vec<&'a String> {
        match self {
            Self::Block(block) => block.attributes.keys().chain(block.blocks.keys()).collect(),
            Self::Attributes(attributes) => attributes.keys().collect(),
            Self::Object(types) => types.keys().collect(),
        }
    }
}

impl<'a> Field<'a> {
    fn from_attribute(attribute: &'a Attribute, syntax: Syntax) -> Self {
        let nested = attribute.nested_type.as_ref();
        let mut fields = nested.map(|nested| Fields::Attributes(&nested.attributes));
        if let Some(plain) = &attribute.value_type {
            fields = Self::from_type(plain, syntax).fields;
        }
        Self {
            syntax,
            nesting: attribute.nesting(),
            fields,
            is_required: attribute.required,
            is_computed: attribute.computed,
        }
    }

    fn from_type(plain: &'a Type, syntax: Syntax) -> Self {
        let (nesting, element) = match plain {
            Type::Collection(nesting, element) => (*nesting, &**element),
            _ => (Nesting::Single, plain),
        };
        let fields = match element {
            Type::Object(_, types) => Some(Fields::Object(types)),
            _ => None,
        };
        Self {
            syntax,
            nesting,
            fields,
            is_required: false,
            is_computed: false,
        }
    }

    pub fn is_sequence(self) -> bool {
        matches!(self.nesting, Nesting::List | Nesting::Set)
    }
}
