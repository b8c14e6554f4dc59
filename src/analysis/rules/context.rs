//! What a rule is given, and how the policy shapes what it finds.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::core_facts::CoreFacts;
use super::{
    ALL, Finding, ONLY_FOR_CHECK, Rule, denied_module, outside_allowed_modules,
    outside_allowed_terraform, unpinned_module, unreadable_file,
};
use crate::analysis::pin::RootProvider;
use crate::config::Tool;
use crate::edit::{Edit, Fix};
use crate::policy::{Level, Policy};
use crate::repository::{ModuleRequest, Project, Role, Surroundings};
use crate::rewrite::generated;
use crate::terragrunt::{Stack, UnitSource};
use crate::version::Version;

/// One module, and how it is to be checked.
pub struct Context<'a> {
    pub project: &'a Project,
    pub policy: &'a Policy,
    pub role: Role,
    /// The modules and units in the repository that call this one, at any depth.
    pub callers: &'a [&'a Project],
    pub(super) surroundings: Surroundings,
    providers: OnceCell<Vec<RootProvider<'a>>>,
    core: OnceCell<CoreFacts>,
}

impl<'a> Context<'a> {
    pub fn new(
        project: &'a Project,
        policy: &'a Policy,
        role: Role,
        callers: &'a [&'a Project],
    ) -> Self {
        Self {
            project,
            policy,
            role,
            callers,
            surroundings: Surroundings::default(),
            providers: OnceCell::new(),
            core: OnceCell::new(),
        }
    }

    pub fn with_surroundings(self, surroundings: Surroundings) -> Self {
        Self {
            surroundings,
            ..self
        }
    }

    pub(super) fn core(&self) -> &CoreFacts {
        self.core.get_or_init(|| CoreFacts::new(self))
    }

    /// Every provider that the tree needs.
    pub fn providers(&self) -> impl Iterator<Item = &RootProvider<'a>> {
        self.providers
            .get_or_init(|| RootProvider::all(self.project, self.policy))
            .iter()
    }

    /// Whether this is a root of which every file is known, so that what it lacks can be told.
    pub(super) fn is_known_root(&self) -> bool {
        self.role == Role::Root && self.project.tree.is_top_known()
    }

    /// Whether Terragrunt generates this module's `required_providers`, so that its units answer for it.
    pub(super) fn gets_requirements_from_units(&self) -> bool {
        self.callers.iter().any(|caller| {
            let top = caller.module();
            top.dir() == self.project.dir()
                && top
                    .requirements_blocks()
                    .any(|block| block.file.generated_at.is_some())
        })
    }

    /// What the rules find before a run that the policy neither turns off nor waives.
    pub fn findings(&self) -> Vec<Finding> {
        let rules = ALL.iter().filter(|rule| !rule.is_among(ONLY_FOR_CHECK));
        let findings = rules.flat_map(|rule| self.findings_of(rule));
        findings.filter(|finding| !finding.is_waived).collect()
    }

    /// What all rules find, waived or not. No Terraform will run, so what it would reject must be
    /// an error here. A level that the team has set stands.
    pub fn findings_for_check(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for rule in ALL {
            for mut finding in self.findings_of(rule) {
                if finding.fails_now
                    && !finding.is_advisory
                    && rule.fails_where_terraform_would(self.policy)
                {
                    finding.level = Level::Error;
                }
                findings.push(finding);
            }
        }
        findings
    }

    /// The waived ones are among them.
    pub fn findings_of(&self, rule: &Rule) -> Vec<Finding> {
        if self.policy.level(rule.name).value == Level::Off {
            return Vec::new();
        }
        let mut findings = (rule.check)(self);
        if findings.is_empty() {
            return findings;
        }
        for finding in &mut findings {
            finding.fix = finding.fix.take().map(generated::fix_at_source);
            finding.fix.take_if(|fix| self.edits_shared_code(fix));
        }
        Scope::new(self.project, self.policy).apply_policy(rule, findings)
    }

    /// A unit's source is a reusable module. It gets its fixes when it is checked as one.
    fn edits_shared_code(&self, fix: &Fix) -> bool {
        let source = self.project.module().dir();
        let is_in_source = |edit: &Edit| edit.path().parent() == Some(source);
        source != self.project.dir() && fix.edits.iter().any(is_in_source)
    }
}

/// What is wrong with a stack file itself. Its units are checked as any other.
pub fn stack_findings(stack: &Stack, dir: &Path, policy: &Policy) -> Vec<Finding> {
    let scope = Scope {
        policy,
        dir: dir.into(),
        tool: Tool::Terraform,
    };
    let unreadable = stack.errors.iter().cloned().map(Finding::unreadable);
    let mut findings = scope.apply_policy(&unreadable_file::RULE, unreadable.collect());
    findings.extend(scope.source_findings(&stack.templates));
    findings
}

/// The policy as it holds for one folder.
pub struct Scope<'a> {
    pub policy: &'a Policy,
    pub dir: PathBuf,
    pub tool: Tool,
}

impl<'a> Scope<'a> {
    pub fn new(project: &Project, policy: &'a Policy) -> Self {
        Self {
            policy,
            dir: project.governed_dir(),
            tool: project.tool,
        }
    }

    /// What is wrong with sources that Terragrunt fetches. The waived ones are among them.
    pub fn source_findings(&self, sources: &[UnitSource]) -> Vec<Finding> {
        let requests: Vec<ModuleRequest> = sources
            .iter()
            .filter_map(ModuleRequest::from_unit)
            .collect();
        let denied = denied_module::findings(&requests, self.policy, self.tool);
        let outside = outside_allowed_modules::findings(&requests, self.policy, self.tool);
        let unpinned = unpinned_module::findings(&requests);

        let mut findings = self.apply_policy(&denied_module::RULE, denied);
        findings.extend(self.apply_policy(&outside_allowed_modules::RULE, outside));
        findings.extend(self.apply_policy(&unpinned_module::RULE, unpinned));
        findings
    }

    /// What is wrong with the binary that is about to run. The waived ones are among them.
    pub fn binary_findings(
        &self,
        project: &Project,
        version: Result<Version, String>,
    ) -> Vec<Finding> {
        let found = outside_allowed_terraform::binary_finding(project, self.policy, version);
        self.apply_policy(&outside_allowed_terraform::RULE, Vec::from_iter(found))
    }

    /// Gives each finding its rule and level, and marks those that are waived.
    fn apply_policy(&self, rule: &Rule, mut findings: Vec<Finding>) -> Vec<Finding> {
        let level = self.policy.level(rule.name).value;
        if level == Level::Off {
            return Vec::new();
        }
        for finding in &mut findings {
            finding.rule = rule.name;
            finding.level = if finding.is_advisory {
                Level::Warning
            } else {
                level
            };
            self.apply_waivers(finding);
        }
        findings
    }
}
