//! The schema of a release that has no build to measure, from the changes in its upgrade guide.

use anyhow::{Context, Result, bail, ensure};

use super::{Block, PROVIDER_KEY, Schema};

impl Schema {
    /// Each line of `changes` is `removed KEY`, `required KEY` or a comment.
    pub fn with_changes(mut self, changes: &str) -> Result<Self> {
        for (index, line) in changes.lines().enumerate() {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            self.apply_change(line)
                .with_context(|| format!("line {}", index + 1))?;
        }
        Ok(self)
    }

    fn apply_change(&mut self, line: &str) -> Result<()> {
        let (verb, key) = line.split_once(' ').context("a key must follow")?;
        if verb == "removed" && self.types.remove(key).is_some() {
            return Ok(());
        }
        let missing = || format!("the release before has no {key}");
        let (parent, name) = key.rsplit_once('.').with_context(missing)?;
        let block = self.block_mut(parent).with_context(missing)?;
        let exists = block.attributes.contains_key(name) || block.blocks.contains_key(name);
        ensure!(exists, missing());
        match verb {
            "removed" => {
                block.attributes.remove(name);
                block.blocks.remove(name);
            }
            "required" => {
                if let Some(attribute) = block.attributes.get_mut(name) {
                    attribute.required = true;
                }
                if let Some(nested) = block.blocks.get_mut(name) {
                    nested.min_items = 1;
                }
            }
            _ => bail!("write `removed` or `required`, not {verb:?}"),
        }
        Ok(())
    }

    fn block_mut(&mut self, key: &str) -> Option<&mut Block> {
        if key == PROVIDER_KEY || super::is_type_key(key) {
            return Some(&mut self.types.get_mut(key)?.block);
        }
        let (parent, name) = key.rsplit_once('.')?;
        Some(&mut self.block_mut(parent)?.blocks.get_mut(name)?.block)
    }
}
