use std::collections::HashMap;

use super::{Context, Finding, Rule, module_finding};
use crate::analysis::pin::around;
use crate::config::module_lock::{OwnCall, UNIT_SOURCE, own_remote_calls};
use crate::config::{Getter, RemoteCall, Wanted};
use crate::edit::{Edit, Fix};
use crate::repository::{ModuleRequest, Role};
use crate::rewrite::module_call;
use crate::rewrite::module_lock::follow_pin;
use crate::text;
use crate::version::Version;

pub static RULE: Rule = Rule {
    name: "unpinned-module",
    summary: "A registry module has no version, or another module no tag or commit.",
    page: r#"
```hcl
module "vpc" {
  source = "git::https://example.com/vpc.git?ref=main"
}
```

Terraform's lock file does not cover modules, so each fresh `init` may fetch other code. The rule covers
registries, git (`ref`), Mercurial (`rev`) and OCI (`tag` or `digest`). A name counts as a tag or
commit if it is a hash or holds a version number. A module's calls of one source make one finding.
The `source` of a Terragrunt unit, or in a stack file, counts as a call.

A [module lock](lock.md) holds such a call for every run that tfguard guards, so there the rule
is silent. `check` still reports it, as bare Terraform does not read that lock.

Once a module is downloaded, `init` and `plan` through tfguard pin a root's registry modules to that
release, and so does `tfguard fix`. `tfguard fix --unsafe` turns a git branch into the tag or commit that
was downloaded, and a Mercurial branch into the commit.
"#,
    check,
};

fn check(context: &Context) -> Vec<Finding> {
    let mut requests = context.project.module_requests();
    requests.retain(ModuleRequest::is_at_top);
    let mut findings = Vec::new();
    for same_source in unpinned_by_source(&requests) {
        let fix = fix(context, &same_source);
        let note = note_on_the_lock(context, same_source[0]);
        findings.extend(finding(&same_source).map(|it| it.with_notes(note).fixed_by(fix)));
    }
    findings
}

pub(super) fn note_on_the_lock(context: &Context, request: &ModuleRequest) -> Option<String> {
    let release = context.project.locked_module(request)?.release();
    Some(format!(
        "the module lock holds it at {release} for runs through tfguard; bare Terraform takes the newest"
    ))
}

/// The locked release of a registry's module, or else the downloaded one, and why it counts.
pub(super) fn release_in_use(context: &Context, call: &RemoteCall) -> Option<(Version, String)> {
    let locked = context.project.locked_module(&(*call).into());
    let (version, state) = match locked.and_then(|entry| entry.version.clone()) {
        Some(version) => (version, "locked"),
        None => (call.sound_version()?, "downloaded"),
    };
    let why = format!("{} {version} is {state}", call.source.name());
    Some((version, why))
}

/// For sources that nothing has downloaded, such as a stack's templates.
pub(super) fn findings(requests: &[ModuleRequest]) -> Vec<Finding> {
    let groups = unpinned_by_source(requests);
    groups
        .iter()
        .filter_map(|same_source| finding(same_source))
        .collect()
}

fn unpinned_by_source<'r, 'a>(
    requests: &'r [ModuleRequest<'a>],
) -> Vec<Vec<&'r ModuleRequest<'a>>> {
    let mut by_source: HashMap<&str, Vec<&ModuleRequest>> = HashMap::new();
    for request in requests {
        if Fault::find(request).is_some() {
            by_source
                .entry(request.source.with_secrets())
                .or_default()
                .push(request);
        }
    }
    by_source.into_values().collect()
}

/// What is wrong with a call, and what to do about it.
struct Fault {
    what: String,
    help: String,
}

impl Fault {
    fn find(request: &ModuleRequest) -> Option<Self> {
        let source = request.source;
        let branch = match &request.wanted {
            Wanted::Range(constraint) if constraint.is_open() => {
                let help = match request.call {
                    Some(_) => "add a `version` argument",
                    None => "add `?version=`",
                };
                return Some(Self {
                    what: "has no version".into(),
                    help: help.into(),
                });
            }
            Wanted::Branch(branch) => branch,
            _ => return None,
        };
        let parameter = source.revision_parameter()?;
        Some(match (source.getter, branch) {
            (Getter::Oci, tag) => Self {
                what: format!(
                    "follows the tag \"{}\", which can move",
                    tag.as_deref().unwrap_or("latest")
                ),
                help: "give it `?tag=` with a version, or `?digest=`".into(),
            },
            (_, Some(name)) => Self {
                what: format!("follows \"{name}\", which looks like a branch"),
                help: format!("set `{parameter}` to a tag or commit"),
            },
            (_, None) => Self {
                what: "follows the default branch".into(),
                help: format!("add `?{parameter}=` with a tag or commit"),
            },
        })
    }
}

