//! Finds a given release of Terraform or OpenTofu among those that are installed. None is downloaded.

mod managers;

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::runner::internal_command;
use super::{Binary, Output, supervise};
use crate::config::Tool;
use crate::sys::{self, environment};
use crate::text::pattern;
use crate::version::{Constraint, Version, parse_version};

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Installed {
    pub binary: Binary,
    pub release: Version,
}

/// The newest installed release within a range. A program on `PATH` may be a version manager's
/// shim, so it counts only if it is that release in each of `dirs`.
pub fn find(tool: Tool, range: &Constraint, dirs: &[&Path]) -> Option<Installed> {
    let mut kept = managers::installed(tool);
    kept.retain(|(release, _)| range.allows(release));
    kept.sort();
    let kept = kept.into_iter().rev().map(|(_, program)| program);
    let in_range = |installed: &Installed| range.allows(&installed.release);
    let first_dir = &dirs[..dirs.len().min(1)];
    let mut answers = kept.filter_map(|program| ask(program, tool, first_dir));
    answers.find(in_range).or_else(|| {
        let answers = on_path(tool).filter_map(|program| ask(program, tool, dirs));
        answers.filter(in_range).max_by_key(|it| it.release.clone())
    })
}

fn on_path(tool: Tool) -> impl Iterator<Item = PathBuf> {
    let named = environment::variable("TFGUARD_TERRAFORM");
    let names = named.into_iter().chain([tool.command().into()]);
    let mut programs: Vec<PathBuf> = Vec::new();
    for program in names.flat_map(which::which_all).flatten() {
        if !programs.contains(&program) && !sys::is_this_program(&program) {
            programs.push(program);
        }
    }
    programs.into_iter()
}

/// `None` unless the program is the tool, and the same release in every folder.
fn ask(program: PathBuf, tool: Tool, dirs: &[&Path]) -> Option<Installed> {
    let binary = Binary::at(program, tool);
    let mut answers = dirs.iter().map(|dir| release_in(&binary, dir));
    let release = answers.next()??;
    if !answers.all(|other| other.as_ref() == Some(&release)) {
        return None;
    }
    tracing::debug!(program = %binary.path.display(), %release, "is installed");
    Some(Installed { binary, release })
}

fn release_in(binary: &Binary, dir: &Path) -> Option<Version> {
    let mut command = internal_command(binary, dir, &["version"]);
    command.envs(managers::NO_DOWNLOADS);
    let outcome = supervise(command, Output::CapturedWithin(PATIENCE)).ok()?;
    let printed = String::from_utf8_lossy(&outcome.stdout);
    let found = pattern!(r"(?m)^(Terraform|OpenTofu) v(\S+)").captures(&printed)?;
    parse_version(&found[2]).filter(|_| found[1] == *binary.tool.product())
}
