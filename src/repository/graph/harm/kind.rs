//! The ways in which an edit can harm a folder, and their wording.

use std::fmt;
use std::path::PathBuf;

use crate::config::{ProviderAddress, Tool};
use crate::text;
use crate::version::Version;

/// What an edit would do to one folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Harm {
    pub dir: PathBuf,
    pub kind: HarmKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HarmKind {
    SecondBlock(Tool),
    /// Code of the unit that is not known may have a `required_providers` block.
    MaybeSecondBlock,
    Unreadable(String),
    NoVersionFits(ProviderAddress),
    ExcludesLocked(ProviderAddress, Version),
    /// Nothing is locked, so Terraform would select another version.
    MovesSelection(ProviderAddress),
    /// Nothing is locked, and code that is not known may have an upper bound.
    MaybeNoVersionFits(ProviderAddress),
    LosesConstraint(ProviderAddress),
    RequiresMore(ProviderAddress),
    /// It runs the edited code too, and the edit was meant for another folder alone.
    SharesCode,
    /// It reads the same lock file, through a link, and does not move along.
    SharesLock(ProviderAddress),
}

impl fmt::Display for Harm {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let dir = text::folder(&self.dir);
        match &self.kind {
            HarmKind::SecondBlock(tool) => write!(
                f,
                "{dir} would have two required_providers blocks under {}",
                tool.command()
            ),
            HarmKind::MaybeSecondBlock => write!(
                f,
                "{dir} may get a required_providers block from code that only Terragrunt can tell"
            ),
            HarmKind::Unreadable(error) => write!(f, "{dir} would fail: {error}"),
            HarmKind::NoVersionFits(provider) => write!(
                f,
                "no version of {provider} would meet the constraints of {dir}"
            ),
            HarmKind::ExcludesLocked(provider, version) => write!(
                f,
                "it would exclude {provider} {version}, which {dir} has locked"
            ),
            HarmKind::MovesSelection(provider) => write!(
                f,
                "{dir} locks no version of {provider}, and may get another one"
            ),
            HarmKind::MaybeNoVersionFits(provider) => {
                write!(
                    f,
                    "{dir} locks no version of {provider}, and has code that was not read, which may need an older one"
                )
            }
            HarmKind::LosesConstraint(provider) => {
                write!(f, "{dir} would lose its constraint on {provider}")
            }
            HarmKind::RequiresMore(provider) => {
                write!(f, "{dir} would require {provider}, which it does not now")
            }
            HarmKind::SharesLock(provider) => write!(
                f,
                "{dir} shares the lock file through a link, so {provider} must move there too"
            ),
            HarmKind::SharesCode => write!(
                f,
                "{dir} runs this code too, so only `tfguard fix` edits it"
            ),
        }
    }
}

impl std::error::Error for Harm {}
