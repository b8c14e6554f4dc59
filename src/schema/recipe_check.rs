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
    /// Why the recipe cannot be right. The `later` ones may rename a block that it works in.
    pub fn mismatch(&self, later: &[Self], old: &Schema, new: &Schema) -> Option<Mismatch> {
        let has = |schema: &Schema, path: &[String]| {
            let fields = schema.fields_of(&self.type_key);
            fields.is_some_and(|fields| path.is_empty() || fields.at(path).is_some())
        };
        // A default may be for an argument that only the new release has.
        let is_default = matches!(self.operation, Operation::Default { .. });
        if !is_default && !has(old, &self.path) {
            return Some(Mismatch::NotInOld);
        }
        let mut parent = self.path[..self.path.len().saturating_sub(1)].to_vec();
        for recipe in later.iter().filter(|it| it.type_key == self.type_key) {
            if let Operation::Rename { to } = &recipe.operation
                && parent.starts_with(&recipe.path)
            {
                let renamed = recipe.path.len() - 1;
                parent.splice(renamed..=renamed, to.iter().cloned());
            }
        }
        let parent = parent.as_slice();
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
