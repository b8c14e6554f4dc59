//! A folder that Terragrunt runs: its source, its own files and what it generates.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet};

use super::config::{Config, Setting};
use super::generate::{self, Generated, GeneratedFile, IfExists, SIGNATURE};
use super::reader::{Reader, SharedReading};
use super::source::{self, SourceKind, UnitSource};
use super::{Stack, UNIT_FILES};
use crate::config::{Loader, Module, PathEnding, Tool, normalize};
use crate::hcl::eval::Value;
use crate::hcl::{File, Location, ReadError, may_read};
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GapKind {
    Include,
    Generate,
    Source,
    Copy,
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
            GapKind::Copy => "the files to leave out",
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
    /// Those of them that were read with edits that are not on disk.
    pub edited_files: Vec<Arc<File>>,
    /// The first line of its file.
    pub heading: Option<Location>,
    /// The names in its `inputs`. `None` if not all of them can be told.
    pub input_names: Option<BTreeSet<String>>,
    /// An object, or unknown if not even its names can be told.
    pub inputs: Value,
    /// The folder of each `dependency` whose path can be told, by its label.
    pub dependencies: BTreeMap<String, PathBuf>,
    /// Its `terraform_version_constraint`.
    pub version_constraint: Option<Setting>,
    remote_state: Option<Setting>,
    generated: Vec<GeneratedFile>,
    /// The files that Terragrunt leaves out of its copy.
    excluded: GlobSet,
    /// The folder of the outermost stack that generates it.
    pub(super) stack_dir: Option<PathBuf>,
    shared: Arc<SharedReading>,
}

impl Unit {
    /// `None` if the folder has no `terragrunt.hcl`.
    pub fn in_dir(loader: &Loader, dir: &Path) -> Option<Self> {
        Self::among_others(loader, &Arc::default(), dir)
    }

    /// Like `in_dir`, for one of many units that read the same files.
    pub fn among_others(loader: &Loader, shared: &Arc<SharedReading>, dir: &Path) -> Option<Self> {
        let config_path = config_in(loader, dir)?;
        Some(Self::read(loader, shared, dir, &config_path, None))
    }

    pub(super) fn read(
        loader: &Loader,
        shared: &Arc<SharedReading>,
        dir: &Path,
        config_path: &Path,
        values: Option<Value>,
    ) -> Self {
        let mut reader = Reader::new(loader, shared, dir, values);
        let config = reader.config(config_path, dir, None).unwrap_or_default();
        let mut gaps = reader.gaps;
        let is_partly_read =
            !reader.errors.is_empty() || gaps.iter().any(|gap| gap.kind == GapKind::Include);
        let inputs = match &config.inputs {
            None if !is_partly_read => Value::object([]),
            Some(inputs @ Value::Object(_)) if !is_partly_read => inputs.clone(),
            _ => Value::Unknown,
        };
        let sources = sources_of(&config, dir, &mut gaps);
        let generated = generated_by(&config, dir, &mut gaps);
        let excluded = excluded_by(&config, &mut gaps);
        tracing::debug!(dir = %dir.display(), sources = sources.len(), generated = generated.len(), unknown = gaps.len(), "read a unit");
        let file = loader.shared_file(config_path).ok();
        let edited = reader.read_files.iter().filter(|it| loader.is_edited(it));
        let edited_files = edited.flat_map(|path| loader.file(path)).collect();
        Self {
            dir: dir.into(),
            config_path: config_path.into(),
            sources,
            gaps,
            errors: reader.errors,
            read_files: reader.read_files,
            edited_files,
            heading: file.map(|file| file.location(file.line_span(1))),
            input_names: inputs.members().map(|it| it.keys().cloned().collect()),
            inputs,
            dependencies: dependencies_of(&config, dir),
            remote_state: config.remote_state,
            version_constraint: config.version_constraint,
            generated,
            excluded,
            stack_dir: None,
            shared: shared.clone(),
        }
    }

