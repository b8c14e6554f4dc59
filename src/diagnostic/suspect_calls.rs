//! The module calls whose release may be the cause of an error, whatever its wording.

use std::path::{Path, PathBuf};

use super::suspects::expressions_at;
use super::{Diagnostic, ErrorKind, ErrorSite, SchemaFault};
use crate::config::{Getter, ModuleId, ProviderAddress, RemoteCall, Tree};
use crate::repository::Project;
use crate::text::pattern;

const CALL_META_ARGUMENTS: [&str; 6] = [
    "source",
    "version",
    "count",
    "for_each",
    "depends_on",
    "providers",
];

/// How a module's release comes into an error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModuleFault {
    /// The call sets an argument for which the module has no variable.
    LacksVariable(String),
    RequiresVariable(String),
    /// The module rejects the call in another way.
    RejectsCall,
    LacksOutput(String),
    /// An expression fails on what an output holds.
    OutputDoesNotFit,
    /// The package has no such subfolder as the source names.
    LacksSubmodule,
    /// The registry lists the release, but its files are gone.
    FilesGone,
    /// Its constraint for this provider is one of those that cannot be met.
    ConstrainsProvider(ProviderAddress),
    /// The error lies in the downloaded code.
    FailsInside,
}

/// A call in the user's own code. The fault may be that of a module which its module downloads.
#[derive(Clone)]
pub struct SuspectCall<'a> {
    pub call: RemoteCall<'a>,
    pub fault: ModuleFault,
}

impl RemoteCall<'_> {
    /// The arguments for which the downloaded module has no variable.
    pub fn unknown_arguments(&self) -> Vec<String> {
        let Some(callee) = self.callee() else {
            return Vec::new();
        };
        let module = &self.tree[callee].module;
        let mut names = Vec::new();
        for item in self.call.item().items() {
            let name = item.name();
            if !CALL_META_ARGUMENTS.contains(&&*name) && !module.declares(&format!("var.{name}")) {
                names.push(name.into_owned());
            }
        }
        names
    }

    /// Whether a module is in this call's download, or in one that the download calls for.
    pub fn downloads(&self, module: ModuleId) -> bool {
        let key = format!("{}.", self.tree[module].key);
        key.starts_with(&format!("{}.", self.key()))
    }
}

