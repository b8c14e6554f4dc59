//! Tells in one number whether two values come to the same in a plan.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::address::{Address, Key, Moved, follow};
use super::evaluate::{Kind, Term, Value};

/// The default is for the new release, whose addresses stay as they are.
#[derive(Default)]
pub struct Digests {
    blocks: Vec<Moved>,
    /// The moves that no block tells yet.
    paired: BTreeMap<Address, Address>,
    /// A term is kept beside its digest, so that its address is not used again.
    known: HashMap<*const Term, (u64, Rc<Term>)>,
}

impl Digests {
    /// For the old release: a reference to a resource counts by where that resource ends up.
    pub fn after_moves(blocks: &[Moved], paired: &[Moved]) -> Self {
        let pairs = paired.iter().map(|it| (it.from.clone(), it.to.clone()));
        Self {
            blocks: blocks.into(),
            paired: pairs.collect(),
            known: HashMap::new(),
        }
    }

    pub fn of(&mut self, value: &Value) -> u64 {
        let mut hasher = DefaultHasher::new();
        match value {
            _ if value.is_empty() => return 0,
            Value::Failed => return 1,
            Value::Unknown(term) => return self.of_term(term),
            Value::Object(members) => {
                for (name, member) in members.iter().filter(|(_, it)| !it.is_empty()) {
                    (name, self.of(member)).hash(&mut hasher);
                }
            }
            Value::List(elements) | Value::Set(elements) => {
                self.of_all(elements).hash(&mut hasher);
            }
            // A provider converts between a string, a number and a bool.
            _ => value.as_text().hash(&mut hasher),
        }
        hasher.finish()
    }

    pub fn of_all(&mut self, values: &[Value]) -> Vec<u64> {
        values.iter().map(|value| self.of(value)).collect()
    }

    fn of_term(&mut self, term: &Rc<Term>) -> u64 {
        if let Some((digest, _)) = self.known.get(&Rc::as_ptr(term)) {
            return *digest;
        }
        let mut hasher = DefaultHasher::new();
        match &term.kind {
            Kind::Resource(address) => self.destination(address).hash(&mut hasher),
            kind => (kind, self.of_all(&term.operands)).hash(&mut hasher),
        }
        let digest = hasher.finish();
        self.known.insert(Rc::as_ptr(term), (digest, term.clone()));
        digest
    }

    fn destination(&self, address: &Address) -> Address {
        let moved = follow(&self.blocks, address);
        let address = self.paired.get(&moved).unwrap_or(&moved);
        // Terraform follows a resource that gains or loses `count`.
        match address.key() {
            Key::Index(0) => address.with_key(Key::None),
            _ => address.clone(),
        }
    }
}
