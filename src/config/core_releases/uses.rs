//! Finds the places in a module that some release cannot read.

use std::iter::once;

use super::Feature;
use super::functions::Functions;
use crate::config::{InModule, Module, ModuleId, Tree, is_override};
use crate::hcl::expr::{ExprKind, Reference};
use crate::hcl::{Item, Location, Span, Value};

#[derive(Clone, Debug)]
pub struct FeatureUse {
    pub feature: &'static Feature,
    pub location: Location,
}

impl FeatureUse {
    /// What to do on a release that has removed it.
    pub fn instead(&self) -> &'static str {
        let Location { file, span } = &self.location;
        let rest = file.word(Span::new(
            span.end(),
            file.line_around(span.end()).end().max(span.end()),
        ));
        let value = rest.trim_start_matches([' ', '\t', '=', ':']);
        if value.starts_with("\"\"") || value.starts_with("null") {
            return "delete it, as it is empty";
        }
        self.feature.instead
    }

    /// Whether it says where the module's own state is, and not how to read another's.
    pub fn is_in_own_backend(&self) -> bool {
        let Location { file, span } = &self.location;
        let block = || file.top_level_item_at(span.start());
        self.feature.is_of_a_backend() && !block().is_some_and(|block| block.is("data"))
    }

    /// An unknown function is an error only where Terraform evaluates it.
    pub fn fails_only_if_evaluated(&self) -> bool {
        match self.feature.name {
            "optional()" => false,
            "form.write_only_argument" => true,
            name => name.ends_with("()"),
        }
    }
}

impl Tree {
    /// Those of every module that a run loads. Only the top module's backend is read.
    pub fn feature_uses(&self) -> Vec<InModule<FeatureUse>> {
        let mut uses = Vec::new();
        for module in self.ids().filter(|&id| !self.is_for_tests(id)) {
            for item in self[module].module.feature_uses().iter().cloned() {
                if module == ModuleId::TOP || !item.is_in_own_backend() {
                    uses.push(InModule { module, item });
                }
            }
        }
        uses
    }
}

impl Module {
    pub fn feature_uses(&self) -> &[FeatureUse] {
        self.feature_uses.get_or_init(|| self.uses_of(&|_| true))
    }

    /// Parsing expressions takes most of the time, and only the wanted features are worth it.
    pub fn uses_of(&self, is_wanted: &dyn Fn(&Feature) -> bool) -> Vec<FeatureUse> {
        let forms = ["form.validation_of_others", "form.computed_error_message"];
        let mut forms = forms.into_iter().filter_map(Feature::named);
        let mut scan = Scan {
            reads_validations: forms.any(is_wanted),
            ..Scan::default()
        };
        for block in self.files.iter().flat_map(|file| file.items()) {
            scan.top_level(block);
        }
        scan.calls(self, &Functions::new(is_wanted));
        if let Some(backend) = self.backend_block().filter(|block| block.is("backend")) {
            scan.backend(backend);
        }
        // Under the experiment, releases from 0.14 on have optional().
        let experiment = "experiment.module_variable_optional_attrs";
        if scan.uses.iter().any(|it| it.feature.name == experiment) {
            scan.uses.retain(|it| it.feature.name != "optional()");
        }
        scan.uses.retain(|it| is_wanted(it.feature));
        scan.uses
    }
}

/// The names and values of a backend's settings, in Terragrunt's `remote_state` or in a
/// `terraform_remote_state`.
pub fn remote_state_arguments(state: Item<'_>) -> Vec<(Value<'_>, Value<'_>)> {
    let is_a_state = state.is("remote_state") || state.label(0) == "terraform_remote_state";
    let config = state.get("config").filter(|_| is_a_state);
    config.and_then(Value::members).unwrap_or_default()
}

#[derive(Default)]
struct Scan {
    uses: Vec<FeatureUse>,
    /// Holds each name that is looked up, to spare an allocation for every argument.
    name: String,
    reads_validations: bool,
}

fn has_references(value: Value) -> bool {
    value.bytes().contains(&b'.') && !value.traversals().is_empty()
}

/// The type in an address such as `module.a.aws_vpc.main["x"]`. `None` for a whole module.
fn resource_type(address: Value) -> Option<String> {
    let traversals = address.traversals();
    let names = traversals.first()?.names();
    let resource = names.chunks(2).find(|pair| pair[0] != "module")?;
    Some(resource[0].into())
}

impl Scan {
    fn note(&mut self, path: &[&str], location: impl FnOnce() -> Location) {
        self.name.clear();
        for part in path {
            self.name.push_str(part);
            self.name.push('.');
        }
        self.name.pop();
        if let Some(feature) = Feature::named(&self.name) {
            let location = location();
            self.uses.push(FeatureUse { feature, location });
        }
    }

    fn note_form(&mut self, form: &str, value: Value) {
        self.note(&["form", form], || value.location());
    }

    fn note_items(&mut self, kind: &str, block: Item) {
        for item in block.items() {
            self.note(&[kind, &item.name()], || item.head());
        }
    }

    fn top_level(&mut self, block: Item) {
        let kind = block.name();
        self.note(&[&kind], || block.head());
        match &*kind {
            "resource" | "data" | "ephemeral" => return self.resource(block),
            "locals" => return,
            "terraform" => self.settings(block),
            "variable" if self.reads_validations => self.validations(block),
            "module" => self.module_call(block),
            "moved" => self.moved(block),
            "import" => {
                if let Some(id) = block.get("id").filter(|id| has_references(*id)) {
                    self.note_form("computed_import_id", id);
                }
            }
            _ => {}
        }
        self.note_items(&kind, block);
    }

