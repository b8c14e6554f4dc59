//! Reads recipes from the catalog or from a policy.

use super::{Code, Conversion, Operation, Overlap, Recipe, Split};
use crate::hcl::expr::{Expr, ExprKind};
use crate::hcl::{Item, Items, ReadError, Value, is_identifier};
use crate::schema::PROVIDER_KEY;
use crate::text;
use crate::version::{Version, parse_version};

/// Each operation, with its arguments. All take `since` too.
const OPERATIONS: [(&str, &str); 11] = [
    ("rename", "to exclusive merge"),
    (
        "convert",
        "to read when exclusive merge constants_only refers_to otherwise",
    ),
    ("read", "as"),
    ("default", "value when only_with unless"),
    ("delete", "when"),
    ("unwrap", "exclusive"),
    ("respell", "as"),
    ("split", "into takes after with import_id attributes when"),
    ("distinct", "by"),
    ("manual", "step when"),
    ("note", "text when"),
];

/// The argument itself, the block that holds it, and the top-level block.
const SURROUNDINGS: [&str; 3] = ["value", "self", "resource"];

/// Bounds what the braces of one label can stand for.
const MAX_LABELS: usize = 256;

impl Recipe {
    pub fn read_all(items: Items) -> Result<Vec<Self>, ReadError> {
        let mut recipes = Vec::new();
        for block in items {
            recipes.extend(read(block, "")?);
        }
        Ok(recipes)
    }
}

/// One recipe for each name that the label stands for. The label goes on from `prefix`.
fn read(block: Item, prefix: &str) -> Result<Vec<Recipe>, ReadError> {
    check_names(block)?;
    let mut recipes = Vec::new();
    for label in expand(format!("{prefix}{}", block.label(0)), block)? {
        let mut path = path_in(&label, block)?;
        let type_length = match path[0].as_str() {
            PROVIDER_KEY => 1,
            "resource" | "data" | "ephemeral" if path.len() > 1 => 2,
            _ => {
                let cause = "expected a label like \"resource.aws_eip.vpc\" or \"provider.region\"";
                return Err(block.head().error(cause));
            }
        };
        if block.is("split") && (path[0] != "resource" || !prefix.is_empty()) {
            let cause = "only a part of a resource can be split off, and only once";
            return Err(block.head().error(cause));
        }
        let type_key = path[..type_length].join(".");
        path.drain(..type_length);
        if path.is_empty() && !block.is("manual") && !block.is("note") {
            let cause = "the label must name an argument or a block of the type";
            return Err(block.head().error(cause));
        }
        recipes.push(Recipe {
            type_key,
            path,
            operation: operation(block)?,
            when: condition(block)?,
            overlap: overlap(block)?,
            since: block.get("since").map(release).transpose()?,
            location: block.head(),
        });
    }
    Ok(recipes)
}

/// `a.{b,c}` stands for `a.b` and `a.c`.
fn expand(label: String, block: Item) -> Result<Vec<String>, ReadError> {
    let mut labels = vec![String::new()];
    let mut rest = label.as_str();
    while let Some((before, inside)) = rest.split_once('{')
        && let Some((choices, after)) = inside.split_once('}')
    {
        let mut longer = Vec::new();
        for start in &labels {
            longer.extend(choices.split(',').map(|it| format!("{start}{before}{it}")));
        }
        if longer.len() > MAX_LABELS {
            let cause = format!("this label stands for more than the limit of {MAX_LABELS} names");
            return Err(block.head().error(cause));
        }
        labels = longer;
        rest = after;
    }
    Ok(labels.into_iter().map(|start| start + rest).collect())
}

