//! Makes one plan of a copy.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::diagnostics::{errors_of, mask_values, variable_values, warnings_among};
use super::missing_files::{add_missing, paths_in};
use super::other_states::states_that_may_be_read;
use super::stage::Stage;
use super::unit::Rendered;
use super::{NotPlanned, PlanFailure, Root, Snapshot};
use crate::config::{Backend, Tool};
use crate::diagnostic::Diagnostic;
use crate::plan::Plan;
use crate::sys::{self, MemoryFile};
use crate::terraform::{Outcome, Output, ScratchCopy, supervise};

/// A provider whose cloud does not answer may try for an hour.
const PATIENCE: Duration = Duration::from_secs(180);
const PATIENCE_PER_RESOURCE: Duration = Duration::from_secs(3);
/// How often a plan is made again with files that its errors name.
const MAX_RETRIES: usize = 3;

pub enum PlanRun<'a> {
    Finished(FinishedPlan<'a>),
    Failed(PlanFailure),
    NotMade(NotPlanned),
}

/// A saved plan. To read it costs another start of Terraform and its providers.
pub struct FinishedPlan<'a> {
    /// Whether an `apply` would do nothing at all.
    pub is_empty: bool,
    pub warnings: Vec<Diagnostic>,
    file: MemoryFile,
    planner: Planner<'a>,
}

struct Planner<'a> {
    root: &'a Root,
    snapshot: &'a Snapshot,
    copy: &'a ScratchCopy,
    stage: Stage<'a>,
    /// What a unit passes in the copy, if that is not what it passes now.
    edited_inputs: Option<Box<Rendered>>,
}

impl Root {
    /// `init -backend=false` has passed in the copy. Nothing else may use it until the result is dropped.
    pub fn plan<'a>(
        &'a self,
        snapshot: &'a Snapshot,
        copy: &'a ScratchCopy,
    ) -> Result<PlanRun<'a>> {
        let mut planner = Planner {
            root: self,
            snapshot,
            copy,
            stage: Stage::new(copy),
            edited_inputs: None,
        };
        if let Err(error) = planner.put_unit_together() {
            return Ok(PlanRun::NotMade(NotPlanned::UnitUnread(error.to_string())));
        }
        planner.put_states()?;
        match planner.plan() {
            Err(error) if is_timeout(&error) => Ok(PlanRun::NotMade(NotPlanned::TimedOut)),
            run => run,
        }
    }
}

fn is_timeout(error: &anyhow::Error) -> bool {
    let cause = error.downcast_ref::<std::io::Error>();
    cause.is_some_and(|cause| cause.kind() == ErrorKind::TimedOut)
}

impl<'a> Planner<'a> {
    fn run(&self, arguments: Vec<OsString>, operands: &[&OsStr]) -> Result<Outcome> {
        let setting = &self.snapshot.setting;
        let mut command = setting.command(self.root, self.copy, arguments, operands);
        if let Some(edited) = &self.edited_inputs {
            let names = setting.unit.environment.keys();
            for name in names.filter(|name| name.starts_with("TF_VAR_")) {
                command.env_remove(name);
            }
            command.envs(&edited.environment);
        }
        let resource_count = u32::try_from(self.snapshot.resource_count)?;
        let patience = PATIENCE + PATIENCE_PER_RESOURCE * resource_count;
        let outcome = supervise(command, Output::CapturedWithin(patience))?;
        ensure!(sys::interruption().is_none(), "interrupted");
        Ok(outcome)
    }

    fn put_unit_together(&mut self) -> Result<()> {
        let Some(unit) = &self.root.unit else {
            return Ok(());
        };
        if unit.code_dir() != Some(unit.files_dir()) {
            self.stage.add_files_of_unit(unit.files_dir())?;
        }
        self.edited_inputs = Rendered::of_edited_inputs(self.root, self.copy)?.map(Box::new);
        let rendered = &self.snapshot.setting.unit;
        let inputs = self.edited_inputs.as_deref().unwrap_or(rendered);
        for generated in rendered.generated.iter().chain(&inputs.null_inputs) {
            self.stage.add_generated(self.root, generated)?;
        }
        Ok(())
    }

