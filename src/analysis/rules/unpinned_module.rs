use std::collections::HashMap;

use super::{Context, Finding, Rule, module_finding};
use crate::analysis::pin::around;
use crate::config::{Getter, RemoteCall, RemoteSource, Wanted};
use crate::edit::{Edit, Fix};
use crate::repository::{ModuleRequest, Role};
use crate::rewrite::module_call;
use crate::text;
use crate::version::GitRefs;

pub static RULE: Rule = Rule {
    name: "unpinned-module",
    summary: "A registry module has no version, or another module no tag or commit.",
    page: r#"
```hcl
module "vpc" {
  source = "git::https://example.com/vpc.git?ref=main"
}
```

The lock file does not cover modules, so each fresh `init` may fetch other code. The rule covers
registries, git (`ref`), Mercurial (`rev`) and OCI (`tag` or `digest`). A name counts as a tag or
commit if it is a hash or holds a version number. A module's calls of one source make one finding.
The `source` of a Terragrunt unit, or in a stack file, counts as a call.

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
        findings.extend(finding(&same_source).map(|finding| finding.fixed_by(fix)));
    }
    findings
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
    let mut by_source: HashMap<&RemoteSource, Vec<&ModuleRequest>> = HashMap::new();
    for request in requests {
        if Fault::find(request).is_some() {
            by_source.entry(request.source).or_default().push(request);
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
    match (request.source.getter, request.call) {
        (Getter::Registry, Some(call)) if context.role == Role::Root => pin_release(context, &call),
        (Getter::Git, Some(call)) => pin_commit(request, &call.downloaded_refs()?),
        (Getter::Mercurial, Some(call)) => pin_revision(request, &call.download()?.commit()?),
        (Getter::Git, None) => pin_commit(
            request,
            &context.project.refs_of_unit_source(request.source)?,
        ),
        _ => None,
    }
}

fn pin_release(context: &Context, call: &RemoteCall) -> Option<Pin> {
    let version = call.sound_version()?;
    let terms = context.policy.module(call.source, context.project.tool);
    if terms.is_denied() || !terms.allowed().keeps(&version) {
        tracing::debug!(module = call.key(), %version, "no pin to a release outside the policy");
        return None;
    }
    let constraint = terms.narrow(around(&version, context.policy.pin_style().value));
    Some(Pin {
        summary: format!("{} to \"{constraint}\" at {}", call.name(), call.location()),
        why: format!(
            "{} {version} is downloaded, and modules have no lock file",
            call.source.name()
        ),
        edits: module_call::set_version(call.call, &constraint)?,
    })
}

fn pin_commit(request: &ModuleRequest, refs: &GitRefs) -> Option<Pin> {
    let commit = refs.head.as_deref()?;
    let tag = refs.release_at(commit, None, &request.source.subdir);
    pin_revision(request, tag.as_ref().map_or(commit, |tag| &tag.name))
}

fn pin_revision(request: &ModuleRequest, revision: &str) -> Option<Pin> {
    let location = request.location;
    Some(Pin {
        summary: format!("{} to {revision} at {location}", request.name()),
        why: "that is what was downloaded".into(),
        edits: module_call::set_revision(request.source, location, revision, None)?,
    })
}
