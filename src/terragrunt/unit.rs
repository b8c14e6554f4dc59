//! A folder that Terragrunt runs: its source, its own files and what it generates.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::UNIT_FILES;
use super::config::Reader;
use super::generate::{self, Generated, GeneratedFile, IfExists, SIGNATURE};
use super::source::{SourceKind, UnitSource};
use super::value::Value;
use crate::config::PathEnding;
use crate::config::{Loader, Module, Tool};
use crate::hcl::{File, Location, ReadError};
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GapKind {
    Include,
    Generate,
    Source,
}

/// A part of a unit that only Terragrunt can evaluate.
#[derive(Clone, Debug)]
pub struct Gap {
    pub kind: GapKind,
    pub location: Location,
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let what = match self.kind {
            GapKind::Include => "the included file",
            GapKind::Generate => "the generated code",
            GapKind::Source => "the source",
        };
        write!(f, "{what} at {}", self.location)
    }
}

#[derive(Clone, Debug)]
pub struct Unit {
    pub dir: PathBuf,
    /// Its `terragrunt.hcl`. For a unit of a stack, that lies in the template's folder.
    pub config_path: PathBuf,
    /// Each value that its source may have. With none, its code is its own files.
    pub sources: Vec<UnitSource>,
    pub gaps: Vec<Gap>,
    pub errors: Vec<ReadError>,
    /// Every file that was read for it.
    pub read_files: BTreeSet<PathBuf>,
    /// The first line of its file.
    pub heading: Option<Location>,
    /// The names in its `inputs`. `None` if not all of them can be told.
    pub input_names: Option<BTreeSet<String>>,
    generated: Vec<GeneratedFile>,
    values: Value,
}

impl Unit {
    /// `None` if the folder has no `terragrunt.hcl`.
    pub fn in_dir(loader: &Loader, dir: &Path) -> Option<Self> {
        let config_path = config_in(loader, dir)?;
        Some(Self::read(loader, dir, &config_path, Value::Unknown))
    }

    pub(super) fn read(loader: &Loader, dir: &Path, config_path: &Path, values: Value) -> Self {
        let mut reader = Reader::new(loader, dir, values.clone());
        let config = reader.config(config_path, dir, None).unwrap_or_default();
        let mut gaps = reader.gaps;
        let mut input_names = config.input_names();
        if !reader.errors.is_empty() || gaps.iter().any(|gap| gap.kind == GapKind::Include) {
            input_names = None;
        }

        let sources = match &config.source {
            Some(source) => UnitSource::possibilities(source, dir),
            None => Vec::new(),
        };
        if let Some(unknown) = sources
            .iter()
            .find(|source| matches!(source.kind, SourceKind::Unknown(_)))
        {
            gaps.push(Gap {
                kind: GapKind::Source,
                location: unknown.location.clone(),
            });
        }

        let mut generated = Vec::new();
        let from_blocks = config
            .generate
            .values()
            .map(|block| (block, generate::from_block(block, dir)));
        let backend = config
            .remote_state
            .iter()
            .map(|state| (state, generate::from_remote_state(state, dir)));
        for (setting, outcome) in from_blocks.chain(backend) {
            match outcome {
                Generated::File(file) => generated.push(file),
                Generated::Nothing => {}
                Generated::Unknown => gaps.push(Gap {
                    kind: GapKind::Generate,
                    location: setting.location.clone(),
                }),
            }
        }
        tracing::debug!(dir = %dir.display(), sources = sources.len(), generated = generated.len(), unknown = gaps.len(), "read a unit");
        Self {
            dir: dir.into(),
            config_path: config_path.into(),
            sources,
            gaps,
            errors: reader.errors,
            read_files: reader.read_files,
            heading: loader
                .shared_file(config_path)
                .ok()
                .map(|file| file.location(file.line_span(1))),
            input_names,
            generated,
            values,
        }
    }