    /// The unit as it is with the edits that a loader assumes.
    pub fn with_edits(self: &Arc<Self>, loader: &Loader) -> Arc<Self> {
        if !self.read_files.iter().any(|path| loader.is_edited(path)) {
            return self.clone();
        }
        let edited = match &self.stack_dir {
            Some(stack_dir) => Stack::one_unit(loader, &self.shared, stack_dir, &self.dir),
            None => Self::among_others(loader, &self.shared, &self.dir),
        };
        edited.map_or_else(|| self.clone(), Arc::new)
    }

    /// Whether it is known to run the same code with the same settings as another reading of it.
    pub fn runs_as(&self, other: &Self) -> bool {
        fn facts(unit: &Unit) -> impl PartialEq {
            let sources: Vec<_> = unit.sources.iter().map(|source| &source.text).collect();
            let generated: Vec<_> = unit.generated.iter().map(|it| &it.file.bytes).collect();
            let settings = [&unit.remote_state, &unit.version_constraint];
            let settings = settings.map(|setting| setting.as_ref().map(|it| &it.value));
            (sources, generated, settings, &unit.inputs, &unit.errors)
        }
        self.gaps.is_empty() && other.gaps.is_empty() && facts(self) == facts(other)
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
        self.local_sources()
            .find(|dir| may_read(dir) && dir.is_dir())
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
        files.retain(|file| {
            !self
                .excluded
                .is_match(file.path.file_name().unwrap_or_default())
        });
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

fn dependencies_of(config: &Config, dir: &Path) -> BTreeMap<String, PathBuf> {
    let folder_of = |path: &Value| Some(normalize(&dir.join(path.text()?)));
    let paths = config.dependencies.iter();
    let known = paths.filter_map(|(label, path)| Some((label.clone(), folder_of(path)?)));
    known.collect()
}

fn sources_of(config: &Config, dir: &Path, gaps: &mut Vec<Gap>) -> Vec<UnitSource> {
    let sources = match (&config.source, &config.source_version) {
        (None, _) => Vec::new(),
        (Some(written), None) => UnitSource::possibilities(written, dir),
        (Some(written), Some(version)) => {
            UnitSource::possibilities(&source::with_version(written, version), dir)
        }
    };
    let is_unknown = |source: &&UnitSource| matches!(source.kind, SourceKind::Unknown(_));
    gaps.extend(sources.iter().find(is_unknown).map(|unknown| Gap {
        kind: GapKind::Source,
        location: unknown.location.clone(),
    }));
    sources
}

fn generated_by(config: &Config, dir: &Path, gaps: &mut Vec<Gap>) -> Vec<GeneratedFile> {
    let blocks = config.generate.values();
    let blocks = blocks.map(|block| (block, generate::from_block(block, dir)));
    let backend = config.remote_state.iter();
    let backend = backend.map(|state| (state, generate::from_remote_state(state, dir)));
    let mut generated = Vec::new();
    for (setting, outcome) in blocks.chain(backend) {
        match outcome {
            Generated::File(file) => generated.push(file),
            Generated::Nothing => {}
            Generated::Unknown => gaps.push(Gap {
                kind: GapKind::Generate,
                location: setting.location.clone(),
            }),
        }
    }
    generated
}

fn excluded_by(config: &Config, gaps: &mut Vec<Gap>) -> GlobSet {
    let glob = |pattern: &Value| {
        let pattern = pattern.text()?.trim_start_matches("./");
        GlobBuilder::new(pattern)
            .literal_separator(true)
            .build()
            .ok()
    };
    let mut globs = Vec::new();
    for setting in &config.exclude_from_copy {
        let patterns = setting.value.elements();
        match patterns.and_then(|all| all.iter().map(glob).collect::<Option<Vec<_>>>()) {
            Some(more) => globs.extend(more),
            None => gaps.push(Gap {
                kind: GapKind::Copy,
                location: setting.location.clone(),
            }),
        }
    }
    if globs.is_empty() {
        return GlobSet::empty();
    }
    GlobSet::new(globs).unwrap_or_default()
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
    file.generated_at.is_some() || file.word(file.line_span(1)).contains(SIGNATURE)
}
