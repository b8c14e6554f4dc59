//! Words the proof of a move, its notes, and why a folder stays.

use crate::config::Tool;
use crate::engine::Dependency;
use crate::engine::{Destination, Inputs, Move, NotCompared, Note, Proof, Stay};
use crate::plan::Change;
use crate::report::{migration, module_major};
use crate::text;
use crate::version::Version;

pub(super) fn wording(destination: &Destination) -> migration::Destination<'_> {
    migration::Destination {
        address: &destination.address,
        version: &destination.version,
    }
}

/// What `--to` takes for a release's major. Below 1.0, that is its minor.
pub(super) fn major_of(version: &Version) -> String {
    match version.major {
        0 => format!("0.{}", version.minor),
        major => major.to_string(),
    }
}

/// The words of the command that makes a move, with `to` after its `--to`.
pub(super) fn command(moved: &Move, to: &str) -> Vec<String> {
    let name = moved.dependency.name();
    let subject = match moved.dependency {
        Dependency::Module(_) => vec!["--module", &name],
        _ => vec![name.as_str()],
    };
    let words = [&["tfguard", "upgrade"], &subject[..], &["--to", to]].concat();
    words.into_iter().map(String::from).collect()
}

pub fn note(note: &Note) -> String {
    match note {
        Note::Rewrite(destination, note) => wording(destination).note(note),
        Note::UnwrittenDefault {
            destination,
            key,
            value,
        } => wording(destination).unwritten_default(key, value),
        Note::Recipe(destination, key, mismatch) => wording(destination).mismatch(key, mismatch),
        Note::UnknownDefaults(destination, majors) => wording(destination).unknown_defaults(majors),
        Note::OtherToolsFilesNotRewritten(tool) => {
            format!("a file that only {} reads is not rewritten", tool.command())
        }
        Note::NotInstalled(target) => format!(
            "{} {} is not installed, so nothing ran on it; install it and run this again, or read the first plan",
            target.tool.product(),
            target.release
        ),
        Note::NeedsReconfigure(tool) => {
            format!(
                "where the backend is set up already, run `{} init -reconfigure`; the state stays where it is",
                tool.command()
            )
        }
        Note::PipelineBehind(version) => {
            format!("this still names {version}, and tfguard does not edit pipelines")
        }
        Note::ModuleRewrites(rewrites) => module_major::rewrites(rewrites),
        Note::ModuleCall(misfit) => match module_major::misfit(misfit) {
            (reason, Some(step)) => format!("{reason}; {step}"),
            (reason, None) => reason,
        },
        Note::Unaccounted(resources) => module_major::unaccounted(resources),
        Note::HarmWhereApplied(changes) => module_major::harm_where_applied(changes),
        Note::NoLockFile => {
            "it has no lock file, so init takes the newest release that the pin allows".into()
        }
        Note::NewProvider(address) => {
            format!("the new release needs {address}, which is added to the lock file")
        }
        Note::NarrowedPin {
            written,
            in_its_style,
            release,
        } => {
            format!(
                "wrote \"{written}\", as \"{in_its_style}\" would select a later release than {release}"
            )
        }
        Note::NotFollowed(call, wanted) => {
            let (what, step) = super::obstacles::unknown_release(wanted);
            format!("{} {what}, and stays; {step}", call.name())
        }
    }
}

pub(super) fn stay(stay: &Stay, tool: Tool) -> String {
    match stay {
        Stay::NothingLocked => "nothing is locked, so init takes the newest that fits".into(),
        Stay::AheadOfRange(release, range) => format!("{release} is ahead of \"{range}\""),
        Stay::AheadOfRelease(release, other) => format!("{release} is ahead of {other}"),
        Stay::NoneFollows(release) => format!("no release follows {release}"),
        Stay::PolicyAllowsNoNewer(release, range) => {
            format!("the policy allows nothing newer than {release} that fits \"{range}\"")
        }
        Stay::AllowsAlready(release) => format!("it allows {release}, and is valid for it"),
        Stay::Newest {
            release,
            range,
            beyond,
            downloaded,
        } => {
            let mut why = format!("{release} is the newest that fits \"{range}\"");
            if let Some(beyond) = beyond {
                why += &format!("; `--to {}` takes {beyond}", major_of(&beyond.version));
            }
            if let Some(downloaded) = downloaded {
                why += &format!(
                    "; `{} get -update` replaces the downloaded {downloaded}",
                    tool.command()
                );
            }
            why
        }
    }
}

pub(super) fn proof_level(proof: &Proof) -> &'static str {
    match proof {
        Proof::Validated => "validated",
        Proof::NothingLost(_) => "nothing-lost",
        Proof::EqualPlans { .. } => "equal-plans",
        Proof::SamePlan => "same-plan",
    }
}

pub(super) fn proof(proof: &Proof, changes: &[Change]) -> String {
    const KEPT: &str = "validate passes, and nothing of the old code is lost";
    match proof {
        Proof::Validated => "validate passes".into(),
        Proof::NothingLost(why) => {
            format!("{KEPT}; no plans were compared, as {}", not_compared(why))
        }
        Proof::EqualPlans {
            resource_count,
            inputs,
        } => {
            let resources = text::count(*resource_count, "resource");
            let more = match inputs {
                Inputs::Own => "",
                Inputs::MadeUp => ", and made-up ones where they have none",
            };
            format!(
                "{KEPT}; with mock providers, which see no state, both releases plan the same for {resources}, given the variables' own values{more}"
            )
        }
        Proof::SamePlan if changes.is_empty() => "the same plan on the real state".into(),
        Proof::SamePlan => "the same plan on the real state, but for what is listed".into(),
    }
}

fn not_compared(why: &NotCompared) -> String {
    match why {
        NotCompared::NoOldRelease => "the old release cannot be installed for this code".into(),
        NotCompared::SeveralMoves => "mocks cannot tell several moves apart".into(),
        NotCompared::NoPlan(why) => why.clone(),
        NotCompared::NoNewPlan(why) => {
            format!("{why} of the new code alone, perhaps on a made-up value")
        }
        NotCompared::MocksDiffer(paths) => format!(
            "OpenTofu's mocks may be why they differ in {}; look at these in the first plan",
            text::list(paths)
        ),
        NotCompared::NothingPlanned => {
            "the variables' values leave the provider nothing to plan".into()
        }
    }
}
