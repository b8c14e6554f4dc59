//! Chooses the constraint that a root should have for a provider.

mod floor;

pub use floor::floor;

use crate::edit::Fix;
use crate::model::{ModuleId, Project, ProviderAddress, ProviderRequirement, State};
use crate::policy::{PinStyle, Policy, ProviderTerms};
use crate::rewrite::requirements;
use crate::schema::{self, Compatibility, Usage};
use crate::text;
use crate::version::{Constraint, Version};

pub struct Pin {
    pub constraint: Constraint,
    pub why: String,
}

pub enum Choice {
    Pin(Pin),
    /// No pin is right, and a person must decide.
    Blocked(String),
    /// Only Terraform's selection can tell.
    Unknown,
}

/// The pin that keeps a version's series.
pub fn around(version: &Version, style: PinStyle) -> Constraint {
    match style {
        _ if !version.pre.is_empty() || !version.build.is_empty() => Constraint::exactly(version),
        PinStyle::Exact => Constraint::exactly(version),
        PinStyle::Minor if version.major > 0 => Constraint::pessimistic(version, 2),
        PinStyle::Minor | PinStyle::Patch => Constraint::pessimistic(version, 3),
    }
}

/// One provider of one root.
pub struct RootProvider<'a> {
    pub project: &'a Project,
    pub policy: &'a Policy,
    pub address: &'a ProviderAddress,
    pub requirement: &'a ProviderRequirement,
    pub compatibility: Option<Compatibility>,
    /// A state that was fetched. Without it, only a local one counts.
    pub state: Option<&'a State>,
}

impl<'a> RootProvider<'a> {
    pub fn new(
        project: &'a Project,
        policy: &'a Policy,
        address: &ProviderAddress,
    ) -> Option<Self> {
        let (address, requirement) = project.tree.requirements.get_key_value(address)?;
        Some(Self {
            project,
            policy,
            address,
            requirement,
            compatibility: Compatibility::new(&project.tree, address),
            state: None,
        })
    }

