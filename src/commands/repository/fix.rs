//! Applies fixes until none is left.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::Result;

use super::Repository;
use crate::analysis::pin::{Choice, RootProvider};
use crate::analysis::rules::Finding;
use crate::edit::{Fix, PendingEdits};
use crate::model::{Loader, Role};
use crate::report::{Edited, Report, console};
use crate::schema;
use crate::sys::interruption;
use crate::terraform::{Binary, PluginCache, Runner, download_modules, resolve};
use crate::text;

impl Repository {
    /// The edits, and a report of them and of what is left. Nothing is written.
    pub fn fix(&self, with_unsafe: bool) -> Result<(PendingEdits, Report)> {
        let folders: HashSet<&Path> = self.sites.iter().map(|site| site.dir.as_path()).collect();
        let is_wanted = |fix: &&Fix| {
            (fix.is_safe || with_unsafe)
                && fix.edits.iter().all(|edit| {
                    edit.location
                        .file
                        .path
                        .parent()
                        .is_some_and(|dir| folders.contains(dir))
                })
        };
        let (mut pending, mut edits, mut done) =
            (PendingEdits::default(), Vec::new(), HashSet::new());
        loop {
            let mut report = self.facts(&pending.loader).report();
            let wanted = report
                .findings
                .iter()
                .filter_map(|finding| Some((finding, finding.fix.as_ref().filter(is_wanted)?)));
            // A fix that comes back unchanged has no effect, and would never end.
            let is_new = |(_, fix): &(&Finding, &Fix)| !done.contains(&fix.identity());
            let (mut fixes, refused): (Vec<_>, Vec<_>) = wanted
                .filter(is_new)
                .partition(|(_, fix)| fix.refusal().is_none());
            if fixes.is_empty() {
                let reasons: BTreeSet<String> = refused
                    .iter()
                    .filter_map(|(_, fix)| Some(fix.refusal()?.to_string()))
                    .collect();
                report
                    .notes
                    .extend(reasons.into_iter().map(|why| format!("not fixed: {why}")));
                return Ok((pending, Report { edits, ..report }));
            }
            fixes.sort_by_key(|(finding, _)| &finding.provider);
            let applied = pending.apply(fixes.iter().map(|(_, fix)| *fix))?;
            for ((finding, fix), _) in fixes
                .into_iter()
                .zip(applied)
                .filter(|(_, is_applied)| *is_applied)
            {
                done.insert(fix.identity());
                edits.push(Edited::new(fix, finding.provider.as_ref()));
            }
        }
    }

    /// Asks Terraform for the modules and the versions that nothing else tells.
    pub fn resolve(&mut self, binary: &Binary) -> Result<()> {
        self.tool = Some(binary.tool);
        let (loader, cache, mut answers) = (Loader::default(), PluginCache::new()?, HashMap::new());
        let roles = self.facts(&loader).roles();
        for (site, role) in self.sites.iter_mut().zip(roles) {
            let mut project = site.project(&loader, self.tool);
            if role == Role::Root && !project.tree.missing.is_empty() {
                console::print_status(&format!(
                    "fetching the modules of {}",
                    text::path(&site.dir)
                ));
                site.downloads = warn_of_failure(download_modules(&Runner::new(binary, &project)))?;
                project = site.project(&loader, self.tool);
            }
            for provider in project
                .tree
                .requirements
                .keys()
                .filter_map(|address| RootProvider::new(&project, &site.policy, address))
            {
                let (address, wanted) = (
                    provider.address,
                    provider.requirement.constraint().and(&provider.allowed()),
                );
                let is_open = !provider.requirement.is_pinned()
                    && provider.selected().is_none()
                    && matches!(provider.choose(), Choice::Unknown);
                if !is_open
                    || provider.terms().is_denied()
                    || schema::archived(address).is_some()
                    || !wanted.is_satisfiable()
                {
                    continue;
                }
                let runner = Runner::new(binary, &project);
                let question = (address.clone(), wanted.to_string(), runner.own_mirrors());
                if !answers.contains_key(&question) {
                    console::print_status(&format!(
                        "asking {} for a release of {address}",
                        binary.tool.command()
                    ));
                    answers.insert(
                        question.clone(),
                        warn_of_failure(resolve(&runner, address, &wanted, &cache))?,
                    );
                }
                site.resolved.extend(
                    answers[&question]
                        .clone()
                        .map(|version| (address.clone(), version)),
                );
            }
        }
        Ok(())
    }
}

/// One folder's or provider's failure does not hold up the others.
fn warn_of_failure<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if interruption().is_none() => {
            console::print_status(&format!("{error:#}"));
            Ok(None)
        }
        other => other.map(Some),
    }
}
