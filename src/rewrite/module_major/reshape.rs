//! Converts a value whose input has kept its name and changed its form, as from a list to a map.

use std::collections::BTreeSet;

use super::call::{Call, Draft};
use super::compare::Cost;
use super::evaluate::{Kind, Type, Value};
use super::feeds::InputPath;
use super::given::{Given, is_a_list};
use crate::config::{InputEdit, InputOperation};
use crate::hcl::is_identifier;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Plain,
    List,
    Map,
    Object,
}

fn form_of_type(kind: &Type) -> Option<Form> {
    Some(match kind {
        Type::Any => return None,
        Type::Text | Type::Number | Type::Bool => Form::Plain,
        Type::List(_) | Type::Set(_) => Form::List,
        Type::Map(_) => Form::Map,
        Type::Object(_) => Form::Object,
    })
}

fn form_of_value(value: &Value) -> Option<Form> {
    match value {
        _ if is_a_list(value) => Some(Form::List),
        Value::Object(_) => Some(Form::Object),
        Value::Unknown(term)
            if matches!(term.kind, Kind::Loop) || term.function() == Some("merge") =>
        {
            Some(Form::Map)
        }
        _ if value.as_text().is_some() || value.arguments_of("jsonencode").is_some() => {
            Some(Form::Plain)
        }
        _ => None,
    }
}

/// The usual ways from one form to another, each an expression of `value`. The better one comes first.
pub fn formulas_for(old: Option<&Type>, new: &Type, values: &[Value]) -> Vec<String> {
    let old_form = old.and_then(form_of_type);
    let Some(from) = old_form.or(values.iter().find_map(form_of_value)) else {
        return Vec::new();
    };
    let formulas: &[&str] = match (from, form_of_type(new)) {
        (Form::List, Some(Form::Map) | None) => return formulas_for_a_map(values),
        (Form::List, Some(Form::Object | Form::Plain)) => &["one(value)"],
        (Form::Plain, Some(Form::List)) => &["[value]"],
        (Form::Plain, Some(Form::Map | Form::Object) | None) => &["jsondecode(value)"],
        (Form::Map, Some(Form::List)) => &["values(value)", "[value]"],
        (Form::Object, Some(Form::List) | None) => &["[value]", "values(value)"],
        (Form::Map | Form::Object, Some(Form::Plain)) => &["jsonencode(value)"],
        _ => &[],
    };
    formulas.iter().map(ToString::to_string).collect()
}

/// A list's elements are keyed by themselves, by a field that names them, or by their positions.
fn formulas_for_a_map(lists: &[Value]) -> Vec<String> {
    // The keys of a `for_each` must be known before anything is created.
    let are_keys = |key_of: &dyn Fn(&Value) -> Value| {
        lists.iter().all(|list| {
            let keys: BTreeSet<_> = list.parts().filter_map(|it| key_of(it).as_text()).collect();
            list.elements()
                .is_some_and(|elements| elements.len() == keys.len())
        })
    };
    let mut formulas = Vec::new();
    if are_keys(&Value::clone) {
        formulas.push("{ for item in value : item => item }".into());
    }
    let first = lists.iter().flat_map(Value::parts).next();
    let fields = first.and_then(Value::members).into_iter().flatten();
    let is_a_name = |name: &&String| ["id", "key", "name"].iter().any(|it| name.ends_with(it));
    for name in fields.map(|(name, _)| name).filter(is_a_name) {
        if is_identifier(name) && are_keys(&|element| element.member(name)) {
            formulas.push(format!("{{ for item in value : item.{name} => item }}"));
        }
    }
    formulas.push("{ for index, item in value : index => item }".into());
    formulas.push("one(value)".into());
    formulas
}

impl Call<'_> {
    pub fn reshape_inputs(&self, draft: &mut Draft) {
        let mut given = self.given(draft);
        let mut cost = self.cost(draft);
        for path in given.paths(&self.new) {
            if let Some(reshaped) = self.reshaped(draft, &given, &path, cost) {
                (*draft, cost) = reshaped;
                given = self.given(draft);
            }
        }
    }

    /// Whether Terraform would reject the value. If it is not known, the two types tell.
    pub fn is_unfit(&self, draft: &Draft, given: &Given, path: &InputPath) -> bool {
        let Some(kind) = self.new.inputs.at(path) else {
            return false;
        };
        let old_form = self.old.inputs.at(path).and_then(form_of_type);
        let has_another_form = match (old_form, form_of_type(kind)) {
            (Some(Form::Map | Form::Object), Some(Form::Map | Form::Object)) => false,
            (Some(old), Some(new)) => old != new,
            _ => false,
        };
        let has_no_form = |value: &Value| value.is_unknown() && form_of_value(value).is_none();
        let is_unknown = given.at(path).iter().any(has_no_form);
        let is_unknown_and_old =
            has_another_form && is_unknown && self.is_untouched(draft, &path[0]);
        // What the old release would not take either is no doing of the move.
        let fitted = self
            .old
            .inputs
            .at(path)
            .is_none_or(|old| given.has_form_of(path, old));
        is_unknown_and_old || fitted && !given.has_form_of(path, kind)
    }

    fn reshaped<'d>(
        &self,
        draft: &Draft<'d>,
        given: &Given,
        path: &InputPath,
        cost_as_it_is: Cost,
    ) -> Option<(Draft<'d>, Cost)> {
        let (old, kind) = (self.old.inputs.at(path), self.new.inputs.at(path)?);
        let is_unfit = self.is_unfit(draft, given, path);
        // Without a type, only the plan shows that another form is wanted.
        let is_an_object = |value: &Value| value.members().is_some();
        let has_its_form =
            self.new.names_fields_of(path) && given.at(path).iter().all(is_an_object);
        let may_want_another_form = matches!(kind, Type::Any)
            && !has_its_form
            && (old.and_then(form_of_type).is_some() || path.len() == 1 && cost_as_it_is.breaks())
            && self.is_untouched(draft, &path[0]);
        if !is_unfit && !may_want_another_form || self.is_out_of_trials() {
            return None;
        }
        let mut best: Option<(Draft, Cost)> = None;
        for formula in formulas_for(old, kind, &given.at(path)) {
            let edit = InputEdit {
                path: path.clone(),
                operation: InputOperation::Convert(vec![(path.last()?.clone(), formula)]),
            };
            let Some(edited) = self.edited(draft, given, &edit) else {
                continue;
            };
            let now = self.given(&edited);
            if !now.has_form_of(path, kind) || now.at(&path[..1]).iter().any(Value::is_failed) {
                continue;
            }
            let cost = self.cost(&edited);
            if best.as_ref().is_none_or(|(_, least)| cost < *least) {
                best = Some((edited, cost));
            }
        }
        best.filter(|(_, cost)| is_unfit || *cost < cost_as_it_is)
    }
}
