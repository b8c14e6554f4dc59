//! Rewrites a `template_file` data source as a local value that calls `templatefile()`.
//!
//! The local value is the same text as before, or the conversion is declined.

mod readers;
mod secrets;
mod template;
mod vars;

use std::fmt;

use tracing::debug;

use super::expression::{ExpressionRewriter, Names, comments_outside, inline, loop_head};
use super::indent;
use crate::config::Module;
use crate::edit::{Edit, Fix};
use crate::hcl::expr::Expr;
use crate::hcl::{Item, Location, ReadError, Span};
use template::Template;

const ARGUMENTS: [&str; 4] = ["template", "vars", "count", "for_each"];
/// `range()` refuses to make a longer list.
const MAX_RANGE: u64 = 1024;

/// Why a data source is left as it is.
#[derive(Debug)]
pub enum Declined {
    Unreadable(ReadError),
    Json,
    NotUtf8,
    Overridden,
    OtherArgument(String),
    ComputedTemplate,
    TooMany,
    InvalidName(String),
    MissingVariable(String),
    RemovedFunction(String),
    ReadsItself,
    OtherUse(Location),
    Sensitive(Location),
}

impl fmt::Display for Declined {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unreadable(error) => write!(f, "{error}"),
            Self::Json => f.write_str("it is in JSON syntax"),
            Self::NotUtf8 => f.write_str("a comment in it is not UTF-8"),
            Self::Overridden => f.write_str("an override file changes it"),
            Self::OtherArgument(name) => write!(f, "a local value cannot have `{name}`"),
            Self::ComputedTemplate => {
                f.write_str("its template is neither one call of file() nor plain text")
            }
            Self::TooMany => write!(f, "its count is above {MAX_RANGE}"),
            Self::InvalidName(name) => write!(f, "templatefile() refuses the name {name:?}"),
            Self::MissingVariable(name) => {
                write!(f, "its template reads `{name}`, which `vars` lacks")
            }
            Self::RemovedFunction(name) => {
                write!(
                    f,
                    "its template calls {name}(), which Terraform has removed"
                )
            }
            Self::ReadsItself => f.write_str("it refers to itself"),
            Self::OtherUse(location) => write!(f, "{location} needs more of it than `rendered`"),
            Self::Sensitive(location) => write!(
                f,
                "templatefile() would keep a secret in `vars` sensitive, which {location} may refuse"
            ),
        }
    }
}

impl From<ReadError> for Declined {
    fn from(error: ReadError) -> Self {
        Self::Unreadable(error)
    }
}

/// How many instances the data source has.
enum Repetition {
    Once,
    Count(Expr),
    ForEach(Expr),
}

pub fn blocks(module: &Module) -> impl Iterator<Item = Item<'_>> {
    module
        .blocks("data")
        .filter(|block| block.label(0) == "template_file")
}

pub fn conversion(module: &Module, block: Item) -> Option<Fix> {
    to_function(module, block).ok()
}

pub fn to_function(module: &Module, block: Item) -> Result<Fix, Declined> {
    let converted = convert(module, block);
    if let Err(reason) = &converted {
        debug!("template_file at {} stays: {reason}", block.head());
    }
    converted
}

fn convert(module: &Module, block: Item) -> Result<Fix, Declined> {
    check_block(module, block)?;
    let name = block.label(1);
    let local = free_local(module, &name);
    let repetition = match (block.get("count"), block.get("for_each")) {
        (Some(count), _) => Repetition::Count(count.parse()?),
        (_, Some(collection)) => Repetition::ForEach(collection.parse()?),
        _ => Repetition::Once,
    };
    let (code, kept) = local_value(module, block, &repetition)?;
    let mut lines = comments_outside(block.value(), &kept);
    lines.push(format!("{local} = {code}"));
    let locals = indent::like(block, &format!("locals {{\n{}\n}}", lines.join("\n")));

    let mut edits = vec![Edit::replace(block.whole(), locals)];
    edits.extend(readers::redirect(module, block, &local, &repetition)?);
    let summary = format!("replaced data.template_file.{name} with templatefile()");
    Ok(Fix::changing_plans(summary, edits))
}

