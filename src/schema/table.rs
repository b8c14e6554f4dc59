//! What differs between a provider's releases, as sorted lines that are searched and not parsed.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::{Row, Shape};
use crate::memo::Memo;
use crate::version::{Version, parse_version};

/// Ends the key of a line that lists a block's names that only some releases require.
pub(super) const REQUIRED_LIST: char = '!';
/// Ends the key of a line that lists a type's names that are a list in only some releases.
pub(super) const INDEXED_LIST: char = '#';
/// Follows a release that was read from its upgrade guide.
pub(super) const READ_MARK: char = '*';

pub struct Table {
    /// In ascending order, and never empty.
    releases: Arc<[Version]>,
    /// The newest release whose schema came from a real build.
    newest_measured: Version,
    /// A built-in table stays in the executable, so that only the pages in use are loaded.
    text: Cow<'static, [u8]>,
    rows_start: usize,
    /// Where each type's rows lie. A repository uses the same few types over and over.
    sections: Memo<String, Range<usize>>,
}

/// The part of sorted lines from the first that is not below `key`.
fn lines_from<'a>(lines: &'a [u8], key: &str) -> &'a [u8] {
    let mut low = 0;
    let mut high = lines.len();
    while low < high {
        let before_middle = &lines[..low.midpoint(high)];
        let start = memchr::memrchr(b'\n', before_middle).map_or(0, |newline| newline + 1);
        if &lines[start..] < key.as_bytes() {
            let length = memchr::memchr(b'\n', &lines[start..]);
            low = length.map_or(lines.len(), |length| start + length + 1);
        } else {
            high = start;
        }
    }
    &lines[low..]
}

fn first_line(lines: &[u8]) -> Option<&str> {
    let end = memchr::memchr(b'\n', lines)?;
    str::from_utf8(&lines[..end]).ok()
}

fn value_in<'a>(lines: &'a [u8], key: &str) -> Option<&'a str> {
    let after_key = lines_from(lines, key).strip_prefix(key.as_bytes())?;
    first_line(after_key.strip_prefix(b"\t")?)
}

/// The rows of one type, so that its arguments are looked up among a few lines.
#[derive(Clone, Copy)]
pub struct Section<'a> {
    releases: &'a Arc<[Version]>,
    rows: &'a [u8],
}

impl<'a> Section<'a> {
    pub fn is_empty(self) -> bool {
        self.rows.is_empty()
    }

    pub fn row(self, key: &str) -> Option<Row> {
        let cells = value_in(self.rows, key)?.split(' ');
        Row::new(self.releases.clone(), cells.map(Shape::parse).collect())
    }

    /// The names on one of a block's lists: `REQUIRED_LIST` or `INDEXED_LIST`.
    pub(super) fn listed_names(
        self,
        key: &mut String,
        list: char,
    ) -> impl Iterator<Item = &'a str> + use<'a> {
        key.push(list);
        let names = value_in(self.rows, key).unwrap_or_default();
        key.pop();
        names.split_ascii_whitespace()
    }
}

impl Table {
    pub fn parse(text: Cow<'static, [u8]>) -> Option<Self> {
        let header = first_line(&text)?;
        let mut releases = Vec::new();
        let mut newest_measured = None;
        for word in header.strip_prefix("releases\t")?.split(' ') {
            let release = parse_version(word.trim_end_matches(READ_MARK))?;
            if !word.ends_with(READ_MARK) {
                newest_measured = Some(release.clone());
            }
            releases.push(release);
        }
        Some(Self {
            releases: releases.into(),
            newest_measured: newest_measured?,
            rows_start: header.len() + 1,
            sections: Memo::default(),
            text,
        })
    }

    fn rows(&self) -> &[u8] {
        &self.text[self.rows_start..]
    }

    pub fn section(&self, key: &str) -> Section<'_> {
        let rows = self.sections.get(key.into(), || self.find_section(key));
        Section {
            releases: &self.releases,
            rows: &self.text[rows],
        }
    }

    fn find_section(&self, key: &str) -> Range<usize> {
        let from_type = lines_from(self.rows(), key);
        // `/` is the character after `.`, so this starts behind the type's last argument.
        let after_type = lines_from(from_type, &format!("{key}/"));
        self.text.len() - from_type.len()..self.text.len() - after_type.len()
    }

    pub fn releases(&self) -> &[Version] {
        &self.releases
    }

    pub fn newest(&self) -> &Version {
        self.releases.last().expect("a table has releases")
    }

    pub fn newest_measured(&self) -> &Version {
        &self.newest_measured
    }

    /// The known majors, from the newest down.
    pub fn majors(&self) -> Vec<u64> {
        let newest_first = self.releases.iter().rev();
        let mut majors: Vec<u64> = newest_first.map(|release| release.major).collect();
        majors.dedup();
        majors
    }

    /// Whether a real build of this major was measured. What is said of others is inferred.
    pub fn covers(&self, major: u64) -> bool {
        major <= self.newest_measured.major
            && self.releases.iter().any(|release| release.major == major)
    }

    /// A resource's schema version in the newest release of a major, if it ever changed.
    pub fn schema_version(&self, resource_type: &str, major: u64) -> Option<u64> {
        let column = self
            .releases
            .iter()
            .rposition(|release| release.major == major)?;
        let numbers = value_in(self.rows(), &format!("state.{resource_type}"))?;
        numbers.split(' ').nth(column)?.parse().ok()
    }
}
