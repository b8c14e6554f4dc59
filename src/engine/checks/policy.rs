//! The policy must allow each new release, and all that a module's new release brings with it.

use anyhow::Result;

use super::Trial;
use crate::config::Getter;
use crate::engine::{Breach, Cause, Dependency, Findings, Note, Proposal, Rule};
use crate::policy::Terms;
use crate::version::Constraint;

pub(super) fn check(trial: &Trial, findings: &mut Findings) -> Result<()> {
    let proposal = trial.proposal;
    let policy = &proposal.root.dir.policy;
    let tool = proposal.project.tool;
    for moved in &proposal.moves {
        let mut name = moved.dependency.name();
        let mut range = Constraint::exactly(&moved.to.version);
        let terms = match &moved.dependency {
            Dependency::Provider(address) => policy.provider(address, tool),
            Dependency::Module(call) => {
                // Somebody else's move may lead to another source.
                let request = call.request_in(&proposal.project);
                let source = request.map_or(&call.source, |request| request.source);
                name = source.name();
                // As for `check`, an archive has no releases, and a branch is within no limit.
                if source.getter == Getter::Other {
                    range = Constraint::default();
                } else if !moved.to.is_numbered() {
                    range = Constraint::below(&moved.to.version);
                }
                policy.module(source, tool)
            }
            Dependency::Terraform(target) => policy.core(target.tool),
        };
        for breach in breaches(terms, &range) {
            let name = name.clone();
            findings.block(Cause::Policy {
                name,
                breach,
                is_brought: false,
            });
        }
    }
    if proposal.moves_a_module() {
        check_new_providers(proposal, findings);
        check_new_modules(proposal, findings);
    }
    Ok(())
}

/// What keeps every release of a range out.
pub fn breaches(terms: Terms, range: &Constraint) -> Vec<Breach> {
    let mut breaches = Vec::new();
    for allow in terms.allowances() {
        if !allow.value.overlaps(range)
            && !range
                .only_version()
                .is_some_and(|it| allow.value.keeps(&it))
        {
            breaches.push(Breach::Allows(allow.value.clone(), Rule::of(terms, allow)));
        }
    }
    if let Some(pin) = terms.pin().filter(|pin| !pin.value.overlaps(range)) {
        breaches.push(Breach::Pins(pin.value.clone(), Rule::of(terms, pin)));
    }
    if terms.is_denied() {
        breaches.push(Breach::Denied(
            terms.denial().map(|deny| Rule::of(terms, deny)),
        ));
    }
    breaches
}

fn block_brought(findings: &mut Findings, name: &str, mut breaches: Vec<Breach>) {
    // A pin is for the team's own code to write.
    breaches.retain(|breach| !matches!(breach, Breach::Pins(..)));
    for breach in breaches {
        let name = name.into();
        findings.block(Cause::Policy {
            name,
            breach,
            is_brought: true,
        });
    }
}

fn check_new_providers(proposal: &Proposal, findings: &mut Findings) {
    let before = &proposal.root.project;
    for (address, requirement) in &proposal.project.tree.requirements {
        let wanted = requirement.constraint();
        let is_known =
            before.locked(address).is_some() || before.tree.requirements.contains_key(address);
        if is_known || !wanted.is_satisfiable() {
            continue;
        }
        let terms = proposal.root.dir.policy.provider(address, before.tool);
        block_brought(findings, &address.to_string(), breaches(terms, &wanted));
        if before.lock.is_some() {
            findings.note(Note::NewProvider(address.clone()));
        }
    }
}

fn check_new_modules(proposal: &Proposal, findings: &mut Findings) {
    let known = proposal.root.project.module_requests();
    let after = &proposal.project;
    for call in after.tree.remote_calls() {
        let mut known = known.iter();
        let is_known = known.any(|it| it.source == call.source && it.version() == call.version());
        if is_known || proposal.place_of(call.location()).module.is_none() {
            continue;
        }
        let terms = proposal.root.dir.policy.module(call.source, after.tool);
        let range = call.version().as_ref().map(Constraint::exactly);
        block_brought(
            findings,
            &call.source.name(),
            breaches(terms, &range.unwrap_or_default()),
        );
    }
}
