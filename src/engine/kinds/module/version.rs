//! Makes calls and units ask for their new releases, and fetches those.

use anyhow::{Context, Result};

use crate::config::Wanted;
use crate::edit::{Edit, Fix};
use crate::engine::{
    Cause, Findings, ModuleCall, Move, Note, Pin, Proposal, Rewriting, module_majors,
};
use crate::repository::ModuleRequest;
use crate::rewrite::module_call;
use crate::rewrite::module_major::loadable_calls;
use crate::sys;
use crate::version::Constraint;

pub(in crate::engine) fn rewrite(
    proposal: &mut Proposal,
    rewriting: Rewriting,
    findings: &mut Findings,
) -> Result<()> {
    if !proposal.moves_a_module() {
        return Ok(());
    }
    if rewriting != Rewriting::Nothing {
        set_releases(proposal, findings)?;
    }
    if !findings.is_blocked() {
        let mut fetched = Findings::default();
        fetch(proposal, &mut fetched)?;
        if rewriting.is_of_code() && module_majors::subfolders::follow(proposal, findings)? {
            fetched = Findings::default();
            fetch(proposal, &mut fetched)?;
        }
        findings.add(fetched);
    }
    if !findings.is_blocked() && rewriting.is_of_code() {
        module_majors::rewrite(proposal, findings)?;
    }
    Ok(())
}

fn set_releases(proposal: &mut Proposal, findings: &mut Findings) -> Result<()> {
    let mut fixes = Vec::new();
    for moved in proposal.moves.clone() {
        let Some(call) = moved.module() else { continue };
        let edits = edits_for(proposal, &moved, call, findings)?;
        for edit in &edits {
            proposal.note_edit(&moved.dependency, edit.path());
        }
        fixes.push(Fix::changing_plans(
            format!("moved {} to {}", call.name(), moved.to),
            edits,
        ));
    }
    // Of two calls that share one constant, the first edits it.
    proposal.edits.apply(&fixes)?;
    proposal.read_again()
}

fn edits_for(
    proposal: &Proposal,
    moved: &Move,
    call: &ModuleCall,
    findings: &mut Findings,
) -> Result<Vec<Edit>> {
    let request = call
        .request_in(&proposal.project)
        .context("the call is gone")?;
    let pin = match (&moved.pin, &request.wanted) {
        (Pin::Stays, _) => return Ok(Vec::new()),
        (Pin::Becomes(pin), _) => pin.clone(),
        (Pin::GivesWay, Wanted::Range(old)) => {
            if selects(proposal, &request, old, moved)? {
                return Ok(Vec::new());
            }
            pin_in_its_style(proposal, &request, old, moved, findings)?
        }
        (Pin::GivesWay, _) => Constraint::exactly(&moved.to.version),
    };
    let edits = module_call::set_release(&request, &moved.to, &pin);
    if edits.is_none() {
        let cause = Cause::Computed(call.clone(), moved.to.clone());
        findings.block_at(proposal.place_of(request.location), cause);
    }
    Ok(edits.unwrap_or_default())
}

fn selects(
    proposal: &Proposal,
    request: &ModuleRequest,
    pin: &Constraint,
    moved: &Move,
) -> Result<bool> {
    let listing = proposal
        .root
        .engine
        .releases
        .listing(&proposal.project, request.source)?;
    let selected = listing.newest(request, pin)?;
    Ok(selected.is_some_and(|release| release.version == moved.to.version))
}

/// Only its constraint holds a module at a release, so that is narrowed until it does.
fn pin_in_its_style(
    proposal: &Proposal,
    request: &ModuleRequest,
    old: &Constraint,
    moved: &Move,
    findings: &mut Findings,
) -> Result<Constraint> {
    let version = &moved.to.version;
    let terms = proposal
        .root
        .dir
        .policy
        .module(request.source, proposal.project.tool);
    let in_its_style = terms.narrow(old.moved_to(version, version));
    if selects(proposal, request, &in_its_style, moved)? {
        return Ok(in_its_style);
    }
    let mut written = in_its_style.narrowed_to(&Constraint::pessimistic(version, 3));
    if !selects(proposal, request, &written, moved)? {
        written = Constraint::exactly(version);
    }
    findings.note(Note::NarrowedPin {
        written: written.clone(),
        in_its_style,
        release: moved.to.clone(),
    });
    Ok(written)
}

/// Gives the proposal's project the code of the new releases.
fn fetch(proposal: &mut Proposal, findings: &mut Findings) -> Result<()> {
    let is_of_the_unit = |moved: &&Move| moved.module().is_some_and(|call| call.key.is_none());
    if let Some(moved) = proposal.moves.iter().find(is_of_the_unit)
        && let Some(why) = why_the_unit_has_no_source(proposal, moved)?
    {
        findings.block(Cause::Unavailable(
            moved.dependency.clone(),
            moved.to.clone(),
            why,
        ));
        return Ok(());
    }
    let fetched =
        proposal
            .root
            .fetch_modules(&proposal.project, &proposal.edits.loader, &proposal.moves)?;
    findings.obstacles.extend(fetched.obstacles.iter().cloned());
    proposal.downloads = Some(fetched);
    proposal.read_again()?;
    if findings.is_blocked() || proposal.project.tree.unread_calls().is_empty() {
        return Ok(());
    }
    fetch_below_misfits(proposal)
}

/// A call that is not rewritten yet may keep Terraform from fetching what its new release calls.
fn fetch_below_misfits(proposal: &mut Proposal) -> Result<()> {
    let root = proposal.root;
    let mut edits = proposal.edits.clone();
    edits.apply_edits(loadable_calls(&proposal.project.tree))?;
    let project = root.read(&edits.loader, proposal.downloads.as_deref())?;
    let fetched = root.fetch_modules(&project, &edits.loader, &proposal.moves)?;
    // The trial tells of a release that cannot be had.
    if fetched.obstacles.is_empty() {
        proposal.downloads = Some(fetched);
    }
    proposal.read_again()
}

fn why_the_unit_has_no_source(proposal: &Proposal, moved: &Move) -> Result<Option<String>> {
    let request = moved
        .module()
        .and_then(|call| call.request_in(&proposal.project));
    let source = request.context("the unit has no source")?.source;
    let releases = &proposal.root.engine.releases;
    Ok(match releases.module(&proposal.project, source, None) {
        Ok(fetched) if fetched.package_dir.join(&source.subdir).is_dir() => None,
        Ok(_) => Some(format!("{} has no folder {}", moved.to, source.subdir)),
        Err(error) if sys::interruption().is_some() => return Err(error),
        Err(error) => Some(format!("{error:#}")),
    })
}
