//! What a rule is given, and how the policy shapes what it finds.

use std::cell::OnceCell;
use std::path::Path;

use super::{ALL, Finding, Rule, unreadable_file};
use crate::analysis::pin::RootProvider;
use crate::edit::{Edit, Fix};
use crate::model::{Project, Role, Stack, Tool};
use crate::policy::{Level, Policy};

/// One module, and how it is to be checked.
pub struct Context<'a> {
    pub project: &'a Project,
    pub policy: &'a Policy,
    pub role: Role,
    /// The modules and units in the repository that call this one, at any depth.
    pub callers: &'a [&'a Project],
    providers: OnceCell<Vec<RootProvider<'a>>>,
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
            providers: OnceCell::new(),
        }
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

    /// What the rules find that the policy neither turns off nor waives.
    pub fn findings(&self) -> Vec<Finding> {
        let findings = ALL.iter().flat_map(|rule| self.findings_of(rule));
        findings.filter(|finding| !finding.is_waived).collect()
    }

    /// The same with the waived ones. No Terraform will run, so what it would reject must be an
    /// error here. A level that the team has set stands.
    pub fn findings_for_check(&self) -> Vec<Finding> {
        let mut findings: Vec<Finding> =
            ALL.iter().flat_map(|rule| self.findings_of(rule)).collect();
        for finding in &mut findings {
            if finding.fails_now && self.policy.has_default_level(finding.rule) {
                finding.level = Level::Error;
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
            finding.fix.take_if(|fix| self.edits_shared_code(fix));
        }
        let scope = Scope {
            policy: self.policy,
            dir: &self.project.governed_dir(),
            tool: self.project.tool,
        };
        scope.apply_policy(rule, findings)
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
        dir,
        tool: Tool::Terraform,
    };
    let unreadable = stack
        .errors
        .iter()
        .cloned()
        .map(Finding::unreadable)
        .collect();
    scope.apply_policy(&unreadable_file::RULE, unreadable)
}

/// The policy as it holds for one folder.
pub(super) struct Scope<'a> {
    pub policy: &'a Policy,
    pub dir: &'a Path,
    pub tool: Tool,
}

impl Scope<'_> {
    /// Gives each finding its rule and level, and marks those that are waived.
    fn apply_policy(&self, rule: &Rule, mut findings: Vec<Finding>) -> Vec<Finding> {
        let level = self.policy.level(rule.name).value;
        if level == Level::Off {
            return Vec::new();
        }
        for finding in &mut findings {
            finding.rule = rule.name;
            finding.level = level;
            self.apply_waivers(finding);
        }
        findings
    }
}
