//! The functions that depend on where a unit and its files lie.

use std::path::{Path, PathBuf};

use super::UNIT_FILES;
use super::scope::FileScope;
use super::unit::config_in;
use crate::config::normalize;
use crate::git::nearest_git_top;
use crate::hcl::eval::{self, Value};

fn relative(path: &Path, base: &Path) -> Option<Value> {
    Some(pathdiff::diff_paths(path, base)?.as_path().into())
}

impl FileScope<'_, '_> {
    /// `None` for any other function.
    pub(super) fn path_function(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        let dir = self.terragrunt_dir.clone();
        let first = arguments.first().map(Value::text);
        let second = arguments.get(1);
        let path = first.flatten();
        let top = || nearest_git_top(&dir);
        let result = match name {
            "get_terragrunt_dir" => Some(dir.as_path().into()),
            "get_original_terragrunt_dir" => Some(self.reader.unit_dir.as_path().into()),
            "get_parent_terragrunt_dir" => self.include_dir(first).map(Value::from),
            "path_relative_to_include" => self.include_dir(first).and_then(|it| relative(&dir, it)),
            "path_relative_from_include" => {
                self.include_dir(first).and_then(|it| relative(it, &dir))
            }
            "get_repo_root" => top().map(Value::from),
            "get_path_from_repo_root" => top().and_then(|top| relative(&dir, top)),
            "get_path_to_repo_root" => top().and_then(|top| relative(top, &dir)),
            "find_in_parent_folders" => {
                let name = first.unwrap_or(Some(UNIT_FILES[0]));
                name.map(|name| self.find_in_parent_folders(name, second))
            }
            "read_terragrunt_config" => path.map(|it| self.read_config(&dir.join(it), second)),
            "read_tfvars_file" => path.and_then(|it| self.read_tfvars(&dir.join(it))),
            "mark_as_read" => arguments.first().cloned(),
            "abspath" => {
                let absolute = path.map(Path::new).filter(|path| path.is_absolute());
                absolute.map(|path| normalize(path).as_path().into())
            }
            "fileexists" => {
                let path = path.and_then(|path| self.beside_file(path));
                let path = path.filter(|path| self.reader.may_read(path));
                path.map(|path| Value::Bool(path.is_file()))
            }
            "file" => path.and_then(|path| self.text_of(path)),
            "templatefile" => path.and_then(|path| self.template_file(path, second?)),
            _ => return None,
        };
        Some(result.unwrap_or(Value::Unknown))
    }

    /// Terraform's functions start at the file that calls them, and Terragrunt's own at the unit.
    fn beside_file(&self, path: &str) -> Option<PathBuf> {
        let is_in_home = path.starts_with('~');
        (!is_in_home).then(|| normalize(&self.file_dir().join(path)))
    }

    /// The folder of the included file: this one, or one that this one includes.
    fn include_dir(&self, name: Option<Option<&str>>) -> Option<&Path> {
        let gaps = &self.reader.gaps;
        if gaps
            .iter()
            .any(|gap| gap.location.file.path == self.file.path)
        {
            return None;
        }
        match (name, self.include_dirs.as_slice()) {
            (_, []) => Some(self.file_dir()),
            (_, [(_, only)]) => Some(only),
            (Some(Some(name)), several) => {
                Some(&several.iter().find(|(label, _)| label == name)?.1)
            }
            _ => None,
        }
    }

    fn find_in_parent_folders(&self, name: &str, fallback: Option<&Value>) -> Value {
        // Above the repository, it is only asked whether a file of Terragrunt's lies there.
        let is_terragrunts = name.ends_with(".hcl") && !name.contains('/');
        for dir in self.terragrunt_dir.ancestors().skip(1) {
            let path = normalize(&dir.join(name));
            if self.reader.may_read(&path) {
                if path.exists() {
                    return path.as_path().into();
                }
            } else if self.reader.may_read(dir) || is_terragrunts && path.exists() {
                return Value::Unknown;
            }
        }
        fallback.cloned().unwrap_or(Value::Failed)
    }

    fn read_config(&mut self, path: &Path, default: Option<&Value>) -> Value {
        let mut path = normalize(path);
        if self.reader.may_read(&path) && path.is_dir() {
            path = config_in(self.reader.loader, &path).unwrap_or(path.join(UNIT_FILES[0]));
        }
        if !self.reader.may_read(&path) {
            return Value::Unknown;
        }
        if !path.exists() {
            return default.cloned().unwrap_or(Value::Failed);
        }
        if path.to_string_lossy().ends_with(".values.hcl") {
            return self.reader.arguments_in(&path);
        }
        let location = self.current.clone();
        let dir = path.parent().unwrap_or(&path);
        match self.reader.config(&path, dir, Some(&location)) {
            // A stack's locals are called `local`.
            Some(_) if path.to_string_lossy().ends_with(".stack.hcl") => Value::Unknown,
            Some(config) => config.as_value(),
            None => Value::Unknown,
        }
    }

    /// The file's values as JSON, which people decode at once.
    fn read_tfvars(&mut self, path: &Path) -> Option<Value> {
        let path = normalize(path);
        if self.reader.may_read(&path) && !path.exists() {
            return Some(Value::Failed);
        }
        let values = self.reader.arguments_in(&path);
        values.is_known().then(|| values.json_text())?
    }

    fn text_of(&mut self, path: &str) -> Option<Value> {
        match self.reader.data_file(&self.beside_file(path)?) {
            Ok(data) => data.text.map(Value::Text),
            Err(value) => Some(value),
        }
    }

    fn template_file(&mut self, path: &str, variables: &Value) -> Option<Value> {
        match self.reader.data_file(&self.beside_file(path)?) {
            Ok(data) => Some(eval::template_file(self, &data.file, variables.members()?)),
            Err(value) => Some(value),
        }
    }
}
