//! Where all operands are known, `hcl/eval` works out a function or an operator.

use super::value::Value;
use crate::hcl::eval;
use crate::hcl::expr::Operator;

/// `None` if that leaves the result open.
pub fn call(name: &str, arguments: &[Value]) -> Option<Value> {
    let arguments: Option<Vec<eval::Value>> = arguments.iter().map(to_plain).collect();
    from_plain(&eval::call(name, &arguments?)?)
}

pub fn calculate(operator: Operator, left: f64, right: f64) -> Option<Value> {
    let [left, right] = [left, right].map(eval::Value::Number);
    from_plain(&eval::operate(operator, &left, &right))
}

pub fn from_json(text: &str) -> Option<Value> {
    call("jsondecode", &[Value::text(text)]).filter(|it| !it.is_failed())
}

fn to_plain(value: &Value) -> Option<eval::Value> {
    Some(match value {
        Value::Unknown(_) | Value::Failed => return None,
        Value::Null => eval::Value::Null,
        Value::Bool(value) => eval::Value::Bool(*value),
        Value::Number(number) => eval::Value::Number(*number),
        Value::Text(text) => eval::Value::from(&**text),
        Value::List(elements) | Value::Set(elements) => {
            let elements: Option<Vec<_>> = elements.iter().map(to_plain).collect();
            eval::Value::list(elements?)
        }
        Value::Object(members) => {
            let values: Option<Vec<_>> = members.values().map(to_plain).collect();
            eval::Value::object(members.keys().cloned().zip(values?))
        }
    })
}

fn from_plain(value: &eval::Value) -> Option<Value> {
    Some(match value {
        eval::Value::Unknown | eval::Value::Either(_) => return None,
        eval::Value::Failed => Value::Failed,
        eval::Value::Null => Value::Null,
        eval::Value::Bool(value) => Value::Bool(*value),
        eval::Value::Number(number) => Value::Number(*number),
        eval::Value::Text(_) => Value::text(value.text()?),
        eval::Value::List(elements) => {
            Value::list(elements.iter().map(from_plain).collect::<Option<_>>()?)
        }
        eval::Value::Object(members) => {
            let values: Option<Vec<_>> = members.values().map(from_plain).collect();
            Value::object(members.keys().cloned().zip(values?).collect())
        }
    })
}
