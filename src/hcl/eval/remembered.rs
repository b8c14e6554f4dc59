//! Spares evaluating a shared file anew for each unit that reads it.
//!
//! An expression comes to the same wherever its scope gives the same answers. So it is enough to ask
//! its questions again, which is cheap however much it then makes of them.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::{Budget, Scope, Value};
use crate::hcl::{self, File, ReadError, Span};
use crate::memo::Memo;

/// An expression may come to a few values, such as one for each environment.
const RESULTS_OF_EACH: usize = 4;
const MAX_QUESTIONS: usize = 64;

#[derive(Default)]
pub struct Remembered(Memo<(PathBuf, Span), Arc<Mutex<Results>>>);

type Results = VecDeque<Arc<Evaluation>>;

struct Evaluation {
    file: Arc<File>,
    answers: Vec<(Question, Value)>,
    value: Value,
}

#[derive(Clone)]
enum Question {
    Variable(String),
    Local(String),
    Function(String, Vec<Value>),
}

impl Question {
    fn ask(&self, scope: &mut dyn Scope) -> Option<Value> {
        match self {
            Self::Variable(name) => Some(scope.variable(name)),
            Self::Local(name) => Some(scope.local(name)),
            Self::Function(name, arguments) => scope.function(name, arguments),
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Variable(a), Self::Variable(b)) | (Self::Local(a), Self::Local(b)) => a == b,
            (Self::Function(a, own), Self::Function(b, others)) => {
                let mut pairs = own.iter().zip(others);
                a == b && own.len() == others.len() && pairs.all(|(a, b)| a.is_same(b))
            }
            _ => false,
        }
    }
}

/// Puts each question to the scope once, and notes the answer.
struct Listener<'a> {
    scope: &'a mut dyn Scope,
    answers: Vec<(Question, Value)>,
    has_missed_one: bool,
}

impl Listener<'_> {
    /// `None` for a function that is not the scope's.
    fn ask(&mut self, question: Question) -> Option<Value> {
        if let Some((_, answer)) = self.answers.iter().find(|(it, _)| it.is_same(&question)) {
            return Some(answer.clone());
        }
        let answer = question.ask(self.scope)?;
        if self.answers.len() < MAX_QUESTIONS {
            self.answers.push((question, answer.clone()));
        } else {
            self.has_missed_one = true;
        }
        Some(answer)
    }

    /// It stops at the first other answer, so it asks nothing that the expression would not.
    fn answers_as_in(&mut self, earlier: &Evaluation) -> bool {
        let mut answers = earlier.answers.iter();
        answers.all(|(question, then)| {
            self.ask(question.clone())
                .is_some_and(|now| now.is_same(then))
        })
    }
}

impl Scope for Listener<'_> {
    fn variable(&mut self, name: &str) -> Value {
        let answer = self.ask(Question::Variable(name.into()));
        answer.unwrap_or(Value::Unknown)
    }

    fn local(&mut self, name: &str) -> Value {
        let answer = self.ask(Question::Local(name.into()));
        answer.unwrap_or(Value::Unknown)
    }

    fn function(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        self.ask(Question::Function(name.into(), arguments.into()))
    }

    fn budget(&mut self) -> &mut Budget {
        self.scope.budget()
    }
}

impl Remembered {
    pub fn evaluate(&self, written: hcl::Value, scope: &mut dyn Scope) -> Result<Value, ReadError> {
        let key = (written.file.path.clone(), written.span);
        let results = self.0.get(key, Arc::default);
        let results = || results.lock().expect("no thread panicked");
        let mut listener = Listener {
            scope,
            answers: Vec::new(),
            has_missed_one: false,
        };
        let earlier = results().clone();
        for earlier in earlier {
            if Arc::ptr_eq(&earlier.file, written.file) && listener.answers_as_in(&earlier) {
                return Ok(earlier.value.clone());
            }
        }

        let value = written.evaluate(&mut listener)?;
        if !listener.has_missed_one && !listener.budget().has_run_out {
            let mut results = results();
            results.truncate(RESULTS_OF_EACH - 1);
            results.push_front(Arc::new(Evaluation {
                file: written.file.clone(),
                answers: listener.answers,
                value: value.clone(),
            }));
        }
        Ok(value)
    }
}
