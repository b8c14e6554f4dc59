//! Changes between releases that no schema tells. `docs/recipes.md` has the format.

mod built_in;
mod check;
mod read;

use std::path::Path;
use std::sync::Arc;

pub use built_in::{knows_defaults_of, recipes_between};
pub use check::Mismatch;

use crate::hcl::expr::Expr;
use crate::hcl::{File, Location, Span, Value};
use crate::version::Version;

#[derive(Clone, Debug)]
pub struct Recipe {
    /// `provider`, `resource.TYPE`, `data.TYPE` or `ephemeral.TYPE`.
    pub type_key: String,
    /// The names that lead to an argument or block. Empty for the type itself.
    pub path: Vec<String>,
    pub operation: Operation,
    /// A condition on the argument and its neighbours.
    pub when: Option<Code>,
    pub overlap: Overlap,
    /// The release that made the change. As it is read, `None` is the first of its major.
    pub since: Option<Version>,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub enum Operation {
    /// `to` starts beside the old name. With several names it leads into a block.
    Rename {
        to: Vec<String>,
    },
    Convert(Conversion),
    /// The attribute means something else now, and this expression of `self` gives what it meant.
    Read {
        code: Code,
    },
    /// The default changed from this value.
    Default {
        value: Code,
    },
    Delete,
    /// What the block holds now stands in the block around it.
    Unwrap,
    /// Case matters now, and these are the right spellings.
    Respell {
        words: Vec<String>,
    },
    Split(Box<Split>),
    /// The order of these blocks starts to matter where they agree in an argument.
    Distinct {
        by: String,
    },
    Manual {
        step: String,
    },
    Note {
        text: String,
    },
}

/// What the old release did if the old name and the new one were both set.
#[derive(Clone, Debug)]
pub enum Overlap {
    Unknown,
    /// It refused that, so at most one of the two is not null.
    Refused,
    /// It used this expression of `old` and `new`.
    Merged(Code),
}

#[derive(Clone, Debug)]
pub struct Conversion {
    /// The new arguments, each as an expression of `value` and its neighbours.
    pub to: Vec<(Vec<String>, Code)>,
    /// What a reference becomes, as an expression of `self`.
    pub read: Option<Code>,
    pub constants_only: bool,
    /// Attributes such as `aws_instance.id`. If there are any, `to` is only for a value that reads
    /// one of them, and that resource is `target`.
    pub refers_to: Vec<String>,
    /// For any other value. Without it, that is left as it is.
    pub otherwise: Option<Vec<(Vec<String>, Code)>>,
}

/// An argument or block that has become a resource of its own.
#[derive(Clone, Debug)]
pub struct Split {
    /// The new resource's type.
    pub into: String,
    /// Neighbours that go along.
    pub takes: Vec<String>,
    /// Types that earlier recipes split off, and on which this one depends.
    pub after: Vec<String>,
    /// The arguments that tie the new resource to the old one, which is `source`.
    pub with: Vec<(Vec<String>, Code)>,
    pub import_id: Code,
    /// Attributes that are read from the new resource from now on.
    pub attributes: Vec<String>,
    /// These turn what has moved into what the new type takes.
    pub recipes: Vec<Recipe>,
}

/// An expression with its text.
#[derive(Clone, Debug)]
pub struct Code {
    pub file: Arc<File>,
    pub expr: Expr,
}

impl Code {
    /// Reads native syntax.
    pub fn parse(text: &str) -> Option<Self> {
        // A heredoc's marker needs the end of its line.
        let bytes = format!("{text}\n").into_bytes();
        let file = Arc::new(File::unparsed(Path::new("expression"), bytes));
        let whole = Value::new(&file, Span::new(0, text.trim_end().len()));
        let expr = whole.parse().ok()?;
        Some(Self { file, expr })
    }

    pub fn value(&self) -> Value<'_> {
        Value::new(&self.file, self.expr.span)
    }
}

impl Recipe {
    /// As it is written, such as `resource.aws_eip.vpc`.
    pub fn key(&self) -> String {
        let mut names = vec![self.type_key.as_str()];
        names.extend(self.path.iter().map(String::as_str));
        names.join(".")
    }

    /// The paths at which two plans may differ by this recipe's doing, from the top of its type.
    pub fn changed_paths(&self) -> Vec<Vec<String>> {
        let parent = &self.path[..self.path.len().saturating_sub(1)];
        let beside = |name: &String| [parent, std::slice::from_ref(name)].concat();
        let mut paths = vec![self.path.clone()];
        match &self.operation {
            Operation::Convert(conversion) => {
                paths.extend(conversion.to.iter().map(|(to, _)| beside(&to[0])));
            }
            Operation::Split(split) => paths.extend(split.takes.iter().map(beside)),
            Operation::Default { .. } | Operation::Delete | Operation::Respell { .. } => {}
            _ => return Vec::new(),
        }
        paths
    }
}