    fn resource(&mut self, block: Item) {
        for (name, _) in remote_state_arguments(block) {
            let kind = block.get("backend").and_then(Value::string);
            self.note(&["backend", &kind.unwrap_or_default(), &name.key()], || {
                name.location()
            });
        }
        if block.label(0) == "terraform_data" {
            self.note(&["terraform_data"], || block.head());
            self.note_items("terraform_data", block);
        }
        for item in block.items() {
            if item.is_block() && item.is("lifecycle") {
                self.note_items("lifecycle", item);
                if let Some(value) = item.get("prevent_destroy").filter(|it| has_references(*it)) {
                    self.note_form("computed_prevent_destroy", value);
                }
            } else if item.is_block() && item.is("provisioner") {
                self.note(&["provisioner", &item.label(0)], || item.head());
            } else if item.file.slice(item.head().span).ends_with(b"_wo")
                && item.value().string().is_some()
            {
                // Any other expression may give null, which older releases take.
                self.note(&["form", "write_only_argument"], || item.head());
            }
        }
    }

    fn settings(&mut self, terraform: Item) {
        let experiments = terraform.get("experiments").and_then(Value::elements);
        for experiment in experiments.into_iter().flatten() {
            self.note(&["experiment", &experiment.key()], || experiment.location());
        }
        for entry in terraform
            .items()
            .blocks("required_providers")
            .flat_map(Item::items)
        {
            for (key, _) in entry.value().members().into_iter().flatten() {
                self.note(&["required_providers", &key.key()], || key.location());
            }
        }
    }

    fn backend(&mut self, backend: Item) {
        let kind = backend.label(0);
        self.note(&["backend", &kind], || backend.head());
        let origin = backend.file.generated_at.as_ref();
        let state = origin.and_then(|it| it.file.top_level_item_at(it.span.start()));
        for (name, _) in state.map(remote_state_arguments).unwrap_or_default() {
            self.note(&["backend", &kind, &name.key()], || name.location());
        }
        for item in backend.items() {
            self.note(&["backend", &kind, &item.name()], || item.head());
            if !item.is_block() && has_references(item.value()) {
                self.note_form("computed_backend", item.value());
            }
        }
    }

    fn module_call(&mut self, call: Item) {
        let values = ["source", "version"].map(|name| call.get(name));
        for value in values.into_iter().flatten() {
            let is_plain = value.bytes().starts_with(b"\"") && !value.bytes().contains(&b'{');
            if !is_plain && has_references(value) {
                self.note_form("computed_module_source", value);
            }
        }
    }

    fn moved(&mut self, block: Item) {
        let [from, to] = ["from", "to"].map(|name| block.get(name).and_then(resource_type));
        if from.is_some() && to.is_some() && from != to {
            self.note(&["form", "move_between_types"], || block.head());
        }
    }

    fn validations(&mut self, variable: Item) {
        let name = variable.label(0);
        let is_own = |reference: &Reference| reference.starts_with(&["var", &name]);
        for (argument, value) in validation_arguments(variable) {
            let Ok(expression) = value.parse() else {
                continue;
            };
            let references = expression.references();
            if let Some(other) = references.iter().find(|it| !is_own(it)) {
                let span = if value.file.is_json {
                    value.span
                } else {
                    other.span_of(other.steps.len().min(1))
                };
                self.note_form("validation_of_others", value.at(span));
            } else if argument != "error_message" {
                continue;
            } else if let Some(text) = expression.constant() {
                if text.trim().starts_with(char::is_lowercase)
                    || !text.trim().ends_with(['.', '?', '!'])
                {
                    self.note_form("free_error_message", value);
                }
            } else if !references.is_empty() || matches!(expression.kind, ExprKind::Call(_)) {
                self.note_form("computed_error_message", value);
            }
        }
    }

    fn calls(&mut self, module: &Module, functions: &Functions) {
        let has_overrides = module.files.last().is_some_and(|it| is_override(&it.path));
        let files = module.files.iter();
        let calling = files.filter(|it| has_overrides || functions.may_be_called_in(&it.bytes));
        for block in calling.flat_map(|file| file.items()) {
            let mut items: Vec<Item> = block.items().collect();
            if has_overrides && !block.is("locals") {
                if module.is_an_override(block) {
                    continue;
                }
                items = module.merged_items(block);
            }
            let all = items
                .into_iter()
                .flat_map(|it| once(it).chain(it.descendants()));
            for argument in all.filter(|item| !item.is_block()) {
                for (feature, span) in functions.calls_in(argument.value()) {
                    let location = argument.file.location(span);
                    self.uses.push(FeatureUse { feature, location });
                }
            }
        }
    }
}

/// The arguments of a variable's validations, with their names. JSON writes the blocks as objects.
fn validation_arguments(variable: Item<'_>) -> Vec<(String, Value<'_>)> {
    let mut arguments = Vec::new();
    for validation in variable.items().filter(|item| item.is("validation")) {
        if validation.is_block() {
            arguments.extend(validation.items().map(|it| (it.name().into(), it.value())));
            continue;
        }
        let value = validation.value();
        for object in value.elements().unwrap_or_else(|| vec![value]) {
            let members = object.members().into_iter().flatten();
            arguments.extend(members.map(|(key, value)| (key.key().into(), value)));
        }
    }
    arguments
}
