//! The workspace, flags, environment and backend that the user's own commands would run with.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use super::unit::Rendered;
use super::{PlanArguments, Root};
use crate::config::{Backend, Module, Tool, is_configuration};
use crate::hcl::File;
use crate::terraform::ScratchCopy;
use crate::text::pattern;

pub(super) struct Setting {
    pub workspace: String,
    pub arguments: PlanArguments,
    pub init_arguments: PlanArguments,
    pub unit: Rendered,
    /// The code that names the backend.
    pub backend_module: Arc<Module>,
}

impl Setting {
    pub fn new(root: &Root, unit: Rendered) -> Self {
        let mut files = root.module.files.clone();
        for generated in unit
            .generated
            .iter()
            .filter(|it| is_configuration(it.path.as_os_str()))
        {
            let has_the_name =
                |file: &Arc<File>| file.path.file_name() == Some(generated.path.as_os_str());
            files.retain(|file| {
                !has_the_name(file) || file.generated_at.is_none() && !generated.overwrites
            });
            if !files.iter().any(has_the_name) {
                let path = root.dir.join(&generated.path);
                files.extend(File::parse(&path, generated.contents.clone().into()));
            }
        }
        if let Some(backend) = &unit.backend {
            let path = root.dir.join("tfguard_backend_override.tf.json");
            files.extend(File::parse(&path, backend.to_string().into()));
        }
        let mut backend_module = root.module.clone();
        if root.unit.is_some() {
            let files = files.into_iter().map(Ok).collect();
            backend_module = Arc::new(Module::new(root.module.folder.clone(), files, root.tool()));
        }
        let workspace = unit
            .environment
            .get("TF_WORKSPACE")
            .unwrap_or(&root.runner.workspace);
        Self {
            workspace: workspace.clone(),
            arguments: root
                .arguments
                .after(&unit.plan_arguments, &root.dir)
                .declared_in(&backend_module),
            init_arguments: root.arguments.after(&unit.init_arguments, &root.dir),
            backend_module,
            unit,
        }
    }

    /// A run in a copy. `arguments` are its name and flags.
    pub fn command(
        &self,
        root: &Root,
        copy: &ScratchCopy,
        mut arguments: Vec<OsString>,
        operands: &[&OsStr],
    ) -> Command {
        // OpenTofu works out keys, backends and sources from variables, on every command.
        if root.loads_with_variables && root.tool() == Tool::Tofu && arguments[0] != "plan" {
            arguments.extend(self.arguments.variables());
        }
        arguments.extend(operands.iter().map(OsString::from));
        let mut command = copy.command(&arguments);
        command
            .envs(&self.unit.environment)
            .env("TF_WORKSPACE", &self.workspace);
        command
    }

    /// The state's file, if the code and the arguments tell it.
    pub fn local_file(&self, root: &Root) -> Option<PathBuf> {
        let module = &self.backend_module;
        let is_local = module
            .backend_block()
            .is_none_or(|block| block.label(0) == "local");
        if let Some(named) = self.arguments.values_of("state").pop().filter(|_| is_local) {
            return Some(named.into());
        }
        if module.backend_block().is_some() && !self.init_arguments.for_backend().is_empty() {
            return None;
        }
        let file = Backend::from_module(module, &root.data_dir).into_file()?;
        // A unit's relative path starts in Terragrunt's copy, and not in the source.
        match file.strip_prefix(module.dir()) {
            Ok(relative) if !self.names_an_absolute_path() => Some(root.working_dir.join(relative)),
            _ => Some(file),
        }
    }

    fn names_an_absolute_path(&self) -> bool {
        let path = self
            .backend_module
            .backend_block()
            .and_then(|block| block.get("path"));
        path.and_then(|path| path.string())
            .is_some_and(|path| Path::new(&*path).is_absolute())
    }

    /// All that names the backend, less what tells one of its states from another.
    pub fn backend_key(&self, record: Option<&[u8]>) -> String {
        let block = self
            .backend_module
            .backend_block()
            .map(|block| block.file.slice(block.whole().span));
        let settings = String::from_utf8_lossy(record.or(block).unwrap_or_default());
        let settings = format!("{settings} {:?}", self.init_arguments.for_backend());
        let of_one_state = pattern!(
            r#"(://[^/"]*)[^"]*|"?\b(?:key|prefix|path|hash|serial|lineage|secret_suffix)"?\s*[=:]\s*(?:"[^"]*"|[0-9]+)"#
        );
        let credentials = self
            .unit
            .environment
            .iter()
            .filter(|(name, _)| !name.starts_with("TF_VAR_"));
        format!(
            "{} {:?}",
            of_one_state.replace_all(&settings, "$1"),
            Vec::from_iter(credentials)
        )
    }
}
