//! Words what a rewrite found.

use crate::config::ProviderAddress;
use crate::rewrite::migration::{Existing, Note, Problem};
use crate::schema::{self, Mismatch};
use crate::text;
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
            Problem::ReadsDeleted { key } => (
                format!("this reads {}, which {major} no longer has", named(key)),
                "delete what reads it, as it had no effect".into(),
            ),
            Problem::ReadOnly { key } => (
                format!("{}, which {major} made read-only", named(key)),
                self.advice(key),
            ),
            Problem::Manual { key, step } => (
                format!("{}, which has no equal in {major}", named(key)),
                step.clone(),
            ),
            Problem::Unfit { key, step } => (
                format!("{}, which {major} does not take as it is here", named(key)),
                step.clone(),
            ),
            Problem::Split { key, into } => (
                format!(
                    "{} becomes a resource of its own, which tfguard cannot derive here",
                    named(key)
                ),
                format!("declare a resource of the type `{into}` with it, and import that"),
            ),
            Problem::BothSet { key, new_name } => (
                format!(
                    "{} becomes `{new_name}`, which is set too, or is in a dynamic or repeated block",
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
        let release = format!("{} {}", self.address.name, self.version);
        match note {
            Note::DefaultWritten { key, value, since } => {
                let since = since.as_ref().unwrap_or(self.version);
                let release = match since.minor {
                    0 => since.major.to_string(),
                    minor => format!("{}.{minor}", since.major),
                };
                format!(
                    "{} {release} changes the default of {}, so the old one, {value}, is written out",
                    self.address.name,
                    named(key)
                )
            }
            Note::DefaultLost { key, value } => format!(
                "{release} no longer acts as if {} were {value}, and only a later release has that argument",
                named(key)
            ),
            Note::SplitOff { key, address, .. } => format!("{} is now `{address}`", named(key)),
            Note::Imports(Existing::Importable) => {
                "Delete the new `import` blocks once they are applied: they fail in a state where nothing exists yet.".into()
            }
            Note::Imports(_) => {
                "No `import` block could be written here. Import each new resource whose setting exists, or the next apply makes it again.".into()
            }
            Note::NotSplit { key, into } => format!(
                "{} still works, and stays; `{into}` takes its place, and needs an import",
                named(key)
            ),
            Note::MayNeed { key, step } => {
                format!(
                    "{major} does not take every {} as before: {step}",
                    named(key)
                )
            }
            Note::CaseMatters { key, example } => format!(
                "{major} minds the case of {}, as in {example:?}; check the values that reach it",
                named(key)
            ),
            Note::StaleMock { key } => format!(
                "this mocks {}, which {major} changes; give the value to what the code reads now",
                named(key)
            ),
            Note::Reread { key } => format!(
                "{} is something else in {major}, so this now reads what it was",
                named(key)
            ),
            Note::StaleRead { key } => format!(
                "this reads {}, which is something else in {major}; the plan may change",
                named(key)
            ),
            Note::JsonTest => "a test file in JSON is not rewritten".into(),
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
            Note::Advice(text) | Note::Remark(text) => text.clone(),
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

    pub fn mismatch(&self, key: &str, mismatch: &Mismatch) -> String {
        let why = match mismatch {
            Mismatch::NotInOld => "the old release does not have it".into(),
            Mismatch::StillInNew => format!("{} still has it", self.version),
            Mismatch::NotInNew(name) => format!("{} has no `{name}`", self.version),
        };
        format!("the recipe for {} does not fit: {why}", named(key))
    }

    /// For a move across majors whose changed defaults no recipe holds, when no real plan was made.
    pub fn unknown_defaults(&self, majors: &[u64]) -> String {
        let name = &self.address.name;
        let provider = schema::provider(self.address);
        let guide = provider.and_then(|known| known.guide(*majors.last()?));
        format!(
            "tfguard does not know which defaults {name} {} changed, and no real plan was made: read {}",
            text::list(majors),
            guide.as_deref().unwrap_or("the provider's upgrade guide")
        )
    }

    /// A changed default in code that tfguard does not edit.
    pub fn unwritten_default(&self, key: &str, value: &str) -> String {
        format!(
            "where {} is not set, it was {value} and is no longer; the plan may change",
            named(key)
        )
    }
}
