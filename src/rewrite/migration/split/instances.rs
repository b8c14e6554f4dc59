//! Gives a new resource one instance for each instance of the old that has the setting.

use crate::config::{Module, reference_to};
use crate::hcl::Item;
use crate::hcl::expr::{Expr, ExprKind};
use crate::rewrite::expression::loop_head;
use crate::rewrite::migration::dynamic::{reads, substitute};
use crate::rewrite::migration::fold::{Constant, Term, is_never_null, local_value};
use crate::schema::Code;

const COUNT_INDEX: &[&str] = &["count", "index"];

pub(super) struct Instances {
    /// The new resource's `count` or `for_each`, as a line.
    pub meta: Option<String>,
    /// The old resource's instance, as the new one's arguments reach it.
    pub source: String,
    /// The `for_each` of the `import` block.
    pub imports: Option<String>,
    /// `count.index` has become `each.value`.
    pub is_counted_by_each: bool,
    /// Every instance of the old resource has one of the new, under the same key.
    pub is_alike: bool,
}

impl Instances {
    /// `None` if the old resource's `count` or `for_each` cannot be read.
    pub fn new(old: Item, exists: Term, module: &Module) -> Option<Self> {
        let address = reference_to(old);
        let is_alike = exists.holds() == Some(true);
        let mut instances = Self {
            meta: None,
            source: address.clone(),
            imports: None,
            is_counted_by_each: false,
            is_alike,
        };
        if let Some(count) = old.get("count") {
            let count = Term::written(&count.source(), module)?;
            let range = format!("range({})", count.inline());
            if is_alike {
                instances.meta = Some(format!("count = {}", count.code));
                instances.source = format!("{address}[count.index]");
                instances.imports = Some(range);
                return Some(instances);
            }
            // A smaller `count` would shift the indexes against those of the old resource.
            let exists = substitute(&exists.code, &[(COUNT_INDEX, "index")])?;
            let chosen = format!("{{ for index in {range} : index => index if {exists} }}");
            instances.source = format!("{address}[each.value]");
            instances.is_counted_by_each = true;
            instances.repeat_for(chosen);
        } else if let Some(collection) = old.get("for_each") {
            let collection = Term::written(&collection.source(), module)?;
            instances.source = format!("{address}[each.key]");
            if is_alike {
                instances.repeat_for(collection.code);
                return Some(instances);
            }
            let parts: [(&[&str], &str); 2] = [
                (&["each", "key"], "each_key"),
                (&["each", "value"], "each_value"),
            ];
            let exists = substitute(&exists.code, &parts)?;
            if reads(&exists, &["each"]) {
                return None;
            }
            let head = loop_head("each_key, each_value", collection.operand().into());
            instances.repeat_for(format!("{{ {head} each_key => each_value if {exists} }}"));
        } else if !is_alike {
            let [one, none] = ["1", "0"].map(|it| Term::simple(it.into()));
            let count = exists.choose(one, none).code;
            instances.imports = Some(format!("range({count})"));
            instances.meta = Some(format!("count = {count}"));
        }
        Some(instances)
    }

    fn repeat_for(&mut self, collection: String) {
        self.meta = Some(format!("for_each = {collection}"));
        self.imports = Some(collection);
    }
}

/// Code of the old resource, for a block that has `for_each` in the place of `count`.
pub(super) fn without_count(code: &str) -> Option<String> {
    substitute(code, &[(COUNT_INDEX, "each.value")])
}

/// The condition under which an argument says something. It decides a `count`, so it must be known
/// when a plan is made: what a resource or a module computes is taken to be set.
pub(super) fn is_set(code: &Code, value: &Expr, module: &Module) -> Term {
    let value = value.unwrapped();
    let term = Term::of(code, value, module, 0);
    if let ExprKind::Conditional {
        condition,
        then,
        otherwise,
    } = &value.kind
    {
        let condition = Term::of(code, condition, module, 0);
        let [then, otherwise] = [then, otherwise].map(|it| is_set(code, it, module));
        return match (then.holds(), otherwise.holds()) {
            (Some(true), Some(false)) => condition,
            (Some(false), Some(true)) => condition.not(),
            _ => condition.choose(then, otherwise),
        };
    }
    if is_surely_set(value, module) {
        return true.into();
    }
    let empty = Constant::Text(String::new()).into();
    term.is_null().not().and(term.equals(&empty).not())
}

fn is_surely_set(value: &Expr, module: &Module) -> bool {
    let local = local_value(value, module);
    let value = local.as_ref().map_or(value, |local| local.expr.unwrapped());
    let is_computed = value.as_reference().is_some_and(|reference| {
        let mut names = vec![reference.root];
        names.extend(reference.steps.iter().map_while(|step| step.name()));
        !matches!(reference.root, "var" | "local") && module.declared_part(&names).is_some()
    });
    let is_choice = matches!(value.kind, ExprKind::Conditional { .. });
    let is_empty = value.constant().is_some_and(|text| text.is_empty());
    is_computed || is_never_null(value) && !is_choice && !is_empty
}
