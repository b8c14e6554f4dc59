//! Checks a recipe against the real schemas on both sides of its major.

use super::{Operation, Recipe};
use crate::schema::{Schema, Syntax};

#[derive(Debug, PartialEq, Eq, Clone)]
pub enum Mismatch {
    NotInOld,
    StillInNew,
    /// With the path that the recipe would write.
    NotInNew(String),
}

impl Recipe {
    /// Why the recipe cannot be right. The `later` ones may move what it writes.
    pub fn mismatch(&self, later: &[Self], old: &Schema, new: &Schema) -> Option<Mismatch> {
        // A default may be for an argument that only the new release has, and so may a remark on
        // an argument that is left out.
        let may_be_new = match self.operation {
            Operation::Default { .. } => true,
            Operation::Note { .. } | Operation::Manual { .. } => self.when.is_some(),
            _ => false,
        };
        let is_known = has(old, &self.type_key, &self.path)
            || may_be_new && has(new, &self.type_key, &self.path);
        if !is_known && !matches!(self.operation, Operation::Default { .. }) {
            return Some(Mismatch::NotInOld);
        }
        let parent = &self.path[..self.path.len().saturating_sub(1)];
        let targets: Vec<Vec<String>> = match &self.operation {
            Operation::Rename { to } => vec![[parent, to].concat()],
            Operation::Convert(conversion) => {
                let paths = conversion.to.iter();
                paths.map(|(to, _)| [parent, to].concat()).collect()
            }
            Operation::Default { .. } | Operation::Distinct { .. } | Operation::Respell { .. } => {
                vec![self.path.clone()]
            }
            Operation::Split(split) => {
                let key = format!("resource.{}", split.into);
                let missing = split.with.iter().find(|(path, _)| !has(new, &key, path))?;
                let name = format!("{}.{}", split.into, missing.0.join("."));
                return Some(Mismatch::NotInNew(name));
            }
            Operation::Manual { .. } if self.when.is_none() && self.is_settable_in(new) => {
                return Some(Mismatch::StillInNew);
            }
            _ => Vec::new(),
        };
        let mut targets = targets.into_iter().filter_map(|it| self.moved(it, later));
        let missing = targets.find(|target| !has(new, &self.type_key, target))?;
        Some(Mismatch::NotInNew(missing.join(".")))
    }

    /// Whether a release still takes the old name as the code has it.
    pub fn is_settable_in(&self, schema: &Schema) -> bool {
        let Some(fields) = schema.fields_of(&self.type_key) else {
            return false;
        };
        let field = fields.at(&self.path);
        self.path.is_empty() || field.is_some_and(|field| field.syntax != Syntax::ReadOnly)
    }

    /// Where the later recipes leave a path. `None` if one of them replaces what is there.
    pub fn moved(&self, mut path: Vec<String>, later: &[Self]) -> Option<Vec<String>> {
        for recipe in later.iter().filter(|it| it.type_key == self.type_key) {
            if recipe.path.is_empty() || !path.starts_with(&recipe.path) {
                continue;
            }
            let last = recipe.path.len() - 1;
            match &recipe.operation {
                Operation::Rename { to } => drop(path.splice(last..=last, to.iter().cloned())),
                Operation::Unwrap => drop(path.remove(last)),
                Operation::Convert(_) if recipe.when.is_none() => return None,
                _ => {}
            }
        }
        Some(path)
    }
}

fn has(schema: &Schema, type_key: &str, path: &[String]) -> bool {
    let fields = schema.fields_of(type_key);
    fields.is_some_and(|fields| path.is_empty() || fields.at(path).is_some())
}
