use super::{Check, Heal, Kind};
use crate::analysis::diagnose::helm_set::{Release, Setting};
use crate::analysis::diagnose::{Commands, Diagnosis, FailureContext, Step};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::text::hcl_string;

pub static KIND: Kind = Kind {
    name: "helm-set-comma",
    errors: &["failed parsing key ... has no value"],
    page: "
helm splits a `set` value at commas. Escape them.
",
    heal: Heal::Yes,
    check: Check::Error(check),
    check_log: Some(check_log),
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::HelmValueWithComma { key } = &error.kind else {
        return None;
    };
    let release = Release::from_error(context, error)?;
    // The error doubles the backslashes of a name.
    let is_the_key = |name: &str| name == key || name.replace('\\', r"\\") == *key;
    let Some(setting) = release.setting(is_the_key) else {
        let location = release.block.head();
        return Some(advice(&format!("{key} ({location})")).at(&location));
    };
    let note = "if the chart wants a list there, use set_list instead";
    Some(setting.with_rewrite(advice(&setting.label()), escaped(&setting), Some(note)))
}

fn check_log(_: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::HelmValueWithComma { key } = &error.kind else {
        return None;
    };
    Some(advice(key))
}

/// Terraform's error may hold a secret, so this names only the key.
fn advice(key: &str) -> Diagnosis {
    let cause = format!(
        "the helm value {key} holds a comma, which helm takes for the start of another key"
    );
    let edit = Step::by_hand(r"write each comma in the value as \\,");
    Diagnosis::new(&KIND, cause).with_steps([edit])
}

fn escaped(setting: &Setting) -> Option<String> {
    if let Some(text) = setting.value.string() {
        return Some(hcl_string(&text.replace(r"\,", ",").replace(',', r"\,")));
    }
    if !setting.can_be_wrapped() {
        return None;
    }
    Some(format!(
        r#"replace({}, ",", "\\,")"#,
        setting.value.source()
    ))
}
