//! Changes between majors that no schema tells. `docs/recipes.md` has the format.

use std::sync::Arc;

use super::PROVIDER_KEY;
use super::catalog::read_notes;
use crate::config::ProviderAddress;
use crate::hcl::expr::{Expr, ExprKind};
use crate::hcl::{File, Item, Items, Location, ReadError, Value, is_identifier};
use crate::text;

/// Each operation, with its arguments.
const OPERATIONS: [(&str, &[&str]); 7] = [
    ("rename", &["to"]),
    ("convert", &["to", "read", "constants_only"]),
    ("default", &["value", "only_with", "unless"]),
    ("delete", &[]),
    ("distinct", &["by"]),
    ("manual", &["step"]),
    ("note", &["text"]),
];

#[derive(Clone, Debug)]
pub struct Recipe {
    /// `provider`, `resource.TYPE`, `data.TYPE` or `ephemeral.TYPE`.
    pub type_key: String,
    /// The names that lead to an argument or block. Empty for the type itself.
    pub path: Vec<String>,
    pub operation: Operation,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub enum Operation {
    /// `to` starts beside the old name. With several names it leads into a block.
    Rename {
        to: Vec<String>,
    },
    Convert(Conversion),
    /// The default changed from this value.
    Default {
        value: Code,
        only_with: Vec<String>,
        unless: Vec<String>,
    },
    Delete,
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

#[derive(Clone, Debug)]
pub struct Conversion {
    /// The new arguments, each as an expression of `value`.
    pub to: Vec<(Vec<String>, Code)>,
    /// What a reference becomes, as an expression of `self`.
    pub read: Option<Code>,
    pub constants_only: bool,
}

/// An expression in a recipe.
#[derive(Clone, Debug)]
pub struct Code {
    pub file: Arc<File>,
    pub expr: Expr,
}

impl Code {
    pub fn value(&self) -> Value<'_> {
        Value::new(&self.file, self.expr.span)
    }

    /// `variable` is the one name that it may read.
    fn new(file: &Arc<File>, expr: Expr, variable: &str) -> Result<Self, ReadError> {
        for reference in expr.references() {
            if reference.root != variable {
                let cause = format!("a recipe cannot read `{}` here", reference.root);
                return Err(file.location(reference.root_span).error(cause));
            }
        }
        let file = file.clone();
        Ok(Self { file, expr })
    }
}

/// The built-in recipes for the move to a major.
pub fn recipes(address: &ProviderAddress, major: u64) -> Vec<Recipe> {
    if !address.is_public() {
        return Vec::new();
    }
    // The beta provider has the same types.
    let name = address.name.trim_end_matches("-beta");
    let file = read_notes(&format!("{}/{name}/{major}.hcl", address.namespace));
    Recipe::read_all(file.items()).expect("the built-in recipes are valid")
}

impl Recipe {
    pub fn read_all(items: Items) -> Result<Vec<Self>, ReadError> {
        items.map(Self::read).collect()
    }

    /// As it is written, such as `resource.aws_eip.vpc`.
    pub fn key(&self) -> String {
        let mut names = vec![self.type_key.as_str()];
        names.extend(self.path.iter().map(String::as_str));
        names.join(".")
    }

    fn read(block: Item) -> Result<Self, ReadError> {
        check_names(block)?;
        let mut path = path_in(&block.label(0), block)?;
        let type_length = match path[0].as_str() {
            PROVIDER_KEY => 1,
            "resource" | "data" | "ephemeral" if path.len() > 1 => 2,
            _ => {
                let cause = "expected a label like \"resource.aws_eip.vpc\" or \"provider.region\"";
                return Err(block.head().error(cause));
            }
        };
        let type_key = path[..type_length].join(".");
        path.drain(..type_length);
        if path.is_empty() && !block.is("manual") && !block.is("note") {
            let cause = "the label must name an argument or a block of the type";
            return Err(block.head().error(cause));
        }
        Ok(Self {
            type_key,
            path,
            operation: operation(block)?,
            location: block.head(),
        })
    }
}

fn check_names(block: Item) -> Result<(), ReadError> {
    let known = OPERATIONS.iter().find(|(name, _)| block.is(name));
    let Some((_, arguments)) = known else {
        let names = OPERATIONS.map(|(name, _)| name);
        return Err(block
            .head()
            .error(text::unknown("recipe", &block.name(), names)));
    };
    for item in block.items() {
        if item.is_block() || !arguments.contains(&&*item.name()) {
            let cause = text::unknown("argument", &item.name(), arguments.iter().copied());
            return Err(item.head().error(cause));
        }
    }
    Ok(())
}

fn operation(block: Item) -> Result<Operation, ReadError> {
    Ok(match &*block.name() {
        "rename" => Operation::Rename {
            to: path_in(&string(required(block, "to")?)?, block)?,
        },
        "convert" => Operation::Convert(conversion(block)?),
        "default" => Operation::Default {
            value: Code::new(block.file, required(block, "value")?.parse()?, "")?,
            only_with: strings(block.get("only_with"))?,
            unless: strings(block.get("unless"))?,
        },
        "distinct" => Operation::Distinct {
            by: string(required(block, "by")?)?,
        },
        "manual" => Operation::Manual {
            step: string(required(block, "step")?)?,
        },
        "note" => Operation::Note {
            text: string(required(block, "text")?)?,
        },
        _ => Operation::Delete,
    })
}

fn conversion(block: Item) -> Result<Conversion, ReadError> {
    let written = required(block, "to")?;
    let ExprKind::Object(members) = written.parse()?.kind else {
        let cause = "expected an object, like { domain = value }";
        return Err(written.location().error(cause));
    };
    let mut to = Vec::new();
    for member in members {
        let path = path_in(&member.key.constant().unwrap_or_default(), block)?;
        to.push((path, Code::new(block.file, member.value, "value")?));
    }
    let mut read = None;
    if let Some(written) = block.get("read") {
        let code = Code::new(block.file, written.parse()?, "self")?;
        if code.expr.references().len() != 1 {
            return Err(written.location().error("this must use `self` once"));
        }
        read = Some(code);
    }
    Ok(Conversion {
        to,
        read,
        constants_only: block.get("constants_only").and_then(Value::boolean) == Some(true),
    })
}

fn required<'a>(block: Item<'a>, name: &str) -> Result<Value<'a>, ReadError> {
    let cause = || format!("a {} recipe needs `{name}`", block.name());
    block.get(name).ok_or_else(|| block.head().error(cause()))
}

fn string(value: Value) -> Result<String, ReadError> {
    let text = value.string().map(String::from);
    text.ok_or_else(|| value.location().error("expected a string"))
}

fn strings(list: Option<Value>) -> Result<Vec<String>, ReadError> {
    let Some(list) = list else {
        return Ok(Vec::new());
    };
    let Some(elements) = list.elements() else {
        return Err(list.location().error("expected a list of strings"));
    };
    elements.into_iter().map(string).collect()
}

fn path_in(dotted: &str, block: Item) -> Result<Vec<String>, ReadError> {
    if !dotted.split('.').all(is_identifier) {
        let cause = format!("expected names joined by dots, not {dotted:?}");
        return Err(block.head().error(cause));
    }
    Ok(dotted.split('.').map(String::from).collect())
}
