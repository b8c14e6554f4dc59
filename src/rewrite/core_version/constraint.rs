//! Changes the numbers of a written constraint or version file, and leaves its spelling.

use crate::config::WrittenConstraint;
use crate::config::core_releases::{VersionFile, short_name};
use crate::edit::Edit;
use crate::hcl::{Value, eval};
use crate::rewrite::constant;
use crate::text::{hcl_string, pattern};
use crate::version::{Constraint, Version, parse_version};

/// One comparison, as in ` >= v1.5`.
struct Term<'a> {
    whole: &'a str,
    sign: &'a str,
    number: &'a str,
}

impl<'a> Term<'a> {
    fn read(whole: &'a str) -> Self {
        let found = pattern!(r"^\s*([<>=!~]*)[\sv]*(\S*)").captures(whole);
        let [sign, number] = found.map(|it| it.extract().1).unwrap_or_default();
        Self {
            whole,
            sign,
            number,
        }
    }

    fn accepts(&self, release: &Version) -> bool {
        Constraint::parse_for_module(self.whole).is_ok_and(|term| term.accepts_core(release))
    }

    fn precision(&self) -> usize {
        self.number.split('.').count()
    }

    fn with(&self, sign: &str, number: &str) -> String {
        self.whole
            .replacen(self.sign, sign, 1)
            .replacen(self.number, number, 1)
    }

    /// `None` for a `!=`, by which somebody has ruled this very release out.
    fn admitting(&self, release: &Version) -> Option<String> {
        if self.accepts(release) {
            return Some(self.whole.into());
        }
        let old = parse_version(self.number)?;
        let (major, minor) = (release.major, release.minor);
        // A bound at the start of a series stays at the start of one.
        let start = match old.patch {
            0 if release.pre.is_empty() => Version::new(major, minor, 0),
            _ => Version::new(major, minor, release.patch),
        };
        let end = match old.minor {
            0 => Version::new(major + 1, 0, 0),
            _ => Version::new(major, minor + 1, 0),
        };
        let exact = Version::new(major, minor, release.patch).to_string();
        Some(match self.sign {
            "!=" => return None,
            "~>" => self.with("~>", &spelt(&start, self.precision())),
            ">=" | ">" => self.with(">=", &spelt(&start, self.precision())),
            "<" => self.with("<", &spelt(&end, self.precision())),
            sign => self.with(sign, &exact),
        })
    }
}

/// With at least as many numbers as `precision`.
fn spelt(version: &Version, precision: usize) -> String {
    match precision {
        1 if version.minor == 0 && version.patch == 0 => version.major.to_string(),
        1 | 2 => short_name(version),
        _ => version.to_string(),
    }
}

fn text_of(written: &WrittenConstraint) -> String {
    let value = Value::new(&written.location.file, written.location.span);
    value.string().unwrap_or_default().into()
}

fn replace(written: &WrittenConstraint, terms: &[String]) -> Edit {
    Edit::replace(written.location.clone(), hcl_string(&terms.join(",")))
}

fn text_admitting(text: &str, release: &Version) -> Option<String> {
    let terms = text.split(',').map(|it| Term::read(it).admitting(release));
    Some(terms.collect::<Option<Vec<_>>>()?.join(","))
}

/// Moves the terms that shut a release out, and no others. `None` if one names it with `!=`.
pub fn admitting(written: &WrittenConstraint, release: &Version) -> Option<Edit> {
    Some(replace(
        written,
        &[text_admitting(&text_of(written), release)?],
    ))
}

/// The same for a value that Terragrunt works out, which changes wherever its parts are written.
pub fn admitting_in_unit(value: &eval::Value, release: &Version) -> Option<Vec<Edit>> {
    constant::replace(
        &value.in_template(),
        &text_admitting(value.text()?, release)?,
    )
}

/// Makes a constraint start at a release that it allows.
pub fn with_floor(written: &WrittenConstraint, floor: &Version) -> Edit {
    let text = text_of(written);
    let mut terms: Vec<String> = text.split(',').map(String::from).collect();
    for (index, term) in text.split(',').map(Term::read).enumerate() {
        let number = spelt(floor, term.precision());
        terms[index] = match term.sign {
            ">=" | ">" => term.with(">=", &number),
            // One more number would move the upper bound too.
            "~>" if number.split('.').count() == term.precision() => term.with("~>", &number),
            _ => continue,
        };
        return replace(written, &terms);
    }
    replace(
        written,
        &[
            format!(">= {}", short_name(floor)),
            format!(" {}", text.trim()),
        ],
    )
}

/// `None` if the file names that release already, or holds a keyword.
pub fn moved_file(file: &VersionFile, release: &Version) -> Option<Edit> {
    file.version()?;
    let number = match file.precision() {
        1 => release.major.to_string(),
        2 => format!("{}.{}", release.major, release.minor),
        _ => release.to_string(),
    };
    let old_number = file.written().trim_start_matches('v');
    if number == old_number {
        return None;
    }
    let text = file.written().replace(old_number, &number);
    Some(Edit::replace(file.location.clone(), text))
}

#[cfg(test)]
mod tests {
    use super::{Constraint, Version, WrittenConstraint, admitting, with_floor};
    use crate::hcl::File;

    fn written(text: &str) -> WrittenConstraint {
        let file = File::parse("a.tf".as_ref(), format!("a = \"{text}\"").into()).unwrap();
        WrittenConstraint {
            location: file.items().next().unwrap().value().location(),
            constraint: Constraint::parse_for_module(text).unwrap(),
        }
    }

    #[test]
    fn a_constraint_keeps_its_style_when_it_admits_a_release() {
        for (old, new) in [
            ("1.9.8", "1.15.5"),
            ("= v1.9.8", "= v1.15.5"),
            ("~> 1.9.0", "~> 1.15.0"),
            ("~>1.9.8", "~>1.15.5"),
            ("~> 0.13", "~> 1.15"),
            (">= 1.5,<1.10", ">= 1.5,<1.16"),
            (">= 0.13.0, < 1.0.0", ">= 0.13.0, < 2.0.0"),
            ("<= 1.9, != 1.8.0", "<= 1.15.5, != 1.8.0"),
            ("> 1.16", ">= 1.15"),
        ] {
            let edit = admitting(&written(old), &Version::new(1, 15, 5)).unwrap();
            assert_eq!(edit.text, format!("\"{new}\""));
        }
        assert!(admitting(&written("!= 1.15.5"), &Version::new(1, 15, 5)).is_none());
    }

    #[test]
    fn a_floor_rises_and_the_ceiling_stays() {
        for (old, new) in [
            (">= 1.0", ">= 1.6.3"),
            ("> 0.13.1, < 2.0", ">= 1.6.3, < 2.0"),
            ("~> 1.6.0", "~> 1.6.3"),
            ("~> 1.0", ">= 1.6.3, ~> 1.0"),
            ("< 2.0", ">= 1.6.3, < 2.0"),
        ] {
            let edit = with_floor(&written(old), &Version::new(1, 6, 3));
            assert_eq!(edit.text, format!("\"{new}\""));
        }
    }
}
