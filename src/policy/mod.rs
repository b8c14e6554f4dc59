//! The policy in force for one folder: layers, of which later ones win.

mod body;
mod layer;
mod listing;
mod module_pattern;
mod patterns;
mod platforms;

mod read;
mod store;
mod terms;
mod waiver;
mod words;

use std::path::Path;
use std::sync::Arc;

pub use layer::{Layer, Setting};
pub use module_pattern::ModulePattern;
pub use patterns::{Names, Paths};
pub use store::{POLICY_FILE, PolicyStore};
pub use terms::Terms;
pub use waiver::{Waiver, is_past};
pub use words::{Level, Mode, PinStyle, Word};

use crate::repository::{Project, Role};

#[derive(Clone, Default)]
pub struct Policy {
    pub layers: Vec<Arc<Layer>>,
}

impl Policy {
    /// The values of one setting that bind: the one that stood at each `final` layer, and the last.
    fn binding<'a, T>(
        &'a self,
        setting_in: impl Fn(&'a Layer) -> Option<&'a Setting<T>>,
    ) -> Vec<&'a Setting<T>> {
        let mut binding = Vec::new();
        let mut latest = None;
        for layer in &self.layers {
            latest = setting_in(layer).or(latest);
            if layer.is_final {
                binding.extend(latest.take());
            }
        }
        binding.extend(latest);
        binding
    }

    fn strictest<'a, T: Ord>(
        &'a self,
        setting_in: impl Fn(&'a Layer) -> Option<&'a Setting<T>>,
    ) -> &'a Setting<T> {
        self.binding(setting_in)
            .into_iter()
            .max_by_key(|setting| &setting.value)
            .expect("the default policy sets it")
    }

    pub fn mode(&self) -> &Setting<Mode> {
        self.strictest(|layer| layer.mode.as_ref())
    }

    pub fn pin_style(&self) -> &Setting<PinStyle> {
        self.strictest(|layer| layer.pin_style.as_ref())
    }

    /// The setting by which a root that calls remote modules must have a module lock, if there is one.
    pub fn lock_modules(&self) -> Option<&Setting<bool>> {
        let binding = self.binding(|layer| layer.lock_modules.as_ref());
        binding.into_iter().find(|setting| setting.value)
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
        match self.layers.iter().position(|layer| layer.is_final) {
            Some(first_final) => &self.layers[..=first_final],
            None => &self.layers,
        }
    }

    /// Whether no policy but the default one sets a rule's level.
    pub fn has_default_level(&self, rule: &str) -> bool {
        let mut teams_layers = self.layers.iter().skip(1);
        teams_layers.all(|layer| !layer.levels.contains_key(rule))
    }

    pub fn is_final(&self) -> bool {
        self.layers.iter().any(|layer| layer.is_final)
    }

    /// What the policy says that a folder is, or else how the repository uses it.
    pub fn role_of(&self, project: &Project, is_planned: bool) -> Role {
        self.named_role(&project.governed_dir())
            .unwrap_or_else(|| project.role_reason(is_planned).role())
    }

    /// The role that the `roots` and `reusable` patterns give a folder. The last layer wins.
    pub fn named_role(&self, dir: &Path) -> Option<Role> {
        let loosening_count = self.loosening_layers().len();
        for (index, layer) in self.layers.iter().enumerate().rev() {
            if let Some(roots) = &layer.roots
                && roots.value.contain(dir)
            {
                tracing::debug!(dir = %dir.display(), origin = %roots.origin, "named as a root");
                return Some(Role::Root);
            }
            // Fewer rules apply to a reusable module, so calling a folder one loosens the policy.
            if index < loosening_count
                && let Some(reusable) = &layer.reusable
                && reusable.value.contain(dir)
            {
                tracing::debug!(dir = %dir.display(), origin = %reusable.origin, "named as reusable");
                return Some(Role::Reusable);
            }
        }
        None
    }

    pub fn waivers(&self) -> impl Iterator<Item = &Waiver> {
        self.loosening_layers()
            .iter()
            .flat_map(|layer| &layer.waivers)
    }
}
