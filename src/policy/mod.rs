//! The policy in force for one folder: layers, of which later ones win.

mod layer;
mod listing;
mod patterns;
mod read;
mod store;

use std::path::Path;
use std::sync::Arc;

pub use layer::{Layer, Level, Mode, PinStyle, ProviderPolicy, Setting, Waiver, Word};
pub use patterns::{Names, ProviderPattern};
pub use store::{POLICY_FILE, PolicyStore};

use crate::model::{Project, ProviderAddress, Role, Tool};
use crate::version::Constraint;

#[derive(Clone, Default)]
pub struct Policy {
    pub layers: Vec<Arc<Layer>>,
}

impl Policy {
    /// The values that bind: the last one, and the one that stood at each `final` layer.
    fn binding<'a, T>(
        &'a self,
        of: impl Fn(&'a Layer) -> Option<&'a Setting<T>>,
    ) -> Vec<&'a Setting<T>> {
        let (mut binding, mut latest) = (Vec::new(), None);
        for layer in &self.layers {
            latest = of(layer).or(latest);
            if layer.is_final {
                binding.extend(latest.take());
            }
        }
        binding.extend(latest);
        binding
    }

    fn strictest<'a, T: Ord>(
        &'a self,
        of: impl Fn(&'a Layer) -> Option<&'a Setting<T>>,
    ) -> &'a Setting<T> {
        let strictest = self
            .binding(of)
            .into_iter()
            .max_by(|a, b| a.value.cmp(&b.value));
        strictest.expect("the default policy sets it")
    }

    pub fn mode(&self) -> &Setting<Mode> {
        self.strictest(|layer| layer.mode.as_ref())
    }

    pub fn pin_style(&self) -> &Setting<PinStyle> {
        self.strictest(|layer| layer.pin_style.as_ref())
    }

    pub fn level(&self, rule: &str) -> &Setting<Level> {
        self.strictest(|layer| layer.levels.get(rule))
    }

    pub fn allowed_namespaces(&self) -> Vec<&Setting<Names>> {
        self.binding(|layer| layer.allowed_namespaces.as_ref())
    }

    pub fn allowed_hosts(&self) -> Vec<&Setting<Names>> {
        self.binding(|layer| layer.allowed_hosts.as_ref())
    }

    /// The layers that may loosen the policy: all up to the first `final` one.
    pub fn loosening_layers(&self) -> &[Arc<Layer>] {
        &self.layers[..self
            .layers
            .iter()
            .position(|layer| layer.is_final)
            .map_or(self.layers.len(), |index| index + 1)]
    }

    /// What the policy says that a module is, or else what the module looks like.
    pub fn role_of(&self, project: &Project, is_planned: bool, is_called: bool) -> Role {
        let apparent = || {
            if is_planned {
                Role::Root
            } else {
                project.apparent_role(is_called)
            }
        };
        self.named_role(project.governed_dir())
            .unwrap_or_else(apparent)
    }

    fn named_role(&self, dir: &Path) -> Option<Role> {
        let may_loosen = self.loosening_layers().len();
        self.layers
            .iter()
            .enumerate()
            .rev()
            .find_map(|(index, layer)| {
                let names_it = |paths: &Option<Setting<patterns::Paths>>| {
                    paths.as_ref().is_some_and(|paths| paths.value.contain(dir))
                };
                let is_reusable = || index < may_loosen && names_it(&layer.reusable);
                names_it(&layer.roots)
                    .then_some(Role::Root)
                    .or_else(|| is_reusable().then_some(Role::Reusable))
            })
    }

    pub fn waivers(&self) -> impl Iterator<Item = &Waiver> {
        self.loosening_layers()
            .iter()
            .flat_map(|layer| &layer.waivers)
    }

    pub fn provider<'a>(&'a self, address: &'a ProviderAddress, tool: Tool) -> ProviderTerms<'a> {
        ProviderTerms {
            policy: self,
            address,
            tool,
        }
    }
}

/// What the policy says of one provider.
#[derive(Clone, Copy)]
pub struct ProviderTerms<'a> {
    policy: &'a Policy,
    address: &'a ProviderAddress,
    tool: Tool,
}

impl<'a> ProviderTerms<'a> {
    fn binding<T>(
        self,
        of: impl Fn(&'a ProviderPolicy) -> Option<&'a Setting<T>>,
    ) -> Vec<&'a Setting<T>> {
        self.policy.binding(|layer| {
            layer
                .providers
                .iter()
                .rev()
                .filter(|block| block.pattern.matches(self.address, self.tool))
                .find_map(&of)
        })
    }

    pub fn denial(self) -> Option<&'a Setting<bool>> {
        self.binding(|block| block.deny.as_ref())
            .into_iter()
            .find(|deny| deny.value)
    }

    /// The allow-list that leaves the provider out, with the word for what it lists.
    pub fn unlisted(self) -> Option<(&'static str, &'a Setting<Names>)> {
        let lacking = |lists: Vec<&'a Setting<Names>>, name: &str| {
            lists.into_iter().find(|list| !list.value.contain(name))
        };
        let host = || {
            Some((
                "hosts",
                lacking(self.policy.allowed_hosts(), self.address.host(self.tool))?,
            ))
        };
        lacking(self.policy.allowed_namespaces(), &self.address.namespace)
            .map(|list| ("namespaces", list))
            .or_else(host)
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

    /// The last pin that stays within the final ones and meets what is allowed.
    pub fn pin(self) -> Option<&'a Setting<Constraint>> {
        let pins = self.binding(|block| block.pin.as_ref()).into_iter();
        let pin = pins.reduce(|earlier, later| {
            if later.value.is_within(&earlier.value) {
                later
            } else {
                earlier
            }
        });
        pin.filter(|pin| pin.value.overlaps(&self.allowed()))
    }

    /// The reason given beside a setting, or else the last one given for the provider.
    pub fn reason<T>(self, setting: &'a Setting<T>) -> Option<String> {
        let last = || {
            Some(
                self.binding(|block| block.reason.as_ref())
                    .last()?
                    .value
                    .clone(),
            )
        };
        setting.reason.clone().or_else(last)
    }
}