fn finding(same_source: &[&ModuleRequest]) -> Option<Finding> {
    let (first, others) = same_source.split_first()?;
    let fault = Fault::find(first)?;
    let message = format!("{} {}", first.name(), fault.what);
    let mut finding = module_finding(first, message).help(fault.help);
    if !others.is_empty() {
        let locations = text::list(others.iter().map(|other| other.location));
        finding
            .notes
            .push(format!("the same source is called so at {locations}"));
    }
    Some(finding)
}

fn fix(context: &Context, requests: &[&ModuleRequest]) -> Option<Fix> {
    let pins: Vec<Pin> = requests
        .iter()
        .filter_map(|request| pin(context, request))
        .collect();
    let why = &pins.first()?.why;
    let summary = format!("pinned {}", text::list(pins.iter().map(|pin| &pin.summary)));
    let edits = pins.iter().flat_map(|pin| pin.edits.clone()).collect();
    let fix = match requests.first()?.source.getter {
        Getter::Registry => Fix::safe(summary, edits),
        // The team may follow the branch on purpose.
        _ => Fix::changing_plans(summary, edits),
    };
    Some(fix.because(why))
}

/// Holds one call at what was downloaded.
struct Pin {
    summary: String,
    why: String,
    edits: Vec<Edit>,
}

fn pin(context: &Context, request: &ModuleRequest) -> Option<Pin> {
    let locked = context.project.locked_module(request);
    let locked = locked.and_then(|entry| entry.commit.clone());
    let (commit, refs) = match (request.source.getter, request.call) {
        (Getter::Registry, Some(call)) if context.role == Role::Root => {
            return pin_release(context, &call);
        }
        (Getter::Git, Some(call)) => (locked, call.downloaded_refs()),
        (Getter::Git, None) => (locked, context.project.refs_of_unit_source(request.source)),
        (Getter::Mercurial, Some(call)) => (locked.or_else(|| call.download()?.commit()), None),
        _ => return None,
    };
    let refs = refs.unwrap_or_default();
    let commit = commit.or(refs.head.clone())?;
    let tag = refs.release_at(&commit, None, &request.source.subdir);
    let revision = tag.as_ref().map_or(&commit, |tag| &tag.name);

    let location = request.location;
    let mut edits = module_call::set_revision(request.source, location, revision, None)?;
    edits.extend(follow_in_locks(context, request, revision, &commit));
    Some(Pin {
        summary: format!("{} to {revision} at {location}", request.name()),
        why: "that is what was downloaded".into(),
        edits,
    })
}

fn pin_release(context: &Context, call: &RemoteCall) -> Option<Pin> {
    let (version, mut why) = release_in_use(context, call)?;
    if context.project.readable_module_lock().is_none() {
        why += ", and modules have no lock file";
    }
    let terms = context.policy.module(call.source, context.project.tool);
    if terms.is_denied() || !terms.allowed().keeps(&version) {
        tracing::debug!(module = call.key(), %version, "no pin to a release outside the policy");
        return None;
    }
    let constraint = terms.narrow(around(&version, context.policy.pin_style().value));
    Some(Pin {
        summary: format!("{} to \"{constraint}\" at {}", call.name(), call.location()),
        why,
        edits: module_call::set_version(call.call, &constraint)?,
    })
}

/// Keeps in step the lock of each root that has this commit for the call.
fn follow_in_locks(
    context: &Context,
    request: &ModuleRequest,
    revision: &str,
    commit: &str,
) -> Vec<Edit> {
    let source = request.source;
    let pinned =
        source.with_parameter(source.revision_parameter().unwrap_or("ref"), Some(revision));
    let is_the_call = |own: &OwnCall| {
        let (written, wanted) = (&own.call.source_location, request.location);
        written.file.path == wanted.file.path && written.span == wanted.span
    };
    let mut edits = Vec::new();
    for project in [context.project].iter().chain(context.callers) {
        let Some(lock) = project.readable_module_lock() else {
            continue;
        };
        let calls = own_remote_calls(&project.tree)
            .into_iter()
            .filter(is_the_call);
        let of_the_unit = request.call.is_none().then(|| UNIT_SOURCE.to_owned());
        for key in calls.map(|own| own.key).chain(of_the_unit) {
            let entry = lock.entries.get(&key);
            if entry.is_some_and(|entry| entry.commit.as_deref() == Some(commit)) {
                edits.extend(follow_pin(lock, &key, &pinned));
            }
        }
    }
    edits
}
