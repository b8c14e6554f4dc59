//! Which versions of Terraform or OpenTofu a module accepts.

use super::{InModule, Module, Tool, Tree, WrittenConstraint, is_override};
use crate::hcl::{Item, Value};
use crate::version::{Constraint, Version};

impl Module {
    /// The values of `required_version`, or of the `language` block that OpenTofu 1.12 reads in its place.
    pub fn core_version_values(&self, tool: Tool) -> Vec<Value<'_>> {
        let mut values: Vec<Value> = Vec::new();
        if tool == Tool::Tofu {
            let lists = self
                .blocks("language")
                .flat_map(|language| language.items().blocks("compatible_with"));
            values.extend(lists.filter_map(|list| list.get("opentofu")));
        }
        if values.is_empty() {
            let settings = self.settings().filter(|item| item.is("required_version"));
            values.extend(settings.map(Item::value));
        }
        // What an override file says replaces all that came before it.
        if let Some(last) = values.last().map(|value| value.file)
            && is_override(&last.path)
        {
            values.retain(|value| value.file.path == last.path);
        }
        values
    }
}

impl Tree {
    /// What each module asks of the tool. Terraform itself reports a value that it cannot read.
    pub fn core_constraints(&self, tool: Tool) -> Vec<InModule<WrittenConstraint>> {
        let mut constraints = Vec::new();
        for module in self.ids() {
            for value in self[module].module.core_version_values(tool) {
                let written = WrittenConstraint::on_core(value);
                constraints.extend(written.map(|item| InModule { module, item }));
            }
        }
        constraints
    }
}

impl WrittenConstraint {
    /// A constraint on Terraform's or OpenTofu's own version. `None` for any other value.
    fn on_core(value: Value) -> Option<Self> {
        Some(Self {
            constraint: Constraint::parse_for_module(&value.string()?).ok()?,
            location: value.location(),
        })
    }

    /// From 1.12 on, OpenTofu leaves a `required_version` in a `.tf` file to Terraform.
    pub fn is_ignored_by(&self, tool: Tool, release: &Version) -> bool {
        let file = &self.location.file;
        let name = file.path.file_name().unwrap_or_default().to_string_lossy();
        let block = file.top_level_item_at(self.location.span.start());
        tool == Tool::Tofu
            && *release >= Version::new(1, 12, 0)
            && (name.ends_with(".tf") || name.ends_with(".tf.json"))
            && block.is_some_and(|block| block.is("terraform"))
    }
}
