//! What is known of a module whose release may have caused a failure, and the ways back.

use super::kinds::Kind;
use super::{Action, Diagnosis, FailureContext, Step};
use crate::config::{Getter, RemoteCall, Wanted};
use crate::repository::{EarlierRelease, Trace};
use crate::text;
use crate::version::{Constraint, Version, series_start};

/// One of the user's calls, with the release that it has and the one that it had.
pub struct ModuleMove<'a> {
    context: &'a FailureContext<'a>,
    pub call: RemoteCall<'a>,
    wanted: Wanted,
    earlier: Option<EarlierRelease>,
}

impl<'a> ModuleMove<'a> {
    pub fn new(context: &'a FailureContext<'a>, call: RemoteCall<'a>) -> Self {
        Self {
            context,
            call,
            wanted: call.wanted(),
            earlier: context.earlier_module_release(&call),
        }
    }

    /// Whether `heal` can list other releases of it.
    pub fn has_releases(&self) -> bool {
        let is_listable = matches!(self.call.source.getter, Getter::Registry | Getter::Git);
        is_listable && self.wanted != Wanted::Unknown
    }

    pub fn is_known_to_have_moved(&self) -> bool {
        self.earlier.is_some()
    }

    /// Whether somebody has just edited the call to ask for this release.
    pub fn was_moved_on_purpose(&self) -> bool {
        let earlier = self.earlier.as_ref();
        earlier.is_some_and(EarlierRelease::is_latest_change)
    }

    /// Whether the same call may have got an older release before.
    pub fn may_have_drifted(&self) -> bool {
        match (&self.wanted, self.call.version()) {
            (Wanted::Range(range), Some(in_use)) => range.overlaps(&Constraint::below(&in_use)),
            (wanted, _) => wanted.can_move(),
        }
    }

    /// Whether that older release may have been one of another major.
    pub fn may_have_changed_major(&self) -> bool {
        match (&self.wanted, self.call.version()) {
            (Wanted::Range(range), Some(in_use)) => {
                range.overlaps(&Constraint::below(&series_start(&in_use)))
            }
            (wanted, _) => wanted.can_move(),
        }
    }

    /// As in `module.vpc (acme/vpc/aws 6.0.1)`.
    pub fn subject(&self) -> String {
        let release = match (&self.wanted, self.call.version()) {
            (Wanted::Tag(name) | Wanted::Branch(Some(name)), _) => format!(" at {name}"),
            (_, Some(version)) => format!(" {version}"),
            (_, None) => String::new(),
        };
        let package = self.call.source.name();
        format!("{} ({package}{release})", self.call.name())
    }

    /// That it moved and from where, or else why it can.
    pub fn history(&self) -> Option<String> {
        let name = self.call.name();
        let location = self.call.location();
        if let Some(EarlierRelease { version, trace, .. }) = &self.earlier {
            let target = self.call.version().map(|now| format!(" to {now}"));
            let moved = format!("{name} moved from {version}{}", target.unwrap_or_default());
            return Some(match trace {
                Trace::StillInstalled => format!("{moved} in this init"),
                Trace::Committed => format!("{moved} since the last commit"),
                Trace::ReplacedBy { commit, .. } => format!("{moved} in commit {commit}"),
            });
        }
        if !self.may_have_drifted() {
            return None;
        }
        let asks = match &self.wanted {
            Wanted::Range(range) if range.is_open() => "has no version".into(),
            Wanted::Range(range) => format!("asks for \"{range}\""),
            _ => "follows a branch".into(),
        };
        Some(format!(
            "the call at {location} {asks}, so each fresh init moves the module to its newest code"
        ))
    }

    /// A diagnosis at the call, whose first way out takes the module back.
    pub fn diagnosis(&self, kind: &Kind, cause: String) -> Diagnosis {
        let diagnosis = Diagnosis::new(kind, cause)
            .about_module(self.call.source)
            .at(self.call.location())
            .with_notes(self.history());
        if !self.has_releases() {
            return diagnosis;
        }
        diagnosis
            .with_steps(self.steps_back())
            .cured_by([self.trial()])
    }

    pub fn trial(&self) -> Action {
        Action::ModuleTrial(self.call.key())
    }

    /// Empty unless the earlier release is known. Then `heal` is the way back.
    fn steps_back(&self) -> Vec<Step> {
        let Some(earlier) = &self.earlier else {
            return Vec::new();
        };
        let terms = self
            .context
            .policy
            .module(self.call.source, self.context.project.tool);
        if !Constraint::exactly(&earlier.version).is_within(&terms.allowed()) {
            return Vec::new();
        }
        let mut steps = vec![self.pin_step(&earlier.version)];
        // Terraform 1.15 still has the earlier release in its record, and would keep the newer files.
        if self.call.source.getter == Getter::Registry && earlier.trace == Trace::StillInstalled {
            steps.push(self.refetch_step());
        }
        steps.push(self.context.commands.init());
        steps
    }

    pub fn pin_step(&self, version: &Version) -> Step {
        let location = self.call.location();
        Step::by_hand(match &self.wanted {
            Wanted::Range(range) if range.is_open() => {
                format!("at {location}, add version = \"{version}\"")
            }
            Wanted::Range(_) => format!("at {location}, write version = \"{version}\""),
            _ => format!("at {location}, set ref to the tag of {version}"),
        })
    }

    /// Has Terraform fetch this module again, and leaves the others as they are.
    pub fn refetch_step(&self) -> Step {
        let key = self.call.key();
        let mut calls = self.call.tree.remote_calls();
        let another_can_move = calls.any(|other| other.key() != key && other.wanted().can_move());
        match self.call.download() {
            Some(download) if another_can_move => {
                Step::by_hand(format!("delete {}", text::path(&download.package_dir)))
            }
            _ => self.context.commands.terraform(&["get", "-update"]),
        }
    }

    /// The way out where the code is ahead of the download. It fits a branch, or a file that was
    /// just edited, as long as this run did not fetch the module.
    pub fn steps_to_catch_up(&self) -> Option<Vec<Step>> {
        if self.call.download()?.is_fresh() || !self.wanted.can_move() {
            return None;
        }
        let follows_a_branch = matches!(self.wanted, Wanted::Branch(_));
        if !follows_a_branch && self.call.is_committed() != Some(false) {
            return None;
        }
        let why = "if the code is written for a newer release than was downloaded";
        let refetch = self.refetch_step().with_note(why);
        Some(vec![refetch, self.context.commands.init()])
    }
}
