//! What a release makes of one name, and whether that suits the way the code writes it.

use std::fmt;

use super::{Attribute, Block, NestedBlock, Nesting};

/// How the code writes a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyntaxForm {
    /// A block, or the type of a resource.
    Block,
    Argument,
    /// An argument that may be null, which a read-only argument tolerates.
    Null,
    /// JSON writes blocks and arguments alike.
    Either,
    /// The block leaves the name out.
    Omitted,
    /// An expression reads the attribute.
    Read,
    /// An expression takes an element of the attribute by number.
    Indexed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Block,
    Argument,
    BlockOrArgument,
    ReadOnly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Absent,
    /// What would hold the name is not a block in this release.
    Unknown,
    Present {
        syntax: Syntax,
        nesting: Nesting,
        is_required: bool,
    },
}

/// How a table spells a shape. A capital letter means that the name is required.
const SYNTAX_LETTERS: [(Syntax, char); 4] = [
    (Syntax::Block, 'b'),
    (Syntax::Argument, 'a'),
    (Syntax::BlockOrArgument, 'x'),
    (Syntax::ReadOnly, 'r'),
];
const NESTING_SUFFIXES: [(Nesting, &str); 4] = [
    (Nesting::Single, ""),
    (Nesting::List, "l"),
    (Nesting::Set, "s"),
    (Nesting::Map, "m"),
];

impl Shape {
    /// The shape of a resource type or a data source that exists.
    pub const TYPE: Self = Self::Present {
        syntax: Syntax::Block,
        nesting: Nesting::Single,
        is_required: false,
    };

    pub fn in_block(block: &Block, name: &str) -> Self {
        if let Some(attribute) = block.attributes.get(name) {
            return Self::from_attribute(attribute);
        }
        block
            .blocks
            .get(name)
            .map_or(Self::Absent, Self::from_block)
    }

    fn from_attribute(attribute: &Attribute) -> Self {
        let syntax = if !attribute.is_settable() {
            Syntax::ReadOnly
        } else if attribute.accepts_blocks() {
            Syntax::BlockOrArgument
        } else {
            Syntax::Argument
        };
        Self::Present {
            syntax,
            nesting: attribute.nesting(),
            is_required: attribute.required,
        }
    }

    fn from_block(nested: &NestedBlock) -> Self {
        Self::Present {
            syntax: Syntax::Block,
            nesting: nested.nesting,
            is_required: nested.min_items > 0,
        }
    }

    /// Reads one cell of a table.
    pub fn parse(cell: &str) -> Self {
        if cell == "-" {
            return Self::Absent;
        }
        Self::parse_present(cell).unwrap_or(Self::Unknown)
    }

    fn parse_present(cell: &str) -> Option<Self> {
        let mut characters = cell.chars();
        let letter = characters.next()?;
        let (syntax, _) = SYNTAX_LETTERS
            .into_iter()
            .find(|(_, known)| known.eq_ignore_ascii_case(&letter))?;
        let (nesting, _) = NESTING_SUFFIXES
            .into_iter()
            .find(|(_, known)| *known == characters.as_str())?;
        Some(Self::Present {
            syntax,
            nesting,
            is_required: letter.is_ascii_uppercase(),
        })
    }

    pub fn syntax(self) -> Option<Syntax> {
        match self {
            Self::Present { syntax, .. } => Some(syntax),
            Self::Absent | Self::Unknown => None,
        }
    }

    pub fn nesting(self) -> Option<Nesting> {
        match self {
            Self::Present { nesting, .. } => Some(nesting),
            Self::Absent | Self::Unknown => None,
        }
    }

    pub fn accepts(self, form: SyntaxForm) -> bool {
        match self {
            Self::Unknown => false,
            Self::Absent => form == SyntaxForm::Omitted,
            Self::Present {
                syntax,
                nesting,
                is_required,
            } => match form {
                SyntaxForm::Block => matches!(syntax, Syntax::Block | Syntax::BlockOrArgument),
                SyntaxForm::Argument => {
                    matches!(syntax, Syntax::Argument | Syntax::BlockOrArgument)
                }
                SyntaxForm::Null => syntax != Syntax::Block,
                SyntaxForm::Either => syntax != Syntax::ReadOnly,
                SyntaxForm::Omitted => !is_required,
                SyntaxForm::Read => true,
                SyntaxForm::Indexed => nesting == Nesting::List,
            },
        }
    }

    /// An unknown shape neither accepts nor rejects.
    pub fn rejects(self, form: SyntaxForm) -> bool {
        self != Self::Unknown && !self.accepts(form)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self::Present {
            syntax,
            nesting,
            is_required,
        } = *self
        else {
            return f.write_str(if *self == Self::Absent { "-" } else { "?" });
        };
        let letter = SYNTAX_LETTERS.iter().find(|(known, _)| *known == syntax);
        let suffix = NESTING_SUFFIXES.iter().find(|(known, _)| *known == nesting);
        let (Some((_, letter)), Some((_, suffix))) = (letter, suffix) else {
            return Err(fmt::Error);
        };
        if is_required {
            write!(f, "{}{suffix}", letter.to_ascii_uppercase())
        } else {
            write!(f, "{letter}{suffix}")
        }
    }
}
