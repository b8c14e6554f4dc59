//! The one spelling of a constraint that Terraform takes in a lock file.

use super::Constraint;
use super::term::{Operator, Term};

/// Orders terms that name the same version.
fn rank(term: &Term) -> u8 {
    match term.operator {
        Operator::Above => 1,
        Operator::AtLeast => 2,
        Operator::Exact => 3,
        Operator::Pessimistic if term.components == 3 => 4,
        Operator::Pessimistic => 5,
        Operator::AtMost => 6,
        Operator::Below => 7,
        Operator::Not => 8,
    }
}

impl Constraint {
    pub fn in_lock_form(&self) -> String {
        let mut terms = self.terms.clone();
        for term in &mut terms {
            let is_short = term.operator == Operator::Pessimistic && term.components < 3;
            term.components = if is_short { 2 } else { 3 };
        }
        terms.sort_by_key(|term| (term.version.clone(), rank(term)));
        terms.dedup();
        Self { terms }.to_string()
    }
}