impl Diagnostic {
    /// The likeliest comes first.
    pub fn suspected_calls<'a>(&self, project: &'a Project) -> Vec<SuspectCall<'a>> {
        match &self.kind {
            // A registry may send Terraform to a tag that is gone.
            ErrorKind::RefNotFound if self.is_at_a_registry_call(project) => {
                self.calls_at_its_place(project)
            }
            ErrorKind::ModuleSourceFailed | ErrorKind::RefNotFound | ErrorKind::NeedsInit => {
                Vec::new()
            }
            ErrorKind::MissingModuleFolder => self.calls_without_a_folder(project),
            ErrorKind::LockExcluded { .. } | ErrorKind::NoMatchingRelease { .. } => {
                let providers = self.providers(project.tool).into_iter();
                providers
                    .flat_map(|address| calls_that_constrain(project, &address))
                    .collect()
            }
            _ => self.calls_at_its_place(project),
        }
    }

    /// The call of a remote module that the error points at.
    pub fn call_in<'a>(&self, project: &'a Project) -> Option<RemoteCall<'a>> {
        let site = self.site_in(project)?;
        if !site.block.is("module") {
            return None;
        }
        let mut calls = project.tree.remote_calls();
        calls.find(|call| call.caller == site.module && call.call.name == site.block.label(0))
    }

    fn is_at_a_registry_call(&self, project: &Project) -> bool {
        let call = self.call_in(project);
        call.is_some_and(|call| call.source.getter == Getter::Registry)
    }

    /// The call in a downloaded module that the error is about: it lies in that call, reads one of
    /// its outputs, or lies in the code that the call brings.
    pub fn inner_call<'a>(&self, project: &'a Project) -> Option<RemoteCall<'a>> {
        let tree = &project.tree;
        if self.kind == ErrorKind::MissingModuleFolder {
            let mut calls = tree.remote_calls();
            return calls
                .find(|call| !call.is_own() && self.is_about_the_subfolder_of(project, call));
        }
        let site = self.site_in(project)?;
        let mut calls = Vec::new();
        if self.is_a_failed_read() {
            calls.extend(self.calls_read_at(tree, site).iter().map(|read| read.call));
        }
        calls.extend(self.call_in(project));
        calls.extend(tree.calls_that_download(&tree[site.module].key).pop());
        calls.into_iter().find(|call| !call.is_own())
    }

    fn calls_at_its_place<'a>(&self, project: &'a Project) -> Vec<SuspectCall<'a>> {
        // This goes by the path, as the download may be in no record, or in a syntax that is too new.
        if let Some((file, _)) = &self.location
            && let Some(call) = call_that_downloads(project, file.as_ref())
        {
            let fault = ModuleFault::FailsInside;
            return vec![SuspectCall { call, fault }];
        }
        let Some(site) = self.site_in(project) else {
            return Vec::new();
        };
        if self.breaks_terraforms_own_rule() {
            return Vec::new();
        }
        let mut suspects = Vec::new();
        if !self.is_a_failed_read()
            && let Some(call) = self.call_in(project)
        {
            let fault = self.fault_of_the_called_module();
            suspects.push(SuspectCall { call, fault });
        }
        if self.is_a_failed_read() || self.kind == ErrorKind::BadValue {
            let read = self.calls_read_at(&project.tree, site).into_iter();
            suspects.extend(read.filter(|suspect| suspect.call.is_own()));
        }
        suspects.sort_by_key(|suspect| suspect.fault == ModuleFault::OutputDoesNotFit);
        suspects
    }

    fn fault_of_the_called_module(&self) -> ModuleFault {
        if let Some(name) = self.capture(pattern!(r#"The argument "([\w-]+)" is required"#)) {
            return ModuleFault::RequiresVariable(name.into());
        }
        match &self.kind {
            ErrorKind::ModuleFilesGone | ErrorKind::RefNotFound => ModuleFault::FilesGone,
            ErrorKind::Schema {
                fault: SchemaFault::UnknownArgument,
                name: Some(name),
                ..
            } => ModuleFault::LacksVariable(name.clone()),
            _ => ModuleFault::RejectsCall,
        }
    }

    fn calls_read_at<'a>(&self, tree: &'a Tree, site: ErrorSite<'a>) -> Vec<SuspectCall<'a>> {
        let values = expressions_at(site).into_iter();
        let mut suspects = Vec::new();
        for source in values.flat_map(|value| tree.sources_of(site.module, value)) {
            for traversal in source.traversals() {
                let ["module", name, ref path @ ..] = traversal.names()[..] else {
                    continue;
                };
                let is_read =
                    |call: &RemoteCall| call.caller == source.module && call.call.name == name;
                if let Some(call) = tree.remote_calls().find(is_read) {
                    let fault = self.fault_of_an_output(&call, path.first().copied());
                    suspects.push(SuspectCall { call, fault });
                }
            }
        }
        suspects
    }

    /// `output` is `None` where an index or a loop comes before the output's name.
    fn fault_of_an_output(&self, call: &RemoteCall, output: Option<&str>) -> ModuleFault {
        if let ErrorKind::Schema {
            name: Some(name), ..
        } = &self.kind
            && output.is_none_or(|output| output == name)
            && let Some(callee) = call.callee()
            && !call.tree[callee].module.declares(&format!("output.{name}"))
        {
            return ModuleFault::LacksOutput(name.clone());
        }
        ModuleFault::OutputDoesNotFit
    }

    fn calls_without_a_folder<'a>(&self, project: &'a Project) -> Vec<SuspectCall<'a>> {
        let mut suspects = Vec::new();
        for call in project.tree.remote_calls().filter(RemoteCall::is_own) {
            let key = call.key();
            let is_named = self.says_any(&[&format!("modules/{key}/"), &format!("modules/{key}.")]);
            let inner = self.inner_call(project);
            let fails_further_in = inner.is_some_and(|inner| call.downloads(inner.caller));
            if self.is_about_the_subfolder_of(project, &call) {
                let fault = ModuleFault::LacksSubmodule;
                suspects.push(SuspectCall { call, fault });
            } else if is_named || fails_further_in {
                let fault = ModuleFault::FailsInside;
                suspects.push(SuspectCall { call, fault });
            }
        }
        suspects
    }

    /// Most releases of Terraform do not say which call they mean, so this looks at the download.
    fn is_about_the_subfolder_of(&self, project: &Project, call: &RemoteCall) -> bool {
        let package = downloads_dir(project).join(call.key());
        let subdir = &call.source.subdir;
        let is_pattern = subdir.contains('*');
        let is_lacking = package.is_dir() && !is_pattern && !package.join(subdir).is_dir();
        let is_named = self.says(&format!("modules/{}/", call.key()));
        is_lacking && (is_named || self.says(&format!("\"{subdir}\"")))
    }
}

fn downloads_dir(project: &Project) -> PathBuf {
    project.data_dir.join("modules")
}

/// `file` is as Terraform names it in an error.
fn call_that_downloads<'a>(project: &'a Project, file: &Path) -> Option<RemoteCall<'a>> {
    let path = project.file_in_message(file);
    let within_downloads = path.strip_prefix(downloads_dir(project)).ok()?;
    let key = within_downloads.iter().next()?.to_str()?;
    project.tree.calls_that_download(key).into_iter().next()
}

/// The calls behind the constraints that conflict, or else behind those that exclude the locked version.
fn calls_that_constrain<'a>(
    project: &'a Project,
    address: &ProviderAddress,
) -> Vec<SuspectCall<'a>> {
    let tree = &project.tree;
    let Some(requirement) = tree.requirements.get(address) else {
        return Vec::new();
    };
    let mut parties = requirement.conflict();
    if parties.is_empty() {
        let locked = project.locked(address);
        parties.extend(&requirement.constraints);
        parties.retain(|party| locked.is_none_or(|it| !party.constraint.allows(&it.version)));
    }
    let mut suspects = Vec::new();
    for party in parties {
        if let Some(&call) = tree.calls_that_download(&tree[party.module].key).first() {
            let locked = project.locked(address);
            let has_run = locked.is_some_and(|it| party.constraint.allows(&it.version));
            let fault = ModuleFault::ConstrainsProvider(address.clone());
            suspects.push((has_run, SuspectCall { call, fault }));
        }
    }
    // A release that allows the locked version may have run with it. One that the code names did
    // not come by surprise.
    suspects.sort_by_key(|(has_run, suspect)| (*has_run, !suspect.call.wanted().can_move()));
    suspects.into_iter().map(|(_, suspect)| suspect).collect()
}
