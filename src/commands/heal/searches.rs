//! What the user hears before a search, and after one that finds nothing.

use anyhow::Result;

use super::releases::Case;
use crate::analysis::diagnose::Suspicion;
use crate::engine::cure::{Search, Suspect};
use crate::report::heal as wording;
use crate::repository::Project;
use crate::version::Version;
use crate::{terraform, text};

/// Terraform tells no size before a download, so the release in use stands for the others.
pub(super) fn announcement(project: &Project, suspect: &Suspect) -> String {
    let downloads = match suspect.provider() {
        Some(address) => {
            let bytes =
                terraform::size_of(&project.plugin_dir(address).join(suspect.in_use.to_string()));
            format!(", each some {} MB unpacked", bytes.div_ceil(1_000_000))
        }
        None => " of it, and the providers that they need".into(),
    };
    let name = suspect.dependency().name();
    format!(
        "heal can try other releases of {name} in a scratch copy: up to about 8 downloads{downloads}"
    )
}

/// For a failure that the trial of the release in use does not show.
pub(super) fn cannot_tell(search: &Search) -> String {
    let name = search.suspect.dependency().name();
    let release = &search.suspect.in_use;
    let why = match search.other_fault() {
        Some(fault) => format!(
            "a copy on {name} {release} fails elsewhere ({})",
            wording::fault(fault)
        ),
        None => format!("validate passes on {name} {release}"),
    };
    format!("heal knows no cure for this: {why}, so trials of other releases cannot tell")
}

/// Why a search came to nothing, and the next step if there is one.
pub(super) fn no_release(
    case: &Case,
    search: &Search,
    suspicion: &Suspicion,
    tried: &[Version],
) -> Result<Vec<String>> {
    let name = search.suspect.dependency().name();
    let has_tried_any = !tried.is_empty();
    let tried = text::list(tried);
    let mut lines = vec![if !has_tried_any {
        format!(
            "no other release of {name} is on offer that the called modules and the policy allow"
        )
    } else if search.has_met_a_state_fault() || search.suspect.follows_the_state {
        format!("no release of {name} both reads the state and runs the code; tried {tried}")
    } else if search.has_met_a_plans_fault() {
        format!(
            "no release of {name} gives a plan that passes and keeps what exists; tried {tried}"
        )
    } else if search.suspect.provider().is_some() {
        format!(
            "the version of {name} is not the cause: the code fails on {tried} as well, so look for a mistake in it"
        )
    } else if case.diagnosis.is_quiet {
        format!(
            "no release of {name} fits: the code fails on {tried} as well, so look for a mistake in it"
        )
    } else {
        format!("no release of {name} cures this; tried {tried}")
    }];
    if *suspicion == Suspicion::OlderState
        && let Some(between) = case.broken.newest_of_the_major_before(&search.suspect)?
    {
        lines.push(format!(
            "go through {name} {between}: lock it with the code as it was, run `apply -refresh-only`, and then move on"
        ));
    }
    Ok(lines)
}