fn check_block(module: &Module, block: Item) -> Result<(), Declined> {
    if let Some(error) = module.errors.first() {
        return Err(error.clone().into());
    }
    if block.file.is_json {
        return Err(Declined::Json);
    }
    if str::from_utf8(block.value().bytes()).is_err() {
        return Err(Declined::NotUtf8);
    }
    for item in block.items() {
        if item.is_block() || !ARGUMENTS.contains(&&*item.name()) {
            return Err(Declined::OtherArgument(item.name().into()));
        }
    }
    let namesakes = blocks(module).filter(|other| other.label(1) == block.label(1));
    if namesakes.count() > 1 {
        return Err(Declined::Overridden);
    }
    Ok(())
}

fn free_local(module: &Module, name: &str) -> String {
    let mut local = name.to_owned();
    while module.declares(&format!("local.{local}")) {
        local += "_rendered";
    }
    local
}

/// The code of the local value, and the parts of the block that it holds as they are.
fn local_value(
    module: &Module,
    block: Item,
    repetition: &Repetition,
) -> Result<(String, Vec<Span>), Declined> {
    let written = block.get("template").ok_or(Declined::ComputedTemplate)?;
    let written = written.parse()?;
    let vars = block.get("vars").map(|vars| vars.parse()).transpose()?;
    let Some([path]) = written.arguments_of("file") else {
        return plain_text(block, &written, repetition);
    };

    let mut rewriter = ExpressionRewriter::new(block.value());
    let mut inputs = vec![path];
    inputs.extend(&vars);
    let mut kept: Vec<Span> = inputs.iter().map(|input| input.span).collect();
    kept.extend(repetition.span());
    let (before, after) = loop_around(&mut rewriter, &inputs, repetition)?;
    let template = Template::read(module, path)?;
    let vars = vars::as_strings(module, &mut rewriter, vars.as_ref(), template.as_ref())?;
    let path = inline(rewriter.text(path.span));
    Ok((format!("{before}templatefile({path}, {vars}){after}"), kept))
}

/// A template with nothing to fill in is its own result.
fn plain_text(
    block: Item,
    template: &Expr,
    repetition: &Repetition,
) -> Result<(String, Vec<Span>), Declined> {
    let text = template.constant().ok_or(Declined::ComputedTemplate)?;
    if text.contains("${") || text.contains("%{") || !vars::is_text(template) {
        return Err(Declined::ComputedTemplate);
    }
    let mut rewriter = ExpressionRewriter::new(block.value());
    let (before, after) = loop_around(&mut rewriter, &[], repetition)?;
    let mut code = rewriter.text(template.span);
    if !after.is_empty() {
        code = inline(code);
    }
    let mut kept = vec![template.span];
    kept.extend(repetition.span());
    Ok((format!("{before}{code}{after}"), kept))
}

/// The start and the end of the `for` that stands for `count` or `for_each`. The references to
/// `count` and `each` in the inputs become its variables.
fn loop_around(
    rewriter: &mut ExpressionRewriter,
    inputs: &[&Expr],
    repetition: &Repetition,
) -> Result<(String, &'static str), Declined> {
    let mut names = Names::default();
    for input in inputs {
        names.avoid(input, |_| false);
    }
    match repetition {
        Repetition::Once => Ok((String::new(), "")),
        Repetition::Count(count) => {
            let constant: Option<u64> = count.constant().and_then(|text| text.parse().ok());
            if constant > Some(MAX_RANGE) {
                return Err(Declined::TooMany);
            }
            let index = names.pick("index");
            for input in inputs {
                rewriter.replace_references(input, &["count", "index"], &index);
            }
            let count = inline(rewriter.text(count.span));
            Ok((format!("[for {index} in range({count}) : "), "]"))
        }
        Repetition::ForEach(collection) => {
            let key = names.pick("each_key");
            let value = names.pick("each_value");
            for input in inputs {
                rewriter.replace_references(input, &["each", "key"], &key);
                rewriter.replace_references(input, &["each", "value"], &value);
            }
            let head = loop_head(&format!("{key}, {value}"), rewriter.text(collection.span));
            Ok((format!("{{ {head} {key} => "), " }"))
        }
    }
}

impl Repetition {
    fn span(&self) -> Option<Span> {
        match self {
            Self::Once => None,
            Self::Count(expression) | Self::ForEach(expression) => Some(expression.span),
        }
    }
}
