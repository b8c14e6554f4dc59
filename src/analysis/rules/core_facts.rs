//! Which releases of Terraform or OpenTofu may run a project, for the rules that ask.

use super::Context;
use crate::config::core_releases::{Feature, FeatureUse, VersionFile};
use crate::config::{InModule, ModuleId, Tool, WrittenConstraint};
use crate::repository::{Project, Role};
use crate::version::Constraint;

pub(super) type Demand = InModule<WrittenConstraint>;

pub(super) struct CoreFacts {
    /// The tool that the code is most likely for.
    pub tool: Tool,
    /// What the tree asks of that tool, and what Terragrunt does.
    pub demands: Vec<Demand>,
    /// Those that choose the binary. A reusable module runs on its callers'.
    pub version_files: Vec<VersionFile>,
    /// Each tool that may run it, with the releases that may. Empty if none can.
    pub runners: Vec<(Tool, Constraint)>,
    /// Those of the top module that may matter.
    pub uses: Vec<FeatureUse>,
}

/// A unit's `terraform_version_constraint`, if its value is known.
pub fn terragrunt_constraint(project: &Project) -> Option<WrittenConstraint> {
    let setting = project.unit.as_ref()?.version_constraint.as_ref()?;
    Some(WrittenConstraint {
        constraint: Constraint::parse_for_module(setting.value.text()?).ok()?,
        location: setting.location.clone(),
    })
}

fn demands(context: &Context, tool: Tool) -> Vec<Demand> {
    let tree = &context.project.tree;
    let mut demands = tree.core_constraints(tool);
    demands.retain(|demand| !tree.is_for_tests(demand.module));
    let of_terragrunt = terragrunt_constraint(context.project);
    demands.extend(of_terragrunt.map(|item| InModule {
        module: ModuleId::TOP,
        item,
    }));
    demands
}

/// Those of a tool's releases that meet every demand which they heed. `None` if there is none.
fn within(context: &Context, tool: Tool, releases: &Constraint) -> Option<(Tool, Constraint)> {
    let (lowest, highest) = (releases.lowest()?, releases.highest()?);
    let all = demands(context, tool);
    let heeded_by = |release| {
        let heeded = all.iter().filter(|it| !it.is_ignored_by(tool, release));
        Constraint::all_of(heeded.map(|it| &it.constraint)).and(releases)
    };
    let left = [heeded_by(&lowest), heeded_by(&highest)];
    Some((tool, left.into_iter().find(Constraint::is_satisfiable)?))
}

fn runners(context: &Context, files: &[VersionFile], tool: Tool) -> Vec<(Tool, Constraint)> {
    let every_release = |tool: Tool| Constraint::at_least(&tool.first_release());
    if !files.is_empty() {
        let chosen = |file: &VersionFile| {
            let releases = file.releases().unwrap_or_else(|| every_release(file.tool));
            within(context, file.tool, &releases)
        };
        return files.iter().filter_map(chosen).collect();
    }
    let own = match tool {
        Tool::Terraform => Constraint::default(),
        Tool::Tofu => every_release(tool),
    };
    let mut runners = Vec::from_iter(within(context, tool, &own));
    // Without a lock file the tool is a guess. The other counts if it meets the same demands.
    if context.project.lock.is_none()
        && let Some((_, releases)) = runners.first()
        && releases.overlaps(&every_release(tool.other()))
    {
        runners.push((tool.other(), releases.clone()));
    }
    runners
}

/// The guess, unless the version files or the code speak for the other tool.
fn likely_tool(context: &Context, uses: &[FeatureUse]) -> Tool {
    let guess = context.project.tool;
    let files = &context.surroundings.version_files;
    if let Some(first) = files.first() {
        let names_guess = files.iter().any(|file| file.tool == guess);
        return if names_guess { guess } else { first.tool };
    }
    if context.project.lock.is_some() || uses.is_empty() {
        return guess;
    }
    let knows_all = |tool| uses.iter().all(|it| it.feature.lifetime(tool).is_some());
    let keeps_promise = |tool: Tool| {
        let demands = demands(context, tool);
        let lowest = Constraint::all_of(demands.iter().map(|it| &it.constraint)).lowest();
        lowest.is_some_and(|lowest| {
            lowest >= tool.first_release() && uses.iter().all(|it| it.feature.is_in(tool, &lowest))
        })
    };
    let is_too_new = |it: &FeatureUse| it.feature.until(guess).is_none();
    let only_other_fits =
        uses.iter().all(is_too_new) && !keeps_promise(guess) && keeps_promise(guess.other());
    if !knows_all(guess) && knows_all(guess.other()) || only_other_fits {
        return guess.other();
    }
    guess
}

/// The top module's uses of what some release lacks that is allowed, or that a file may choose.
fn uses_that_matter(context: &Context, version_files: &[VersionFile]) -> Vec<FeatureUse> {
    let tool = context.project.tool;
    let demands = demands(context, tool);
    let mut lowest = Constraint::all_of(demands.iter().map(|it| &it.constraint)).lowest();
    if demands.is_empty() && version_files.is_empty() {
        // Nothing is promised, so nothing is too new.
        lowest = Constraint::default().highest();
    }
    let lowest = lowest.unwrap_or(tool.first_release());
    let matters = |feature: &Feature| {
        let may_run_it = |other: Tool| version_files.iter().any(|file| file.tool == other);
        !feature.is_in_all_from(tool, &lowest) || may_run_it(tool.other())
    };
    context.project.module().uses_of(&matters)
}

impl CoreFacts {
    pub fn new(context: &Context) -> Self {
        let is_root = context.role == Role::Root;
        let mut version_files = context.surroundings.version_files.clone();
        version_files.retain(|_| is_root);
        let mut uses = uses_that_matter(context, &version_files);
        uses.retain(|it| is_root || !it.is_in_own_backend());
        let tool = likely_tool(context, &uses);
        Self {
            tool,
            demands: demands(context, tool),
            runners: runners(context, &version_files, tool),
            version_files,
            uses,
        }
    }

    pub fn wanted(&self) -> Constraint {
        Constraint::all_of(self.demands.iter().map(|demand| &demand.constraint))
    }

    /// Whether some release can load the project, and none of those has what the code uses.
    pub fn none_has(&self, used: &FeatureUse) -> bool {
        let has_it =
            |(tool, releases): &(Tool, Constraint)| used.feature.is_in_any(*tool, releases);
        !self.runners.is_empty() && !self.runners.iter().any(has_it)
    }

    /// What holds the project off the releases that are wanted, as in `"1.5.7" (main.tf:2)`.
    pub fn what_excludes(&self, releases: &Constraint) -> String {
        let mut demands = self.demands.iter();
        if let Some(demand) = demands.find(|it| !it.constraint.overlaps(releases)) {
            return format!("{} asks for \"{}\"", demand.location, demand.constraint);
        }
        match self
            .version_files
            .iter()
            .find(|file| file.tool == self.tool)
        {
            Some(file) => format!("{} chooses {}", file.location, file.written()),
            None => format!("the tree asks for \"{}\"", self.wanted()),
        }
    }
}
