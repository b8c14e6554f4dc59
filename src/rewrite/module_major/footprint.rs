//! Tells how alike two inputs are, by the places that they feed.

use std::collections::BTreeSet;

use super::feeds::Role;
use super::interface::Interface;

/// The share in common, in percent, from which two things are one even where the plan cannot show it.
pub const ALIKE: usize = 50;

/// The places that an input feeds, in terms that both releases share.
pub struct Footprint<'a>(BTreeSet<(&'a str, &'a [String], Role)>);

impl<'a> Footprint<'a> {
    pub fn new(release: &'a Interface, other: &Interface, path: &'a [String]) -> Self {
        let sinks = release.sinks_of(path);
        let places = sinks.map(|it| (release.shared_name(other, &it.block), &it.path[..], it.role));
        let mut places: BTreeSet<_> = places.collect();
        // Outputs and conditions come and go between releases, so they count only where nothing else does.
        if places
            .iter()
            .any(|(block, ..)| !block.starts_with("output"))
        {
            places.retain(|(block, ..)| !block.starts_with("output"));
        }
        if places.iter().any(|(.., role)| *role != Role::Condition) {
            places.retain(|(.., role)| *role != Role::Condition);
        }
        Self(places)
    }

    /// Whether both reach one argument of one type of resource, in any role.
    pub fn touches(&self, other: &Self) -> bool {
        let type_of = |block: &'a str| block.rsplit('.').nth(1).unwrap_or(block);
        let loosely = |it: &Self| -> BTreeSet<_> {
            let places = it.0.iter();
            places
                .map(|&(block, path, _)| (type_of(block), path.first()))
                .collect()
        };
        !loosely(self).is_disjoint(&loosely(other))
    }

    /// The share of places that both feed, in percent.
    pub fn likeness(&self, other: &Self) -> usize {
        share_in_common(&self.0, &other.0)
    }
}

/// In percent of all that either has.
pub fn share_in_common<T: Ord>(first: &BTreeSet<T>, second: &BTreeSet<T>) -> usize {
    let shared = first.intersection(second).count();
    100 * shared / (first.len() + second.len() - shared).max(1)
}
