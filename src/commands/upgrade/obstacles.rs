//! Gathers all that stands between a folder and a release, and what its user should know.

use anyhow::Result;

use super::attempt::Mover;
use super::code::{self, NewCode};
use super::places::{ErrorPlaces, obstacle_at, place_in};
use super::step::Step;
use crate::config::ModuleId;
use crate::diagnostic::Diagnostic;
use crate::report::upgrade::{self, Group, Obstacle, Remark};
use crate::repository::Role;
use crate::rewrite::migration::{Migration, Note, Place, Problem, Rewritten};
use crate::terraform::ScratchCopy;
use crate::version::{Constraint, Version};

#[derive(Clone)]
pub(super) struct Findings<'a> {
    mover: &'a Mover<'a>,
    pub obstacles: Vec<Obstacle>,
    pub notes: Vec<Remark>,
}

impl<'a> Findings<'a> {
    pub fn new(mover: &'a Mover<'a>) -> Self {
        Self {
            mover,
            obstacles: Vec::new(),
            notes: Vec::new(),
        }
    }

    fn add(&mut self, group: Group, reason: String) {
        self.obstacles.push(Obstacle::new(group, reason));
    }

    /// What can be told without running Terraform.
    pub fn check_limits(&mut self, wanted: &Constraint) {
        let provider = self.mover.provider;
        let project = self.mover.project;
        for written in &provider.requirement.constraints {
            let stays =
                written.module != ModuleId::TOP && !code::may_move(self.mover, written.module);
            if stays && !written.constraint.overlaps(wanted) {
                let name = project.tree[written.module].name();
                let reason = format!("{name} asks for \"{}\"", written.constraint);
                let mut obstacle = Obstacle::new(Group::Constraints, reason);
                let location = &written.location;
                obstacle.place = Some(place_in(project, &location.file.path, location.line()));
                self.obstacles.push(obstacle);
            }
        }
        let terms = provider.terms();
        let mut settings: Vec<_> = terms
            .allowances()
            .into_iter()
            .map(|it| ("allows only", it))
            .collect();
        settings.extend(terms.pin().map(|pin| ("pins", pin)));
        for (verb, setting) in settings {
            if setting.value.overlaps(wanted) {
                continue;
            }
            let mut reason = format!(
                "the policy {verb} \"{}\" ({})",
                setting.value, setting.origin
            );
            reason.extend(terms.reason(setting).map(|why| format!(": {why}")));
            self.add(Group::Constraints, reason);
        }
        if terms.is_denied() {
            self.add(
                Group::Constraints,
                format!("the policy denies {}", provider.address),
            );
        }
        for error in project.tree.errors().chain(&project.lock_error) {
            self.add(Group::Other, error.to_string());
        }
        if let Some(lock) = &project.lock
            && lock.foreign_entry(provider.address, project.tool).is_some()
        {
            let other = project.tool.other().command();
            self.add(Group::Other, format!("{other} wrote the lock file"));
        }
    }

    fn place(&self, place: &Place) -> upgrade::Place {
        place_in(self.mover.project, &place.path, place.line)
    }

    fn add_problems(&mut self, problems: &[(Place, Problem)], version: &Version) {
        for (place, problem) in problems {
            let (reason, step) = self.mover.destination(version).problem(problem);
            let mut obstacle = obstacle_at(self.place(place), reason);
            if obstacle.group == Group::OwnCode {
                obstacle.step = Some(step);
            }
            self.obstacles.push(obstacle);
        }
    }

    pub fn add_code(&mut self, code: &NewCode, version: &Version) {
        self.add_problems(&code.problems, version);
        self.obstacles.extend(code.refusals.iter().cloned());
        for (place, note) in &code.notes {
            let text = self.mover.destination(version).note(note);
            self.add_note(place, note, text);
        }
    }

    fn add_note(&mut self, place: &Place, note: &Note, text: String) {
        let mut remark = Remark { place: None, text };
        // Advice holds for every block of its type, and is said once.
        if !matches!(note, Note::Advice(_)) {
            remark.place = Some(self.place(place));
        }
        if !self.notes.contains(&remark) {
            self.notes.push(remark);
        }
    }

    /// What a rewrite would do to each downloaded module, which is never edited.
    fn downloaded(&self, migration: Option<&Migration>) -> Result<Vec<Rewritten>> {
        let Some(migration) = migration else {
            return Ok(Vec::new());
        };
        let loader = &self.mover.repository.graph.loader;
        let nodes = self.mover.project.tree.nodes.iter();
        let modules = nodes
            .filter(|node| node.is_downloaded)
            .map(|node| &node.module);
        modules
            .map(|module| migration.rewrite(loader, module))
            .collect()
    }

