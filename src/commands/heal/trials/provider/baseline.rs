//! Compares a provider's releases with the one in use, on the code and on the state.

use anyhow::Result;

use crate::analysis::diagnose::Suspicion;
use crate::commands::heal::trials::faults::{Fault, verdict_on};
use crate::config::{ProviderAddress, State};
use crate::engine::search::Verdict;
use crate::schema::{Schema, Shape, TypeSchema};
use crate::terraform::Selection;

/// The release in use, against which the others are compared.
pub struct Baseline<'a> {
    address: &'a ProviderAddress,
    state: Option<&'a State>,
    faults: Vec<Fault>,
    /// A type whose state cannot be read, with what a release must do better.
    unread: Option<(String, Need)>,
}

enum Need {
    Attribute(String),
    /// Nothing tells what is wrong, so a release can only help if its schema of the type differs.
    OtherSchemaThan(TypeSchema),
}

impl<'a> Baseline<'a> {
    pub fn new(
        in_use: &Selection,
        address: &'a ProviderAddress,
        state: Option<&'a State>,
        suspicion: &Suspicion,
    ) -> Result<Self> {
        let mut baseline = Self {
            address,
            state,
            faults: Vec::new(),
            unread: None,
        };
        baseline.faults = baseline.code_faults(in_use)?;
        if matches!(suspicion, Suspicion::Code | Suspicion::Plan) {
            return Ok(baseline);
        }
        let mut schema = in_use.schema()?;
        let state_faults = baseline.state_faults(&schema);
        if let Suspicion::State {
            resource_type,
            attribute,
        } = suspicion
            && state_faults.is_empty()
        {
            let own = schema.types.remove(&format!("resource.{resource_type}"));
            let own = own.unwrap_or_default();
            let is_lacking = |name: &&String| Shape::in_block(&own.block, name) == Shape::Absent;
            let need = match attribute.as_ref().filter(is_lacking) {
                Some(name) => Need::Attribute(name.clone()),
                None => Need::OtherSchemaThan(own),
            };
            baseline.unread = Some((resource_type.clone(), need));
            baseline.faults.push(Fault::in_state(resource_type));
        }
        baseline.faults.extend(state_faults);
        Ok(baseline)
    }

    /// Whether a trial can see the failure at all. Some errors only come up in a plan.
    pub fn shows_the_failure(&self) -> bool {
        self.faults.iter().any(|fault| fault.is_attributed)
    }

    /// The verdict on another release, with the first fault that it has.
    pub fn compare(&self, other: &Selection) -> Result<(Verdict, Option<Fault>)> {
        let mut faults = self.code_faults(other)?;
        faults.retain(|fault| fault.counts_beside(&self.faults));
        let has_state = |state: &State| state.resources_of(self.address).next().is_some();
        if faults.is_empty() && self.state.is_some_and(has_state) {
            faults = self.state_faults(&other.schema()?);
        }
        Ok(verdict_on(faults, &self.faults))
    }

    fn code_faults(&self, selection: &Selection) -> Result<Vec<Fault>> {
        let project = selection.copy.project();
        let mut faults = Vec::new();
        for error in selection.validate()? {
            let providers = error.suspected_providers(&project);
            let is_attributed = providers.contains(self.address);
            if is_attributed || providers.is_empty() {
                faults.push(Fault::in_code(&error, &project, is_attributed));
            }
        }
        Ok(faults)
    }

    /// `validate` never looks at the state, so the release's schema is compared with it.
    fn state_faults(&self, schema: &Schema) -> Vec<Fault> {
        let Some(state) = self.state else {
            return Vec::new();
        };
        let mut faults = Vec::new();
        for resource in state.resources_of(self.address) {
            let name = &resource.resource_type;
            let known = schema.types.get(&format!("resource.{name}"));
            let can_read = known.is_some_and(|known| {
                known.version >= resource.schema_version && self.is_need_met(name, known)
            });
            if resource.is_managed && !can_read {
                faults.push(Fault::in_state(name));
            }
        }
        faults
    }

    fn is_need_met(&self, resource_type: &str, schema: &TypeSchema) -> bool {
        match &self.unread {
            Some((unread, need)) if unread == resource_type => match need {
                Need::Attribute(name) => Shape::in_block(&schema.block, name) != Shape::Absent,
                Need::OtherSchemaThan(failing) => schema != failing,
            },
            _ => true,
        }
    }
}
