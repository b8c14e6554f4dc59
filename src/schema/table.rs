//! A provider's measured schemas: for each name that ever changed, its shape in each release.

use crate::version::{Version, parse_version};

/// How the code writes a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyntaxForm {
    /// A block, or the type of a resource.
    Block,
    Argument,
    /// An argument that may be null, which a read-only argument tolerates.
    Null,
    /// An expression reads the attribute.
    Read,
    /// JSON writes blocks and arguments alike.
    Either,
}

pub struct Table {
    pub releases: Vec<Version>,
    rows: &'static str,
}

/// The part of sorted lines from the first that is not below `key`.
fn lines_from(lines: &'static str, key: &str) -> &'static str {
    let (mut low, mut high) = (0, lines.len());
    while low < high {
        let start = memchr::memrchr(b'\n', &lines.as_bytes()[..low.midpoint(high)])
            .map_or(0, |newline| newline + 1);
        match &lines[start..] < key {
            true => {
                low = memchr::memchr(b'\n', &lines.as_bytes()[start..])
                    .map_or(lines.len(), |end| start + end + 1)
            }
            false => high = start,
        }
    }
    &lines[low..]
}

fn value_in(lines: &'static str, key: &str) -> Option<&'static str> {
    lines_from(lines, key)
        .strip_prefix(key)?
        .strip_prefix('\t')?
        .lines()
        .next()
}

/// The rows of one type, so that its arguments are looked up among a few lines.
#[derive(Clone, Copy)]
pub struct Section {
    releases: &'static [Version],
    rows: &'static str,
}

impl Section {
    pub fn is_empty(self) -> bool {
        self.rows.is_empty()
    }

    pub fn row(self, key: &str) -> Option<Row> {
        Some(Row {
            releases: self.releases,
            shapes: value_in(self.rows, key)?.as_bytes(),
        })
    }
}

impl Table {
    pub(super) fn parse(text: &'static str) -> Option<Self> {
        let (header, rows) = text.split_once('\n')?;
        Some(Self {
            releases: header
                .strip_prefix("releases\t")?
                .split(' ')
                .map(parse_version)
                .collect::<Option<_>>()?,
            rows,
        })
    }

    pub fn section(&'static self, key: &str) -> Section {
        let rest = lines_from(self.rows, key);
        // `/` is the character after `.`, so this ends behind the type's last argument.
        Section {
            releases: &self.releases,
            rows: &rest[..rest.len() - lines_from(rest, &format!("{key}/")).len()],
        }
    }

    pub fn newest(&self) -> &Version {
        self.releases.last().expect("a table has releases")
    }

    /// The measured majors, from the newest down.
    pub fn majors(&self) -> Vec<u64> {
        let mut majors: Vec<u64> = self
            .releases
            .iter()
            .rev()
            .map(|release| release.major)
            .collect();
        majors.dedup();
        majors
    }

    pub fn covers(&self, major: u64) -> bool {
        self.releases.iter().any(|release| release.major == major)
    }

    /// A resource's schema version in the newest release of a major, if it ever changed.
    pub fn schema_version(&self, resource_type: &str, major: u64) -> Option<u64> {
        let column = self
            .releases
            .iter()
            .rposition(|release| release.major == major)?;
        value_in(self.rows, &format!("state.{resource_type}"))?
            .split(' ')
            .nth(column)?
            .parse()
            .ok()
    }
}

#[derive(Clone, Copy)]
pub struct Row {
    releases: &'static [Version],
    shapes: &'static [u8],
}

impl Row {
    /// `None` where the name's parent is not a block in that release.
    fn accepts(self, column: usize, form: SyntaxForm) -> Option<bool> {
        Some(match (*self.shapes.get(column)?, form) {
            (b'?', _) => return None,
            (b'-', _) => false,
            (_, SyntaxForm::Read) => true,
            (b'r', form) => form == SyntaxForm::Null,
            (b'b', form) => matches!(form, SyntaxForm::Block | SyntaxForm::Either),
            (b'a', form) => form != SyntaxForm::Block,
            _ => true,
        })
    }

    pub fn is_ever_rejected(self, form: SyntaxForm) -> bool {
        (0..self.shapes.len()).any(|column| self.accepts(column, form) == Some(false))
    }

    /// The measured releases that accept the form.
    pub fn accepted_by(
        self,
        form: SyntaxForm,
    ) -> impl DoubleEndedIterator<Item = &'static Version> {
        self.releases
            .iter()
            .enumerate()
            .filter(move |(column, _)| self.accepts(*column, form) == Some(true))
            .map(|(_, release)| release)
    }

    /// The shape in the measured release nearest to a version, within its major.
    pub fn shape_in(self, version: &Version) -> Option<u8> {
        let in_major = || {
            self.releases
                .iter()
                .zip(self.shapes)
                .filter(|(release, shape)| release.major == version.major && **shape != b'?')
        };
        in_major()
            .find(|(release, _)| *release >= version)
            .or_else(|| in_major().next_back())
            .map(|(_, shape)| *shape)
    }

    /// Whether a version that was not measured lies next to one that rejects the form.
    pub fn may_reject(self, form: SyntaxForm, version: &Version) -> bool {
        let Err(above) = self.releases.binary_search(version) else {
            return false;
        };
        [above.wrapping_sub(1), above]
            .into_iter()
            .any(|column| self.accepts(column, form) == Some(false))
    }

    /// Whether a version is sure to reject the form. Between two measured releases, both must.
    pub fn rejects(self, form: SyntaxForm, version: &Version) -> bool {
        let above = self.releases.partition_point(|release| release < version);
        if self.releases.get(above) == Some(version) {
            return self.accepts(above, form) == Some(false);
        }
        let in_major = |column: usize| {
            self.releases
                .get(column)
                .is_some_and(|release| release.major == version.major)
        };
        let below = above.wrapping_sub(1);
        let is_absent = |column: usize| self.shapes.get(column) == Some(&b'-');
        let witnesses = match (in_major(below), in_major(above)) {
            (false, false) => return false,
            (true, true) => [below, above],
            // A name that is yet to come may have come late in this major.
            (true, false)
                if self.shapes[..above]
                    .iter()
                    .all(|shape| matches!(shape, b'-' | b'?' | b'r')) =>
            {
                [below, above]
            }
            (true, false) => [below, below],
            // A name that is gone may have left early in this major.
            (false, true) if above == 0 => return false,
            (false, true) if is_absent(above) => [below, above],
            (false, true) => [above, above],
        };
        let verdicts = witnesses.map(|column| self.accepts(column, form));
        verdicts.contains(&Some(false)) && !verdicts.contains(&Some(true))
    }
}

#[cfg(test)]
mod tests {
    use super::{SyntaxForm, Table};
    use crate::version::parse_version;

    fn rejects(key: &str, form: SyntaxForm, version: &str) -> bool {
        let text = "releases\t3.0.0 3.9.0 4.0.0 4.6.0 5.2.0\n\
            resource.a.added\t----a\nresource.a.back\taaraa\nresource.a.left\taaa--\nresource.a.set\tbbaaa\nresource.a_b\tbb---\n";
        let table: &'static Table = Box::leak(Box::new(Table::parse(text).unwrap()));
        table
            .section("resource.a")
            .row(key)
            .unwrap()
            .rejects(form, &parse_version(version).unwrap())
    }

    #[test]
    fn a_name_that_left_or_came_back_within_a_major_is_checked_only_where_measured() {
        assert!(rejects("resource.a.back", SyntaxForm::Argument, "4.0.0"));
        assert!(!rejects("resource.a.back", SyntaxForm::Argument, "4.3.0"));
        assert!(!rejects("resource.a.back", SyntaxForm::Null, "4.0.0"));
        assert!(!rejects("resource.a.left", SyntaxForm::Argument, "4.3.0"));
        assert!(rejects("resource.a.left", SyntaxForm::Argument, "4.9.0"));
    }

    #[test]
    fn a_later_addition_may_have_come_in_an_unmeasured_release() {
        assert!(rejects("resource.a.added", SyntaxForm::Argument, "4.6.0"));
        assert!(!rejects("resource.a.added", SyntaxForm::Argument, "4.7.0"));
    }

    #[test]
    fn nothing_is_said_of_unmeasured_majors() {
        assert!(rejects("resource.a.set", SyntaxForm::Block, "5.9.0"));
        assert!(!rejects("resource.a.set", SyntaxForm::Block, "6.0.0"));
        assert!(!rejects("resource.a.set", SyntaxForm::Argument, "2.0.0"));
    }
}
