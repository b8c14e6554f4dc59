//! What stands between a root and a major, as far as can be told without running Terraform.

use crate::analysis::pin::RootProvider;
use crate::hcl::Location;
use crate::model::{Diagnostic, ModuleId};
use crate::text;
use crate::version::{Constraint, Version};

#[derive(Default)]
pub struct Obstacles {
    pub own_code: Vec<String>,
    pub downloaded_code: Vec<String>,
    pub constraints: Vec<String>,
    pub other: Vec<String>,
}

impl Obstacles {
    pub fn other(reason: String) -> Self {
        Self {
            other: vec![reason],
            ..Self::default()
        }
    }

    pub fn groups(&self) -> impl Iterator<Item = (&'static str, &Vec<String>)> {
        let groups = [
            ("your code", &self.own_code),
            ("downloaded modules", &self.downloaded_code),
            ("constraints and policy", &self.constraints),
            ("other", &self.other),
        ];
        groups.into_iter().filter(|(_, lines)| !lines.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        self.groups().next().is_none()
    }

    pub fn find(provider: &RootProvider, target: &Constraint) -> Self {
        let mut obstacles = Self::default();
        let (tree, terms) = (&provider.project.tree, provider.terms());
        let excluding = provider
            .requirement
            .constraints
            .iter()
            .filter(|site| site.module != ModuleId::TOP && !site.constraint.overlaps(target));
        obstacles.constraints.extend(excluding.map(|site| {
            let node = site.module;
            format!(
                "{} asks for \"{}\" ({})",
                tree[node].name(),
                site.constraint,
                location_in(provider, node, &site.location)
            )
        }));
        let settings = terms
            .allowances()
            .into_iter()
            .map(|allow| ("allows only", allow))
            .chain(terms.pin().map(|pin| ("pins", pin)));
        obstacles.constraints.extend(
            settings
                .filter(|(_, setting)| !setting.value.overlaps(target))
                .map(|(verb, setting)| {
                    let reason = terms
                        .reason(setting)
                        .map(|reason| format!(": {reason}"))
                        .unwrap_or_default();
                    format!(
                        "the policy {verb} \"{}\" ({}){reason}",
                        setting.value, setting.origin
                    )
                }),
        );
        obstacles.constraints.extend(
            terms
                .is_denied()
                .then(|| format!("the policy denies {}", provider.address)),
        );
        obstacles.other.extend(provider.state_obstacle(target));
        obstacles.other.extend(
            tree.errors()
                .chain(&provider.project.lock_error)
                .map(ToString::to_string),
        );
        let foreign = provider
            .project
            .lock
            .as_ref()
            .and_then(|lock| lock.foreign_entry(provider.address, provider.project.tool));
        obstacles.other.extend(foreign.map(|_| {
            format!(
                "{} wrote the lock file",
                provider.project.tool.other().command()
            )
        }));
        if let Some(version) = target
            .and(&provider.limit())
            .highest()
            .or_else(|| target.highest())
        {
            obstacles.add_rejected_code(provider, &version);
        }
        obstacles
    }

    fn add_rejected_code(&mut self, provider: &RootProvider, version: &Version) {
        let Some(compatibility) = &provider.compatibility else {
            return;
        };
        for usage in compatibility.rejected_by(version) {
            let node = &provider.project.tree[usage.node];
            let line = format!(
                "{}: {}",
                location_in(provider, usage.node, &usage.location),
                usage.clash_with(&provider.address.name, version)
            );
            match node.is_downloaded {
                true => self
                    .downloaded_code
                    .push(format!("{}, {line}", node.name())),
                false => self.own_code.push(format!(
                    "{line}; {}",
                    compatibility.edit_for(usage, version)
                )),
            }
        }
    }

    pub fn from_validate(provider: &RootProvider, errors: &[Diagnostic]) -> Self {
        let mut obstacles = Self::default();
        let project = provider.project;
        for error in errors {
            let Some((file, line)) = &error.location else {
                obstacles.other.push(error.brief());
                continue;
            };
            let path = project.dir().join(file);
            let download = project
                .tree
                .nodes
                .iter()
                .find(|node| node.is_downloaded && Some(node.module.dir()) == path.parent());
            match (download, path.file_name()) {
                (Some(node), Some(name)) => obstacles.downloaded_code.push(format!(
                    "{}, {}:{line}: {}",
                    node.name(),
                    name.display(),
                    error.summary
                )),
                _ => obstacles.own_code.push(format!(
                    "{}:{line}: {}",
                    text::path(&path.canonicalize().unwrap_or(path)),
                    error.summary
                )),
            }
        }
        obstacles
    }
}

/// A download may lie in a temporary folder, so its files go by their own names.
fn location_in(provider: &RootProvider, node: ModuleId, location: &Location) -> String {
    match location
        .file
        .path
        .file_name()
        .filter(|_| provider.project.tree[node].is_downloaded)
    {
        Some(name) => format!("{}:{}", name.display(), location.line()),
        None => location.to_string(),
    }
}
