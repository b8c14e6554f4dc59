//! The policy in force, with the origin of each value.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::layer::Limits;
use super::{Policy, Setting, Waiver, Word};
use crate::text;

#[derive(Default)]
struct Listing {
    text: String,
}

impl Listing {
    fn add_line(&mut self, line: &str, origin: impl Display) {
        let line = text::escape_controls(line);
        let origin = origin.to_string();
        self.text += &format!("{line:52} # {}\n", text::escape_controls(&origin));
    }

    /// For values that show as HCL by themselves, such as lists.
    fn add<'a, T: Display + 'a>(
        &mut self,
        key: &str,
        settings: impl IntoIterator<Item = &'a Setting<T>>,
    ) {
        for setting in settings {
            self.add_line(&format!("{key} = {}", setting.value), &setting.origin);
        }
    }

    fn add_quoted<'a, T: Display + 'a>(
        &mut self,
        key: &str,
        settings: impl IntoIterator<Item = &'a Setting<T>>,
    ) {
        for setting in settings {
            let value = text::hcl_string(&setting.value.to_string());
            self.add_line(&format!("{key} = {value}"), &setting.origin);
        }
    }

    fn add_word(&mut self, key: &str, setting: &Setting<impl Word>) {
        let word = text::hcl_string(setting.value.word());
        self.add_line(&format!("{key} = {word}"), &setting.origin);
    }

    fn add_waiver(&mut self, waiver: &Waiver) {
        let mut line = format!("waiver {}", text::hcl_string(waiver.rule));
        if let Some(paths) = &waiver.paths {
            line += &format!(" in {paths}");
        }
        if let Some(folders) = &waiver.folders {
            line += &format!(" for the folders {folders}");
        }
        for pattern in waiver.providers.iter().flatten() {
            line += &format!(" for {}", pattern.written);
        }
        for pattern in waiver.modules.iter().flatten() {
            line += &format!(" for {}", pattern.written);
        }
        if let Some(blocks) = &waiver.blocks {
            line += &format!(" on {}", text::hcl_list(blocks));
        }
        if let Some(versions) = &waiver.versions {
            line += &format!(" at \"{versions}\"");
        }
        if waiver.has_expired() {
            line += &format!(" expired after {}", waiver.until);
        } else {
            line += &format!(" until {}", waiver.until);
        }
        line += &format!(": {}", text::hcl_string(&waiver.reason));
        self.add_line(&line, &waiver.location);
    }
}

impl Policy {
    pub fn listing(&self) -> String {
        let mut listing = Listing::default();
        listing.add_word("mode", self.mode());
        listing.add_word("pin_style", self.pin_style());
        for layer in &self.layers {
            listing.add("roots", &layer.roots);
        }
        for layer in self.loosening_layers() {
            listing.add("reusable", &layer.reusable);
        }
        listing.add("allowed_namespaces", self.allowed_namespaces());
        listing.add("allowed_hosts", self.allowed_hosts());
        for platforms in self.binding(|layer| layer.platforms.as_ref()) {
            let line = format!("platforms = {}", text::hcl_list(&platforms.value));
            listing.add_line(&line, &platforms.origin);
        }
        listing.add("lock_modules", self.lock_modules());
        self.list_limits(&mut listing);
        self.list_recipes(&mut listing);
        self.list_levels(&mut listing);
        for waiver in self.waivers() {
            listing.add_waiver(waiver);
        }
        format!("# layers: {}\n{}", self.layer_names(), listing.text)
    }

    fn layer_names(&self) -> String {
        let mut names = Vec::new();
        for layer in &self.layers {
            let name = text::escape_controls(&layer.name);
            if layer.is_final {
                names.push(format!("{name} (final)"));
            } else {
                names.push(name.into_owned());
            }
        }
        names.join(", ")
    }

    fn list_levels(&self, listing: &mut Listing) {
        let rules: BTreeSet<&str> = self
            .layers
            .iter()
            .flat_map(|layer| layer.levels.keys().copied())
            .collect();
        for rule in rules {
            let key = format!("rule {} level", text::hcl_string(rule));
            listing.add_word(&key, self.level(rule));
        }
    }

    fn list_limits(&self, listing: &mut Listing) {
        let blocks = self.layers.iter().flat_map(|layer| &layer.limits);
        let labels: BTreeSet<String> = blocks.map(|block| block.label.to_string()).collect();
        for label in &labels {
            let pins = self.binding_under(label, |block| &block.pin);
            listing.add_quoted(&format!("{label} pin"), pins);
            let allowances = self.binding_under(label, |block| &block.allow);
            listing.add_quoted(&format!("{label} allow"), allowances);
            let denials = self.binding_under(label, |block| &block.deny);
            let strictest = denials.into_iter().max_by_key(|deny| deny.value);
            listing.add(&format!("{label} deny"), strictest);
            let last_reason = self.binding_under(label, |block| &block.reason).pop();
            listing.add_quoted(&format!("{label} reason"), last_reason);
        }
    }

    fn list_recipes(&self, listing: &mut Listing) {
        for layer in &self.layers {
            for block in &layer.limits {
                let of_providers = block.recipes.iter();
                let of_providers = of_providers.map(|(major, all)| (major.to_string(), all.len()));
                let of_modules =
                    block
                        .module_recipes
                        .iter()
                        .map(|(first, all)| match first.major {
                            0 => (format!("0.{}", first.minor), all.len()),
                            major => (major.to_string(), all.len()),
                        });
                for (major, count) in of_providers.chain(of_modules) {
                    let count = text::count(count, "recipe");
                    listing.add_line(
                        &format!("{} recipes \"{major}\": {count}", block.label),
                        &layer.name,
                    );
                }
            }
        }
    }

    /// The values that bind among the blocks with exactly this label.
    fn binding_under<T>(
        &self,
        label: &str,
        setting_in: fn(&Limits) -> &Option<Setting<T>>,
    ) -> Vec<&Setting<T>> {
        self.binding(|layer| {
            let mut blocks = layer.limits.iter();
            let block = blocks.find(|block| block.label.to_string() == label)?;
            setting_in(block).as_ref()
        })
    }
}
