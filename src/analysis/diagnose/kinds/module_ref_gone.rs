use super::{Check, Heal, Kind};
use crate::analysis::diagnose::{Action, Commands, Diagnosis, FailureContext, Step};
use crate::config::{RemoteCall, RemoteSource, is_hash};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::edit::{Edit, Fix};
use crate::rewrite::module_call;
use crate::text::{self, pattern};
use crate::version::GitRefs;
use crate::version::Tag;

pub static KIND: Kind = Kind {
    name: "module-ref-gone",
    errors: &[
        "Failed to download module",
        "invalid ref",
        "did not match any file(s) known to git",
    ],
    page: "
A git module's `ref` names a branch, tag or commit that its repository does not have. tfguard asks git
what there is instead. A subfolder belongs before the `?`; after it, git takes it for a part of the ref.
",
    heal: Heal::Only("for a misplaced subfolder, a tag with a new spelling, and a renamed `master` or `main`"),
    check: Check::Error(check),
    check_log: Some(check_log),
};

const LISTED_REFS: usize = 5;
const IN_ITS_REF: &str =
    "has its subfolder after the ref, so git looks for a ref of that whole name";

fn check(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    if error.kind != ErrorKind::RefNotFound {
        return None;
    }
    let Some(call) = error.call_in(context.project) else {
        return check_log(&context.commands, error);
    };
    let gone = call.source.revision()?;
    if call.is_own() && gone.contains("//") {
        return with_a_subfolder_in_its_ref(context, &call);
    }
    let refs = context.refs_of(call.source);
    if refs.as_ref().is_some_and(|refs| refs.has(gone)) {
        return None;
    }
    let cause = format!("{} {}", call.name(), asks_in_vain(call.source, gone));
    let diagnosis = Diagnosis::new(&KIND, cause)
        .about_module(call.source)
        .with_notes(refs.iter().flat_map(|refs| what_there_is(refs, &call)));
    if !call.is_own() {
        let own_call = *call.tree.calls_that_download(&call.key()).first()?;
        let step = format!(
            "take a release of {} that asks for another",
            own_call.name()
        );
        let diagnosis = diagnosis.at(own_call.location());
        let trial = Action::ModuleTrial(own_call.key());
        return Some(
            diagnosis
                .with_steps([Step::by_hand(step)])
                .cured_by([trial]),
        );
    }

    let location = call.location();
    let diagnosis = diagnosis.at(location);
    let Some(refs) = refs else {
        let edit = Step::by_hand(format!("at {location}, set ref to one that exists"));
        let list = context.commands.list_refs(call.source);
        return Some(diagnosis.with_steps([list, edit, context.commands.init()]));
    };
    let Some(successor) = successor(&refs, gone) else {
        let edit = Step::by_hand(format!("at {location}, set ref to one of them"));
        return Some(diagnosis.with_steps([edit, context.commands.init()]));
    };
    let edit = Step::by_hand(format!("at {location}, write ref={successor}"));
    let diagnosis = diagnosis.with_steps([edit, context.commands.init()]);
    let Some(edits) = module_call::set_revision(call.source, location, successor, None) else {
        return Some(diagnosis);
    };
    let summary = format!("moved {} to {successor} at {location}", call.name());
    Some(diagnosis.cured_by([Action::Edit(Fix::safe(summary, edits)), Action::Init]))
}

/// The source with the subfolder taken out of its ref, and put before the query.
fn with_subfolder_in_place(source: &RemoteSource) -> Option<RemoteSource> {
    let (revision, subfolder) = source.revision()?.split_once("//")?;
    if !source.subdir.is_empty() {
        return None;
    }
    let plain = source.with_parameter(source.revision_parameter()?, Some(revision));
    let (address, query) = plain.with_secrets().split_once('?')?;
    let address = address.trim_end_matches('/');
    Some(RemoteSource::parse(&format!(
        "{address}//{subfolder}?{query}"
    )))
}

