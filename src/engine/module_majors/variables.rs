//! Finds the values that a plan would give the top module's variables.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::{Loader, Module};
use crate::engine::Root;
use crate::hcl::{File, Location, Span};

use crate::repository::{Project, Role};
use crate::rewrite::module_major::Assignments;
use crate::sys::environment;
use crate::text::hcl_string;

/// In Terraform's order, of which the later ones win.
pub fn assignments(root: &Root) -> Assignments {
    let project = &root.project;
    let module = project.module();
    let names = module.blocks("variable").map(|it| it.label(0).into_owned());
    if root.dir.role() == Role::Reusable {
        return names.map(|name| (name, None)).collect();
    }
    let plan_arguments = root.engine.plans.arguments().iter();
    let plan_arguments: Vec<String> = plan_arguments
        .map(|it| it.to_string_lossy().into())
        .collect();
    let mut values = Assignments::new();
    for name in names {
        if let Some(text) = environment::variable(&format!("TF_VAR_{name}")) {
            let value = typed_value(module, &name, &text.to_string_lossy());
            values.insert(name, Some(value));
        }
    }
    let (automatic, others) = files_of_values(project.dir());
    for path in automatic {
        values.extend(values_in(&path));
    }
    let mut names_a_file = false;
    for (flag, operand) in flags(&plan_arguments) {
        match (flag, operand.split_once('=')) {
            ("var", Some((name, text))) => {
                values.insert(name.into(), Some(typed_value(module, name, text)));
            }
            ("var-file", _) => {
                names_a_file = true;
                values.extend(values_in(&project.dir().join(operand)));
            }
            _ => {}
        }
    }
    // Any of these may be the one that the real run names.
    for path in others.iter().filter(|_| !names_a_file) {
        values.extend(values_in(path).into_keys().map(|name| (name, None)));
    }
    // An assignment to no variable has no effect.
    values.retain(|name, _| module.declares(&format!("var.{name}")));
    values
}

/// Those that Terraform loads unasked, in its order, and the others in the folder and just below it.
fn files_of_values(dir: &Path) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let walk = walkdir::WalkDir::new(dir).max_depth(2).sort_by_file_name();
    let (mut automatic, mut others) = (Vec::new(), Vec::new());
    for entry in walk.into_iter().flatten() {
        let name = entry.file_name().to_string_lossy();
        let Some(stem) = name.trim_end_matches(".json").strip_suffix(".tfvars") else {
            continue;
        };
        let is_loaded = stem == "terraform" || stem.ends_with(".auto");
        match entry.depth() {
            1 if is_loaded => automatic.push((stem != "terraform", entry.path().to_owned())),
            // Such a file further down belongs to another root.
            _ if is_loaded => {}
            _ => others.push(entry.path().to_owned()),
        }
    }
    automatic.sort();
    (
        automatic.into_iter().map(|(_, path)| path).collect(),
        others,
    )
}

/// Terraform itself reports a file that cannot be read.
fn values_in(path: &Path) -> Assignments {
    let Ok(file) = File::read(path) else {
        return Assignments::new();
    };
    let items = file.items();
    let values = items.map(|item| (item.name().into(), Some(item.value().location())));
    values.collect()
}

/// Each flag's name with its value, whether that follows `=` or is the next word.
fn flags(arguments: &[String]) -> Vec<(&str, &str)> {
    let mut flags = Vec::new();
    for (position, argument) in arguments.iter().enumerate() {
        if argument.starts_with('-') {
            let flag = argument.trim_start_matches('-');
            let next = arguments.get(position + 1).map_or("", String::as_str);
            flags.push(flag.split_once('=').unwrap_or((flag, next)));
        }
    }
    flags
}

/// Terraform reads the text as an expression only if the variable's type is a collection or `any`.
fn typed_value(module: &Module, name: &str, text: &str) -> Location {
    let mut variables = module.blocks("variable");
    let kind = variables
        .find(|it| it.label(0) == name)
        .and_then(|it| it.get("type"));
    let is_plain = kind.is_none_or(|it| ["string", "number", "bool"].contains(&&*it.key()));
    let code = if is_plain {
        hcl_string(text)
    } else {
        text.into()
    };
    let span = Span::new(0, code.len());
    Arc::new(File::unparsed(Path::new(name), code.into())).location(span)
}

/// The unit's own file, after the included ones that have `inputs`.
pub fn unit_files(project: &Project, loader: &Loader) -> Vec<Arc<File>> {
    let Some(unit) = &project.unit else {
        return Vec::new();
    };
    let Ok(own) = loader.file(&unit.config_path) else {
        return Vec::new();
    };
    let includes: Vec<String> = (own.items().blocks("include"))
        .filter_map(|block| Some(block.get("path")?.source().into_owned()))
        .collect();
    // Other files are read for their values, and are not merged.
    let is_included = |path: &&PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let names_it = |code: &String| {
            code.contains(&*name) || code == "find_in_parent_folders()" && name == "terragrunt.hcl"
        };
        **path != unit.config_path && includes.iter().any(names_it)
    };
    let included = unit.read_files.iter().filter(is_included);
    let mut files: Vec<Arc<File>> = included.flat_map(|path| loader.file(path)).collect();
    files.retain(|file| file.items().attribute("inputs").is_some());
    files.push(own);
    files
}
