//! What else in a module depends on a setting that is split off.

use super::{Instances, Splitter};
use crate::config::reference_to;
use crate::edit::Edit;
use crate::hcl::expr::{Step, StepKind};
use crate::hcl::{Item, Value};
use crate::rewrite::migration::dynamic::reads;
use crate::rewrite::migration::{Pass, Problem};

/// A reference to an attribute of the old resource.
struct Reader<'a> {
    /// The resource's address, as it is written there.
    address: Value<'a>,
    attribute: String,
}

impl<'a> Splitter<'a> {
    /// The old resource is read before the new one has made its setting, so it would give a stale
    /// value. `None` if a reader cannot be pointed at the new resource.
    pub(super) fn follow_readers(
        &self,
        top: Item,
        address: &str,
        instances: &Instances,
        pass: &mut Pass,
    ) -> Option<()> {
        for reader in self.readers(&reference_to(top)) {
            let has_moved = self.split.attributes.contains(&reader.attribute);
            if has_moved && instances.is_alike {
                pass.dropped.add_value(reader.address);
                let edit = Edit::replace(reader.address.location(), address);
                pass.edits.push(edit);
            } else if has_moved || self.recipe.path.last() == Some(&reader.attribute) {
                return None;
            }
        }
        Some(())
    }

    /// For a resource without the setting: the readers of what only the new type has.
    pub(super) fn stranded_readers(&self, address: &str) -> Pass {
        let mut pass = Pass::default();
        let fields = self.migration.new.fields_of(&self.recipe.type_key);
        for reader in self.readers(address) {
            let is_gone = fields.is_some_and(|it| it.get(&reader.attribute).is_none());
            if is_gone && self.split.attributes.contains(&reader.attribute) {
                let key = format!("{}.{}", self.recipe.type_key, reader.attribute);
                let place = reader.address.location();
                pass.problems.push((place, Problem::Gone { key }));
            }
        }
        pass
    }

    fn readers(&self, address: &str) -> Vec<Reader<'a>> {
        let names: Vec<&str> = address.split('.').collect();
        let is_name = |step: &&Step| matches!(step.kind, StepKind::Attribute(_));
        let mut readers = Vec::new();
        let blocks = self.module.files.iter().flat_map(|file| file.items());
        for argument in blocks.flat_map(Item::scoped_arguments) {
            let value = argument.item.value();
            let Ok(expression) = value.parse() else {
                continue;
            };
            for reference in expression.references() {
                if !reference.starts_with(&names) {
                    continue;
                }
                let step = reference.steps[1..].iter().find(is_name);
                if let Some(attribute) = step.and_then(Step::name) {
                    readers.push(Reader {
                        address: value.at(reference.span_of(1)),
                        attribute: attribute.into(),
                    });
                }
            }
        }
        readers
    }

    /// Whether the old resource ignores changes to the setting.
    pub(super) fn is_ignored(&self, top: Item) -> bool {
        let name = self.recipe.path[0].as_str();
        let lifecycles = top.items().blocks("lifecycle");
        let mut lists = lifecycles.filter_map(|lifecycle| lifecycle.get("ignore_changes"));
        lists.any(|list| reads(&list.source(), &[name]) || reads(&list.source(), &["all"]))
    }

    /// Whether a resource of the new type already refers to the old one.
    pub(super) fn has_its_resource(&self, top: Item) -> bool {
        let Some((tie, _)) = self.split.with.first() else {
            return false;
        };
        let address = reference_to(top);
        let names: Vec<&str> = address.split('.').collect();
        let resources = self.module.blocks("resource");
        let of_new_type = resources.filter(|it| it.label(0) == self.split.into);
        let mut ties = of_new_type.filter_map(|it| it.get(&tie[0]));
        ties.any(|value| reads(&value.source(), &names))
    }
}
