//! Which versions of Terraform or OpenTofu a module accepts.

use super::{InModule, Module, Tool, Tree, WrittenConstraint, is_override};
use crate::hcl::{Item, Value};
use crate::version::Constraint;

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
                let text = value.string().unwrap_or_default();
                if let Ok(constraint) = Constraint::parse_for_module(&text) {
                    let location = value.location();
                    let item = WrittenConstraint {
                        location,
                        constraint,
                    };
                    constraints.push(InModule { module, item });
                }
            }
        }
        constraints
    }
}