fn check_names(block: Item) -> Result<(), ReadError> {
    let known = OPERATIONS.iter().find(|(name, _)| block.is(name));
    let Some((_, arguments)) = known else {
        let names = OPERATIONS.map(|(name, _)| name);
        let cause = text::unknown("recipe", &block.name(), names);
        return Err(block.head().error(cause));
    };
    let arguments: Vec<&str> = arguments.split(' ').chain(["since"]).collect();
    for item in block.items() {
        let is_known = if item.is_block() {
            block.is("split")
        } else {
            arguments.contains(&&*item.name())
        };
        if !is_known {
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
        "read" => Operation::Read {
            code: reader(required(block, "as")?)?,
        },
        "default" => Operation::Default {
            value: code(required(block, "value")?, &["self", "resource"])?,
        },
        "unwrap" => Operation::Unwrap,
        "respell" => Operation::Respell {
            words: strings(Some(required(block, "as")?))?,
        },
        "split" => Operation::Split(Box::new(split(block)?)),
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

/// `only_with` and `unless` are short for conditions on neighbours.
fn condition(block: Item) -> Result<Option<Code>, ReadError> {
    let mut parts = Vec::new();
    for (list, operator) in [("only_with", "!="), ("unless", "==")] {
        for name in strings(block.get(list))? {
            path_in(&name, block)?;
            parts.push(format!("self.{name} {operator} null"));
        }
    }
    let when = block.get("when").map(|when| code(when, &SURROUNDINGS));
    let when = when.transpose()?;
    if parts.is_empty() {
        return Ok(when);
    }
    parts.extend(when.map(|when| format!("({})", when.value().source())));
    Ok(Code::parse(&parts.join(" && ")))
}

fn overlap(block: Item) -> Result<Overlap, ReadError> {
    if let Some(merge) = block.get("merge") {
        return Ok(Overlap::Merged(code(merge, &["old", "new"])?));
    }
    if flag(block, "exclusive")? {
        return Ok(Overlap::Refused);
    }
    Ok(Overlap::Unknown)
}

fn conversion(block: Item) -> Result<Conversion, ReadError> {
    let mut variables = SURROUNDINGS.to_vec();
    let refers_to = strings(block.get("refers_to"))?;
    if !refers_to.is_empty() {
        variables.push("target");
    }
    let otherwise = block.get("otherwise");
    let otherwise = otherwise.map(|_| arguments(block, "otherwise", &SURROUNDINGS));
    Ok(Conversion {
        to: arguments(block, "to", &variables)?,
        read: block.get("read").map(reader).transpose()?,
        constants_only: flag(block, "constants_only")?,
        refers_to,
        otherwise: otherwise.transpose()?,
    })
}

fn split(block: Item) -> Result<Split, ReadError> {
    let into = string(required(block, "into")?)?;
    if !is_identifier(&into) {
        return Err(block.head().error(format!("{into:?} is no type's name")));
    }
    let mut recipes = Vec::new();
    for inner in block.items().filter(|item| item.is_block()) {
        recipes.extend(read(inner, &format!("resource.{into}."))?);
    }
    let variables = ["value", "self", "resource", "source"];
    Ok(Split {
        into,
        takes: strings(block.get("takes"))?,
        after: strings(block.get("after"))?,
        with: arguments(block, "with", &variables)?,
        import_id: code(required(block, "import_id")?, &variables)?,
        attributes: strings(block.get("attributes"))?,
        recipes,
    })
}

fn arguments(
    block: Item,
    name: &str,
    variables: &[&str],
) -> Result<Vec<(Vec<String>, Code)>, ReadError> {
    let written = required(block, name)?;
    let ExprKind::Object(members) = written.parse()?.kind else {
        let cause = "expected an object, like { domain = value }";
        return Err(written.location().error(cause));
    };
    let mut arguments = Vec::new();
    for member in members {
        let path = path_in(&member.key.constant().unwrap_or_default(), block)?;
        arguments.push((path, checked(written, member.value, variables)?));
    }
    Ok(arguments)
}

fn reader(written: Value) -> Result<Code, ReadError> {
    let code = code(written, &["self"])?;
    if code.expr.references().len() != 1 {
        return Err(written.location().error("this must use `self` once"));
    }
    Ok(code)
}

fn code(written: Value, variables: &[&str]) -> Result<Code, ReadError> {
    checked(written, written.parse()?, variables)
}

/// `variables` are the only names that the expression may read.
fn checked(within: Value, expr: Expr, variables: &[&str]) -> Result<Code, ReadError> {
    for reference in expr.references() {
        if !variables.contains(&reference.root) {
            let cause = format!("a recipe cannot read `{}` here", reference.root);
            return Err(within.file.location(reference.root_span).error(cause));
        }
    }
    let file = within.file.clone();
    Ok(Code { file, expr })
}

fn required<'a>(block: Item<'a>, name: &str) -> Result<Value<'a>, ReadError> {
    let cause = || format!("a {} recipe needs `{name}`", block.name());
    block.get(name).ok_or_else(|| block.head().error(cause()))
}

fn flag(block: Item, name: &str) -> Result<bool, ReadError> {
    let Some(written) = block.get(name) else {
        return Ok(false);
    };
    let error = || written.location().error("expected true or false");
    written.boolean().ok_or_else(error)
}

fn release(written: Value) -> Result<Version, ReadError> {
    let error = || {
        written
            .location()
            .error("expected a release like \"4.2.0\"")
    };
    parse_version(&string(written)?).ok_or_else(error)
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
