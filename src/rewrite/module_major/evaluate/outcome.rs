//! What an evaluation finds.

use std::collections::{BTreeMap, BTreeSet};

use super::value::{Members, Value};
use crate::hcl::Location;
use crate::rewrite::module_major::address::{Address, Moved};

/// One instance of a managed resource.
#[derive(Clone)]
pub struct Instance {
    /// An object.
    pub arguments: Value,
    /// Each `count` and `for_each` that decides whether it exists, and that is not known.
    pub gates: Vec<Value>,
    pub ignored: Vec<String>,
}

/// One instance of a call that moves.
pub struct CallInstance {
    pub address: Address,
    pub inputs: Members,
    pub outputs: Members,
}

/// A place that reads an output of a call.
#[derive(Clone)]
pub struct OutputRead {
    pub call_key: String,
    pub output: String,
    /// The step with its dot or brackets, or the quoted key of a `lookup`.
    pub location: Location,
}

/// What a project, or the part of it that was asked for, comes to.
#[derive(Default)]
pub struct Outcome {
    pub instances: BTreeMap<Address, Instance>,
    /// Every resource in every instance of a module, also if it has no instance itself.
    pub declared: BTreeSet<Address>,
    pub moved: Vec<Moved>,
    pub calls: Vec<CallInstance>,
    /// The modules in a moving release that could not be evaluated.
    pub unread: BTreeSet<Address>,
    /// The reads that do not follow the call's name, as in a loop over its instances.
    pub indirect_reads: Vec<OutputRead>,
    /// What it took to find all this, in steps and small values.
    pub work: usize,
}