    pub fn add_downloaded_code(
        &mut self,
        migration: Option<&Migration>,
        version: &Version,
    ) -> Result<()> {
        for rewritten in self.downloaded(migration)? {
            self.add_problems(&rewritten.problems, version);
        }
        Ok(())
    }

    /// For downloaded modules that are valid on the release. Returns how many defaults change in them.
    pub fn add_downloaded_defaults(
        &mut self,
        migration: Option<&Migration>,
        version: &Version,
    ) -> Result<usize> {
        let mut count = 0;
        for rewritten in self.downloaded(migration)? {
            for (place, note) in &rewritten.notes {
                let text = match note {
                    Note::DefaultWritten { key, value } => {
                        count += 1;
                        self.mover
                            .destination(version)
                            .unwritten_default(key, value)
                    }
                    Note::Advice(text) => text.clone(),
                    _ => continue,
                };
                self.add_note(place, note, text);
            }
        }
        Ok(count)
    }

    /// An error on a line that is already an obstacle becomes that one's detail.
    pub fn add_errors(&mut self, errors: &[Diagnostic], code: &NewCode, copy: &ScratchCopy) {
        let places = ErrorPlaces {
            project: self.mover.project,
            edits: &code.as_read,
            copy,
        };
        let known_count = self.obstacles.len();
        for error in errors {
            let obstacle = places.obstacle(error);
            let mut known = self.obstacles[..known_count].iter_mut();
            match known.find(|it| it.place.is_some() && it.place == obstacle.place) {
                Some(same_line) => same_line.detail = obstacle.detail.or(Some(obstacle.reason)),
                None => self.obstacles.push(obstacle),
            }
        }
    }

    /// A backend is asked only if a newer major than this one may have written the state.
    pub fn check_state(&mut self, migration: Option<&Migration>, version: &Version) {
        if self.mover.dir.role() != Role::Root {
            return;
        }
        let provider = self.mover.provider;
        if let Some(reason) = provider.state_obstacle(&Constraint::exactly(version)) {
            self.add(Group::Other, reason);
        }
        let (Some(migration), Some(state)) = (migration, self.mover.project.local_state()) else {
            return;
        };
        for resource in state.resources_of(provider.address) {
            let key = format!("resource.{}", resource.resource_type);
            if resource.is_managed && migration.new.fields_of(&key).is_none() {
                let (reason, step) = self.mover.destination(version).stranded(&resource.address);
                self.obstacles
                    .push(Obstacle::new(Group::Other, reason).with_step(step));
            }
        }
    }

    /// A recipe of the policy's with a misspelt name would do nothing, so the user is told.
    pub fn check_own_recipes(&mut self, step: &Step, migration: Option<&Migration>) {
        let (Some(origin), Some(migration)) = (&step.origin, migration) else {
            return;
        };
        let Some(old) = &migration.old else { return };
        // Only then are these the schemas on both sides of the recipes.
        if origin.major + 1 != step.to.major {
            return;
        }
        let recipes = self.mover.provider.terms().recipes(step.to.major);
        for (index, recipe) in recipes.iter().enumerate() {
            if let Some(mismatch) = recipe.mismatch(&recipes[index + 1..], old, &migration.new) {
                let location = &recipe.location;
                self.notes.push(Remark {
                    place: Some(place_in(
                        self.mover.project,
                        &location.file.path,
                        location.line(),
                    )),
                    text: self
                        .mover
                        .destination(&step.to)
                        .mismatch(&recipe.key(), &mismatch),
                });
            }
        }
    }

    /// Code that may need the same rewrite, and that Terraform does not load with the module.
    pub fn note_other_files(&mut self) {
        let project = self.mover.project;
        let mut texts = Vec::new();
        if !project.tree.test_files.is_empty() {
            let command = project.tool.command();
            texts.push(format!(
                "its test files are not rewritten; run `{command} test`"
            ));
        }
        if project.tree.has_tofu_files() {
            let other = project.tool.other().command();
            texts.push(format!("a file that only {other} reads is not rewritten"));
        }
        let remarks = texts.into_iter().map(|text| Remark { place: None, text });
        self.notes.extend(remarks);
    }

    pub fn note_missing_lock(&mut self) {
        if self.mover.dir.role() == Role::Root && self.mover.request.target.is_one_release() {
            let text = "it has no lock file, so init takes the newest release that the pin allows";
            self.notes.push(Remark {
                place: None,
                text: text.into(),
            });
        }
    }
}
