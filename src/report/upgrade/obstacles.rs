//! Words what stands between a folder and a release, and the step that clears it.

use super::at;
use super::notes::{command, major_of, wording};
use crate::config::{Wanted, is_configuration};
use crate::diagnostic::Diagnostic;
use crate::engine::core_version::{CoreObstacle, CoreTarget};
use crate::engine::{
    Breach, Cause, Companion, InUse, MockObstacle, Obstacle, Place, Rule, Standing, StateObstacle,
};
use crate::report::module_lock::LockWording;
use crate::report::{module_major, plans};
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Plan,
    OwnCode,
    DownloadedCode,
    Constraints,
    Other,
    Consent,
}

/// An obstacle in words.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Said {
    pub group: Group,
    pub place: Option<Place>,
    pub reason: String,
    pub step: Option<String>,
    /// Terraform's own words.
    pub detail: Option<String>,
}

impl Group {
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Plan => "the plan",
            Self::OwnCode => "your code",
            Self::DownloadedCode => "downloaded modules",
            Self::Constraints => "constraints and policy",
            Self::Other => "other",
            Self::Consent => "needs --yes",
        }
    }

    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Plan => "plan",
            Self::OwnCode | Self::Consent => "code",
            Self::DownloadedCode => "downloaded-module",
            Self::Constraints => "constraint",
            Self::Other => "other",
        }
    }

    fn of_code_at(place: &Option<Place>) -> Self {
        match place {
            Some(Place {
                module: Some(_), ..
            }) => Self::DownloadedCode,
            Some(_) => Self::OwnCode,
            None => Self::Other,
        }
    }
}

impl Said {
    fn new(group: Group, reason: impl Into<String>) -> Self {
        Self {
            group,
            place: None,
            reason: reason.into(),
            step: None,
            detail: None,
        }
    }

    fn with_step(mut self, step: impl Into<String>) -> Self {
        self.step = Some(step.into());
        self
    }

    /// Sorted. An error of Terraform's on a line that is already an obstacle becomes that one's detail.
    pub fn all(obstacles: &[Obstacle]) -> Vec<Self> {
        let is_an_error = |obstacle: &&Obstacle| matches!(obstacle.cause, Cause::Invalid(_));
        let (errors, others): (Vec<_>, Vec<_>) = obstacles.iter().partition(is_an_error);
        let mut all: Vec<Self> = others.into_iter().map(Self::of).collect();
        let known_count = all.len();
        for error in errors.into_iter().map(Self::of) {
            let mut known = all[..known_count].iter_mut();
            match known.find(|it| it.place.is_some() && it.place == error.place) {
                Some(same_line) => {
                    same_line.detail = error.detail.or(Some(error.reason));
                    same_line.step = error.step.or(same_line.step.take());
                }
                None => all.push(error),
            }
        }
        all.sort();
        all.dedup();
        all
    }

    fn of(obstacle: &Obstacle) -> Self {
        let mut said = cause(&obstacle.cause, Group::of_code_at(&obstacle.place));
        said.place.clone_from(&obstacle.place);
        said.step = obstacle.companion.as_ref().map(companion).or(said.step);
        said
    }

    pub fn line(&self) -> String {
        let mut line = at(&self.place, &self.reason);
        if let Some(step) = &self.step {
            line += &format!("; {step}");
        }
        line
    }
}

