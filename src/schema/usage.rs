//! A place in the code that some release of a provider rejects.

use std::sync::Arc;

use super::{Nesting, Row, Shape, Syntax, SyntaxForm};
use crate::config::{ModuleId, ProviderAddress};
use crate::hcl::{File, Location, Span};
use crate::version::Version;

#[derive(Clone)]
pub struct Usage {
    /// The table's key, such as `resource.aws_eip.vpc`.
    pub key: String,
    pub form: SyntaxForm,
    pub row: Row,
    pub location: Location,
    pub node: ModuleId,
    /// A release between the known ones that was seen to reject it.
    pub failed_on: Option<Version>,
}

impl Usage {
    /// A type, or a name in it, that the newest built-in release rejects, with that release.
    pub fn removed(
        address: &ProviderAddress,
        owner: &str,
        name: Option<&str>,
        is_block: bool,
    ) -> Option<(Self, Version)> {
        let table = super::provider(address)?.table()?;
        let key = match name {
            Some(name) => format!("{owner}.{name}"),
            None => owner.to_owned(),
        };
        let form = if is_block || name.is_none() {
            SyntaxForm::Block
        } else {
            SyntaxForm::Argument
        };
        let nowhere = Arc::new(File::unparsed("".as_ref(), Vec::new()));
        let usage = Self {
            row: table.section(owner).row(&key)?,
            key,
            form,
            location: nowhere.location(Span::default()),
            node: ModuleId::TOP,
            failed_on: None,
        };
        if !usage.is_rejected_by(table.newest()) {
            return None;
        }
        Some((usage, table.newest().clone()))
    }

    pub fn is_rejected_by(&self, version: &Version) -> bool {
        self.failed_on.as_ref() == Some(version) || self.row.rejects(self.form, version)
    }

    /// The newest known release below a version that accepts this.
    pub fn last_accepted_before(&self, version: &Version) -> Option<&Version> {
        self.row
            .accepted_by(self.form)
            .rfind(|release| *release < version)
    }

    pub fn first_accepted_after(&self, version: &Version) -> Option<&Version> {
        self.row
            .accepted_by(self.form)
            .find(|release| *release > version)
    }

    /// The major in which this stopped working, for a version that is past it.
    pub fn broken_in(&self, version: &Version) -> Option<u64> {
        let last_good = self.last_accepted_before(version)?;
        let first_bad = self.row.release_after(last_good).unwrap_or(version);
        Some(first_bad.major.min(version.major))
    }

    pub fn last_name(&self) -> &str {
        self.key.rsplit('.').next().unwrap_or_default()
    }

    fn shape_in(&self, version: &Version) -> Shape {
        let shape = self.row.rejecting_shape(self.form, version);
        shape.unwrap_or(Shape::Unknown)
    }

    /// What the code writes, as in "the `helm_release.set` block".
    fn subject(&self) -> String {
        let path = self.key.strip_prefix("resource.").unwrap_or(&self.key);
        if self.form == SyntaxForm::Omitted {
            let parent = path.rsplit_once('.').map_or(path, |(parent, _)| parent);
            return format!("`{parent}` without `{}`", self.last_name());
        }
        match (self.form, self.key.strip_prefix("provider.")) {
            (SyntaxForm::Block, Some(setting)) => format!("the provider's `{setting}` block"),
            (_, Some(setting)) => format!("the provider's `{setting}` argument"),
            (SyntaxForm::Indexed, None) => format!("`{path}` as a list"),
            (SyntaxForm::Block, None) if !super::is_type_key(&self.key) => {
                format!("the `{path}` block")
            }
            _ => format!("`{path}`"),
        }
    }

    /// What the code writes, and what a version that rejects it makes of that.
    pub fn clash_with(&self, provider_name: &str, version: &Version) -> String {
        let change = match (self.last_accepted_before(version), self.broken_in(version)) {
            // Unless the two are neighbours, any release in between may have made the change.
            (Some(last_good), Some(major)) if last_good.major + 1 != major => {
                format!(
                    "{provider_name} {} after {last_good}",
                    self.change_in(version)
                )
            }
            (_, Some(major)) => format!("{provider_name} {major} {}", self.change_in(version)),
            (_, None) => self.lack_in(provider_name, version),
        };
        format!("{}, which {change}", self.subject())
    }

    /// For a version that is newer than the code.
    fn change_in(&self, version: &Version) -> &'static str {
        let Shape::Present {
            syntax, nesting, ..
        } = self.shape_in(version)
        else {
            return "removed";
        };
        match (self.form, syntax, nesting) {
            (SyntaxForm::Omitted, ..) => "requires",
            (SyntaxForm::Indexed, _, Nesting::Set) => "turned into a set",
            (SyntaxForm::Indexed, _, Nesting::Map) => "turned into a map",
            (SyntaxForm::Indexed, ..) => "turned into a single value",
            (_, Syntax::Block, _) => "turned into a block",
            (_, Syntax::ReadOnly, _) => "made read-only",
            _ => "turned into an argument",
        }
    }

    /// For a version that is older than the code.
    fn lack_in(&self, name: &str, version: &Version) -> String {
        let major = version.major;
        let lack = match (self.form, self.shape_in(version).syntax()) {
            (SyntaxForm::Omitted, _) => "still requires",
            (SyntaxForm::Indexed, Some(_)) => "does not have as a list yet",
            (_, Some(Syntax::Block)) => "has only as a block",
            (_, Some(Syntax::Argument)) => "has only as an argument",
            _ => match self.first_accepted_after(version) {
                Some(later) if later.major > major => "does not have yet",
                Some(_) => return format!("came in a later {name} release"),
                None => "does not accept",
            },
        };
        format!("{name} {major} {lack}")
    }

    /// The edit that makes this run on a version that rejects it. It never just drops a setting.
    pub(super) fn edit_for(&self, version: &Version) -> String {
        let name = self.last_name();
        let shape = self.shape_in(version);
        match (self.form, shape.syntax(), shape.nesting()) {
            (SyntaxForm::Omitted, Some(Syntax::Block), _) => format!("add a `{name}` block"),
            (SyntaxForm::Omitted, ..) => format!("set `{name}`"),
            (SyntaxForm::Indexed, _, Some(Nesting::Set)) => {
                format!("wrap `{name}` in tolist(), which may change the order")
            }
            (SyntaxForm::Indexed, _, Some(Nesting::Single)) => {
                format!("read `{name}` without an index")
            }
            (SyntaxForm::Indexed, _, Some(Nesting::Map)) => format!("read `{name}` by its keys"),
            (_, Some(Syntax::Argument), _) => format!("write `{name}` as an argument, with `=`"),
            (_, Some(Syntax::Block), _) => format!("write `{name}` as a block, without `=`"),
            _ => format!("replace `{name}` as the provider's upgrade guide says"),
        }
    }
}
