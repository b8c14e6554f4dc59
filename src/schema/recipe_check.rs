//! Checks a recipe against the real schemas on both sides of its major.

use super::{Operation, Recipe, Schema};

#[derive(Debug, PartialEq, Eq)]
pub enum Mismatch {
    NotInOld,
    StillInNew,
    /// With the path that the recipe would write.
    NotInNew(String),
}

impl Recipe {
    /// Why the recipe cannot be right.
    pub fn mismatch(&self, old: &Schema, new: &Schema) -> Option<Mismatch> {
        let has = |schema: &Schema, path: &[String]| {
            let fields = schema.fields_of(&self.type_key);
            fields.is_some_and(|fields| path.is_empty() || fields.at(path).is_some())
        };
        let is_new_default = matches!(self.operation, Operation::Default { .. });
        if !is_new_default && !has(old, &self.path) {
            return Some(Mismatch::NotInOld);
        }
        let parent = &self.path[..self.path.len().saturating_sub(1)];
        let targets: Vec<Vec<String>> = match &self.operation {
            Operation::Rename { to } => vec![[parent, to].concat()],
            Operation::Convert(conversion) => {
                let paths = conversion.to.iter();
                paths.map(|(to, _)| [parent, to].concat()).collect()
            }
            Operation::Default { .. } | Operation::Distinct { .. } => vec![self.path.clone()],
            Operation::Manual { .. } if has(new, &self.path) => {
                return Some(Mismatch::StillInNew);
            }
            _ => Vec::new(),
        };
        let missing = targets.into_iter().find(|target| !has(new, target))?;
        Some(Mismatch::NotInNew(missing.join(".")))
    }
}
