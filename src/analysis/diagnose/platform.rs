//! The selected release has no build for this platform.

use super::{Diagnosis, Scene, Step, retire};
use crate::model::Diagnostic;
use crate::text::pattern;
use crate::version::parse_version;

pub fn platform_in(error: &Diagnostic) -> Option<&str> {
    error.capture(pattern!(
        r"does not have a package available for your current platform, (\w+)"
    ))
}

pub fn diagnose(scene: &Scene, error: &Diagnostic) -> Option<Diagnosis> {
    let (platform, address) = (
        platform_in(error)?,
        scene.providers_in(error).into_iter().next()?,
    );
    if retire::applies(scene, &address) {
        return Some(retire::diagnose(
            scene,
            &address,
            retire::Trouble::NoBuild(platform),
        ));
    }
    let subject = scene.subject(&address)?;
    let version = parse_version(error.capture(pattern!(r" v([0-9]\S*) does not have"))?)?;
    let (wanted, tree) = (subject.need.constraint(), &scene.project.tree);
    let diagnosis = |holder: String| {
        Diagnosis::new(
            "no-build",
            format!("{address} {version} has no build for {platform}, and {holder}"),
        )
        .about(&address)
    };
    if let Some(locked) = scene
        .project
        .locked(&address)
        .filter(|_| wanted.highest().is_some_and(|highest| highest > version))
    {
        let step = scene
            .reselect(&address)
            .noting("a newer release may have a build");
        return Some(
            diagnosis("the lock file holds it".into())
                .at(&locked.place)
                .then([step])
                .cured_by(scene.reselection(&subject, None)),
        );
    }
    let cap = subject
        .need
        .versions
        .iter()
        .filter(|(_, site)| site.constraint.is_bounded())
        .min_by_key(|(_, site)| site.constraint.highest())?;
    let step = Step::by_hand(format!(
        "at {}, admit a release that has a build",
        cap.1.place
    ));
    Some(
        diagnosis(tree.demand(cap))
            .at(&cap.1.place)
            .then([step, scene.reselect(&address)]),
    )
}
