//! Finds the folder of a package that has taken the place of one that is gone.

use std::collections::BTreeSet;

use super::footprint::{ALIKE, share_in_common};
use crate::config::Module;
use crate::edit::Edit;
use crate::hcl::{Location, Span};

/// The one that declares most nearly the same types of resources. Among equals, the variables tell.
pub fn successor_folder<'a>(
    old: &Module,
    candidates: impl IntoIterator<Item = (&'a str, &'a Module)>,
) -> Option<&'a str> {
    let labels = |module: &Module, kind| -> BTreeSet<String> {
        module.blocks(kind).map(|it| it.label(0).into()).collect()
    };
    let likeness = |new, kind| share_in_common(&labels(old, kind), &labels(new, kind));
    let mut ranked = Vec::new();
    for (folder, new) in candidates {
        let resources = likeness(new, "resource");
        if resources >= ALIKE {
            ranked.push(((resources, likeness(new, "variable")), folder));
        }
    }
    ranked.sort();
    let (best, folder) = ranked.pop()?;
    let is_torn = ranked.last().is_some_and(|(second, _)| *second == best);
    (!is_torn).then_some(folder)
}

/// `None` unless the old folder is written out in the source.
pub fn set_folder(source: &Location, old: &str, new: &str) -> Option<Edit> {
    let written = format!("//{old}");
    let start = source.span.start() + source.file.word(source.span).rfind(&written)?;
    let span = Span::new(start, start + written.len());
    Some(Edit::replace(
        source.file.location(span),
        format!("//{new}"),
    ))
}
