//! What the policy says of one provider.

use super::{Names, Policy, ProviderPolicy, Setting};
use crate::model::{ProviderAddress, Tool};
use crate::version::Constraint;

#[derive(Clone, Copy)]
pub struct ProviderTerms<'a> {
    pub(super) policy: &'a Policy,
    pub(super) address: &'a ProviderAddress,
    pub(super) tool: Tool,
}

impl<'a> ProviderTerms<'a> {
    /// Within a layer, the most exact block that has the setting gives it.
    fn binding<T>(
        self,
        setting_in: impl Fn(&'a ProviderPolicy) -> Option<&'a Setting<T>>,
    ) -> Vec<&'a Setting<T>> {
        self.policy.binding(|layer| {
            layer
                .providers
                .iter()
                .rev()
                .filter(|block| block.pattern.matches(self.address, self.tool))
                .find_map(&setting_in)
        })
    }

    pub fn denial(self) -> Option<&'a Setting<bool>> {
        self.binding(|block| block.deny.as_ref())
            .into_iter()
            .find(|deny| deny.value)
    }

    /// The allow-list that leaves the provider out, with the word for what it lists.
    pub fn unlisted(self) -> Option<(&'static str, &'a Setting<Names>)> {
        for list in self.policy.allowed_namespaces() {
            if !list.value.contain(&self.address.namespace) {
                return Some(("namespaces", list));
            }
        }
        for list in self.policy.allowed_hosts() {
            if !list.value.contain(self.address.host(self.tool)) {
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
            tracing::debug!(provider = %self.address, origin = %pin.origin, "the policy's pin lies outside allow");
            return None;
        }
        Some(pin)
    }

    /// The reason given beside a setting, or else the last one given for the provider.
    pub fn reason<T>(self, setting: &'a Setting<T>) -> Option<String> {
        if setting.reason.is_some() {
            return setting.reason.clone();
        }
        let last = self.binding(|block| block.reason.as_ref()).pop()?;
        Some(last.value.clone())
    }
}
