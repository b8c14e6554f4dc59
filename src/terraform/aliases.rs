//! Provider blocks that let a reusable module be validated by itself.

use super::Replacement;
use crate::hcl::{Item, Value};
use crate::repository::Project;
use crate::text::hcl_string;

/// A reusable module expects some provider configurations from its caller, and `validate` fails without them.
pub(super) fn stand_ins_for_aliases(project: &Project) -> Option<Replacement> {
    let module = project.module();
    let mut code = String::new();
    for entry in &module.entries {
        let list = entry.item().value().member("configuration_aliases");
        for reference in list.and_then(Value::elements).unwrap_or_default() {
            let reference = reference.key();
            let (_, alias) = reference.rsplit_once('.').unwrap_or_default();
            let is_its_block = |block: Item| {
                block.label(0) == entry.local_name
                    && block.get("alias").is_some_and(|name| name.key() == alias)
            };
            if !module.blocks("provider").any(is_its_block) {
                let name = hcl_string(&entry.local_name);
                code += &format!("provider {name} {{\n  alias = {}\n}}\n", hcl_string(alias));
            }
        }
    }
    if code.is_empty() {
        return None;
    }
    Some((module.dir().join("tfguard-aliases.tf"), code.into()))
}
