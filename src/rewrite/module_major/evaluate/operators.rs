//! The binary operators.

use super::value::Value;
use crate::hcl::expr::Operator;

pub fn operate(operator: Operator, left: Value, right: Value) -> Value {
    use Operator::{And, Or};
    let known = match (operator, left.as_bool(), right.as_bool()) {
        // One side can settle it, whatever the other is.
        (And, Some(false), _) | (And, _, Some(false)) => Some(Value::Bool(false)),
        (Or, Some(true), _) | (Or, _, Some(true)) => Some(Value::Bool(true)),
        _ if left.is_failed() || right.is_failed() => Some(Value::Failed),
        (And | Or, Some(_), _) => Some(right.clone()),
        (And | Or, _, Some(_)) => Some(left.clone()),
        (Operator::Equal, ..) => left.equals(&right).map(Value::Bool),
        (Operator::NotEqual, ..) => left.equals(&right).map(|equal| Value::Bool(!equal)),
        _ if left.is_unknown() || right.is_unknown() => None,
        _ => Some(calculate(operator, &left, &right).unwrap_or(Value::Failed)),
    };
    known.unwrap_or_else(|| Value::call(&format!("{operator:?}"), vec![left, right]))
}

fn calculate(operator: Operator, left: &Value, right: &Value) -> Option<Value> {
    let (left, right) = (left.as_number()?, right.as_number()?);
    Some(match operator {
        Operator::Less => Value::Bool(left < right),
        Operator::LessOrEqual => Value::Bool(left <= right),
        Operator::Greater => Value::Bool(left > right),
        Operator::GreaterOrEqual => Value::Bool(left >= right),
        Operator::Add => Value::Number(left + right),
        Operator::Subtract => Value::Number(left - right),
        Operator::Multiply => Value::Number(left * right),
        Operator::Divide => Value::Number(left / right),
        Operator::Modulo => Value::Number(left % right),
        _ => return None,
    })
}
