//! helm reads a `set` value as its command line does: braces make a list, and a comma ends the value.

use super::{Action, Diagnosis, FailureContext, Step};
use crate::diagnostic::{Diagnostic, ErrorSite};
use crate::edit::{Edit, Fix};
use crate::hcl::{Item, Value};

/// The block of the helm provider that an error points into.
pub struct Release<'a> {
    pub block: Item<'a>,
    is_downloaded: bool,
}

/// One name and value of a release.
pub struct Setting<'a> {
    pub name: String,
    pub value: Value<'a>,
    /// Its value must not be printed, and a downloaded module must not be edited.
    may_be_rewritten: bool,
}

impl<'a> Release<'a> {
    pub fn from_error(context: &FailureContext<'a>, error: &Diagnostic) -> Option<Self> {
        let ErrorSite { module, block, .. } = error.site_in(context.project)?;
        if !block.label(0).starts_with("helm_") {
            return None;
        }
        let is_downloaded = context.project.tree[module].is_downloaded;
        Some(Self {
            block,
            is_downloaded,
        })
    }

    /// The setting that helm takes last among those with a fitting name.
    pub fn setting(&self, fits: impl Fn(&str) -> bool) -> Option<Setting<'a>> {
        let last_in = |argument| {
            let settings = self.settings(argument);
            settings.into_iter().rfind(|setting| fits(&setting.name))
        };
        last_in("set_sensitive").or_else(|| last_in("set"))
    }

    /// Whether it has settings whose names only Terraform can work out.
    pub fn may_compute_settings(&self) -> bool {
        self.block.get("set").is_some() || self.block.items().blocks("dynamic").next().is_some()
    }

    /// helm 2 has a block for each setting, and helm 3 a list of objects.
    fn settings(&self, argument: &'static str) -> Vec<Setting<'a>> {
        let mut pairs = Vec::new();
        for block in self.block.items().blocks(argument) {
            pairs.push((block.get("name"), block.get("value")));
        }
        let objects = self.block.get(argument).and_then(Value::elements);
        for object in objects.unwrap_or_default() {
            pairs.push((object.member("name"), object.member("value")));
        }
        let read = |(name, value): (Option<Value>, Option<Value<'a>>)| {
            Some(Setting {
                name: name?.string()?.into(),
                value: value?,
                may_be_rewritten: argument == "set" && !self.is_downloaded,
            })
        };
        pairs.into_iter().filter_map(read).collect()
    }
}

impl Setting<'_> {
    /// The name and the place.
    pub fn label(&self) -> String {
        format!("{} ({})", self.name, self.value.location())
    }

    /// Whether the value's source can stand inside another expression.
    pub fn can_be_wrapped(&self) -> bool {
        !self.value.file.is_json && !self.value.bytes().starts_with(b"<<")
    }

    /// Turns general advice into the edit itself, where the value may be shown and rewritten.
    pub fn with_rewrite(
        &self,
        advice: Diagnosis,
        new_value: Option<String>,
        note: Option<&str>,
    ) -> Diagnosis {
        let location = self.value.location();
        let mut diagnosis = advice.at(&location);
        if !self.may_be_rewritten {
            return diagnosis;
        }
        let Some(new_value) = new_value else {
            return diagnosis;
        };
        let mut step = Step::by_hand(format!("at {location}, write value = {new_value}"));
        step.note = note.map(String::from);
        diagnosis.steps = vec![step];
        let summary = format!("rewrote the value of {} at {location}", self.name);
        let fix = Fix::changing_plans(summary, vec![Edit::replace(location, new_value)]);
        diagnosis.cured_by([Action::Edit(fix)])
    }
}
