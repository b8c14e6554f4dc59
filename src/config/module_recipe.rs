//! What a caller must do for a module's major, as a team writes it. `docs/recipes.md` has the format.

use crate::hcl::expr::{Expr, ExprKind};
use crate::hcl::{Item, Items, Location, ReadError, Value, is_identifier};
use crate::text;

/// In the path of an input, it stands for each element of a list or a map.
pub const EVERY: &str = "*";

/// Each operation, with its arguments.
const OPERATIONS: [(&str, &[&str]); 7] = [
    ("rename", &["to"]),
    ("convert", &["to"]),
    ("default", &["value"]),
    ("delete", &[]),
    ("moved", &["from", "to"]),
    ("manual", &["step"]),
    ("note", &["text"]),
];

#[derive(Clone, Debug)]
pub struct ModuleRecipe {
    pub step: RecipeStep,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub enum RecipeStep {
    Input(InputEdit),
    RenameOutput {
        from: String,
        to: String,
    },
    /// Two addresses inside the module.
    Moved {
        from: String,
        to: String,
    },
    /// For the calls that set this input. With an empty path, for all.
    Advice {
        path: Vec<String>,
        text: String,
        blocks: bool,
    },
}

/// A change to what a call passes.
#[derive(Clone, Debug, PartialEq)]
pub struct InputEdit {
    /// A variable, and the names that lead to a field of it.
    pub path: Vec<String>,
    pub operation: InputOperation,
}

#[derive(Clone, Debug, PartialEq)]
pub enum InputOperation {
    /// The whole new path.
    Rename(Vec<String>),
    /// The names that take its place, each with an expression of `value`.
    Convert(Vec<(String, String)>),
    /// The code to pass where nothing is passed.
    Default(String),
    Delete,
}

impl ModuleRecipe {
    pub fn read_all(items: Items) -> Result<Vec<Self>, ReadError> {
        let read = |block: Item| {
            check_names(block)?;
            Ok(Self {
                step: step(block)?,
                location: block.head(),
            })
        };
        items.map(read).collect()
    }
}

fn check_names(block: Item) -> Result<(), ReadError> {
    let known = OPERATIONS.iter().find(|(name, _)| block.is(name));
    let Some((_, arguments)) = known.filter(|_| block.is_block()) else {
        let cause = text::unknown("recipe", &block.name(), OPERATIONS.map(|(name, _)| name));
        return Err(block.head().error(cause));
    };
    for item in block.items() {
        if item.is_block() || !arguments.contains(&&*item.name()) {
            let cause = text::unknown("argument", &item.name(), arguments.iter().copied());
            return Err(item.head().error(cause));
        }
    }
    Ok(())
}

fn step(block: Item) -> Result<RecipeStep, ReadError> {
    let label = block.label(0);
    if block.is("moved") {
        return Ok(RecipeStep::Moved {
            from: address(required(block, "from")?)?,
            to: address(required(block, "to")?)?,
        });
    }
    if block.is("manual") || block.is("note") {
        let blocks = block.is("manual");
        return Ok(RecipeStep::Advice {
            path: match label.is_empty() {
                true => Vec::new(),
                false => input_path(block)?,
            },
            text: string(required(block, if blocks { "step" } else { "text" })?)?,
            blocks,
        });
    }
    if let Some(output) = label.strip_prefix("output.")
        && block.is("rename")
    {
        return Ok(RecipeStep::RenameOutput {
            from: name(output, block)?,
            to: name(&string(required(block, "to")?)?, block)?,
        });
    }
    let path = input_path(block)?;
    let operation = match &*block.name() {
        "rename" => {
            let beside = names(&string(required(block, "to")?)?, block)?;
            InputOperation::Rename([&path[..path.len() - 1], &beside].concat())
        }
        "convert" => InputOperation::Convert(conversion(block)?),
        "default" => {
            let value = required(block, "value")?;
            InputOperation::Default(code(value, &value.parse()?, "")?)
        }
        _ => InputOperation::Delete,
    };
    Ok(RecipeStep::Input(InputEdit { path, operation }))
}

fn input_path(block: Item) -> Result<Vec<String>, ReadError> {
    match block.label(0).strip_prefix("variable.") {
        Some(dotted) => names(dotted, block),
        None => {
            let cause = "expected a label like \"variable.size\" or \"variable.pools.*.size\"";
            Err(block.head().error(cause))
        }
    }
}

fn names(dotted: &str, block: Item) -> Result<Vec<String>, ReadError> {
    let is_valid = dotted.split('.').all(|it| it == EVERY || is_identifier(it));
    if !is_valid || dotted.starts_with(EVERY) || dotted.ends_with(EVERY) {
        let cause = format!("expected names joined by dots, not {dotted:?}");
        return Err(block.head().error(cause));
    }
    Ok(dotted.split('.').map(String::from).collect())
}

fn name(word: &str, block: Item) -> Result<String, ReadError> {
    if !is_identifier(word) {
        return Err(block.head().error(format!("expected a name, not {word:?}")));
    }
    Ok(word.into())
}

fn conversion(block: Item) -> Result<Vec<(String, String)>, ReadError> {
    let written = required(block, "to")?;
    let members = match written.parse()?.kind {
        ExprKind::Object(members) if !members.is_empty() => members,
        _ => {
            let cause = "expected an object, like { hours = value * 24 }";
            return Err(written.location().error(cause));
        }
    };
    let mut to = Vec::new();
    for member in members {
        let key = name(&member.key.constant().unwrap_or_default(), block)?;
        to.push((key, code(written, &member.value, "value")?));
    }
    Ok(to)
}

/// `variable` is the one name that it may read.
fn code(within: Value, expression: &Expr, variable: &str) -> Result<String, ReadError> {
    for reference in expression.references() {
        if reference.root != variable {
            let cause = format!("a recipe cannot read `{}` here", reference.root);
            return Err(within.at(reference.root_span).location().error(cause));
        }
    }
    Ok(within.at(expression.span).source().into())
}

fn address(value: Value) -> Result<String, ReadError> {
    let source = value.source();
    let part = r#"[\w-]+\.[\w-]+(\[(\d+|"(\\.|[^"\\])*")\])?"#;
    let whole = regex::Regex::new(&format!(r"^{part}(\.{part})*$")).expect("the pattern is valid");
    if !whole.is_match(&source) {
        let cause = "expected an address inside the module, like aws_s3_bucket.this[0]";
        return Err(value.location().error(cause));
    }
    Ok(source.into())
}

fn required<'a>(block: Item<'a>, name: &str) -> Result<Value<'a>, ReadError> {
    let cause = || format!("a {} recipe needs `{name}`", block.name());
    block.get(name).ok_or_else(|| block.head().error(cause()))
}

fn string(value: Value) -> Result<String, ReadError> {
    let text = value.string().map(String::from);
    text.ok_or_else(|| value.location().error("expected a string"))
}
