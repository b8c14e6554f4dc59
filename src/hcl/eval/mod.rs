//! Evaluates expressions as far as files can tell. What only a run could tell is unknown, and every
//! text knows where its parts are written.

mod data;
mod evaluator;
mod functions;
mod literal;
mod operators;
mod remembered;
mod template;
mod text;
mod value;

use std::sync::Arc;

pub use functions::call;
pub use literal::Literal;
pub use operators::operate;
pub use remembered::Remembered;
pub use text::{HOLE, Piece, Text, TextBuilder};
pub use value::{Members, Value};

use self::evaluator::Evaluator;
use super::{File, ReadError, Span};

/// Bounds the time and memory of one evaluation. It counts about the bytes that are made.
const MAX_WORK: usize = 256 << 20;
/// Bounds the stack, across locals and files that refer to each other.
const MAX_DEPTH: usize = 120;

/// What the expressions of one file can see.
pub trait Scope {
    /// A name such as `var` or `include`.
    fn variable(&mut self, name: &str) -> Value;
    /// A local is evaluated on its own, as it may refer to the others.
    fn local(&mut self, name: &str) -> Value;
    /// A function that depends on more than its arguments. `None` if the scope has no such function.
    fn function(&mut self, name: &str, arguments: &[Value]) -> Option<Value>;
    fn budget(&mut self) -> &mut Budget;
}

/// Past its limits, everything is unknown.
#[derive(Default)]
pub struct Budget {
    depth: usize,
    work: usize,
    has_run_out: bool,
}

impl Budget {
    /// Whether one more expression or file may be evaluated. If so, `leave` must follow.
    pub fn enter(&mut self) -> bool {
        if self.depth >= MAX_DEPTH || self.work > MAX_WORK {
            self.has_run_out = true;
            return false;
        }
        self.depth += 1;
        self.work += size_of::<Value>();
        true
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    pub fn spend(&mut self, bytes: usize) {
        self.work += bytes;
    }
}

impl super::Value<'_> {
    pub fn evaluate(self, scope: &mut dyn Scope) -> Result<Value, ReadError> {
        let expression = self.parse()?;
        Ok(Evaluator::new(scope, self.file).evaluate(&expression))
    }
}

/// What `templatefile` makes of a file.
pub fn template_file(scope: &mut dyn Scope, file: &Arc<File>, variables: &Members) -> Value {
    let whole = super::Value::new(file, Span::new(0, file.bytes.len()));
    let Ok(template) = whole.parse_template() else {
        return Value::Unknown;
    };
    let mut evaluator = Evaluator::new(scope, file);
    evaluator.bound = variables.clone().into_iter().collect();
    evaluator.bare_template = Some(template.span);
    evaluator.evaluate(&template)
}
