//! The binary operators.

use super::Value;
use crate::hcl::expr::Operator;

pub fn operate(operator: Operator, left: &Value, right: &Value) -> Value {
    use Value::{Bool, Failed, List, Number, Object};
    // Fractions would be rounded otherwise than HCL rounds them.
    let whole = |a: &f64, b: &f64, result: f64| {
        if [a, b, &result].iter().any(|number| number.fract() != 0.0) {
            return Value::Unknown;
        }
        Value::number(result)
    };
    match (operator, left, right) {
        // One side can settle it, whatever the other is.
        (Operator::And, Bool(false), _) | (Operator::And, _, Bool(false)) => Bool(false),
        (Operator::Or, Bool(true), _) | (Operator::Or, _, Bool(true)) => Bool(true),
        (_, Failed, _) | (_, _, Failed) => Failed,
        _ if !left.is_known() || !right.is_known() => Value::Unknown,
        // A list is never equal to a tuple, nor a map to an object, and those are not told apart here.
        (_, List(_), List(_)) | (_, Object(_), Object(_)) => Value::Unknown,
        (Operator::And, Bool(_), Bool(_)) => Bool(true),
        (Operator::Or, Bool(_), Bool(_)) => Bool(false),
        (Operator::Equal, ..) => Bool(left == right),
        (Operator::NotEqual, ..) => Bool(left != right),
        (Operator::Less, Number(a), Number(b)) => Bool(a < b),
        (Operator::LessOrEqual, Number(a), Number(b)) => Bool(a <= b),
        (Operator::Greater, Number(a), Number(b)) => Bool(a > b),
        (Operator::GreaterOrEqual, Number(a), Number(b)) => Bool(a >= b),
        (Operator::Add, Number(a), Number(b)) => whole(a, b, a + b),
        (Operator::Subtract, Number(a), Number(b)) => whole(a, b, a - b),
        (Operator::Multiply, Number(a), Number(b)) => whole(a, b, a * b),
        (Operator::Divide, Number(a), Number(b)) => whole(a, b, a / b),
        (Operator::Modulo, Number(a), Number(b)) => whole(a, b, a % b),
        _ => Value::Unknown,
    }
}
