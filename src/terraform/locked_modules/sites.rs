//! The places where Terraform installs a package: one for each path of calls that leads to it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::config::{
    Call, Download, Loader, Manifest, ModuleSource, RemoteSource, TEST_DIR, Tool, Wanted,
    normalize, test_calls,
};
use crate::sys::environment;
use crate::version::Version;

/// Terraform itself gives up on a cycle of calls only when it runs out of room.
const MAX_DEPTH: usize = 50;
const MAX_CALLS: usize = 20_000;

/// A folder that Terraform runs in, and its record of downloads.
pub(super) struct Installation {
    pub tool: Tool,
    pub working_dir: PathBuf,
    pub data_dir: PathBuf,
    /// As Terraform is given it. The paths in its record, and so `path.module`, start like this.
    data_dir_as_given: PathBuf,
    pub manifest: Manifest,
    pub loader: Loader,
    call_count: usize,
}

/// A module as Terraform's record should have it.
#[derive(Clone)]
struct LocalModule {
    key: String,
    source: String,
    dir: PathBuf,
}

/// A call that is not local.
#[derive(Clone)]
pub(super) struct Site {
    pub key: String,
    pub call: Call,
    /// Those between it and the root, or the download that it lies in.
    local_callers: Vec<LocalModule>,
}

impl Installation {
    pub fn in_users_folder(dir: &Path, tool: Tool) -> Self {
        let data_dir = environment::variable("TF_DATA_DIR").unwrap_or(".terraform".into());
        Self::new(dir, data_dir.as_ref(), tool)
    }

    pub fn new(dir: &Path, data_dir_as_given: &Path, tool: Tool) -> Self {
        let data_dir = dir.join(data_dir_as_given);
        let without_dot = data_dir_as_given.strip_prefix(".");
        Self {
            tool,
            working_dir: dir.into(),
            manifest: Manifest::read(&data_dir, &[]),
            data_dir,
            data_dir_as_given: without_dot.unwrap_or(data_dir_as_given).into(),
            loader: Loader::default(),
            call_count: 0,
        }
    }

    pub fn read_again(&mut self) {
        self.manifest = Manifest::read(&self.data_dir, &[]);
        self.call_count = 0;
    }

    pub fn package_dir(&self, key: &str) -> PathBuf {
        self.data_dir.join("modules").join(key)
    }

    /// The copy that Terraform would keep for the call.
    pub fn download_of(&self, site: &Site) -> Option<&Download> {
        let download = self.manifest.get(&site.key)?;
        let (_, dir) = download.as_recorded()?;
        let answers = site.call.is_computed() || download.answers(&site.call, self.tool);
        (answers && self.working_dir.join(dir).is_dir()).then_some(download)
    }

    /// Only Terraform's record tells what an expression came to.
    pub fn source_of(&self, site: &Site) -> Option<RemoteSource> {
        let recorded = || self.download_of(site)?.source.as_ref();
        site.call.source.remote().or_else(recorded).cloned()
    }

    pub fn sites_of_root(&mut self) -> Result<Vec<Site>> {
        let mut sites = Vec::new();
        self.collect("", Path::new("."), &mut Vec::new(), &mut sites)?;
        Ok(sites)
    }

    pub fn sites_below(&mut self, site: &Site) -> Result<Vec<Site>> {
        let mut sites = Vec::new();
        let recorded = self.download_of(site).and_then(Download::as_recorded);
        if let Some(dir) = recorded.map(|(_, dir)| dir.to_owned()) {
            self.collect(&format!("{}.", site.key), &dir, &mut Vec::new(), &mut sites)?;
        }
        Ok(sites)
    }

    /// `dir` is a module's folder as the record has it.
    fn collect(
        &mut self,
        prefix: &str,
        dir: &Path,
        callers: &mut Vec<LocalModule>,
        sites: &mut Vec<Site>,
    ) -> Result<()> {
        let real_dir = self.working_dir.join(dir);
        ensure!(
            prefix.matches('.').count() <= MAX_DEPTH && self.call_count <= MAX_CALLS,
            "modules are nested deeper than the limit of {MAX_DEPTH}, or make more than {MAX_CALLS} calls"
        );
        let module = self.loader.module(&real_dir, self.tool);
        let mut of_tests = Vec::new();
        if prefix.is_empty() {
            let files = module.folder.test_files(self.tool, TEST_DIR.as_ref());
            of_tests = test_calls(&self.loader, &module, &files);
        }
        for call in module.calls.iter().chain(&of_tests) {
            self.call_count += 1;
            let key = format!("{prefix}{}", call.name);
            let ModuleSource::Local(relative) = &call.source else {
                sites.push(Site {
                    key,
                    call: call.clone(),
                    local_callers: callers.clone(),
                });
                continue;
            };
            // Terraform reports a folder that is missing.
            let Ok(mut callee_dir) = normalize(&real_dir.join(relative)).canonicalize() else {
                continue;
            };
            if dir.is_relative() {
                let relative = pathdiff::diff_paths(&callee_dir, &self.working_dir);
                callee_dir = relative.unwrap_or(callee_dir);
            }
            if callee_dir.as_os_str().is_empty() {
                callee_dir = ".".into();
            }
            let prefix = format!("{key}.");
            callers.push(LocalModule {
                key,
                source: relative.clone(),
                dir: callee_dir.clone(),
            });
            self.collect(&prefix, &callee_dir, callers, sites)?;
            callers.pop();
        }
        Ok(())
    }

    /// Records a package that has been put in place. Returns the module's folder as recorded.
    pub fn record(
        &mut self,
        site: &Site,
        source: &RemoteSource,
        version: Option<&Version>,
        subfolder: &str,
    ) -> PathBuf {
        let package = self.data_dir_as_given.join("modules").join(&site.key);
        let dir: PathBuf = package.join(subfolder).components().collect();
        self.manifest.forget(&site.key);
        let source = source.with_secrets();
        self.manifest
            .record(&self.data_dir, &site.key, source, version, &dir);
        dir
    }

    /// Terraform discards all that lies below a local module which it has not recorded. Says
    /// whether a record had to change.
    pub fn record_callers_of(&mut self, site: &Site) -> bool {
        let mut has_changed = false;
        for LocalModule { key, source, dir } in &site.local_callers {
            let recorded = self.manifest.get(key).and_then(Download::as_recorded);
            let is_same = |(other, _): (&str, &Path)| Path::new(other) == Path::new(source);
            if !recorded.is_some_and(is_same) {
                self.manifest.record(&self.data_dir, key, source, None, dir);
                has_changed = true;
            }
        }
        has_changed
    }

    /// Removes a download, so that bare Terraform does not run it either.
    pub fn discard(&mut self, key: &str) -> Result<()> {
        self.manifest.discard(key)?;
        self.manifest.forget(key);
        Ok(self.manifest.save(&self.data_dir)?)
    }
}

impl Site {
    pub fn wanted(&self, source: &RemoteSource) -> Wanted {
        Wanted::from_source(source, &self.call.source_location)
    }
}
