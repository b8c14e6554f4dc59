//! A provider or a module that has just moved, and whether an edit of the user's may be the cause instead.

use std::ffi::OsString;
use std::path::PathBuf;
use std::rc::Rc;

use super::FailureContext;
use crate::config::{ModuleId, ProviderAddress, RemoteCall};
use crate::hcl::{Item, Location, Value};
use crate::repository::{EarlierRelease, EditsSince, Trace};
use crate::version::Version;

pub struct RecentMove<'a> {
    context: &'a FailureContext<'a>,
    pub earlier: EarlierRelease,
    edits: Rc<EditsSince>,
}

impl<'a> RecentMove<'a> {
    pub fn new(context: &'a FailureContext<'a>, earlier: Option<EarlierRelease>) -> Option<Self> {
        let earlier = earlier.filter(|earlier| earlier.is_recent)?;
        Some(Self {
            context,
            edits: context.edits_since(&earlier),
            earlier,
        })
    }

    pub fn of_provider(context: &'a FailureContext<'a>, address: &ProviderAddress) -> Option<Self> {
        Self::new(context, context.earlier_release(address))
    }

    pub fn of_module(context: &'a FailureContext<'a>, call: &RemoteCall) -> Option<Self> {
        Self::new(context, context.earlier_module_release(call))
    }

    /// As in `from 4.1.0 to 4.2.0 in commit 1a2b3c4`.
    pub fn describe(&self, now: Option<&Version>) -> String {
        let target = now.map(|now| format!(" to {now}")).unwrap_or_default();
        let when = match &self.earlier.trace {
            Trace::Committed => "since the last commit".into(),
            Trace::ReplacedBy { commit, .. } => format!("in commit {commit}"),
            Trace::StillInstalled => "in the last init".into(),
        };
        format!("from {}{target} {when}", self.earlier.version)
    }

    /// Whether the user may have changed what a block gets. Without a name, that is any argument.
    pub fn may_be_edited(&self, module: ModuleId, block: Item, argument: Option<&str>) -> bool {
        let is_own = self.is_own(module, &block.head());
        if is_own && self.edits.remove_from(&block.whole(), argument) {
            return true;
        }
        let is_meant = |item: &Item| match argument {
            Some(name) => item.is(name) || item.is("dynamic") && item.label(0) == name,
            None => !block.is("module") || !item.is("source") && !item.is("version"),
        };
        block.items().filter(is_meant).any(|item| {
            let mut values = item.descendants().chain([item]).filter(|it| !it.is_block());
            is_own && self.edits.may_touch(&item.whole())
                || values.any(|value| self.may_get_another_value(module, value.value()))
        })
    }

    /// Whether an argument reads a resource or a data source, whose value may change by itself.
    pub fn reads_another_block(&self, module: ModuleId, block: Item, argument: &str) -> bool {
        let tree = &self.context.project.tree;
        let items = block.items().filter(|item| item.is(argument));
        let items = items.flat_map(|item| item.descendants().chain([item]));
        let mut sources = items
            .filter(|item| !item.is_block())
            .flat_map(|item| tree.sources_of(module, item.value()));
        sources.any(|source| {
            let traversals = source.traversals();
            let mut read = traversals.iter().map(|traversal| traversal.names());
            read.any(|names| {
                !matches!(names[0], "var" | "local" | "module")
                    && tree[source.module].module.declared_part(&names).is_some()
            })
        })
    }

    fn is_own(&self, module: ModuleId, location: &Location) -> bool {
        !self.context.project.tree[module].is_downloaded
            && !self.context.is_in_unit_source(location)
    }

    fn may_get_another_value(&self, module: ModuleId, value: Value) -> bool {
        let tree = &self.context.project.tree;
        tree.sources_of(module, value).iter().any(|source| {
            let location = source.location();
            let is_set_anew =
                |names: Vec<&str>| matches!(names[..], ["var", name, ..] if self.is_set_anew(name));
            self.is_own(source.module, &location) && self.edits.may_touch(&location)
                || source.module == ModuleId::TOP
                    && source.traversals().iter().any(|it| is_set_anew(it.names()))
        })
    }

    /// Whether the command line sets a variable of the root, or a file of variables has changed.
    fn is_set_anew(&self, name: &str) -> bool {
        let project = self.context.project;
        let invocation = self.context.commands.invocation;
        let values_of = |flag: &str| -> Vec<String> {
            let flags = invocation.flags_named(&[flag]).into_iter();
            let value = |flag: OsString| Some(flag.to_str()?.split_once('=')?.1.to_owned());
            flags.filter_map(value).collect()
        };
        let is_typed = |setting: &String| setting.split('=').next() == Some(name);
        if values_of("var").iter().any(is_typed) {
            return true;
        }
        let named = values_of("var-file").into_iter();
        let mut files: Vec<PathBuf> = named.map(|file| project.dir().join(file)).collect();
        files.extend(project.default_variable_files());
        files.iter().any(|file| self.edits.touch_file(file)) || self.has_edited_inputs()
    }

    fn has_edited_inputs(&self) -> bool {
        let Some(unit) = &self.context.project.unit else {
            return false;
        };
        let mut others = unit
            .read_files
            .iter()
            .filter(|file| **file != unit.config_path);
        let own = unit.heading.iter().flat_map(|heading| heading.file.items());
        let mut inputs = own.filter(|item| item.is("inputs") || item.is("locals"));
        others.any(|file| self.edits.touch_file(file))
            || inputs.any(|item| self.edits.may_touch(&item.whole()))
    }

    /// Whether the user may have changed any of a unit's inputs.
    pub fn may_have_other_inputs(&self) -> bool {
        self.has_edited_inputs() || self.context.commands.invocation.value("var").is_some()
    }
}
