//! What bears on a project from outside its own code. Only `check` reads it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use super::{Graph, Project};
use crate::config::core_releases::VersionFile;
use crate::config::{Loader, Module, ModuleId};
use crate::git;
use crate::hcl::{File, Item};
use crate::memo::Memo;
use crate::terragrunt::Unit;
use crate::text::pattern;

const PIPELINE_FILES: [&str; 6] = [
    ".circleci/config.yml",
    ".envrc",
    ".gitlab-ci.yml",
    "Jenkinsfile",
    "Makefile",
    "atlantis.yaml",
];

#[derive(Default)]
pub struct Surroundings {
    /// The modules of its tree that this check also takes one by one.
    pub modules_checked_apart: Vec<ModuleId>,
    /// The version managers' files that apply in its folder.
    pub version_files: Vec<VersionFile>,
    /// A unit's own file.
    pub unit_file: Option<Arc<File>>,
    /// For a unit, the variables that files beside it or the repository's pipelines set. `None` if that cannot be told.
    pub variables_from_files: Option<BTreeSet<String>>,
    /// For a unit, the code of each unit that it depends on, by the label of the `dependency`.
    pub dependencies: Vec<(String, Arc<Module>)>,
}

impl Surroundings {
    pub fn read(
        graph: &Graph,
        loader: &Loader,
        project: &Project,
        is_checked: impl Fn(&Path) -> bool,
    ) -> Self {
        let tree = &project.tree;
        let mut surroundings = Self {
            modules_checked_apart: tree
                .ids()
                .filter(|&id| is_checked(tree[id].module.dir()))
                .collect(),
            version_files: VersionFile::all_for(loader, project.dir()),
            ..Self::default()
        };
        if let Some(unit) = &project.unit {
            let files = hcl_files(loader, unit);
            surroundings.variables_from_files = variables_from_files(loader, project, &files);
            let blocks = files.iter().take(1).flat_map(|own| own.items());
            surroundings.dependencies = blocks
                .filter_map(|block| dependency(graph, loader, project, block))
                .collect();
            surroundings.unit_file = files.into_iter().next();
        }
        surroundings
    }
}

/// A unit's own file, and then the other files of Terragrunt's that were read for it.
fn hcl_files(loader: &Loader, unit: &Unit) -> Vec<Arc<File>> {
    let others = unit.read_files.iter().filter(|path| {
        **path != unit.config_path && path.extension().is_some_and(|ending| ending == "hcl")
    });
    let paths = std::iter::once(&unit.config_path).chain(others);
    let readable = paths.filter(|path| loader.may_read_for(&unit.dir, path));
    readable.flat_map(|path| loader.shared_file(path)).collect()
}

/// The names in `TF_VAR_name`, where a repository's pipelines are commonly written.
fn variables_from_pipelines(loader: &Loader, dir: &Path) -> BTreeSet<String> {
    static BY_REPOSITORY: LazyLock<Memo<PathBuf, BTreeSet<String>>> = LazyLock::new(Memo::default);
    let Some(top) = git::repository_top(dir) else {
        return BTreeSet::new();
    };
    BY_REPOSITORY.get(top.into(), || {
        let mut paths = Vec::from(PIPELINE_FILES.map(|name| top.join(name)));
        if let Ok(workflows) = loader.folder(&top.join(".github/workflows")) {
            paths.extend(workflows.files.iter().map(|name| workflows.path.join(name)));
        }
        let mut names = BTreeSet::new();
        for bytes in paths.iter().flat_map(|path| loader.bytes_for(dir, path)) {
            let text = String::from_utf8_lossy(&bytes);
            let found = pattern!(r"TF_VAR_([A-Za-z0-9_-]+)").captures_iter(&text);
            names.extend(found.map(|it| it[1].to_owned()));
        }
        names
    })
}

fn variables_from_files(
    loader: &Loader,
    project: &Project,
    unit_files: &[Arc<File>],
) -> Option<BTreeSet<String>> {
    let other_ways = pattern!(r"tfvars|var_files|-var\b|TF_VAR_");
    let has_other_ways =
        |file: &Arc<File>| other_ways.is_match(&String::from_utf8_lossy(&file.bytes));
    if unit_files.iter().any(has_other_ways) {
        return None;
    }
    let mut names = variables_from_pipelines(loader, project.dir());
    for dir in [project.unit.as_ref()?.files_dir(), project.module().dir()] {
        for name in &loader.folder(dir).ok()?.files {
            if pattern!(r"\.tfvars(\.json)?$").is_match(&name.to_string_lossy()) {
                let file = loader.shared_file(&dir.join(name)).ok()?;
                names.extend(file.items().map(|item| item.name().into_owned()));
            }
        }
    }
    Some(names)
}

fn dependency(
    graph: &Graph,
    loader: &Loader,
    project: &Project,
    block: Item,
) -> Option<(String, Arc<Module>)> {
    if !block.is("dependency") || block.get("skip_outputs").is_some() {
        return None;
    }
    let dependencies = &project.unit.as_ref()?.dependencies;
    let other = graph.unit(dependencies.get(&*block.label(0))?)?;
    if other.sources.len() > 1 || !other.gaps.is_empty() {
        return None;
    }
    let module = other.module(loader, other.code_dir()?, project.tool);
    if !module.errors.is_empty() || module.files.is_empty() {
        return None;
    }
    Some((block.label(0).into(), Arc::new(module)))
}
