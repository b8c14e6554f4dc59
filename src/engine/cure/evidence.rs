//! What the schemas of the tried releases show of a provider's break. Not every break is in a schema.

use std::sync::Arc;

use super::{Fault, Search};
use crate::analysis::pin::RootProvider;
use crate::schema::{self, Column, Compatibility, Origin, Table};
use crate::version::Version;

const EXPLAINED_PLACES: usize = 5;

impl Search<'_> {
    pub(super) fn evidence(
        &self,
        passing: &Version,
        next_failing: Option<&Version>,
    ) -> Vec<String> {
        self.evidence_in_schemas(passing, next_failing)
            .unwrap_or_default()
    }

    fn evidence_in_schemas(
        &self,
        passing: &Version,
        next_failing: Option<&Version>,
    ) -> Option<Vec<String>> {
        let root = self.broken.root;
        let project = &root.project;
        let address = self.suspect.provider()?;
        if self.failure().all(Fault::needs_a_plan) {
            return None;
        }
        let in_use = &self.suspect.in_use.version;
        let was_installed = |version: &&Version| {
            self.tried
                .get(version)
                .is_some_and(|(it, _)| it.unavailable.is_none())
        };
        let mut columns = Vec::new();
        for version in [in_use, passing]
            .into_iter()
            .chain(next_failing.filter(was_installed))
        {
            let schema = root.engine.releases.schema(project, address, version);
            let schema = schema.inspect_err(|error| tracing::debug!("no explanation: {error:#}"));
            columns.push(Column {
                version: version.clone(),
                origin: Origin::Measured,
                schema: Arc::unwrap_or_clone(schema.ok()?),
            });
        }
        schema::cache::refresh_table(address, project.tool);
        columns.sort_by(|first, second| first.version.cmp(&second.version));
        let table = Table::parse(schema::tabulate(&columns).into_bytes().into())?;
        let compatibility = Compatibility::with_table(&project.tree, address, Arc::new(table));
        let provider = RootProvider::new(project, &root.dir.policy, address)?;
        let rejected = compatibility.rejected_by(in_use).take(EXPLAINED_PLACES);
        Some(
            rejected
                .map(|usage| provider.evidence(usage, in_use))
                .collect(),
        )
    }
}
