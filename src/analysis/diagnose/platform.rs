//! The selected release has no build for this platform.

use super::{Diagnosis, FailureContext, Step, retire};
use crate::model::Diagnostic;
use crate::text::pattern;
use crate::version::parse_version;

pub fn platform_in(error: &Diagnostic) -> Option<&str> {
    error.capture(pattern!(
        r"does not have a package available for your current platform, (\w+)"
    ))
}

pub fn diagnose(context: &FailureContext, error: &Diagnostic) -> Option<Diagnosis> {
    let (platform, address) = (
        platform_in(error)?,
        context.providers_in(error).into_iter().next()?,
    );
    if retire::applies(context, &address) {
        return Some(retire::diagnose(
            context,
            &address,
            retire::InstallFailure::NoBuild(platform),
        ));
    }
    let provider = context.provider(&address)?;
    let version = parse_version(error.capture(pattern!(r" v([0-9]\S*) does not have"))?)?;
    let (wanted, tree) = (provider.requirement.constraint(), &context.project.tree);
    let diagnosis = |holder: String| {
        Diagnosis::new(
            "no-build",
            format!("{address} {version} has no build for {platform}, and {holder}"),
        )
        .about(&address)
    };
    if let Some(locked) = context
        .project
        .locked(&address)
        .filter(|_| wanted.highest().is_some_and(|highest| highest > version))
    {
        let step = context
            .reselect(&address)
            .with_note("a newer release may have a build");
        return Some(
            diagnosis("the lock file holds it".into())
                .at(&locked.location)
                .with_steps([step])
                .cured_by(context.reselection(&provider, None)),
        );
    }
    let cap = provider
        .requirement
        .constraints
        .iter()
        .filter(|site| site.constraint.is_bounded())
        .min_by_key(|site| site.constraint.highest())?;
    let step = Step::by_hand(format!(
        "at {}, allow a release that has a build",
        cap.location
    ));
    Some(
        diagnosis(tree.demand(cap))
            .at(&cap.location)
            .with_steps([step, context.reselect(&address)]),
    )
}
