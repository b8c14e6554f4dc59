//! The policy in force, with the origin of each value.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::{Layer, Policy, ProviderPolicy, Setting, Word};
use crate::analysis::rules;
use crate::text;

type Lines = Vec<(String, String)>;

fn add<'a, T: 'a, V: Display>(
    lines: &mut Lines,
    key: &str,
    settings: impl IntoIterator<Item = &'a Setting<T>>,
    show: impl Fn(&'a T) -> V,
) {
    lines.extend(settings.into_iter().map(|setting| {
        (
            format!("{key} = {}", show(&setting.value)),
            setting.origin.to_string(),
        )
    }));
}

fn quoted(value: impl Display) -> String {
    text::hcl_string(&value.to_string())
}

impl Policy {
    fn add_provider(&self, lines: &mut Lines, pattern: &str) {
        let block = |layer: &'_ Layer| {
            layer
                .providers
                .iter()
                .position(|block| block.pattern.written == pattern)
        };
        let key = |name| format!("provider {} {name}", quoted(pattern));
        fn of<T>(
            layer: &Layer,
            index: Option<usize>,
            pick: fn(&ProviderPolicy) -> &Option<Setting<T>>,
        ) -> Option<&Setting<T>> {
            pick(&layer.providers[index?]).as_ref()
        }
        add(
            lines,
            &key("pin"),
            self.binding(|layer| of(layer, block(layer), |block| &block.pin)),
            quoted,
        );
        add(
            lines,
            &key("allow"),
            self.binding(|layer| of(layer, block(layer), |block| &block.allow)),
            quoted,
        );
        add(
            lines,
            &key("deny"),
            self.binding(|layer| of(layer, block(layer), |block| &block.deny))
                .into_iter()
                .max_by_key(|deny| deny.value),
            |deny| deny,
        );
        add(
            lines,
            &key("reason"),
            self.binding(|layer| of(layer, block(layer), |block| &block.reason))
                .pop(),
            quoted,
        );
    }

    pub fn listing(&self) -> String {
        let mut lines = Lines::new();
        add(&mut lines, "mode", [self.mode()], |mode| {
            quoted(mode.word())
        });
        add(&mut lines, "pin_style", [self.pin_style()], |style| {
            quoted(style.word())
        });
        add(
            &mut lines,
            "roots",
            self.layers.iter().filter_map(|layer| layer.roots.as_ref()),
            |paths| paths,
        );
        add(
            &mut lines,
            "reusable",
            self.loosening_layers()
                .iter()
                .filter_map(|layer| layer.reusable.as_ref()),
            |paths| paths,
        );
        add(
            &mut lines,
            "allowed_namespaces",
            self.allowed_namespaces(),
            |names| names,
        );
        add(&mut lines, "allowed_hosts", self.allowed_hosts(), |names| {
            names
        });
        let patterns: BTreeSet<&str> = self
            .layers
            .iter()
            .flat_map(|layer| &layer.providers)
            .map(|block| block.pattern.written.as_str())
            .collect();
        patterns
            .into_iter()
            .for_each(|pattern| self.add_provider(&mut lines, pattern));
        for rule in rules::ALL {
            add(
                &mut lines,
                &format!("rule {} level", quoted(rule.name)),
                [self.level(rule.name)],
                |level| quoted(level.word()),
            );
        }
        for waiver in self.waivers() {
            let paths = waiver
                .paths
                .as_ref()
                .map(|paths| format!(" in {paths}"))
                .unwrap_or_default();
            let providers = waiver
                .providers
                .iter()
                .flatten()
                .map(|pattern| format!(" for {}", pattern.written))
                .collect::<String>();
            let end = if waiver.has_expired() {
                "expired after"
            } else {
                "until"
            };
            lines.push((
                format!(
                    "waiver {}{paths}{providers} {end} {}: {}",
                    quoted(waiver.rule),
                    waiver.until,
                    quoted(&waiver.reason)
                ),
                waiver.location.to_string(),
            ));
        }
        let layers = self.layers.iter().map(|layer| {
            format!(
                "{}{}",
                layer.name,
                if layer.is_final { " (final)" } else { "" }
            )
        });
        let heading = format!(
            "# layers: {}\n",
            text::escape_controls(&layers.collect::<Vec<_>>().join(", "))
        );
        heading
            + &lines
                .iter()
                .map(|(setting, origin)| {
                    format!(
                        "{:52} # {}\n",
                        text::escape_controls(setting),
                        text::escape_controls(origin)
                    )
                })
                .collect::<String>()
    }
}
