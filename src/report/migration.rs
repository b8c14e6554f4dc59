//! Words what a rewrite found.

use crate::config::{ProviderAddress, RemoteCall};
use crate::rewrite::migration::{Note, Problem};
use crate::schema::{self, Mismatch};
use crate::text;
use crate::version::ModuleRelease;
use crate::version::Version;

/// The release that the code moves to.
pub struct Destination<'a> {
    pub address: &'a ProviderAddress,
    pub version: &'a Version,
}

/// A key as people write it, without `resource.`.
fn named(key: &str) -> String {
    format!("`{}`", key.strip_prefix("resource.").unwrap_or(key))
}

impl Destination<'_> {
    /// The catalog's advice for a name, or else its guide.
    fn advice(&self, key: &str) -> String {
        let provider = schema::provider(self.address);
        if let Some(advice) = provider.as_ref().and_then(|known| known.replacement(key)) {
            return advice;
        }
        match provider.and_then(|known| known.guide(self.version.major)) {
            Some(guide) => format!("replace or delete it, as {guide} says"),
            None => "replace or delete it, as the provider's upgrade guide says".into(),
        }
    }

    /// The reason, and the step to take.
    pub fn problem(&self, problem: &Problem) -> (String, String) {
        let major = format!("{} {}", self.address.name, self.version.major);
        let release = format!("{} {}", self.address.name, self.version);
        match problem {
            Problem::Gone { key } => (
                format!("{}, which {release} does not have", named(key)),
                self.advice(key),
            ),
            Problem::NeverExisted { key } => (
                format!("{}, which the old release does not have either", named(key)),
                "correct the name, or delete it".into(),
            ),
            Problem::ReadOnly { key } => (
                format!("{}, which {major} made read-only", named(key)),
                self.advice(key),
            ),
            Problem::Manual { key, step } => (
                format!("{}, which has no equal in {major}", named(key)),
                step.clone(),
            ),
            Problem::BothSet { key, new_name } => (
                format!(
                    "{} becomes `{new_name}`, whose block is dynamic or repeated",
                    named(key)
                ),
                "merge the two by hand".into(),
            ),
            Problem::Repeated { key, name } => (
                format!(
                    "{} has {name:?} twice, and {major} may pick the other one",
                    named(key)
                ),
                "keep the one that is in effect".into(),
            ),
            Problem::Reference { key } => (
                format!(
                    "this reads {}, which has another form in {major}",
                    named(key)
                ),
                "rewrite the expression by hand".into(),
            ),
            Problem::Shape { key } => (
                format!(
                    "{} has a form in {major} that tfguard cannot derive",
                    named(key)
                ),
                self.advice(key),
            ),
            Problem::Json { key } => (
                format!(
                    "{} changes in {major}, in a way that tfguard does not write in JSON",
                    named(key)
                ),
                self.advice(key),
            ),
            Problem::Unreadable { cause } => (
                format!("this cannot be read: {cause}"),
                "correct or simplify it".into(),
            ),
            Problem::Lost => (
                "the rewrite would lose something on this line".into(),
                "move it out of the block, or rewrite the block by hand".into(),
            ),
        }
    }

    pub fn note(&self, note: &Note) -> String {
        let major = format!("{} {}", self.address.name, self.version.major);
        match note {
            Note::DefaultWritten { key, value } => format!(
                "{major} changes the default of {}, so the old one, {value}, is written out",
                named(key)
            ),
            Note::Deleted { key } => format!("{} had no effect, and is deleted", named(key)),
            Note::MayRepeat { key, by } => format!(
                "if this gives {} the same `{by}` twice, the last now wins",
                named(key)
            ),
            Note::MayBeEmpty { key, block } => format!(
                "where {} is null, the new `{block}` block is empty; if a plan shows it, make it dynamic",
                named(key)
            ),
            Note::Escapes { key, names } => format!(
                "a whole {} leaves the module here, and {major} changes its {}; check what reads it",
                named(key),
                text::list(names.iter().map(|name| format!("`{name}`")))
            ),
            Note::Advice(text) => text.clone(),
        }
    }

    /// The reason and the step for a resource in the state whose type is gone.
    pub fn stranded(&self, address: &str) -> (String, String) {
        let name = &self.address.name;
        (
            format!(
                "the state holds {address}, whose type {name} {} does not have",
                self.version
            ),
            "destroy it with the old release first, or take it out of the state".into(),
        )
    }

    /// What to do about a downloaded module that stands in the way.
    pub fn module_step(&self, call: &RemoteCall, fitting: Option<ModuleRelease>) -> String {
        let name = call.name();
        let major = format!("{} {}", self.address.name, self.version.major);
        match fitting {
            Some(release) => format!(
                "{release} of {name} fits {major}: ask for it at {}",
                call.location()
            ),
            None => format!("no newer release of {name} was found that fits {major}"),
        }
    }

    pub fn mismatch(&self, key: &str, mismatch: &Mismatch) -> String {
        let why = match mismatch {
            Mismatch::NotInOld => "the old release does not have it".into(),
            Mismatch::StillInNew => format!("{} still has it", self.version),
            Mismatch::NotInNew(name) => format!("{} has no `{name}`", self.version),
        };
        format!("the recipe for {} does not fit: {why}", named(key))
    }

    /// A changed default in code that tfguard does not edit.
    pub fn unwritten_default(&self, key: &str, value: &str) -> String {
        format!(
            "where {} is not set, it was {value} and is no longer; the plan may change",
            named(key)
        )
    }
}
