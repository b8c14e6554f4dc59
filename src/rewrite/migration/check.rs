//! Finds the names that the new release lacks. `validate` misses those in a provider block that
//! nothing uses, and those that the rewrite puts into an object.

use super::blocks::{entries, is_meta};
use super::{Migration, Pass, Problem};
use crate::hcl::Item;
use crate::schema::{Fields, Syntax, key_of};

pub(super) fn names(migration: &Migration, blocks: &[Item]) -> Pass {
    let mut pass = Pass::default();
    for &top in blocks {
        let key = key_of(top);
        let Some(fields) = migration.new.fields_of(&key) else {
            pass.problems.push((top.head(), Problem::Gone { key }));
            continue;
        };
        let mut checker = Checker {
            migration,
            top,
            path: Vec::new(),
            pass: &mut pass,
        };
        checker.check(top, fields);
    }
    pass
}

struct Checker<'a> {
    migration: &'a Migration,
    top: Item<'a>,
    path: Vec<String>,
    pass: &'a mut Pass,
}

impl Checker<'_> {
    fn check(&mut self, body: Item, fields: Fields) {
        for entry in entries(body) {
            let name = entry.name();
            if self.path.is_empty() && is_meta(self.top, &name) {
                continue;
            }
            let field = fields.get(&name);
            self.path.push(name);
            let key = format!("{}.{}", key_of(self.top), self.path.join("."));
            let problem = match field {
                None if self.is_new_to_both() => Some(Problem::NeverExisted { key }),
                None => Some(Problem::Gone { key }),
                Some(field) if field.syntax == Syntax::ReadOnly => Some(Problem::ReadOnly { key }),
                Some(field) => {
                    if let (Some(body), Some(fields)) = (entry.body(), field.fields) {
                        self.check(body, fields);
                    }
                    None
                }
            };
            if let Some(problem) = problem {
                self.pass.problems.push((entry.item.head(), problem));
            }
            self.path.pop();
        }
    }

    fn is_new_to_both(&self) -> bool {
        let old = self.migration.old.as_ref();
        let fields = old.and_then(|old| old.fields_of(&key_of(self.top)));
        fields.is_some_and(|fields| fields.at(&self.path).is_none())
    }
}
