//! Which repository a folder lies in.

use std::path::Path;

/// The top of the git repository or submodule that a folder lies in.
pub fn nearest_git_top(dir: &Path) -> Option<&Path> {
    dir.ancestors().find(|folder| folder.join(".git").exists())
}

/// Whether a folder is the top of a repository. A submodule is part of the one that holds it.
pub fn is_repository_top(dir: &Path) -> bool {
    let Ok(git) = dir.join(".git").metadata() else {
        return false;
    };
    // Git keeps a submodule's data in the outer repository, and leaves a file that points there.
    let points_to_outer = || {
        let pointer = std::fs::read_to_string(dir.join(".git")).unwrap_or_default();
        pointer.starts_with("gitdir: ..") && pointer.contains("/modules/")
    };
    !git.is_file() || !points_to_outer()
}

pub fn repository_top(dir: &Path) -> Option<&Path> {
    dir.ancestors().find(|folder| is_repository_top(folder))
}

/// The folder that holds all of a project: its repository. Outside git, it is the outermost folder
/// around it that the user works in, or that has modules or files for Terragrunt.
pub fn checkout_of(dir: &Path) -> &Path {
    if let Some(top) = repository_top(dir) {
        return top;
    }
    let working_dir = std::env::current_dir().unwrap_or_default();
    let shared = [
        std::env::home_dir().unwrap_or("/".into()),
        std::env::temp_dir(),
    ];
    let around = dir
        .ancestors()
        .take_while(|folder| !shared.iter().any(|shared| shared.starts_with(folder)));
    let in_project = around.filter(|folder| *folder == working_dir || holds_shared_code(folder));
    in_project.last().unwrap_or(dir)
}

fn holds_shared_code(dir: &Path) -> bool {
    let mut entries = dir.read_dir().into_iter().flatten().flatten();
    entries.any(|entry| {
        let name = entry.file_name();
        name == "modules" || name.as_encoded_bytes().ends_with(b".hcl")
    })
}

/// Whether a path without links is among the files of the checkout that a folder lies in. Git's own
/// data is not: in CI, it holds the job's token.
pub fn is_in_checkout_of(dir: &Path, real_path: &Path) -> bool {
    let inside = real_path.strip_prefix(checkout_of(dir));
    inside.is_ok_and(|inside| !inside.iter().any(|name| name == ".git"))
}
