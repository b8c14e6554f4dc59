//! The facts around a failure.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::{Commands, UNIT_SOURCE};
use crate::analysis::pin::RootProvider;
use crate::config::{ProviderAddress, ProviderRequirement, RemoteCall, RemoteSource, State};
use crate::diagnostic::Diagnostic;
use crate::invocation::Invocation;
use crate::policy::Policy;
use crate::repository::{EarlierRelease, EditsSince, ModuleRequest, Project, Role, Trace};
use crate::text;
use crate::version::GitRefs;

type ListRefs<'a> = &'a dyn Fn(&RemoteSource) -> Option<GitRefs>;

pub struct FailureContext<'a> {
    pub project: &'a Project,
    pub policy: &'a Policy,
    pub commands: Commands<'a>,
    run_validate: Option<&'a dyn Fn() -> Vec<Diagnostic>>,
    list_refs: Option<ListRefs<'a>>,
    validate_errors: OnceCell<Vec<Diagnostic>>,
    /// By the key of the call.
    earlier_module_releases: RefCell<HashMap<String, Option<EarlierRelease>>>,
    earlier_releases: RefCell<HashMap<ProviderAddress, Option<EarlierRelease>>>,
    edits_since: RefCell<HashMap<Trace, Rc<EditsSince>>>,
}

impl<'a> FailureContext<'a> {
    pub fn new(project: &'a Project, policy: &'a Policy, invocation: &'a Invocation) -> Self {
        let commands = Commands {
            tool: project.tool,
            invocation,
        };
        Self {
            project,
            policy,
            commands,
            run_validate: None,
            list_refs: None,
            earlier_module_releases: RefCell::default(),
            validate_errors: OnceCell::new(),
            earlier_releases: RefCell::default(),
            edits_since: RefCell::default(),
        }
    }

    /// `run_validate` is called at most once, and only to tell an error in the code from others.
    pub fn with_validate(mut self, run_validate: &'a dyn Fn() -> Vec<Diagnostic>) -> Self {
        self.run_validate = Some(run_validate);
        self
    }

    /// `list_refs` asks a module's repository, and is called only for a ref that Terraform did not find.
    pub fn with_git(mut self, list_refs: ListRefs<'a>) -> Self {
        self.list_refs = Some(list_refs);
        self
    }

    pub(super) fn refs_of(&self, source: &RemoteSource) -> Option<GitRefs> {
        self.list_refs?(source)
    }

    pub(super) fn earlier_module_release(&self, call: &RemoteCall) -> Option<EarlierRelease> {
        self.earlier_release_of(&ModuleRequest::from(*call))
    }

    pub(super) fn earlier_release_of(&self, request: &ModuleRequest) -> Option<EarlierRelease> {
        let mut known = self.earlier_module_releases.borrow_mut();
        let key = request.call.map_or(UNIT_SOURCE.into(), |call| call.key());
        let look_up = || request.earlier_release();
        known.entry(key).or_insert_with(look_up).clone()
    }

    pub(super) fn edits_since(&self, earlier: &EarlierRelease) -> Rc<EditsSince> {
        let mut known = self.edits_since.borrow_mut();
        let look_up = || Rc::new(earlier.edits_since());
        known
            .entry(earlier.trace.clone())
            .or_insert_with(look_up)
            .clone()
    }

    /// Whether an error needs no cloud to come up. Without a way to ask, its wording must tell.
    pub(super) fn validate_fails_at(&self, error: &Diagnostic) -> bool {
        if matches!(
            self.commands.invocation.command.as_str(),
            "init" | "validate"
        ) {
            return true;
        }
        let Some(run_validate) = self.run_validate else {
            return error.reads_like_validation();
        };
        let mut errors = self.validate_errors.get_or_init(run_validate).iter();
        errors.any(|other| other.location == error.location)
    }

    pub(super) fn earlier_release(&self, address: &ProviderAddress) -> Option<EarlierRelease> {
        let mut known = self.earlier_releases.borrow_mut();
        let look_up = || self.project.earlier_release(address);
        known.entry(address.clone()).or_insert_with(look_up).clone()
    }

    pub(super) fn state(&self) -> Option<&State> {
        self.project.state()
    }

    pub fn is_root(&self) -> bool {
        let plans = self.commands.invocation.plans();
        self.policy.role_of(self.project, plans) == Role::Root
    }

    /// The provider that an error is about.
    pub(super) fn provider_in(&self, error: &Diagnostic) -> Option<ProviderAddress> {
        error.provider(self.project.tool)
    }

    pub(super) fn provider(&self, address: &ProviderAddress) -> Option<RootProvider<'_>> {
        RootProvider::new(self.project, self.policy, address)
    }

    /// What the code asks of a provider. `None` if only the state can need it.
    pub(super) fn requirement(&self, address: &ProviderAddress) -> Option<&'a ProviderRequirement> {
        self.project.tree.requirements.get(address)
    }

    pub(super) fn lock_name(&self) -> String {
        text::path(&self.project.lock_path())
    }
}
