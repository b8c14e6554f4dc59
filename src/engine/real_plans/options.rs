//! The flags that every command with real plans takes.

use std::ffi::OsString;

use crate::invocation::Invocation;
use crate::plan::AddressPattern;
use crate::terraform::real_plan::PlanArguments;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct PlanOptions {
    /// Plan every root, also in a fresh checkout, and block one that cannot be planned
    #[arg(long, conflicts_with = "no_plan")]
    pub plan: bool,
    /// Make no real plan, and reach no backend for one
    #[arg(long)]
    pub no_plan: bool,
    /// Let the move change, replace or delete what has this address; * matches any text
    #[arg(long, value_name = "PATTERN")]
    pub accept: Vec<AddressPattern>,
    /// Flags for the plans, such as -var-file=prod.tfvars
    #[arg(last = true, value_name = "PLAN ARGS")]
    pub arguments: Vec<OsString>,
}

impl PlanOptions {
    /// Plans with the variables, targets and backend of a command of the user's.
    pub fn for_command(command: &Invocation) -> Self {
        Self {
            arguments: PlanArguments::taken_from(command),
            ..Self::default()
        }
    }
}
