//! helm reads a `set` value as its command line does: braces make a list, and a comma ends the value.

use super::{Action, Diagnosis, FailureContext, Step};
use crate::edit::{Edit, Fix};
use crate::hcl::{Item, Value};
use crate::model::Diagnostic;
use crate::text::{hcl_string, pattern};

pub enum Fault<'a> {
    /// The chart's path to the value. Inside a `with` it is only the end of the name.
    NotAList(&'a str),
    Comma(&'a str),
}

impl<'a> Fault<'a> {
    pub fn from_error(error: &'a Diagnostic) -> Option<Self> {
        let list = error.capture(pattern!(
            r"at <\$?(?:\.Values)?\.([\w.-]+)>: range can't iterate over"
        ));
        let comma = || {
            error.capture(pattern!(
                r#"(?:parsing k|value K)ey "(.+?)" with value .* has no value"#
            ))
        };
        list.map(Self::NotAList)
            .or_else(|| comma().map(Self::Comma))
    }

    /// Terraform's error may hold a secret, so this names only the key.
    pub fn advice(&self, name: &str) -> Diagnosis {
        let (kind, cause, step) = match self {
            Self::NotAList(_) => (
                "helm-set-list",
                "is a string, but the chart ranges over a list",
                r#"put the value in braces, as in "{a,b}", or use set_list"#,
            ),
            Self::Comma(_) => (
                "helm-set-comma",
                "holds a comma, which helm takes for the start of another key",
                r"write each comma in the value as \\,",
            ),
        };
        Diagnosis::new(kind, format!("the helm value {name} {cause}"))
            .with_steps([Step::by_hand(step)])
    }

    fn concerns(&self, name: &str) -> bool {
        match *self {
            Self::NotAList(path) => name == path || name.ends_with(&format!(".{path}")),
            Self::Comma(key) => name == key || name.replace('\\', r"\\") == key,
        }
    }

    fn fixed(&self, value: Value) -> Option<String> {
        let escape_commas = |text: &str| text.replace(r"\,", ",").replace(',', r"\,");
        Some(match (self, value.string()) {
            (Self::NotAList(_), Some(text)) => hcl_string(&format!("{{{text}}}")),
            (Self::Comma(_), Some(text)) => hcl_string(&escape_commas(&text)),
            _ if value.file.is_json || value.bytes().starts_with(b"<<") => return None,
            (Self::NotAList(_), None) => format!(r#""{{${{{}}}}}""#, value.source()),
            (Self::Comma(_), None) => format!(r#"replace({}, ",", "\\,")"#, value.source()),
        })
    }
}

/// The names and values of one kind, as helm 2's blocks or helm 3's list.
fn settings<'a>(release: Item<'a>, kind: &'a str) -> Vec<(String, Value<'a>)> {
    let blocks = release
        .items()
        .blocks(kind)
        .map(|block| (block.get("name"), block.get("value")));
    let objects = release
        .get(kind)
        .and_then(Value::elements)
        .into_iter()
        .flatten()
        .map(|object| (object.member("name"), object.member("value")));
    blocks
        .chain(objects)
        .filter_map(|(name, value)| Some((name?.string()?.into(), value?)))
        .collect()
}

pub fn diagnose(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let fault = Fault::from_error(error)?;
    let (node, release, _) = context
        .block_at(error)
        .filter(|(_, block, _)| block.label(0).starts_with("helm_"))?;
    let find = |kind| {
        settings(release, kind)
            .into_iter()
            .rfind(|(name, _)| fault.concerns(name))
    };
    if let Some((name, value)) = find("set_sensitive") {
        return Some(
            fault
                .advice(&format!("{name} ({})", value.location()))
                .at(&value.location()),
        );
    }
    let Some((name, value)) = find("set") else {
        let (Fault::NotAList(name) | Fault::Comma(name)) = fault;
        // The value may be in `values` or the chart, where other rules hold.
        let is_computed =
            release.get("set").is_some() || release.items().blocks("dynamic").next().is_some();
        return (is_computed || matches!(fault, Fault::Comma(_))).then(|| {
            fault
                .advice(&format!("{name} ({})", release.head()))
                .at(&release.head())
        });
    };
    let (location, diagnosis) = (
        value.location(),
        fault
            .advice(&format!("{name} ({})", value.location()))
            .at(&value.location()),
    );
    let Some(fixed) = fault
        .fixed(value)
        .filter(|_| !context.project.tree[node].is_downloaded)
    else {
        return Some(diagnosis);
    };
    let step = Step::by_hand(format!("at {location}, write value = {fixed}"));
    let step = if matches!(fault, Fault::Comma(_)) {
        step.with_note("if the chart wants a list there, use set_list instead")
    } else {
        step
    };
    let fix = Fix::changing_plans(
        format!("rewrote the value of {name} at {location}"),
        vec![Edit::replace(location, fixed)],
    );
    Some(
        Diagnosis {
            steps: vec![step],
            ..diagnosis
        }
        .cured_by([Action::Edit(fix)]),
    )
}
