//! Where version managers keep the releases that they have installed.

use std::path::PathBuf;

use crate::config::Tool;
use crate::sys::environment;
use crate::version::{Version, parse_tolerantly};

/// A shim would otherwise install the release that a folder names, when asked for its version.
pub(super) const NO_DOWNLOADS: [(&str, &str); 4] = [
    ("TFENV_AUTO_INSTALL", "false"),
    ("TOFUENV_AUTO_INSTALL", "false"),
    ("TENV_AUTO_INSTALL", "false"),
    ("MISE_NOT_FOUND_AUTO_INSTALL", "false"),
];

/// The folders that hold an entry for each release.
fn shelves(tool: Tool) -> Vec<PathBuf> {
    let home = std::env::home_dir().unwrap_or_default();
    let root =
        |variable: &str, default: &str| environment::path(variable).unwrap_or(home.join(default));
    let (own, plugin) = match tool {
        Tool::Terraform => ("tfenv", "terraform"),
        Tool::Tofu => ("tofuenv", "opentofu"),
    };
    let mise = environment::path("MISE_DATA_DIR")
        .unwrap_or(root("XDG_DATA_HOME", ".local/share").join("mise"));
    let mut shelves = vec![
        root("TENV_ROOT", ".tenv").join(tool.product()),
        root("ASDF_DATA_DIR", ".asdf").join("installs").join(plugin),
        mise.join("installs").join(plugin),
        // tfswitch keeps the programs themselves, as in `terraform_1.9.8`.
        home.join(".terraform.versions"),
        home.join(format!(".{own}/versions")),
        home.join(format!(".config/{own}/versions")),
    ];
    let variables = ["CONFIG_DIR", "ROOT"].map(|it| format!("{}_{it}", own.to_uppercase()));
    let named = variables.iter().filter_map(|name| environment::path(name));
    // Without a variable, tfenv keeps them beside its own `bin`.
    let program = which::which(own).ok().and_then(|it| it.canonicalize().ok());
    let beside = program.and_then(|it| Some(it.parent()?.parent()?.to_path_buf()));
    shelves.extend(named.chain(beside).map(|dir| dir.join("versions")));
    shelves
}

/// Each program with the release that its path names.
pub(super) fn installed(tool: Tool) -> Vec<(Version, PathBuf)> {
    let command = tool.command();
    let shelves = shelves(tool);
    let entries = shelves.iter().flat_map(|shelf| shelf.read_dir()).flatten();
    let mut found = Vec::new();
    for entry in entries.flatten() {
        let (name, path) = (entry.file_name(), entry.path());
        let name = name.to_string_lossy();
        let number = name.rsplit('_').next().unwrap_or_default();
        let places = [path.join(command), path.join("bin").join(command), path];
        let program = places.into_iter().find(|place| place.is_file());
        found.extend(parse_tolerantly(number).zip(program));
    }
    found
}