    /// The unit as it is with the edits that a loader assumes.
    pub fn with_edits(self: &Arc<Self>, loader: &Loader) -> Arc<Self> {
        if !self.read_files.iter().any(|path| loader.is_edited(path)) {
            return self.clone();
        }
        Arc::new(Self::read(
            loader,
            &self.dir,
            &self.config_path,
            self.values.clone(),
        ))
    }

    /// The folder that holds its own files and its lock file.
    pub fn files_dir(&self) -> &Path {
        self.config_path.parent().unwrap_or(&self.dir)
    }

    /// The folders that are known to be its source, or one of the choices for it.
    pub fn local_sources(&self) -> impl Iterator<Item = &Path> {
        self.sources.iter().filter_map(UnitSource::local_dir)
    }

    /// The folder whose code it runs. `None` if that is not on disk, or not known.
    pub fn code_dir(&self) -> Option<&Path> {
        if self.sources.is_empty() {
            return Some(self.files_dir());
        }
        self.local_sources().find(|dir| dir.is_dir())
    }

    /// Whether a file that could not be read may set its source.
    fn is_source_hidden(&self) -> bool {
        let has_unread_include = self.gaps.iter().any(|gap| gap.kind == GapKind::Include);
        self.sources.is_empty() && (has_unread_include || !self.errors.is_empty())
    }

    pub fn has_unknown_source(&self) -> bool {
        self.is_source_hidden() || self.gaps.iter().any(|gap| gap.kind == GapKind::Source)
    }

    /// The folders that it may run besides its `local_sources`.
    pub fn possible_sources(&self) -> Vec<PathEnding> {
        if self.is_source_hidden() {
            return vec![PathEnding::after_unknown("")];
        }
        self.sources
            .iter()
            .filter_map(UnitSource::possible_dirs)
            .collect()
    }

    /// The root module in Terragrunt's copy: a source, under the unit's own and its generated files.
    pub fn module(&self, loader: &Loader, code_dir: &Path, tool: Tool) -> Module {
        let code = loader.module(code_dir, tool);
        let mut files = code.files.clone();
        let mut errors = code.errors.clone();
        if code_dir != self.files_dir() {
            let own = loader.module(self.files_dir(), tool);
            errors.extend(own.errors.clone());
            for file in &own.files {
                files.retain(|earlier| !has_same_name(earlier, file));
                files.push(file.clone());
            }
        }
        for GeneratedFile { file, if_exists } in &self.generated {
            let existing = files
                .iter()
                .position(|earlier| has_same_name(earlier, file));
            match (existing, if_exists) {
                (None, _) => files.push(file.clone()),
                (Some(index), IfExists::Overwrite) => files[index] = file.clone(),
                (Some(_), IfExists::Skip) => {}
                (Some(index), IfExists::Fail) if is_signed_by_terragrunt(&files[index]) => {
                    files[index] = file.clone()
                }
                (Some(index), IfExists::Fail) => {
                    let cause = format!(
                        "Terragrunt will not generate this, as {} exists",
                        text::path(&files[index].path)
                    );
                    errors.extend(file.generated_at.as_ref().map(|origin| origin.error(cause)));
                }
            }
        }
        files.sort_by(|a, b| a.path.file_name().cmp(&b.path.file_name()));

        let mut module = Module::new(
            code.folder.clone(),
            files.into_iter().map(Ok).collect(),
            tool,
        );
        for error in errors.into_iter().chain(self.errors.clone()) {
            if !module.errors.contains(&error) {
                module.errors.push(error);
            }
        }
        module
    }
}

pub(super) fn config_in(loader: &Loader, dir: &Path) -> Option<PathBuf> {
    let folder = loader.folder(dir).ok()?;
    let name = UNIT_FILES.into_iter().find(|name| folder.has(name))?;
    Some(dir.join(name))
}

fn has_same_name(a: &File, b: &File) -> bool {
    a.path.file_name() == b.path.file_name()
}

fn is_signed_by_terragrunt(file: &File) -> bool {
    file.word(file.line_span(1)).contains(SIGNATURE)
}
