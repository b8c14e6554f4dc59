//! Follows a module's terms back to the inputs and resources that they come from.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::evaluate::{Kind, Term, Value};

/// Deeper parts of a document count as one place.
const MAX_PATH: usize = 8;
/// Bounds the time for one release.
const MAX_STEPS: usize = 5_000_000;
/// Functions that tell something about a value, and do not pass it on.
const TESTS: [&str; 6] = ["can", "contains", "has", "key", "keys", "length"];
const ARITHMETIC: [&str; 5] = ["Add", "Divide", "Modulo", "Multiply", "Subtract"];

/// A variable, and the names that lead to a field of it.
pub type InputPath = Vec<String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Value,
    /// It is calculated with, so its unit may differ.
    Operand,
    /// It decides which value there is, or whether there is one.
    Condition,
}

/// A place that an input feeds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sink {
    /// A resource's block, or `output.NAME`.
    pub block: String,
    /// The argument, and the keys inside it. Empty for `count` and `for_each`.
    pub path: Vec<String>,
    pub role: Role,
}

impl Sink {
    /// Whether it is a `count` or a `for_each`.
    pub fn is_a_gate(&self) -> bool {
        self.path.is_empty() && !self.block.starts_with("output.")
    }
}

#[derive(Default)]
pub struct Feeds {
    pub sinks: BTreeMap<InputPath, BTreeSet<Sink>>,
    /// What `try`, `lookup` or `coalesce` gives where an input is not set.
    pub fallbacks: BTreeMap<InputPath, BTreeSet<String>>,
    /// The code of each constant that reaches an argument.
    pub constants: HashSet<String>,
    /// For each block, the attributes of resources and data sources whose values it takes.
    pub reads: BTreeMap<String, BTreeSet<(String, String)>>,
    seen: HashSet<(*const Term, Sink)>,
    steps: usize,
}

impl Feeds {
    /// The value must outlive the walk over a release, as terms are known by their addresses.
    pub fn add(&mut self, value: &Value, sink: &Sink) {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return;
        }
        if sink.role != Role::Condition && value.is_known() {
            self.constants.extend(value.code());
        }
        match value {
            Value::Unknown(term) => self.add_term(value, term, sink),
            Value::Object(members) if sink.role != Role::Condition => {
                for (name, member) in members.iter() {
                    let mut inner = sink.clone();
                    if inner.path.len() < MAX_PATH {
                        inner.path.push(name.clone());
                    }
                    self.add(member, &inner);
                }
            }
            _ => value.parts().for_each(|part| self.add(part, sink)),
        }
    }

    fn add_term(&mut self, value: &Value, term: &Term, sink: &Sink) {
        if !self.seen.insert((term, sink.clone())) {
            return;
        }
        if let Some(read) = attribute_read(value)
            && sink.role != Role::Condition
        {
            let is_whole_block = read.1.is_empty();
            let reads = self.reads.entry(sink.block.clone()).or_default();
            if !is_whole_block || !reads.iter().any(|(block, _)| *block == read.0) {
                reads.insert(read);
            }
        }
        match &term.kind {
            Kind::Input(path) => {
                let sinks = self.sinks.entry(path.clone()).or_default();
                sinks.insert(sink.clone());
            }
            Kind::Resource(_) => return,
            // A chain of steps is one read.
            Kind::Member if term.operands[0].is_from_a_provider() => {
                return self.add(root_of(value), sink);
            }
            _ => self.add_fallback(term),
        }
        for (position, operand) in term.operands.iter().enumerate() {
            let role = role_of(term, position).max(sink.role);
            self.add(
                operand,
                &Sink {
                    role,
                    ..sink.clone()
                },
            );
        }
    }

    fn add_fallback(&mut self, term: &Term) {
        if !matches!(term.function(), Some("try" | "coalesce")) {
            return;
        }
        let Some(code) = term.operands.last().and_then(Value::code) else {
            return;
        };
        for operand in &term.operands {
            for path in inputs_in(operand, 0) {
                let codes = self.fallbacks.entry(path.clone()).or_default();
                codes.insert(code.clone());
            }
        }
    }
}

fn role_of(term: &Term, position: usize) -> Role {
    match (&term.kind, position) {
        (Kind::Choice, 0) | (Kind::Member, 1) | (Kind::Loop, 0 | 1 | 3) => Role::Condition,
        (Kind::Call(name), _) if TESTS.contains(&name.as_str()) => Role::Condition,
        (Kind::Call(name), _) if ARITHMETIC.contains(&name.as_str()) => Role::Operand,
        _ => Role::Value,
    }
}

/// The inputs that a value is, or chooses among.
fn inputs_in(value: &Value, depth: usize) -> Vec<&InputPath> {
    let Some(term) = value.as_term().filter(|_| depth < 3) else {
        return Vec::new();
    };
    let choices = match (&term.kind, term.function()) {
        (Kind::Input(path), _) => return vec![path],
        (Kind::Choice, _) => &term.operands[1..],
        (_, Some("any" | "try" | "coalesce")) => &term.operands[..],
        _ => &[],
    };
    let inputs = choices.iter().flat_map(|it| inputs_in(it, depth + 1));
    inputs.collect()
}

/// What a chain of steps starts from.
fn root_of(value: &Value) -> &Value {
    match value.as_term() {
        Some(term) if matches!(term.kind, Kind::Member) => root_of(&term.operands[0]),
        _ => value,
    }
}

/// A resource's block or a data source's type, and the dotted names of an attribute of it.
fn attribute_read(value: &Value) -> Option<(String, String)> {
    let term = value.as_term()?;
    match &term.kind {
        Kind::Resource(address) => Some((address.block(), String::new())),
        Kind::Call(name) if name.starts_with("data.") => Some((name.clone(), String::new())),
        Kind::Member => {
            let (block, names) = attribute_read(&term.operands[0])?;
            match term.operands[1].as_text() {
                Some(name) if name.starts_with(char::is_alphabetic) => {
                    Some((block, format!("{names}.{name}")))
                }
                _ => Some((block, names)),
            }
        }
        _ => None,
    }
}
