//! Evaluates strings and heredocs.

use super::evaluator::Evaluator;
use super::literal::Run;
use super::value::MAX_BYTES;
use super::{Literal, Text, TextBuilder, Value};
use crate::hcl::Span;
use crate::hcl::expr::{Loop, Part};

/// Where some parts lie in their template.
#[derive(Clone, Copy)]
struct Place {
    template: Span,
    runs_before: usize,
    is_alone: bool,
}

impl Place {
    fn after(self, parts: &[Part]) -> Self {
        Self {
            runs_before: self.runs_before + parts.iter().map(run_count).sum::<usize>(),
            ..self
        }
    }
}

fn run_count(part: &Part) -> usize {
    match part {
        Part::Text(_) => 1,
        Part::Interpolation(_) => 0,
        Part::If {
            then, otherwise, ..
        } => then.iter().chain(otherwise).map(run_count).sum(),
        Part::For { body, .. } => body.iter().map(run_count).sum(),
    }
}

impl Evaluator<'_> {
    pub(super) fn template(&mut self, span: Span, parts: &[Part]) -> Value {
        if let [Part::Interpolation(inner)] = parts {
            return self.evaluate(inner);
        }
        let place = Place {
            template: span,
            runs_before: 0,
            is_alone: parts.len() == 1,
        };
        self.parts(parts, place)
    }

    fn parts(&mut self, parts: &[Part], mut place: Place) -> Value {
        let mut values = Vec::new();
        for part in parts {
            values.push(self.part(part, place));
            place.runs_before += run_count(part);
        }
        self.join(&values)
    }

    fn part(&mut self, part: &Part, place: Place) -> Value {
        let inner = Place {
            is_alone: false,
            ..place
        };
        match part {
            Part::Text(text) => {
                let run = Run {
                    decoded: text.clone(),
                    position: place.runs_before,
                    is_alone: place.is_alone,
                    is_bare: self.bare_template == Some(place.template),
                };
                let literal = Literal::in_template(self.file.location(place.template), run);
                Value::Text(Text::written(text, literal))
            }
            Part::Interpolation(inner) => self.evaluate(inner),
            Part::If {
                condition,
                then,
                otherwise,
            } => match self.evaluate(condition) {
                Value::Bool(true) => self.parts(then, inner),
                Value::Bool(false) => self.parts(otherwise, inner.after(then)),
                Value::Failed => Value::Failed,
                _ => Value::either([
                    self.parts(then, inner),
                    self.parts(otherwise, inner.after(then)),
                ]),
            },
            Part::For { head, body } => self.template_loop(head, body, inner),
        }
    }

    fn template_loop(&mut self, head: &Loop, body: &[Part], place: Place) -> Value {
        let iterations = match self.iterations(head) {
            Ok(iterations) => iterations,
            Err(Value::Failed) => return Value::Failed,
            Err(_) => {
                // More rounds would only repeat what one shows.
                let unknown = (Value::Unknown, Value::Unknown);
                let once = self.in_iteration(head, unknown, |inner| inner.parts(body, place));
                return Value::either([once, "".into()]);
            }
        };
        let mut rounds = Vec::new();
        for iteration in iterations {
            if !self.scope.budget().enter() {
                return Value::Unknown;
            }
            rounds.push(self.in_iteration(head, iteration, |inner| inner.parts(body, place)));
            self.scope.budget().leave();
        }
        self.join(&rounds)
    }

    fn join(&mut self, values: &[Value]) -> Value {
        Value::for_each_case(values, |values| {
            let size: usize = values.iter().map(Value::size).sum();
            self.scope.budget().spend(size);
            if values
                .iter()
                .any(|it| matches!(it, Value::Failed | Value::Null))
            {
                return Value::Failed;
            }
            match values {
                [text @ Value::Text(_)] => text.clone(),
                _ if size > MAX_BYTES => Value::Unknown,
                _ => {
                    let mut text = TextBuilder::default();
                    values.iter().for_each(|it| text.push(&it.in_template()));
                    Value::Text(text.finish())
                }
            }
        })
    }
}
