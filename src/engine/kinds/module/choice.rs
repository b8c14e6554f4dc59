//! Which releases of a module a goal asks of one call.

use anyhow::{Context, Result};

use crate::config::Wanted;
use crate::engine::checks::policy::breaches;
use crate::engine::set_up::locked_version;
use crate::engine::{
    Aim, Cause, Choice, Dependency, Goal, ModuleCall, Move, Obstacle, Pin, Place, Root, Stay, Want,
};
use crate::policy::Terms;
use crate::repository::ModuleRequest;
use crate::terraform::ModuleReleases;
use crate::version::{Constraint, Release, next_breaking, series_start};

pub(in crate::engine) fn dependencies(root: &Root, goal: &Goal) -> Vec<Dependency> {
    let requests = goal.requests_in(&root.project);
    // What a unit's remote source calls is not the user's to move.
    let is_own =
        |request: &&ModuleRequest| Place::of(&root.project, request.location).module.is_none();
    let calls = requests.iter().filter(is_own).map(ModuleCall::of);
    calls.map(Dependency::Module).collect()
}

pub(in crate::engine) fn choose(root: &Root, goal: &Goal, call: &ModuleCall) -> Result<Choice> {
    let project = &root.project;
    let request = call.request_in(project).context("the call is gone")?;
    let terms = root.dir.policy.module(request.source, project.tool);
    // A denied source is not even asked for its releases.
    if terms.is_denied() {
        return Ok(outside_the_policy(call, terms, &Constraint::default()));
    }
    let unknown_release = || {
        let cause = Cause::UnknownRelease(call.clone(), request.wanted.clone());
        Choice::Blocked(vec![cause.at(Place::of(project, request.location))])
    };
    if goal.is_all() && !request.source.can_be_listed() {
        return Ok(unknown_release());
    }
    let listing = root.engine.releases.listing(project, request.source)?;
    let Some(from) = release_in_use(root, &request, &listing)? else {
        return Ok(unknown_release());
    };
    let chooser = Chooser {
        goal,
        call,
        request: &request,
        terms,
        listing: &listing,
    };
    chooser.choose(from)
}

/// What a fresh checkout gets today, whatever one machine has downloaded.
pub(super) fn release_in_use(
    root: &Root,
    request: &ModuleRequest,
    listing: &ModuleReleases,
) -> Result<Option<Release>> {
    if let Wanted::Range(constraint) = &request.wanted {
        let locked = locked_version(&root.project, &root.edits.loader, &ModuleCall::of(request))?;
        if let Some(locked) = locked.filter(|locked| constraint.keeps(locked)) {
            return Ok(Some(Release::in_registry(locked)));
        }
        // A release that was withdrawn is still the one to move from.
        let withdrawn = constraint.lowest().map(Release::in_registry);
        return Ok(listing.newest(request, constraint)?.or(withdrawn));
    }
    let Some(refs) = listing.git_refs() else {
        return Ok(None);
    };
    let mut tag = request.wanted.tag();
    // A comment may be out of date, and the repository is not.
    if let Wanted::Commit { hash, .. } = &request.wanted {
        tag = refs
            .release_at(hash, tag.as_ref(), &request.source.subdir)
            .or(tag);
    }
    Ok(tag.map(|tag| refs.release(tag)))
}

fn outside_the_policy(call: &ModuleCall, terms: Terms, range: &Constraint) -> Choice {
    let obstacle = |breach| -> Obstacle {
        let name = call.source.name();
        Cause::Policy {
            name,
            breach,
            is_brought: false,
        }
        .into()
    };
    Choice::Blocked(breaches(terms, range).into_iter().map(obstacle).collect())
}

struct Chooser<'a> {
    goal: &'a Goal,
    call: &'a ModuleCall,
    request: &'a ModuleRequest<'a>,
    terms: Terms<'a>,
    listing: &'a ModuleReleases,
}

impl Chooser<'_> {
    fn newest(&self, within: &Constraint) -> Result<Option<Release>> {
        self.listing.newest(self.request, within)
    }

    fn choose(&self, from: Release) -> Result<Choice> {
        let allowed = self.terms.allowed();
        let is_banned = !allowed.keeps(&from.version);
        let (wanted, aim) = match self.goal.target.named_range() {
            Some(named) => (named, Aim::Named),
            None if is_banned => (self.nearest_allowed(&from)?, Aim::Other),
            None => (self.rest_of_the_major(&from), Aim::Newer),
        };
        let Some(newest) = self.newest(&wanted)? else {
            return Ok(match aim {
                Aim::Newer => Choice::Stays(Stay::NoneFollows(from)),
                Aim::Named | Aim::Other => Choice::Blocked(vec![Cause::NoRelease(wanted).into()]),
            });
        };
        if newest.version < from.version && !is_banned {
            return Ok(Choice::Stays(Stay::AheadOfRelease(from, newest)));
        }
        if newest.version == from.version && !is_banned {
            return Ok(Choice::Stays(self.is_newest(from, wanted, aim)?));
        }
        let range = wanted.and(&allowed);
        let Some(to) = self.newest(&range)? else {
            return Ok(outside_the_policy(
                self.call,
                self.terms,
                &Constraint::exactly(&newest.version),
            ));
        };
        if to.version <= from.version && !is_banned {
            return Ok(Choice::Stays(Stay::PolicyAllowsNoNewer(from, wanted)));
        }
        let newest = Move {
            dependency: Dependency::Module(self.call.clone()),
            from: Some(from),
            to,
            pin: Pin::GivesWay,
        };
        Ok(Choice::Moves(Want { newest, range, aim }))
    }

    /// A cap that somebody wrote keeps a release out on purpose, unless the command names the module.
    fn rest_of_the_major(&self, from: &Release) -> Constraint {
        let below_next = Constraint::below(&next_breaking(&from.version));
        match &self.request.wanted {
            Wanted::Range(written) if self.goal.is_all() => {
                below_next.narrowed_to(&written.without_pins())
            }
            _ => below_next,
        }
    }

    /// A major is crossed only if the policy leaves nothing of this one.
    fn nearest_allowed(&self, from: &Release) -> Result<Constraint> {
        let allowed = self.terms.allowed();
        let major = Constraint::at_least(&series_start(&from.version))
            .and(&Constraint::below(&next_breaking(&from.version)));
        Ok(match self.newest(&major.and(&allowed))? {
            Some(_) => major,
            None => allowed,
        })
    }

    fn is_newest(&self, release: Release, range: Constraint, aim: Aim) -> Result<Stay> {
        let mut beyond = None;
        if aim == Aim::Newer {
            let next_major = next_breaking(&release.version);
            beyond = self
                .newest(&Constraint::default())?
                .filter(|it| it.version >= next_major);
        }
        let downloaded = self.request.version().filter(|it| *it < release.version);
        Ok(Stay::Newest {
            release,
            range,
            beyond,
            downloaded,
        })
    }
}

/// `None` if the call names no release, or its source may not be asked.
pub(in crate::engine) fn in_use(root: &Root, call: &ModuleCall) -> Result<Option<Release>> {
    let project = &root.project;
    let request = call.request_in(project).context("the call is gone")?;
    if root
        .dir
        .policy
        .module(request.source, project.tool)
        .is_denied()
        || !request.source.can_be_listed()
    {
        return Ok(None);
    }
    release_in_use(
        root,
        &request,
        &*root.engine.releases.listing(project, request.source)?,
    )
}
