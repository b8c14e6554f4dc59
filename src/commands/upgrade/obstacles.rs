//! What stands between a root and a major, as far as can be told without running Terraform.

use crate::analysis::pin::Subject;
use crate::hcl::Place;
use crate::model::Diagnostic;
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

    pub fn before(subject: &Subject, target: &Constraint) -> Self {
        let mut obstacles = Self::default();
        let (tree, terms) = (&subject.project.tree, subject.terms());
        let excluding = subject
            .need
            .versions
            .iter()
            .filter(|(node, site)| *node > 0 && !site.constraint.overlaps(target));
        obstacles.constraints.extend(excluding.map(|(node, site)| {
            format!(
                "{} asks for \"{}\" ({})",
                tree.nodes[*node].name(),
                site.constraint,
                place_in(subject, *node, &site.place)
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
                .then(|| format!("the policy denies {}", subject.address)),
        );
        obstacles.other.extend(subject.state_obstacle(target));
        obstacles.other.extend(
            tree.errors()
                .chain(&subject.project.lock_error)
                .map(ToString::to_string),
        );
        let foreign = subject
            .project
            .lock
            .as_ref()
            .and_then(|lock| lock.foreign_entry(subject.address, subject.project.flavor));
        obstacles.other.extend(foreign.map(|_| {
            format!(
                "{} wrote the lock file",
                subject.project.flavor.other().command()
            )
        }));
        if let Some(version) = target
            .and(&subject.limit())
            .highest()
            .or_else(|| target.highest())
        {
            obstacles.add_rejected_code(subject, &version);
        }
        obstacles
    }

    fn add_rejected_code(&mut self, subject: &Subject, version: &Version) {
        let Some(fit) = &subject.fit else { return };
        for usage in fit.rejected_by(version) {
            let node = &subject.project.tree.nodes[usage.node];
            let line = format!(
                "{}: {}",
                place_in(subject, usage.node, &usage.place),
                usage.clash_with(&subject.address.name, version)
            );
            match node.is_downloaded {
                true => self
                    .downloaded_code
                    .push(format!("{}, {line}", node.name())),
                false => self
                    .own_code
                    .push(format!("{line}; {}", fit.edit_for(usage, version))),
            }
        }
    }

    pub fn from_validate(subject: &Subject, errors: &[Diagnostic]) -> Self {
        let mut obstacles = Self::default();
        let project = subject.project;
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
fn place_in(subject: &Subject, node: usize, place: &Place) -> String {
    match place
        .file
        .path
        .file_name()
        .filter(|_| subject.project.tree.nodes[node].is_downloaded)
    {
        Some(name) => format!("{}:{}", name.display(), place.line()),
        None => place.to_string(),
    }
}