    fn put_states(&mut self) -> Result<()> {
        for state in states_that_may_be_read(self.root, &self.copy.project()) {
            self.stage.link(&self.copy.place_of(&state), &state)?;
        }
        self.stage.remove_backend()?;
        let setting = &self.snapshot.setting;
        let encrypts =
            self.root.tool() == Tool::Tofu && Backend::may_encrypt(&setting.backend_module);
        if !encrypts || self.snapshot.bytes.is_empty() {
            return self
                .stage
                .put_state(&setting.workspace, &self.snapshot.bytes);
        }
        // OpenTofu would refuse the plain text, so it encrypts the snapshot itself.
        self.stage.put_state(&setting.workspace, b"")?;
        let plain = MemoryFile::holding(&self.snapshot.bytes)?;
        let push = ["state", "push", "-lock=false"].map(OsString::from);
        // The plan of an empty state would pass for a proof.
        let outcome = self.run(push.into(), &[plain.path().as_os_str()])?;
        ensure!(
            outcome.status.success(),
            "cannot encrypt the state for a plan: {}",
            outcome.complaint()
        );
        Ok(())
    }

    fn plan_into(&self, file: &MemoryFile) -> Result<Outcome> {
        let mut out = OsString::from("-out=");
        out.push(file.path());
        let mut arguments =
            Vec::from(["plan", "-json", "-input=false", "-lock=false"].map(OsString::from));
        arguments.push(out);
        arguments.extend(self.snapshot.setting.arguments.for_plan());
        self.run(arguments, &[])
    }

    fn plan_with_its_files(&mut self, file: &MemoryFile) -> Result<Outcome> {
        // `fileset` and `fileexists` give no error for what is missing.
        let values = variable_values(self.snapshot, &self.copy.dir);
        add_missing(
            &mut self.stage,
            self.root,
            self.copy,
            values.iter().map(String::as_str),
        )?;
        let mut outcome = self.plan_into(file)?;
        for _ in 0..MAX_RETRIES {
            let errors = outcome.errors();
            let named = errors.iter().flat_map(|error| paths_in(&error.text));
            if !add_missing(&mut self.stage, self.root, self.copy, named)? {
                break;
            }
            outcome = self.plan_into(file)?;
        }
        Ok(outcome)
    }

    fn plan(mut self) -> Result<PlanRun<'a>> {
        let file = MemoryFile::holding(b"")?;
        let outcome = self.plan_with_its_files(&file)?;
        if !outcome.status.success() {
            let mut errors = errors_of(&outcome);
            mask_values(&mut errors, self.snapshot, &self.copy.dir);
            return Ok(PlanRun::Failed(PlanFailure::new(errors)));
        }
        let lines = outcome.stdout.split(|byte| *byte == b'\n');
        let messages: Vec<Value> = lines
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect();
        let mut warnings = warnings_among(&messages);
        mask_values(&mut warnings, self.snapshot, &self.copy.dir);
        let has_ended = messages
            .iter()
            .any(|message| message["type"] == "change_summary");
        Ok(PlanRun::Finished(FinishedPlan {
            is_empty: has_ended && !messages.iter().any(tells_of_a_change),
            warnings,
            file,
            planner: self,
        }))
    }
}

fn tells_of_a_change(message: &Value) -> bool {
    let mut outputs = message["outputs"]
        .as_object()
        .into_iter()
        .flat_map(|it| it.values());
    message["type"] == "planned_change" || outputs.any(|output| output["action"] != "noop")
}

impl FinishedPlan<'_> {
    pub fn read(&self) -> Result<Plan> {
        let show = ["show", "-json"].map(OsString::from);
        let outcome = self
            .planner
            .run(show.into(), &[self.file.path().as_os_str()])?;
        if !outcome.status.success() {
            let mut errors = errors_of(&outcome);
            mask_values(&mut errors, self.planner.snapshot, &self.planner.copy.dir);
            anyhow::bail!("cannot show a plan: {}", errors[0].brief());
        }
        // A wrapper may print lines of its own.
        let mut lines = outcome.stdout.split(|byte| *byte == b'\n');
        let json = lines.find(|line| line.starts_with(b"{\"format_version\""));
        let plan = json
            .and_then(Plan::parse)
            .context("`show -json` printed no plan")?;
        let top_of_copy = self.planner.copy.place_of("/".as_ref());
        Ok(plan.without_path_prefix(&top_of_copy.to_string_lossy()))
    }
}
