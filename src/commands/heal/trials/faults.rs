//! What a release fails on, in a form that can be compared between releases and scratch copies.

use anyhow::Result;

use crate::analysis::diagnose::Suspicion;
use crate::commands::search::Verdict;
use crate::model::{
    Diagnostic, ErrorKind, Project, ProviderAddress, SchemaFault, State, reference_to,
};
use crate::schema::{Schema, Shape, TypeSchema};
use crate::terraform::Selection;

#[derive(PartialEq)]
enum Place {
    Code {
        module: String,
        block: String,
        /// From the head of the block, as a pin may shift the lines of a file.
        line: usize,
        /// Such an error lies at the head, as do many of other causes.
        lacks_type: bool,
    },
    State {
        resource_type: String,
    },
    /// The error points at no code.
    Nowhere {
        summary: String,
    },
}

pub struct Fault {
    place: Place,
    /// For the progress line.
    pub brief: String,
    /// The provider on trial is a suspect. Otherwise nothing tells whose fault this is.
    is_attributed: bool,
}

impl Fault {
    pub fn is_in_the_state(&self) -> bool {
        matches!(self.place, Place::State { .. })
    }
}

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
        if *suspicion == Suspicion::Code {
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
            baseline.faults.push(state_fault(resource_type));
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
        let is_known = |fault: &Fault| self.faults.iter().any(|own| own.place == fault.place);
        // An error that is not this provider's, and was there before, is for another cure.
        faults.retain(|fault| fault.is_attributed || !is_known(fault));
        let has_state = |state: &State| state.resources_of(self.address).next().is_some();
        if faults.is_empty() && self.state.is_some_and(has_state) {
            faults = self.state_faults(&other.schema()?);
        }
        if let Some(index) = faults.iter().position(is_known) {
            return Ok((Verdict::FailsAlike, Some(faults.swap_remove(index))));
        }
        Ok(match faults.into_iter().next() {
            Some(fault) => (Verdict::FailsOtherwise, Some(fault)),
            None => (Verdict::Passes, None),
        })
    }

    fn code_faults(&self, selection: &Selection) -> Result<Vec<Fault>> {
        let project = selection.copy.project();
        let mut faults = Vec::new();
        for error in selection.validate()? {
            let providers = error.suspected_providers(&project);
            let is_attributed = providers.contains(self.address);
            if is_attributed || providers.is_empty() {
                faults.push(Fault {
                    place: place_of(&error, &project),
                    brief: error.brief(),
                    is_attributed,
                });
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
                faults.push(state_fault(name));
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

fn state_fault(resource_type: &str) -> Fault {
    Fault {
        place: Place::State {
            resource_type: resource_type.to_owned(),
        },
        brief: format!("it cannot read the state's {resource_type}"),
        is_attributed: true,
    }
}

fn place_of(error: &Diagnostic, project: &Project) -> Place {
    let Some(site) = error.site_in(project) else {
        let summary = error.summary.clone();
        return Place::Nowhere { summary };
    };
    Place::Code {
        module: project.tree[site.module].key.clone(),
        block: reference_to(site.block),
        line: site.line - site.block.whole().line(),
        lacks_type: matches!(
            error.kind,
            ErrorKind::Schema {
                fault: SchemaFault::UnknownType,
                ..
            }
        ),
    }
}
