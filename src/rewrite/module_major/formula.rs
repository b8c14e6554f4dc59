//! Code that converts a value, or changes a field of one that is not written out.

use super::evaluate::{Code, Program, key_code};
use super::interface::inside;
use crate::config::{EVERY, InputOperation};
use crate::hcl::expr::{Expr, ExprKind};
use crate::text::hcl_string;

/// Puts the caller's code in the place of `value`, and works out what can be.
pub fn fill(program: &Program, formula: &str, code: &str) -> Option<String> {
    // A heredoc's marker must end its line.
    let written = Code::from_text(&format!("{code}\n"));
    let value = written.expr()?;
    let part = |inner: &Expr| Some(code[inner.span.range()].into());
    match (formula, &value.kind, value.arguments_of("jsonencode")) {
        ("value", ..) => return Some(code.into()),
        ("jsondecode(value)", _, Some([document])) => return part(document),
        ("one(value)", ExprKind::Tuple(elements), _) if elements.len() == 1 => {
            return part(&elements[0]);
        }
        _ => {}
    }
    let is_compound = matches!(
        value.kind,
        ExprKind::Conditional { .. } | ExprKind::Operation { .. }
    );
    let line_end = if code.starts_with("<<") { "\n" } else { "" };
    let mut filled = formula.to_owned();
    let parsed = Code::from_text(formula);
    for reference in parsed.expr()?.references().iter().rev() {
        let span = reference.root_span;
        let is_enclosed = formula[..span.start()].ends_with(['(', '['])
            && formula[span.end()..].starts_with([')', ']', ',']);
        let operand = match is_compound && !is_enclosed {
            true => format!("({code}{line_end})"),
            false => format!("{code}{line_end}"),
        };
        filled.replace_range(span.range(), &operand);
    }
    if let ExprKind::Tuple(elements) = &value.kind
        && let Some(object) = as_object(program, formula, code, elements)
    {
        return Some(object);
    }
    // Several lines may hold comments, and a reference must stay one.
    let is_plain = value.references().is_empty() && !code.contains('\n');
    let result = program.constant(&filled).code();
    Some(
        result
            .filter(|it| is_plain && !it.contains('\n'))
            .unwrap_or(filled),
    )
}

/// A list that is written out becomes a map that is written out, if the formula only gives each element a key.
fn as_object(program: &Program, formula: &str, code: &str, elements: &[Expr]) -> Option<String> {
    let (_, key) = formula.strip_suffix(" => item }")?.rsplit_once(" : ")?;
    let (inside, mut copied) = (code.len() - 1, 1);
    let mut members = String::new();
    for (index, element) in elements.iter().enumerate() {
        let item = program.constant(&code[element.span.range()]);
        let key = match key.strip_prefix("item.") {
            Some(field) => item.member(field).as_text()?,
            None if key == "item" => item.as_text()?,
            None => index.to_string(),
        };
        members += &code[copied..element.span.start()];
        members += &format!("{} = ", key_code(&key));
        copied = element.span.start();
    }
    members += &code[copied..inside];
    let starts_a_line = members
        .trim_start_matches(' ')
        .starts_with(['\r', '\n', '#']);
    let space = if starts_a_line || members.is_empty() {
        ""
    } else {
        " "
    };
    Some(format!("{{{space}{members}{space}}}"))
}

/// An operation on a field, somewhere inside a value that an expression gives.
pub struct Wrapping<'a> {
    pub program: &'a Program<'a>,
    pub path: &'a [String],
    pub operation: &'a InputOperation,
    /// Whether the value at a path is a list, and not a map.
    pub is_a_list: &'a dyn Fn(&[String]) -> bool,
}

impl Wrapping<'_> {
    /// `code` gives the value at the first `depth` names of the path.
    pub fn around(&self, code: &str, depth: usize) -> Option<String> {
        let (outer, name) = (&self.path[..depth], &self.path[depth]);
        if name == EVERY {
            let item = self.around("item", depth + 1)?;
            return Some(match (self.is_a_list)(outer) {
                true => format!("[for item in {code} : {item}]"),
                false => format!("{{ for key, item in {code} : key => {item} }}"),
            });
        }
        let (key, quoted) = (key_code(name), hcl_string(name));
        let field = match Code::from_text(code).expr()?.as_reference() {
            Some(_) => format!("{code}.{name}"),
            None => format!("({code}).{name}"),
        };
        if depth + 1 < self.path.len() {
            let inner = self.around(&field, depth + 1)?;
            return Some(format!("merge({code}, {{ {key} = {inner} }})"));
        }
        let without_it =
            format!("{{ for key, field in {code} : key => field if key != {quoted} }}");
        Some(match self.operation {
            InputOperation::Default(value) => format!("merge({{ {key} = {value} }}, {code})"),
            InputOperation::Delete => without_it,
            InputOperation::Rename(to) if *to == inside(outer, to.last()?) => {
                let new = hcl_string(to.last()?);
                format!("{{ for key, field in {code} : (key == {quoted} ? {new} : key) => field }}")
            }
            InputOperation::Rename(_) => return None,
            InputOperation::Convert(formulas) => {
                let mut members = Vec::new();
                for (name, formula) in formulas {
                    let value = fill(self.program, formula, &field)?;
                    members.push(format!("{} = {value}", key_code(name)));
                }
                format!("merge({without_it}, {{ {} }})", members.join(", "))
            }
        })
    }
}
