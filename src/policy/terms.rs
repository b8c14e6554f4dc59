//! What the policy says of one provider, of one module, or of Terraform itself.

use super::layer::{Label, Limits};
use super::{Names, Policy, Setting};
use crate::config::{ModuleRecipe, ProviderAddress, RemoteSource, Tool};
use crate::schema::Recipe;
use crate::version::{Constraint, Version};

#[derive(Clone, Copy, Debug)]
enum Subject<'a> {
    Provider(&'a ProviderAddress),
    Module(&'a RemoteSource),
    /// The tool itself.
    Core,
}

#[derive(Clone, Copy)]
pub struct Terms<'a> {
    policy: &'a Policy,
    subject: Subject<'a>,
    tool: Tool,
}

impl Policy {
    pub fn provider<'a>(&'a self, address: &'a ProviderAddress, tool: Tool) -> Terms<'a> {
        self.terms(Subject::Provider(address), tool)
    }

    pub fn module<'a>(&'a self, source: &'a RemoteSource, tool: Tool) -> Terms<'a> {
        self.terms(Subject::Module(source), tool)
    }

    /// What the `terraform` or the `opentofu` block says.
    pub fn core(&self, tool: Tool) -> Terms<'_> {
        self.terms(Subject::Core, tool)
    }

    fn terms<'a>(&'a self, subject: Subject<'a>, tool: Tool) -> Terms<'a> {
        Terms {
            policy: self,
            subject,
            tool,
        }
    }

    pub fn has_module_blocks(&self) -> bool {
        let mut blocks = self.layers.iter().flat_map(|layer| &layer.limits);
        blocks.any(|block| matches!(block.label, Label::Module(_)))
    }
}

impl<'a> Terms<'a> {
    fn is_named_by(self, block: &Limits) -> bool {
        match (&block.label, self.subject) {
            (Label::Provider(pattern), Subject::Provider(address)) => {
                pattern.matches(address, self.tool)
            }
            (Label::Module(pattern), Subject::Module(source)) => pattern.matches(source, self.tool),
            (Label::Core(tool), Subject::Core) => *tool == self.tool,
            _ => false,
        }
    }

    /// Within a layer, the most exact block that has the setting gives it.
    fn binding<T>(
        self,
        setting_in: impl Fn(&'a Limits) -> Option<&'a Setting<T>>,
    ) -> Vec<&'a Setting<T>> {
        self.policy.binding(|layer| {
            layer
                .limits
                .iter()
                .rev()
                .filter(|block| self.is_named_by(block))
                .find_map(&setting_in)
        })
    }

    pub fn denial(self) -> Option<&'a Setting<bool>> {
        self.binding(|block| block.deny.as_ref())
            .into_iter()
            .find(|deny| deny.value)
    }

    /// The allow-list that leaves a provider out, with the word for what it lists.
    pub fn unlisted(self) -> Option<(&'static str, &'a Setting<Names>)> {
        let Subject::Provider(address) = self.subject else {
            return None;
        };
        for list in self.policy.allowed_namespaces() {
            if !list.value.contain(&address.namespace) {
                return Some(("namespaces", list));
            }
        }
        for list in self.policy.allowed_hosts() {
            if !list.value.contain(address.host(self.tool)) {
                return Some(("hosts", list));
            }
        }
        None
    }

    pub fn is_denied(self) -> bool {
        self.denial().is_some() || self.unlisted().is_some()
    }

    pub fn allowances(self) -> Vec<&'a Setting<Constraint>> {
        self.binding(|block| block.allow.as_ref())
    }

    pub fn allowed(self) -> Constraint {
        Constraint::all_of(self.allowances().into_iter().map(|allow| &allow.value))
    }

    /// Whether any version is ruled out.
    pub fn is_limited(self) -> bool {
        self.is_denied() || !self.allowances().is_empty()
    }

    /// A constraint, narrowed only if it allows what the policy does not.
    pub fn narrow(self, constraint: Constraint) -> Constraint {
        let allowed = self.allowed();
        if constraint.is_within(&allowed) {
            return constraint;
        }
        constraint.narrowed_to(&allowed)
    }

    /// The last pin that stays within the final ones and meets what is allowed.
    pub fn pin(self) -> Option<&'a Setting<Constraint>> {
        let pins = self.binding(|block| block.pin.as_ref());
        let mut pin = *pins.first()?;
        for later in &pins[1..] {
            if later.value.is_within(&pin.value) {
                pin = later;
            }
        }
        if !pin.value.overlaps(&self.allowed()) {
            tracing::debug!(subject = ?self.subject, origin = %pin.origin, "the policy's pin lies outside allow");
            return None;
        }
        Some(pin)
    }

    /// The team's own recipes for the move to a major, from every layer in order.
    pub fn recipes(self, major: u64) -> Vec<Recipe> {
        let mut recipes = Vec::new();
        for block in self.policy.layers.iter().flat_map(|layer| &layer.limits) {
            if self.is_named_by(block) {
                recipes.extend(block.recipes.get(&major).into_iter().flatten().cloned());
            }
        }
        recipes
    }

    /// The team's recipes for each major that a module's move enters, oldest major first.
    pub fn module_recipes(self, from: &Version, to: &Version) -> Vec<ModuleRecipe> {
        // A pre-release of a major belongs to it.
        let [from, to] = [from, to].map(|it| Version::new(it.major, it.minor, it.patch));
        let blocks = self.policy.layers.iter().flat_map(|layer| &layer.limits);
        let named = blocks.filter(|block| self.is_named_by(block));
        let mut majors: Vec<_> = named.flat_map(|block| &block.module_recipes).collect();
        majors.retain(|(major, _)| from < **major && **major <= to);
        majors.sort_by_key(|(major, _)| *major);
        let recipes = majors.into_iter().flat_map(|(_, recipes)| recipes);
        recipes.cloned().collect()
    }

    /// The reason given beside a setting, or else the last one given for the subject.
    pub fn reason<T>(self, setting: &'a Setting<T>) -> Option<String> {
        if setting.reason.is_some() {
            return setting.reason.clone();
        }
        let last = self.binding(|block| block.reason.as_ref()).pop()?;
        Some(last.value.clone())
    }
}