/// `code` is the group of an obstacle that is in the code.
fn cause(cause: &Cause, code: Group) -> Said {
    let other = |reason: String| Said::new(Group::Other, reason);
    match cause {
        Cause::Policy {
            name,
            breach,
            is_brought,
        } => Said::new(Group::Constraints, policy(name, breach, *is_brought)),
        Cause::Needs {
            provider,
            range,
            asked_by,
            in_use,
        } => {
            let reason = match in_use {
                None => format!("{asked_by} asks for \"{range}\""),
                Some(InUse::Locked(version)) => format!(
                    "{asked_by} needs {provider} \"{range}\", and the lock file holds {version}"
                ),
                Some(InUse::Asked(own)) => format!(
                    "{asked_by} needs {provider} \"{range}\", and this folder asks for \"{own}\""
                ),
            };
            Said::new(Group::Constraints, reason)
        }
        Cause::NoRelease(range) => other(format!(
            "the source offers no release that fits \"{range}\""
        )),
        Cause::Unavailable(dependency, release, why) => other(format!(
            "cannot install {} {release}: {why}",
            dependency.name()
        )),
        Cause::UnknownRelease(call, wanted) => {
            let (what, step) = unknown_release(wanted);
            Said::new(code, format!("{} {what}", call.name())).with_step(step)
        }
        Cause::Computed(call, release) => Said::new(
            code,
            format!("{} takes its release from an expression", call.name()),
        )
        .with_step(format!("write {release} there")),
        Cause::Invalid(error) => invalid(error, code),
        Cause::Rewrite(destination, problem) => {
            let (reason, step) = wording(destination).problem(problem);
            Said {
                step: (code == Group::OwnCode).then_some(step),
                ..Said::new(code, reason)
            }
        }
        Cause::Terraform(target, obstacle) => terraform(target, obstacle, code),
        Cause::ModuleCall(misfit) => {
            let (reason, step) = module_major::misfit(misfit);
            Said {
                step,
                ..Said::new(code, reason)
            }
        }
        Cause::Mocks(obstacle) => {
            Said::new(Group::OwnCode, mocks(obstacle)).with_step("move this folder by hand")
        }
        Cause::State(destination, StateObstacle::Stranded(resource)) => {
            let (reason, step) = wording(destination).stranded(resource);
            other(reason).with_step(step)
        }
        Cause::State(to, StateObstacle::TooNew(resource)) => other(format!(
            "{} {} cannot read the state of {resource}, which a newer release wrote",
            to.address.name, to.version
        )),
        Cause::State(to, StateObstacle::Unread) => other(format!(
            "the state could not be read, and {} {} cannot use it if a newer major wrote it",
            to.address.name, to.version
        )),
        Cause::PlanChanges(change) => {
            Said::new(Group::Plan, format!("the move {}", plans::change(change))).with_step(
                format!("to allow it, add {}", plans::accept_flags([change])),
            )
        }
        Cause::PlanFails(failure, through) => Said {
            step: through.as_ref().map(|moved| {
                let command = text::shell_command(command(moved, &moved.to.to_string()));
                format!("run `{command}` and apply first, so that the state is written anew")
            }),
            ..Said::new(Group::Plan, plans::failure(failure))
        },
        Cause::NotPlanned(reason) => Said::new(
            Group::Plan,
            format!("no real plan: {}", plans::not_planned(reason)),
        ),
        Cause::ModuleLock(dir, problem) => {
            let (headline, lines) = LockWording {
                dir,
                init: "tfguard init".into(),
            }
            .explain(problem);
            let lines: Vec<&str> = lines.iter().map(|line| line.trim()).collect();
            // A note in brackets belongs to the command before it.
            let detail = lines.join("; ").replace("; (", " (");
            Said {
                detail: Some(detail),
                ..other(headline)
            }
        }
        Cause::Refused(refusal) => other(refusal.to_string()),
        Cause::Generated(origin) => {
            let reason =
                format!("the code generated at {origin} must change in a line that is computed");
            Said::new(Group::OwnCode, reason).with_step("change it by hand")
        }
        Cause::Shared {
            file,
            other,
            standing,
        } => shared(file, other, *standing),
        Cause::NoConsent(files) => {
            let files = text::list(files.iter().map(|file| text::path(file)));
            Said::new(
                Group::Consent,
                format!("the move needs your consent, to change {files}"),
            )
            .with_step("run again with --yes, or on a terminal to read the edits first")
        }
        Cause::UnknownUnit(gap) => {
            let reason = gap
                .as_ref()
                .map(|gap| format!("only Terragrunt can tell {gap}"));
            other(
                reason
                    .unwrap_or("its code is not in this repository, and cannot be fetched".into()),
            )
            .with_step("run `terragrunt init -upgrade` in it, once its source allows the release")
        }
        Cause::ForeignLock(tool) => other(format!("{} wrote the lock file", tool.command())),
        Cause::BrokenAlready => other("it fails init or validate before any move".into())
            .with_step("run `tfguard heal` in it"),
        Cause::Failed(message) => other(message.clone()),
    }
}

