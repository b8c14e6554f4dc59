use super::{Check, Heal, Kind};
use crate::analysis::diagnose::helm_set::{Release, Setting};
use crate::analysis::diagnose::{Commands, Diagnosis, FailureContext, Step};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::text::hcl_string;

pub static KIND: Kind = Kind {
    name: "helm-set-list",
    errors: &["range can't iterate over"],
    page: r#"
A `set` value is a string where the chart wants a list. Write `"{a,b}"`.
"#,
    heal: Heal::Yes,
    check: Check::Error(check),
    check_log: Some(check_log),
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::HelmValueNotAList { path } = &error.kind else {
        return None;
    };
    let release = Release::from_error(context, error)?;
    let ending = format!(".{path}");
    if let Some(setting) = release.setting(|name| name == path || name.ends_with(&ending)) {
        return Some(setting.with_rewrite(advice(&setting.label()), in_braces(&setting), None));
    }
    // The value may be in `values` or in the chart, where other rules hold.
    if !release.may_compute_settings() {
        return None;
    }
    let location = release.block.head();
    Some(advice(&format!("{path} ({location})")).at(&location))
}

fn check_log(_: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::HelmValueNotAList { path } = &error.kind else {
        return None;
    };
    Some(advice(path))
}

/// Terraform's error may hold a secret, so this names only the key.
fn advice(key: &str) -> Diagnosis {
    let cause = format!("the helm value {key} is a string, but the chart ranges over a list");
    let edit = Step::by_hand(r#"put the value in braces, as in "{a,b}", or use set_list"#);
    Diagnosis::new(&KIND, cause).with_steps([edit])
}

fn in_braces(setting: &Setting) -> Option<String> {
    if let Some(text) = setting.value.string() {
        return Some(hcl_string(&format!("{{{text}}}")));
    }
    if !setting.can_be_wrapped() {
        return None;
    }
    Some(format!(r#""{{${{{}}}}}""#, setting.value.source()))
}
