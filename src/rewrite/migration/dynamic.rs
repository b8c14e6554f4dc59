//! Says in an expression what a `dynamic` block says with its iterator.

use super::blocks::Entry;
use super::fold::Term;
use crate::config::Module;
use crate::hcl::expr::{BlockIterator, Expr, ExprKind, Step};
use crate::rewrite::expression::{ExpressionRewriter, inline, loop_head};
use crate::schema::Code;

/// Replaces the first names of references, such as `count.index`, in a piece of code.
pub(super) fn substitute(text: &str, replacements: &[(&[&str], &str)]) -> Option<String> {
    let code = Code::parse(text)?;
    let mut rewriter = ExpressionRewriter::new(code.value());
    for (names, replacement) in replacements {
        rewriter.replace_references(&code.expr, names, replacement);
    }
    Some(rewriter.text(code.expr.span))
}

/// Whether a piece of code has a reference that starts with these names.
pub(super) fn reads(text: &str, names: &[&str]) -> bool {
    let has_reference = |code: Code| {
        code.expr
            .references()
            .iter()
            .any(|it| it.starts_with(names))
    };
    Code::parse(text).is_some_and(has_reference)
}

impl Entry<'_> {
    /// The condition under which a `dynamic` block makes at least one block.
    pub fn makes_a_block(self, module: &Module) -> Option<Term> {
        let collection = Code::parse(&self.item.iterator()?.collection.source())?;
        let has_elements = |list: &Expr| match &list.kind {
            ExprKind::Tuple(elements) => Some(!elements.is_empty()),
            _ => None,
        };
        if let Some(known) = has_elements(&collection.expr) {
            return Some(known.into());
        }
        if let ExprKind::Conditional {
            condition,
            then,
            otherwise,
        } = &collection.expr.kind
            && let Some(if_true) = has_elements(then)
            && has_elements(otherwise) == Some(!if_true)
        {
            let condition = Term::of(&collection, condition, module, 0);
            return Some(if if_true { condition } else { condition.not() });
        }
        let all = Term::of(&collection, &collection.expr, module, 0);
        Some(is_not_empty(&all.inline()))
    }

    /// The condition under which a block, plain or `dynamic`, is there and meets another.
    pub fn makes_a_block_where(self, condition: Term, module: &Module) -> Option<Term> {
        let Some(iterator) = self.item.iterator() else {
            return Some(condition);
        };
        if !reads(&condition.code, &[&iterator.name]) {
            return Some(self.makes_a_block(module)?.and(condition));
        }
        Some(is_not_empty(&self.collection_where(&condition, module)?))
    }

    /// For a `dynamic` block that makes at most one block: a value in it, or else another.
    pub fn only_value(self, value: Term, otherwise: Term, module: &Module) -> Option<Term> {
        let iterator = self.item.iterator()?;
        let value = with_only_element(&iterator, &value, module).unwrap_or(value);
        if !reads(&value.code, &[&iterator.name]) {
            return Some(self.makes_a_block(module)?.choose(value, otherwise));
        }
        let uses_key = reads(&value.code, &[&iterator.name, "key"]);
        let head = head(&iterator, uses_key, module)?;
        let value = in_loop(&iterator, &value)?;
        let only = Term::simple(format!("one([{head} {value}])"));
        if otherwise.is_null().holds() == Some(true) {
            return Some(only);
        }
        Some(self.makes_a_block(module)?.choose(only, otherwise))
    }

    /// A `dynamic` block's collection, without the elements for which a condition does not hold.
    pub fn collection_where(self, condition: &Term, module: &Module) -> Option<String> {
        let iterator = self.item.iterator()?;
        let name = &iterator.name;
        let arguments = self.body()?.scoped_arguments();
        let mut values = arguments.iter().map(|it| it.item.value().source());
        let uses_key = reads(&condition.code, &[name, "key"])
            || values.any(|value| reads(&value, &[name, "key"]));
        let head = head(&iterator, uses_key, module)?;
        let condition = in_loop(&iterator, condition)?;
        if uses_key {
            return Some(format!("{{ {head} {name}_key => {name} if {condition} }}"));
        }
        Some(format!("[{head} {name} if {condition}]"))
    }
}

/// For a collection like `a ? [b] : []`: the value with `b` in the place of the iterator's.
fn with_only_element(iterator: &BlockIterator, value: &Term, module: &Module) -> Option<Term> {
    let collection = Code::parse(&iterator.collection.source())?;
    let ExprKind::Conditional {
        then, otherwise, ..
    } = &collection.expr.kind
    else {
        return None;
    };
    let (ExprKind::Tuple(first), ExprKind::Tuple(second)) = (&then.kind, &otherwise.kind) else {
        return None;
    };
    let (([element], []) | ([], [element])) = (first.as_slice(), second.as_slice()) else {
        return None;
    };
    // Anything longer would be repeated, and a loop in the value could hide a name of it.
    let is_plain = element
        .as_reference()
        .is_some_and(|it| !it.steps.iter().any(Step::is_splat));
    if !is_plain || value.code.contains("for ") {
        return None;
    }
    let element = collection.file.word(element.span);
    let text = substitute(
        &value.code,
        &[(&[iterator.name.as_str(), "value"], element)],
    )?;
    Term::written(&text, module)
}

fn is_not_empty(collection: &str) -> Term {
    let length = Term::simple(format!("length({collection})"));
    length.equals(&Term::simple("0".into())).not()
}

fn head(iterator: &BlockIterator, with_key: bool, module: &Module) -> Option<String> {
    let name = &iterator.name;
    let collection = Term::written(&iterator.collection.source(), module)?;
    let collection = collection.operand().to_owned();
    if with_key {
        return Some(loop_head(&format!("{name}_key, {name}"), collection));
    }
    Some(loop_head(name, collection))
}

/// `None` if the code uses the iterator as a whole.
fn in_loop(iterator: &BlockIterator, term: &Term) -> Option<String> {
    let name = iterator.name.as_str();
    let code = Code::parse(&term.code)?;
    let mut references = code.expr.references().into_iter();
    if references.any(|it| it.root == name && it.steps.is_empty()) {
        return None;
    }
    let key = format!("{name}_key");
    let parts: [(&[&str], &str); 2] = [(&[name, "value"], name), (&[name, "key"], &key)];
    let text = substitute(&term.code, &parts)?;
    Some(inline(text))
}