fn invalid(error: &Diagnostic, code: Group) -> Said {
    let text = text::without_secrets(&error.text);
    if code == Group::Other {
        return Said::new(code, text);
    }
    let detail = text.strip_prefix(&error.summary).unwrap_or(&text);
    let detail = detail.trim_start_matches([':', ' ']);
    Said {
        detail: (!detail.is_empty()).then(|| detail.into()),
        ..Said::new(code, &error.summary)
    }
}

fn policy(name: &str, breach: &Breach, is_brought: bool) -> String {
    let because = |rule: &Rule| match &rule.reason {
        Some(why) => format!(" ({}): {why}", rule.origin),
        None => format!(" ({})", rule.origin),
    };
    let says = match breach {
        Breach::Denied(_) if is_brought => {
            return format!("the new release needs {name}, which the policy denies");
        }
        Breach::Denied(rule) => format!(
            "denies {name}{}",
            rule.as_ref().map(because).unwrap_or_default()
        ),
        Breach::Allows(range, rule) => format!("allows only \"{range}\"{}", because(rule)),
        Breach::Pins(range, rule) => format!("pins \"{range}\"{}", because(rule)),
    };
    if is_brought {
        return format!("the new release needs another release of {name}, and the policy {says}");
    }
    format!("the policy {says}")
}

/// What the call does, and the step that gives it a release.
pub(super) fn unknown_release(wanted: &Wanted) -> (&'static str, &'static str) {
    match wanted {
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
            ("names no release that tfguard can read", "move it by hand")
        }
    }
}

fn terraform(target: &CoreTarget, obstacle: &CoreObstacle, code: Group) -> Said {
    let release = format!("{} {}", target.tool.product(), target.release);
    match obstacle {
        CoreObstacle::ShutOut(constraint) => {
            let step = match code {
                Group::DownloadedCode => "move to a release of that module which allows it",
                _ => "change it by hand",
            };
            Said::new(
                Group::Constraints,
                format!("required_version \"{constraint}\" shuts {release} out"),
            )
            .with_step(step)
        }
        CoreObstacle::Lacks(feature) => Said {
            step: (!feature.instead.is_empty()).then(|| feature.instead.into()),
            ..Said::new(code, format!("{release} has no {feature}"))
        },
    }
}

fn mocks(obstacle: &MockObstacle) -> String {
    match obstacle {
        MockObstacle::OtherValues(paths) => format!(
            "the rewritten code plans other values for {}",
            text::list(paths)
        ),
        MockObstacle::OnlyOldPlans(why) => {
            format!("the old code can be planned, but for the rewritten code {why}")
        }
    }
}

fn shared(file: &std::path::Path, other: &std::path::Path, standing: Standing) -> Said {
    let (state, step) = match standing {
        Standing::Blocked => ("is blocked", "clear its obstacles first"),
        Standing::AlreadyThere => ("is already there", "change it by hand, to suit both"),
        Standing::NeedsAnotherChange => (
            "needs another change there",
            "bring both to the same major first",
        ),
        Standing::NotNamed => ("is not among the paths", "name it too"),
    };
    let other = text::folder(other);
    let reason = if file.file_name().is_some_and(is_configuration) {
        let shared = text::folder(file.parent().unwrap_or(file));
        format!("code in {shared} must change, and {other}, which also runs it, {state}")
    } else {
        format!(
            "{} must change, and {other}, which also reads it, {state}",
            text::path(file)
        )
    };
    Said::new(Group::Other, reason).with_step(step)
}

fn companion(companion: &Companion) -> String {
    match companion {
        Companion::NoneFits(call, to) => {
            let major = format!("{} {}", to.address.name, to.version.major);
            format!(
                "no newer release of {} was found that fits {major}; ask its authors for one, or call a copy that you can change",
                call.name()
            )
        }
        Companion::OutOfReach(moved) => {
            let command = text::shell_command(command(moved, &major_of(&moved.to.version)));
            format!(
                "{} {} would do, in another major: run `{command}`",
                moved.dependency.name(),
                moved.to
            )
        }
    }
}
