//! Which releases of a provider a goal asks of one root.

use anyhow::{Context, Result, ensure};

use super::is_own_pin;
use crate::analysis::pin::RootProvider;
use crate::config::ProviderAddress;
use crate::engine::checks::policy::breaches;
use crate::engine::{
    Aim, Cause, Choice, Dependency, Goal, Move, Obstacle, Pin, Place, Root, Stay, Subject, Target,
    Want,
};
use crate::repository::Role;
use crate::text;
use crate::version::{Constraint, Release, Version, next_breaking, series_start};

pub(in crate::engine) fn dependencies(root: &Root, goal: &Goal) -> Result<Vec<Dependency>> {
    // A reusable module has no pin to stay within.
    if root.dir.role() == Role::Reusable && goal.target == Target::WithinMajor {
        return Ok(Vec::new());
    }
    let project = &root.project;
    let mut addresses: Vec<&ProviderAddress> = project.tree.requirements.keys().collect();
    if !project.tree.is_top_known() {
        addresses.extend(project.all_locked().map(|(address, _)| address));
        addresses.sort();
        addresses.dedup();
    }
    addresses.retain(|address| goal.names_provider(address, project.tool));
    if let Subject::Provider(name) = &goal.subject {
        let meanings = text::list(&addresses);
        ensure!(
            addresses.len() < 2,
            "{name} may mean {meanings}; give the namespace"
        );
    }
    Ok(addresses
        .into_iter()
        .cloned()
        .map(Dependency::Provider)
        .collect())
}

pub(in crate::engine) fn choose(
    root: &Root,
    goal: &Goal,
    address: &ProviderAddress,
) -> Result<Choice> {
    let project = &root.project;
    if !project.tree.is_top_known() {
        let mut gaps = project.unit.iter().flat_map(|unit| &unit.gaps);
        let cause = Cause::UnknownUnit(gaps.next().map(|gap| gap.to_string()));
        return Ok(Choice::Blocked(vec![cause.into()]));
    }
    let provider = RootProvider::new(project, &root.dir.policy, address);
    let provider = provider.context("the code does not need the provider")?;
    Chooser {
        root,
        goal,
        provider,
    }
    .choose()
}

struct Chooser<'a> {
    root: &'a Root<'a>,
    goal: &'a Goal,
    provider: RootProvider<'a>,
}