    pub fn terms(&self) -> ProviderTerms<'a> {
        self.policy.provider(self.address, self.project.tool)
    }

    pub fn allowed(&self) -> Constraint {
        self.terms().allowed()
    }

    /// What a new pin of the root must respect: the called modules and the policy.
    pub fn limit(&self) -> Constraint {
        Constraint::all_of(
            [&self.requirement.modules_constraint(), &self.allowed()]
                .into_iter()
                .chain(self.terms().pin().map(|pin| &pin.value)),
        )
    }

    /// The pin for a whole major: the policy's, the catalog's, or the plain one.
    pub fn pin_for(&self, major: u64) -> Constraint {
        let plain = Constraint::major(major);
        let own = self
            .terms()
            .pin()
            .map(|pin| pin.value.clone())
            .filter(|pin| pin.is_within(&plain));
        self.within_allowed(
            own.or_else(|| Some(self.compatibility.as_ref()?.provider.pin(major)))
                .unwrap_or(plain),
        )
    }

    pub fn runs_on(&self, version: &Version) -> bool {
        self.compatibility
            .as_ref()
            .is_none_or(|compatibility| compatibility.runs_on(version))
    }

    /// The locked version, if the constraints allow it.
    pub fn selected(&self) -> Option<&'a Version> {
        let locked = self
            .project
            .locked(self.address)
            .map(|locked| &locked.version);
        locked
            .or(self.project.resolved.get(self.address))
            .filter(|version| self.requirement.constraint().allows(version))
    }

    pub fn evidence(&self, usage: &Usage, version: &Version) -> String {
        let clash = usage.clash_with(&self.address.name, version);
        match usage.node {
            ModuleId::TOP => format!("{} uses {clash}", usage.location),
            node => format!(
                "{} ({}) uses {clash}",
                self.project.tree[node].name(),
                usage.location
            ),
        }
    }

    /// The first code that the newest version under a constraint rejects.
    fn obstacle(&self, constraint: &Constraint) -> Option<String> {
        let compatibility = self.compatibility.as_ref()?;
        let version = compatibility.newest_within(constraint)?;
        compatibility
            .rejected_by(&version)
            .next()
            .map(|usage| self.evidence(usage, &version))
    }

    /// Why no major within a limit runs the code: what the newest rejects, and what the one for that rejects.
    pub fn deadlock(&self, limit: &Constraint) -> Vec<String> {
        let Some(compatibility) = &self.compatibility else {
            return Vec::new();
        };
        let Some(newest) = compatibility.newest_within(limit) else {
            return Vec::new();
        };
        let Some(usage) = compatibility.rejected_by(&newest).next() else {
            return Vec::new();
        };
        let older = usage
            .last_accepted_before(&newest)
            .and_then(|release| self.obstacle(&Constraint::major(release.major)));
        [self.evidence(usage, &newest)]
            .into_iter()
            .chain(older)
            .collect()
    }

    /// Why the state at hand rules out going down to what a constraint allows.
    pub fn state_obstacle(&self, constraint: &Constraint) -> Option<String> {
        let compatibility = self.compatibility.as_ref()?;
        let major = compatibility
            .newest_within(constraint)
            .filter(|version| version.major < compatibility.table.newest().major)?
            .major;
        let resource = compatibility.unreadable_by(
            major,
            self.state.or_else(|| self.project.local_state())?,
            self.address,
        )?;
        Some(format!(
            "{} {major} cannot read the state of {}, which a newer major wrote",
            self.address.name, resource.address
        ))
    }

    fn within_allowed(&self, constraint: Constraint) -> Constraint {
        let allowed = self.allowed();
        if constraint.is_within(&allowed) {
            constraint
        } else {
            constraint.narrowed_to(&allowed)
        }
    }

    /// The pin around a version, in the policy's style and within what it allows.
    pub fn pin_around(&self, version: &Version) -> Constraint {
        self.within_allowed(around(version, self.policy.pin_style().value))
    }

    /// For a root that does not constrain the provider. `docs/pins.md` gives the order.
    pub fn choose(&self) -> Choice {
        let (wanted, allowed) = (self.requirement.constraint(), self.allowed());
        let working = self.selected().filter(|version| self.runs_on(version));
        let terms = self.terms();
        if terms.is_denied()
            || schema::archived(self.address).is_some()
            || !wanted.overlaps(&allowed)
        {
            return Choice::Unknown;
        }
        if let Some(pin) = terms.pin() {
            let constraint = self.within_allowed(pin.value.clone());
            let is_locked = self.project.locked(self.address).is_some();
            let obstacle = match working.filter(|_| is_locked) {
                _ if !constraint.overlaps(&wanted) => {
                    Some(format!("the called modules ask for \"{wanted}\""))
                }
                locked => (self.obstacle(&constraint.and(&wanted)))
                    .or_else(|| {
                        let outside = locked.filter(|version| !constraint.allows(version))?;
                        Some(format!("the lock file holds {outside}, which works"))
                    })
                    .or_else(|| self.state_obstacle(&constraint)),
            };
            let reason = terms
                .reason(pin)
                .map(|reason| format!(": {reason}"))
                .unwrap_or_default();
            return match obstacle {
                Some(obstacle) => Choice::Blocked(format!(
                    "the policy's pin \"{constraint}\" ({}) does not fit: {obstacle}",
                    pin.origin
                )),
                None => Choice::Pin(Pin {
                    constraint,
                    why: format!("the policy says so ({}){reason}", pin.origin),
                }),
            };
        }
        match working {
            Some(version) if allowed.is_open() || allowed.allows(version) => {
                let source = if self.project.locked(self.address).is_some() {
                    "the lock file holds"
                } else {
                    "Terraform selects"
                };
                let (constraint, why) = (self.pin_around(version), format!("{source} {version}"));
                match self.state_obstacle(&constraint) {
                    Some(obstacle) => Choice::Blocked(format!("{why}, but {obstacle}")),
                    None => Choice::Pin(Pin { constraint, why }),
                }
            }
            Some(_) => Choice::Unknown,
            None => match self.choose_by_catalog(&wanted.and(&allowed)) {
                // Left alone, Terraform could select a version that is not allowed.
                Choice::Unknown
                    if wanted.and(&allowed).highest() != wanted.highest()
                        && self.selected().is_none() =>
                {
                    Choice::Pin(Pin {
                        constraint: allowed,
                        why: "the policy allows nothing else".into(),
                    })
                }
                choice => choice,
            },
        }
    }

    /// The newest major within a limit that runs the code, where the newest of all does not.
    pub fn choose_by_catalog(&self, limit: &Constraint) -> Choice {
        let (Some(compatibility), Some(why)) =
            (&self.compatibility, self.obstacle(&Constraint::default()))
        else {
            return Choice::Unknown;
        };
        let Some(major) = compatibility.newest_runnable_major(limit) else {
            let locations = self.deadlock(limit);
            return if locations.is_empty() {
                Choice::Unknown
            } else {
                Choice::Blocked(format!("no major fits: {}", locations.join(", while ")))
            };
        };
        let constraint = self.pin_for(major);
        let why = self.obstacle(&Constraint::major(major + 1)).unwrap_or(why);
        match self.state_obstacle(&constraint) {
            Some(obstacle) => Choice::Blocked(format!("{why}, but {obstacle}")),
            None if constraint.overlaps(limit) => Choice::Pin(Pin { constraint, why }),
            None => Choice::Unknown,
        }
    }

    /// Writes a pin into a root that has none.
    pub fn add_pin(&self, constraint: &Constraint) -> Option<Fix> {
        let name_below = self
            .requirement
            .entries
            .first()
            .map_or(&self.address.name, |entry| &entry.local_name);
        let edits =
            requirements::constrain(self.project.module(), self.address, name_below, constraint)?;
        let file = text::path(&edits[0].location.file.path);
        Some(Fix::safe(
            format!("pinned {} to \"{constraint}\" in {file}", self.address),
            edits,
        ))
    }

    /// Writes a pin in the place of whatever the root asks for now.
    pub fn replace_pin(&self, constraint: &Constraint) -> Option<Fix> {
        let edits: Vec<_> = self
            .requirement
            .own_constraints()
            .map(|site| requirements::replace_version(site, &constraint.to_string()))
            .collect();
        let Some(first) = edits.first() else {
            return self.add_pin(constraint);
        };
        Some(Fix::safe(
            format!(
                "moved the pin of {} to \"{constraint}\" at {}",
                self.address, first.location
            ),
            edits,
        ))
    }

    /// Caps the root's own constraint below the majors that cannot run the code.
    pub fn cap_pin(&self) -> Option<Fix> {
        let (site, wanted) = (
            self.requirement.own_constraints().next()?,
            self.requirement.constraint(),
        );
        self.obstacle(&wanted)?;
        let Choice::Pin(pin) = self.choose_by_catalog(&wanted.and(&self.allowed())) else {
            return None;
        };
        let cap = Constraint::below(&Version::new(pin.constraint.lowest()?.major + 1, 0, 0));
        if self
            .selected()
            .is_some_and(|locked| self.runs_on(locked) && !cap.allows(locked))
            || wanted.is_within(&cap)
        {
            return None;
        }
        let summary = format!(
            "narrowed {} to \"{}\" at {}",
            self.address,
            site.constraint.and(&cap),
            site.location
        );
        Some(Fix::safe(summary, vec![requirements::extend_version(site, &cap)]).because(&pin.why))
    }
}
