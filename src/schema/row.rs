//! One name's shape in each known release, and what follows for the releases between them.

use std::sync::Arc;

use super::{Shape, Syntax, SyntaxForm};
use crate::version::Version;

#[derive(Clone)]
pub struct Row {
    releases: Arc<[Version]>,
    shapes: Vec<Shape>,
}

impl Row {
    pub(super) fn new(releases: Arc<[Version]>, shapes: Vec<Shape>) -> Option<Self> {
        if releases.len() != shapes.len() {
            return None;
        }
        Some(Self { releases, shapes })
    }

    fn columns(&self) -> impl DoubleEndedIterator<Item = (&Version, Shape)> {
        self.releases.iter().zip(self.shapes.iter().copied())
    }

    /// Whether the choice of a release has a bearing on code that is written in this form.
    pub fn matters_for(&self, form: SyntaxForm) -> bool {
        if !self.shapes.iter().any(|shape| shape.rejects(form)) {
            return false;
        }
        if self.shapes.iter().any(|shape| shape.accepts(form)) {
            return true;
        }
        if matches!(form, SyntaxForm::Omitted | SyntaxForm::Indexed) {
            return false;
        }
        // No release takes it as it is written, but they differ in how it must be.
        let mut known = self.shapes.iter().filter(|shape| **shape != Shape::Unknown);
        let first = known.next().and_then(|shape| shape.syntax());
        known.any(|shape| shape.syntax() != first)
    }

    /// The known releases that accept the form.
    pub fn accepted_by(&self, form: SyntaxForm) -> impl DoubleEndedIterator<Item = &Version> {
        self.columns()
            .filter(move |(_, shape)| shape.accepts(form))
            .map(|(release, _)| release)
    }

    pub fn release_after(&self, version: &Version) -> Option<&Version> {
        self.releases.iter().find(|release| *release > version)
    }

    /// The shape in the known release next to a version that rejects the form.
    pub fn rejecting_shape(&self, form: SyntaxForm, version: &Version) -> Option<Shape> {
        let rejecting = || self.columns().filter(|(_, shape)| shape.rejects(form));
        let later =
            rejecting().find(|(release, _)| *release >= version && release.major == version.major);
        let earlier = rejecting().rfind(|(release, _)| *release < version);
        let (_, shape) = later.or(earlier).or(rejecting().next())?;
        Some(shape)
    }

    /// Whether a version that is not in the table lies next to one that rejects the form.
    pub fn may_reject(&self, form: SyntaxForm, version: &Version) -> bool {
        let Err(above) = self.releases.binary_search(version) else {
            return false;
        };
        self.shape_before(above).rejects(form) || self.shape_at(above).rejects(form)
    }

    fn shape_at(&self, column: usize) -> Shape {
        self.shapes.get(column).copied().unwrap_or(Shape::Unknown)
    }

    fn shape_before(&self, column: usize) -> Shape {
        match column.checked_sub(1) {
            Some(before) => self.shape_at(before),
            None => Shape::Unknown,
        }
    }

    /// Whether a version rejects the form. Between two known releases of a major, both must.
    pub fn rejects(&self, form: SyntaxForm, version: &Version) -> bool {
        let column = match self.releases.binary_search(version) {
            Ok(column) => return self.shapes[column].rejects(form),
            Err(0) => return false,
            Err(column) => column,
        };
        let below = self.shape_before(column);
        let above = self.shape_at(column);
        let both_reject = (below.rejects(form) || above.rejects(form))
            && !below.accepts(form)
            && !above.accepts(form);

        let next = self.releases.get(column);
        let follows_own_major = self.releases[column - 1].major == version.major;
        let precedes_own_major = next.is_some_and(|next| next.major == version.major);
        if follows_own_major && precedes_own_major {
            return both_reject;
        }
        if follows_own_major {
            if self.may_come_late(form, column) {
                return both_reject;
            }
            return below.rejects(form);
        }
        if precedes_own_major {
            // It may have changed at any point of this major before the known release.
            if above == Shape::Absent || matches!(form, SyntaxForm::Omitted | SyntaxForm::Indexed) {
                return both_reject;
            }
            return above.rejects(form);
        }
        // In a major that the table lacks, what an earlier one took away stays away.
        let was_accepted = self.shapes[..column]
            .iter()
            .any(|shape| shape.accepts(form));
        was_accepted && below.rejects(form) && !above.accepts(form)
    }

    /// A name can become settable, or optional, in any minor release.
    fn may_come_late(&self, form: SyntaxForm, column: usize) -> bool {
        let mut earlier = self.shapes[..column].iter();
        if form == SyntaxForm::Omitted {
            return !earlier.any(|shape| shape.accepts(form));
        }
        earlier.all(|shape| matches!(shape.syntax(), None | Some(Syntax::ReadOnly)))
    }
}

#[cfg(test)]
mod tests {
    use super::SyntaxForm::{Argument, Block, Indexed, Null, Omitted};
    use super::{Row, Shape, SyntaxForm};
    use crate::version::parse_version;

    fn row(cells: &str) -> Row {
        let releases = ["3.0.0", "3.9.0", "4.0.0", "4.6.0", "5.2.0"];
        let releases = releases.map(|release| parse_version(release).unwrap());
        Row::new(
            releases.into(),
            cells.split(' ').map(Shape::parse).collect(),
        )
        .unwrap()
    }

    fn rejects(cells: &str, form: SyntaxForm, version: &str) -> bool {
        row(cells).rejects(form, &parse_version(version).unwrap())
    }

    #[test]
    fn a_name_that_left_or_came_back_within_a_major_is_checked_only_where_measured() {
        assert!(rejects("a a r a a", Argument, "4.0.0"));
        assert!(!rejects("a a r a a", Argument, "4.3.0"));
        assert!(!rejects("a a r a a", Null, "4.0.0"));
        assert!(!rejects("a a a - -", Argument, "4.3.0"));
        assert!(rejects("a a a - -", Argument, "4.9.0"));
    }

    #[test]
    fn a_later_addition_may_have_come_in_an_unmeasured_release() {
        assert!(rejects("- - - - a", Argument, "4.6.0"));
        assert!(!rejects("- - - - a", Argument, "4.7.0"));
        assert!(!rejects("A A A A a", Omitted, "4.7.0"));
    }

    #[test]
    fn what_was_taken_away_stays_away_in_a_newer_major() {
        assert!(rejects("bl bl al al al", Block, "5.9.0"));
        assert!(rejects("bl bl al al al", Block, "40.0.0"));
        assert!(!rejects("bl bl al al al", Argument, "2.0.0"));
        assert!(!rejects("r r r - -", Argument, "40.0.0"));
    }

    #[test]
    fn required_names_and_sets_are_breaks() {
        assert!(rejects("a a A A A", Omitted, "4.3.0"));
        assert!(!rejects("- - A A A", Omitted, "3.9.0"));
        assert!(rejects("Al Al As As As", Indexed, "4.3.0"));
        assert!(!row("Al Al As As As").matters_for(Omitted));
        assert!(!row("Al Al As As As").matters_for(Block));
    }
}
