//! The binary operators.

use super::known;
use super::value::Value;
use crate::hcl::expr::Operator;

pub fn operate(operator: Operator, left: Value, right: Value) -> Value {
    use Operator::{And, Or};
    let result = match (operator, left.as_bool(), right.as_bool()) {
        // One side can settle it, whatever the other is.
        (And, Some(false), _) | (And, _, Some(false)) => Some(Value::Bool(false)),
        (Or, Some(true), _) | (Or, _, Some(true)) => Some(Value::Bool(true)),
        _ if left.is_failed() || right.is_failed() => Some(Value::Failed),
        (And | Or, Some(_), _) => Some(right.clone()),
        (And | Or, _, Some(_)) => Some(left.clone()),
        (Operator::Equal, ..) => left.equals(&right).map(Value::Bool),
        (Operator::NotEqual, ..) => left.equals(&right).map(|equal| Value::Bool(!equal)),
        _ if left.is_unknown() || right.is_unknown() => None,
        _ => match (left.as_number(), right.as_number()) {
            (Some(left), Some(right)) => known::calculate(operator, left, right),
            _ => Some(Value::Failed),
        },
    };
    result.unwrap_or_else(|| Value::call(&format!("{operator:?}"), vec![left, right]))
}
