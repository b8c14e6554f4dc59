//! The functions that depend on where a unit and its files lie.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::UNIT_FILES;
use super::config::Scope;
use super::value::Value;
use crate::config::normalize;
use crate::git::nearest_git_top;
use crate::hcl::{self, File, Span};

fn relative(path: &Path, base: &Path) -> Option<Value> {
    Some(pathdiff::diff_paths(path, base)?.as_path().into())
}

impl Scope<'_, '_> {
    /// `None` for any other function, and where the result is unknown.
    pub(super) fn path_function(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        let dir = self.terragrunt_dir.clone();
        let first = arguments.first().map(Value::text);
        Some(match (name, first) {
            ("get_terragrunt_dir", None) => dir.as_path().into(),
            ("get_original_terragrunt_dir", None) => self.reader.unit_dir.as_path().into(),
            ("get_parent_terragrunt_dir", _) => self.include_dir(first)?.as_path().into(),
            ("path_relative_to_include", _) => relative(&dir, &self.include_dir(first)?)?,
            ("path_relative_from_include", _) => relative(&self.include_dir(first)?, &dir)?,
            ("get_repo_root", None) => nearest_git_top(&dir)?.into(),
            ("get_path_from_repo_root", None) => relative(&dir, nearest_git_top(&dir)?)?,
            ("get_path_to_repo_root", None) => relative(nearest_git_top(&dir)?, &dir)?,
            ("find_in_parent_folders", None) => self.find_in_parent_folders(UNIT_FILES[0], None),
            ("find_in_parent_folders", Some(name)) => {
                self.find_in_parent_folders(name?, arguments.get(1))
            }
            ("read_terragrunt_config", Some(path)) => {
                self.read_config(&normalize(&dir.join(path?)), arguments.get(1))
            }
            ("abspath", Some(Some(path))) if Path::new(path).is_absolute() => {
                normalize(Path::new(path)).as_path().into()
            }
            ("fileexists", Some(path)) => Value::Bool(self.beside_file(path?).is_file()),
            ("file", Some(path)) => match self.reader.bytes(&self.beside_file(path?)) {
                Some(bytes) => Value::Text(String::from_utf8(bytes).ok()?),
                None => Value::Failed,
            },
            ("templatefile", Some(path)) => self.template_file(path?, arguments.get(1)?)?,
            _ => return None,
        })
    }

    /// Terraform's functions start at the file that calls them, and Terragrunt's own at the unit.
    fn beside_file(&self, path: &str) -> PathBuf {
        normalize(&self.file_dir().join(path))
    }

    /// The folder of the included file: this one, or one that this one includes.
    fn include_dir(&self, name: Option<Option<&str>>) -> Option<PathBuf> {
        match (name, self.include_dirs.as_slice()) {
            (_, []) => Some(self.file_dir().into()),
            (_, [(_, only)]) => Some(only.clone()),
            (Some(Some(name)), several) => {
                Some(several.iter().find(|(label, _)| label == name)?.1.clone())
            }
            _ => None,
        }
    }

    fn find_in_parent_folders(&self, name: &str, fallback: Option<&Value>) -> Value {
        let mut candidates = self
            .terragrunt_dir
            .ancestors()
            .skip(1)
            .map(|dir| dir.join(name));
        match candidates.find(|path| path.exists()) {
            Some(path) => normalize(&path).as_path().into(),
            None => fallback.cloned().unwrap_or(Value::Failed),
        }
    }

    fn read_config(&mut self, path: &Path, default: Option<&Value>) -> Value {
        if !path.exists() {
            return default.cloned().unwrap_or(Value::Failed);
        }
        let location = self.current.clone();
        let dir = path.parent().unwrap_or(path);
        match self.reader.config(path, dir, Some(&location)) {
            Some(config) => config.as_value(),
            None => Value::Unknown,
        }
    }

    fn template_file(&mut self, path: &str, variables: &Value) -> Option<Value> {
        let Value::Object(variables) = variables else {
            return None;
        };
        let path = self.beside_file(path);
        let Some(bytes) = self.reader.bytes(&path) else {
            return Some(Value::Failed);
        };
        let whole = Span::new(0, bytes.len());
        let file = Arc::new(File::unparsed(&path, bytes));
        let template = hcl::Value::new(&file, whole).parse_template().ok()?;
        let outer = std::mem::replace(&mut self.variables, variables.clone().into_iter().collect());
        let text = self.evaluate(&template);
        self.variables = outer;
        Some(text)
    }
}