/// The step that says how a source should end, which holds no secret.
fn subfolder_step(place: &str, right: &RemoteSource) -> Option<Step> {
    let ending = format!("//{}?ref={}", right.subdir, right.revision()?);
    Some(Step::by_hand(format!(
        "{place}, put the subfolder first: {ending}"
    )))
}

fn with_a_subfolder_in_its_ref(context: &FailureContext, call: &RemoteCall) -> Option<Diagnosis> {
    let right = with_subfolder_in_place(call.source)?;
    let location = call.location();
    let cause = format!("{} {IN_ITS_REF}", call.name());
    let edit = subfolder_step(&format!("at {location}"), &right)?;
    let diagnosis = Diagnosis::new(&KIND, cause)
        .about_module(call.source)
        .at(location)
        .with_steps([edit, context.commands.init()]);
    if location.file.word(location.span) != text::hcl_string(call.source.with_secrets()) {
        return Some(diagnosis);
    }
    let edit = Edit::replace(location.clone(), text::hcl_string(right.with_secrets()));
    let summary = format!(
        "put the subfolder of {} before its ref at {location}",
        call.name()
    );
    Some(diagnosis.cured_by([Action::Edit(Fix::safe(summary, vec![edit])), Action::Init]))
}

fn check_log(commands: &Commands, error: &Diagnostic) -> Option<Diagnosis> {
    if error.kind != ErrorKind::RefNotFound {
        return None;
    }
    let source = RemoteSource::parse(error.capture(pattern!(r#"source code from "([^"]+)""#))?);
    if source.revision()?.contains("//") {
        let edit = subfolder_step("in its source", &with_subfolder_in_place(&source)?)?;
        let diagnosis = Diagnosis::new(&KIND, format!("a module {IN_ITS_REF}"));
        return Some(
            diagnosis
                .about_module(&source)
                .with_steps([edit, commands.init()]),
        );
    }
    let cause = format!("a module {}", asks_in_vain(&source, source.revision()?));
    let edit = Step::by_hand("set the source's ref to one that exists");
    let diagnosis = Diagnosis::new(&KIND, cause).about_module(&source);
    Some(diagnosis.with_steps([commands.list_refs(&source), edit, commands.init()]))
}

fn asks_in_vain(source: &RemoteSource, gone: &str) -> String {
    let repository = source.name();
    if is_hash(gone) && source.parameter("depth").is_some() {
        return format!("asks {repository} for commit {gone}, which no clone with `depth` can get");
    }
    format!("asks for \"{gone}\", which {repository} does not have")
}

fn what_there_is(refs: &GitRefs, call: &RemoteCall) -> Vec<String> {
    let mut notes = Vec::new();
    let mut branches: Vec<&String> = refs.branches.iter().collect();
    branches.sort_by_key(|name| Some(*name) != refs.default_branch.as_ref());
    branches.truncate(LISTED_REFS);
    if !branches.is_empty() {
        notes.push(format!("its branches include {}", text::list(branches)));
    }
    let releases = refs.releases(None, &call.source.subdir);
    let newest = releases.iter().rev().take(LISTED_REFS);
    if !releases.is_empty() {
        let names = text::list(newest.map(|tag| &tag.name));
        notes.push(format!("its newest tags are {names}"));
    }
    notes
}

/// The ref that holds the same code under a new name.
fn successor<'r>(refs: &'r GitRefs, gone: &str) -> Option<&'r str> {
    if matches!(gone, "master" | "main") {
        return refs.default_branch.as_deref();
    }
    let gone = Tag::parse(gone)?;
    let is_same_release = |name: &&str| {
        let tag = Tag::parse(name);
        tag.is_some_and(|tag| tag.version == gone.version && tag.series() == gone.series())
    };
    let mut names = refs.tags.iter().map(|tag| tag.name.as_str());
    names.rfind(is_same_release)
}
