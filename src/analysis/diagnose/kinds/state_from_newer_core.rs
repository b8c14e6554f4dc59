use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Commands, Diagnosis, FailureContext, Step};
use crate::config::Tool;
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::version::Version;

pub static KIND: Kind = Kind {
    name: "state-from-newer-terraform",
    errors: &[
        "unsupported checkable object kind",
        "which is newer than current",
        "Unsupported state file format",
    ],
    page: "
A newer Terraform wrote the state, and this one cannot read it. Switch to that version. Do not edit the
state to make it pass, and do not turn locking off.
",
    heal: Heal::No,
    check: Check::Error(check),
    check_log: Some(check_log),
};

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::StateFromNewerCore { writer } = &error.kind else {
        return None;
    };
    // The place is that of a `terraform_remote_state`, which reads the state of another folder.
    if let Some(site) = error.site_in(context.project) {
        let whose = format!("the state that {} reads", site.location());
        let diagnosis = describe(context.project.tool, &whose, writer.as_ref());
        return Some(diagnosis.at(&site.location()));
    }
    let mut writer = writer.clone();
    if writer.is_none() {
        writer = context.project.writer_of_local_state();
    }
    let mut diagnosis = describe(context.project.tool, "the state", writer.as_ref());
    let tree = &context.project.tree;
    for demand in tree.core_constraints(context.project.tool) {
        if let Some(writer) = &writer
            && !demand.constraint.accepts_core(writer)
        {
            let allow = format!("make the code allow {writer}: {}", tree.demand(&demand));
            diagnosis.steps.push(Step::by_hand(allow));
        }
    }
    Some(diagnosis)
}

fn check_log(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    let ErrorKind::StateFromNewerCore { writer } = &error.kind else {
        return None;
    };
    Some(describe(commands.tool, "the state", writer.as_ref()))
}

fn describe(tool: Tool, whose: &str, writer: Option<&Version>) -> Diagnosis {
    let tool = tool.command();
    let (writer, switch) = match writer {
        Some(version) => (
            format!("version {version}"),
            format!("switch to {tool} {version} or newer"),
        ),
        None => (
            "a newer version".into(),
            format!(
                "switch to the {tool} that last applied it, which the state's terraform_version names"
            ),
        ),
    };
    let cause = format!("{writer} wrote {whose}, and this {tool} is too old to read it");
    Diagnosis::new(&KIND, cause).with_steps([Step::by_hand(switch)])
}
