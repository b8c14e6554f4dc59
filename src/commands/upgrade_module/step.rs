//! Chooses the release that one call moves to, and the edit that takes it there.

use anyhow::Result;

use crate::commands::upgrade::{Target, obstacle_at, place_in};
use crate::config::Wanted;
use crate::edit::Fix;
use crate::policy::Terms;
use crate::report::upgrade::{Group, Obstacle};
use crate::repository::{ModuleRequest, Project};
use crate::rewrite::module_call;
use crate::terraform::ModuleReleases;
use crate::version::ModuleRelease;
use crate::version::{Constraint, Version, next_breaking};

pub(super) struct Step<'a> {
    pub request: ModuleRequest<'a>,
    /// What a fresh checkout gets today.
    pub from: ModuleRelease,
    pub to: ModuleRelease,
    pub fix: Fix,
    pub note: Option<String>,
}

pub(super) enum Choice<'a> {
    Move(Box<Step<'a>>),
    /// With the reason.
    Stay(String),
    Blocked(Obstacle),
}

pub(super) struct Chooser<'a, 'b> {
    pub project: &'a Project,
    pub request: ModuleRequest<'a>,
    pub terms: Terms<'b>,
    pub target: &'b Target,
    pub releases: &'b ModuleReleases,
}

impl<'a> Chooser<'a, '_> {
    pub fn choose(self) -> Result<Choice<'a>> {
        let Some(from) = self.current()? else {
            return Ok(Choice::Blocked(self.unknown_release()));
        };
        let series = Constraint::below(&next_breaking(&from.version));
        let wanted = self.target.named_range().unwrap_or(series);
        let Some(newest) = self.newest(&wanted)? else {
            if *self.target == Target::WithinPin {
                return Ok(Choice::Stay(format!("no release follows {from}")));
            }
            let reason = format!("the source offers no release that fits \"{wanted}\"");
            return Ok(Choice::Blocked(Obstacle::new(Group::Other, reason)));
        };
        if newest.version < from.version {
            return Ok(Choice::Stay(format!("{from} is ahead of {newest}")));
        }
        if newest.version == from.version {
            return Ok(Choice::Stay(self.why_it_stays(&from, &wanted)?));
        }
        let Some(to) = self.newest(&wanted.and(&self.terms.allowed()))? else {
            return Ok(Choice::Blocked(self.outside_the_policy(&newest.version)));
        };
        if to.version <= from.version {
            let why = format!("the policy allows nothing newer than {from} that fits \"{wanted}\"");
            return Ok(Choice::Stay(why));
        }
        self.step(from, to)
    }

    fn newest(&self, within: &Constraint) -> Result<Option<ModuleRelease>> {
        self.releases.newest(&self.request, within)
    }

    /// Modules have no lock file, so the code alone tells, whatever one machine has downloaded.
    fn current(&self) -> Result<Option<ModuleRelease>> {
        let request = &self.request;
        if let Wanted::Range(constraint) = &request.wanted {
            // A release that was withdrawn is still the one to move from.
            let withdrawn = constraint.lowest().map(ModuleRelease::in_registry);
            return Ok(self.newest(constraint)?.or(withdrawn));
        }
        let Some(refs) = self.releases.git_refs() else {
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

    fn why_it_stays(&self, from: &ModuleRelease, wanted: &Constraint) -> Result<String> {
        let mut why = format!("{from} is the newest that fits \"{wanted}\"");
        if *self.target == Target::WithinPin
            && let Some(newest) = self.newest(&Constraint::default())?
            && newest.version > from.version
        {
            why += &format!("; `--to {}` takes {newest}", newest.version.major);
        }
        if let Some(downloaded) = self.request.version()
            && downloaded < from.version
        {
            let command = self.project.tool.command();
            why += &format!("; `{command} get -update` replaces the downloaded {downloaded}");
        }
        Ok(why)
    }

    fn step(self, from: ModuleRelease, to: ModuleRelease) -> Result<Choice<'a>> {
        let mut pin = Constraint::exactly(&to.version);
        let mut note = None;
        if let Wanted::Range(old) = &self.request.wanted {
            let in_its_style = self.terms.narrow(old.moved_to(&to.version, &to.version));
            pin = self.selecting(&to.version, &in_its_style)?;
            if pin != in_its_style {
                note = Some(format!(
                    "wrote \"{pin}\", as \"{in_its_style}\" would select a later release than {to}"
                ));
            }
        }
        let Some(edits) = module_call::set_release(&self.request, &to, &pin) else {
            let reason = format!(
                "{} takes its release from an expression",
                self.request.name()
            );
            return Ok(Choice::Blocked(
                self.at_the_call(reason)
                    .with_step(format!("write {to} there")),
            ));
        };
        let fix = Fix::changing_plans(format!("moved {} to {to}", self.request.name()), edits);
        Ok(Choice::Move(Box::new(Step {
            request: self.request,
            from,
            to,
            fix,
            note,
        })))
    }

    /// Only its constraint holds a module at a release, so that is narrowed until it does.
    fn selecting(&self, version: &Version, pin: &Constraint) -> Result<Constraint> {
        let patches = pin.narrowed_to(&Constraint::pessimistic(version, 3));
        for candidate in [pin.clone(), patches] {
            let selected = self.newest(&candidate)?;
            if selected.is_some_and(|release| release.version == *version) {
                return Ok(candidate);
            }
        }
        Ok(Constraint::exactly(version))
    }

    fn at_the_call(&self, reason: String) -> Obstacle {
        let location = self.request.location;
        obstacle_at(
            place_in(self.project, &location.file.path, location.line()),
            reason,
        )
    }

    /// Without the release in use, a move might go back.
    fn unknown_release(&self) -> Obstacle {
        let (what, step) = match &self.request.wanted {
            Wanted::Branch(_) => (
                "follows a branch",
                "pin it first, with `tfguard fix --unsafe`",
            ),
            Wanted::Commit { .. } => (
                "is at a commit that has no tag",
                "name the release that it follows in a comment, as in `# v1.2.0`",
            ),
            Wanted::Tag(_) => ("is at a tag that holds no version", "move it by hand"),
            Wanted::Range(_) | Wanted::Unknown => {
                ("takes its release from an expression", "move it by hand")
            }
        };
        self.at_the_call(format!("{} {what}", self.request.name()))
            .with_step(step)
    }

    fn outside_the_policy(&self, version: &Version) -> Obstacle {
        let mut allowances = self.terms.allowances();
        allowances.retain(|allow| !allow.value.allows(version));
        let mut reason = format!("the policy allows only \"{}\"", self.terms.allowed());
        if let Some(allow) = allowances.first() {
            reason += &format!(" ({})", allow.origin);
            reason.extend(self.terms.reason(allow).map(|why| format!(": {why}")));
        }
        Obstacle::new(Group::Constraints, reason)
    }
}