impl Chooser<'_> {
    fn choose(&self) -> Result<Choice> {
        let mut from = self.provider.locked().cloned();
        if from.is_none() && self.goal.is_all() {
            from = self.newest(&self.provider.requirement.constraint())?;
        }
        let (wanted, pin, aim) = match (self.goal.target.named_range(), &from) {
            (Some(named), _) => (named, Pin::GivesWay, Aim::Named),
            (None, Some(from)) => self.routine(from),
            (None, None) => return Ok(Choice::Stays(Stay::NothingLocked)),
        };
        let may_go_down = aim == Aim::Other || from.as_ref().is_some_and(|it| self.is_banned(it));
        if !may_go_down && let Some(ahead) = self.release_beyond(&wanted)? {
            return Ok(Choice::Stays(Stay::AheadOfRange(
                Release::in_registry(ahead),
                wanted,
            )));
        }
        let range = self.within_limits(wanted, &pin);
        let Some(to) = self.newest(&range)? else {
            return Ok(Choice::Blocked(self.why_none_fits(range)));
        };
        let newest = Move::of_provider(self.provider.address, from.as_ref(), &to, pin);
        match newest.from.clone() {
            Some(from) if from.version > to && !may_go_down => {
                Ok(Choice::Stays(Stay::AheadOfRelease(from, newest.to)))
            }
            Some(from) if from.version == to && aim == Aim::Newer => {
                Ok(Choice::Stays(Stay::newest(from, range)))
            }
            _ => Ok(Choice::Moves(Want { newest, range, aim })),
        }
    }

    fn newest(&self, range: &Constraint) -> Result<Option<Version>> {
        let releases = &self.root.engine.releases;
        let offer = releases.offer(&self.root.project, self.provider.address, range)?;
        Ok(offer.map(|offer| offer.version))
    }

    fn is_banned(&self, version: &Version) -> bool {
        let allowed = self.provider.allowed();
        !allowed.is_open() && !allowed.keeps(version)
    }

    /// Where the command names no release. A major is crossed only if nothing is left of this one.
    fn routine(&self, from: &Version) -> (Constraint, Pin, Aim) {
        let requirement = self.provider.requirement;
        let own = requirement.own_constraint();
        let allowed = self.provider.allowed();
        let below_next = Constraint::below(&next_breaking(from));
        let is_banned = self.is_banned(from);
        let is_pinned_out =
            !requirement.constraint().is_open() && !requirement.constraint().allows(from);
        if !is_banned && !is_pinned_out {
            if self.goal.is_all() {
                return (below_next, Pin::GivesWay, Aim::Newer);
            }
            let range = if own.is_within(&below_next) {
                own
            } else {
                own.and(&below_next)
            };
            return (range, Pin::Stays, Aim::Newer);
        }
        let (range, pin) = if is_banned && !own.overlaps(&allowed) {
            (allowed.clone(), Pin::GivesWay)
        } else if own.is_open() {
            (allowed.clone(), Pin::Stays)
        } else {
            (own, Pin::Stays)
        };
        let series = Constraint::at_least(&series_start(from)).and(&below_next);
        if series
            .and(&allowed)
            .and(&requirement.modules_constraint())
            .overlaps(&range)
        {
            return (range.narrowed_to(&series), pin, Aim::Other);
        }
        (range, pin, Aim::Other)
    }

    /// What the folder runs today, if that is newer than all that is asked for.
    fn release_beyond(&self, wanted: &Constraint) -> Result<Option<Version>> {
        let highest = wanted.highest();
        let mut current = self.provider.locked().cloned();
        let constraint = self.provider.requirement.constraint();
        if current.is_none() && constraint.highest() > highest {
            current = self.newest(&constraint)?;
        }
        if highest.is_none() || current <= highest {
            return Ok(None);
        }
        // A module with an open constraint may still be written for an older major.
        if self.provider.locked().is_none()
            && current
                .as_ref()
                .is_some_and(|it| !self.provider.runs_on(it))
            && constraint.overlaps(wanted)
        {
            return Ok(None);
        }
        Ok(current)
    }

    /// Narrows a range to what the policy and the constraints that stay allow, where they allow any of it.
    fn within_limits(&self, wanted: Constraint, pin: &Pin) -> Constraint {
        let provider = &self.provider;
        let mut limits = vec![provider.allowed()];
        limits.extend(provider.terms().pin().map(|pin| pin.value.clone()));
        for written in &provider.requirement.constraints {
            let is_fetched = Place::of(provider.project, &written.location)
                .module
                .is_some();
            if self.goal.is_all() && *pin == Pin::GivesWay {
                // A download may move too, so the search finds out what it allows.
                limits.extend((!is_fetched).then(|| written.constraint.without_pins()));
            } else if *pin == Pin::Stays || is_fetched || !is_own_pin(self.root, written.module) {
                limits.push(written.constraint.clone());
            }
        }
        let mut range = wanted;
        for limit in limits {
            if range.overlaps(&limit) && !range.is_within(&limit) {
                range = range.narrowed_to(&limit);
            }
        }
        range
    }

    fn why_none_fits(&self, range: Constraint) -> Vec<Obstacle> {
        let name = self.provider.address.to_string();
        let breaches = breaches(self.provider.terms(), &range).into_iter();
        let causes = breaches.map(|breach| Cause::Policy {
            name: name.clone(),
            breach,
            is_brought: false,
        });
        let causes: Vec<Cause> = causes.collect();
        causes
            .into_iter()
            .chain([Cause::NoRelease(range)])
            .map(Obstacle::from)
            .collect()
    }
}

/// Without a lock file, a root runs the newest release that its constraints allow.
pub(in crate::engine) fn in_use(root: &Root, address: &ProviderAddress) -> Result<Option<Release>> {
    let project = &root.project;
    if let Some(locked) = project.locked(address) {
        return Ok(Some(Release::in_registry(locked.version.clone())));
    }
    let range = project
        .tree
        .requirements
        .get(address)
        .map(|needed| needed.constraint());
    let offer = root
        .engine
        .releases
        .offer(project, address, &range.unwrap_or_default())?;
    Ok(offer)
}
