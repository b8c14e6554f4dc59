//! A run of the real binary, start to finish.

pub(super) mod gate;
mod preflight;

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use gate::Stage;
use preflight::{Preflight, Verdict};

use crate::analysis::diagnose::{self, Diagnosis, FailureContext};
use crate::model::{Backend, BackendSettings, Folder, Invocation, Project, Tool};
use crate::policy::{Mode, Policy, PolicyStore};
use crate::report::{Report, console};
use crate::sys::{die_by, environment, exit_like, interruption};
use crate::terraform::{Binary, Outcome, Output, Runner, run_users_command, supervise, validate};
use crate::text;

/// Never 2, which `-detailed-exitcode` owns.
const STOPPED: u8 = 1;
const CANNOT_EXECUTE: u8 = 126;
const NO_BINARY: u8 = 127;

enum Ending {
    Exec,
    Stopped,
    Ran(Outcome),
}

/// The tool that tfguard stands in for, if it was called through a link of that name.
pub fn called_as(program: &OsStr) -> Option<Tool> {
    [Tool::Terraform, Tool::Tofu]
        .into_iter()
        .find(|tool| Path::new(program).ends_with(tool.command()))
}

pub fn run(arguments: Vec<OsString>, link: Option<Tool>) -> ExitCode {
    let fail = |code, message: String| {
        console::print_status(&message);
        ExitCode::from(code)
    };
    let binary = match Binary::locate(link) {
        Ok(binary) => binary,
        Err(error) => return fail(NO_BINARY, error.to_string()),
    };
    let invocation = Invocation::parse(arguments).run_by(&binary.path);
    let cannot_run = |error: &std::io::Error| {
        fail(
            CANNOT_EXECUTE,
            format!("cannot run {}: {error}", binary.path.display()),
        )
    };
    let ending = if is_guarded(&invocation) && !binary.is_reentered {
        guard(&binary.identified(), &invocation)
    } else {
        Ok(Ending::Exec)
    };
    match ending {
        Ok(Ending::Exec) => cannot_run(&binary.exec(&invocation.arguments)),
        Ok(Ending::Stopped) => ExitCode::from(STOPPED),
        Ok(Ending::Ran(outcome)) => exit_like(outcome.status),
        Err(error) => match (interruption(), error.downcast_ref()) {
            (Some(signal), _) => die_by(signal),
            (None, Some(error)) => cannot_run(error),
            (None, None) => fail(STOPPED, format!("{error:#}")),
        },
    }
}

/// Whether a shell asks for completions.
pub fn is_completing() -> bool {
    environment::variable("COMP_LINE").is_some()
}

fn is_guarded(invocation: &Invocation) -> bool {
    // An operand is a saved plan, or the folder of an old Terraform.
    let is_plain = !is_completing() && invocation.operands.is_empty();
    match invocation.command.as_str() {
        "init" | "plan" | "validate" => is_plain,
        "apply" => is_plain && !invocation.is_on("destroy"),
        _ => false,
    }
}

/// `None` if tfguard is to stay out of the run.
fn policy_for(dir: &std::path::Path) -> Result<Option<Policy>> {
    let mut store = PolicyStore::default();
    match store.policy_for(dir) {
        Ok(policy) => Ok(Some(policy).filter(|policy| policy.mode().value != Mode::Off)),
        Err(error)
            if !store.may_be_final
                && matches!(
                    PolicyStore::mode_variable(),
                    Ok(Some(Mode::Off | Mode::Warn))
                ) =>
        {
            console::print_status(&format!("{error:#}"));
            Ok(None)
        }
        Err(error) => Err(error),
    }
}

fn guard(binary: &Binary, invocation: &Invocation) -> Result<Ending> {
    let has_code = |dir: &std::path::PathBuf| {
        Folder::list(dir).is_ok_and(|folder| folder.holds_a_module(binary.tool))
    };
    let Some(dir) = invocation.dir().ok().filter(has_code) else {
        return Ok(Ending::Exec);
    };
    if let Some(start_dir) = invocation.terragrunts_start_dir() {
        text::show_paths_from(start_dir);
    }
    let Some(policy) = policy_for(&dir)? else {
        return Ok(Ending::Exec);
    };
    let mut run = Run {
        binary,
        preflight: Preflight::new(invocation, &policy, &dir, binary),
        invocation,
        policy: &policy,
    };
    let ending = match invocation.command.as_str() {
        "init" => run.init(),
        "validate" => run.terraform().map(Ending::Ran),
        _ if run.preflight.check_and_pin(Stage::Plan) == Verdict::Stop => Ok(Ending::Stopped),
        "plan" => run.terraform().map(Ending::Ran),
        _ => Ok(Ending::Exec),
    }?;
    run.conclude(&ending);
    Ok(ending)
}

struct Run<'a> {
    binary: &'a Binary,
    invocation: &'a Invocation,
    policy: &'a Policy,
    preflight: Preflight<'a>,
}

impl Run<'_> {
    fn terraform(&self) -> Result<Outcome> {
        let runs_remotely = self.preflight.runs_remotely;
        Ok(run_users_command(
            self.binary,
            self.invocation,
            runs_remotely,
        )?)
    }

    fn init(&mut self) -> Result<Ending> {
        let project = self.preflight.project();
        self.preflight.just_fetched = self.fetch_modules(&project)?;
        if self.preflight.check_and_pin(Stage::BeforeInit) == Verdict::Stop {
            return Ok(Ending::Stopped);
        }
        if may_move_state(&project, self.invocation) {
            return interruption().map_or(Ok(Ending::Exec), |_| anyhow::bail!("interrupted"));
        }
        let mut outcome = self.terraform()?;
        if !outcome.status.success() && self.preflight.withdraws_pins(&outcome.errors()) {
            outcome = self.terraform()?;
        }
        if !outcome.status.success() {
            return Ok(Ending::Ran(outcome));
        }
        self.preflight.just_fetched |= !self.invocation.is_off("get");
        Ok(match self.preflight.check_and_pin(Stage::AfterInit) {
            Verdict::GoOn => Ending::Ran(outcome),
            Verdict::Stop => Ending::Stopped,
        })
    }

    /// Says whether every download is now up to date. A failure is left for `init` to report.
    fn fetch_modules(&self, project: &Project) -> Result<bool> {
        let tree = &project.tree;
        let updates =
            self.invocation.is_on("upgrade") && tree.nodes.iter().any(|node| node.is_downloaded);
        if tree.missing.is_empty() && !updates || self.invocation.is_off("get") {
            return Ok(false);
        }
        let mut arguments = vec!["get", "-no-color"];
        if updates {
            arguments.push("-update");
        }
        let get = Runner::for_command(self.binary, project, self.invocation).command(&arguments);
        Ok(supervise(get, Output::Progress)?.status.success())
    }

    fn diagnoses(&self, outcome: &Outcome) -> Vec<Diagnosis> {
        let errors = if outcome.status.code() == Some(1) && interruption().is_none() {
            outcome.errors()
        } else {
            Vec::new()
        };
        let just_pinned = self
            .preflight
            .edits
            .iter()
            .filter_map(|edit| edit.provider.as_ref())
            .filter(|_| outcome.status.success());
        let just_pinned: Vec<_> = just_pinned.collect();
        if errors.is_empty() && just_pinned.is_empty() {
            return Vec::new();
        }
        let project = self.preflight.project();
        let runner = Runner::for_command(self.binary, &project, self.invocation);
        let run_validate = || validate(&runner).unwrap_or_default();
        let project = project.as_written();
        let invocation = self.invocation.for_project(&project);
        let context =
            FailureContext::new(&project, self.policy, &invocation).with_validate(&run_validate);
        let shut_out = diagnose::diagnose_pins(&context, &just_pinned);
        diagnose::for_people(
            diagnose::diagnose(&context, &errors)
                .into_iter()
                .chain(shut_out),
            &context.commands,
        )
    }

    fn conclude(self, ending: &Ending) {
        let diagnoses = if let Ending::Ran(outcome) = ending {
            self.diagnoses(outcome)
        } else {
            Vec::new()
        };
        match ending {
            Ending::Stopped => self.preflight.show_stop(),
            _ => self.preflight.show_warnings(!diagnoses.is_empty()),
        }
        console::advise(&diagnoses);
        Report {
            findings: self.preflight.findings,
            edits: self.preflight.edits,
            diagnoses,
            ..Report::default()
        }
        .save_if_asked();
    }
}

/// Such an `init` writes state, so like an `apply` it must not depend on a relay.
fn may_move_state(project: &Project, invocation: &Invocation) -> bool {
    let wanted = project.module().backend_block().map(|block| {
        if block.is("cloud") {
            block.name()
        } else {
            block.label(0)
        }
    });
    let changes_backend = match BackendSettings::recorded_in(&project.data_dir) {
        Some(backend) => Some(backend.kind.as_str()) != wanted.as_deref(),
        None => {
            wanted.is_some()
                && has_local_state(project.dir())
                && project.backend() != Backend::Local(project.dir().join("terraform.tfstate"))
        }
    };
    invocation.is_on("migrate-state")
        || invocation.is_on("force-copy")
        || changes_backend && !invocation.is_off("backend")
}

/// In any workspace. Moving a state away leaves an empty file behind.
fn has_local_state(dir: &std::path::Path) -> bool {
    let workspaces = dir
        .join("terraform.tfstate.d")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    let mut folders = workspaces
        .map(|workspace| workspace.path())
        .chain([dir.into()]);
    folders.any(|dir| {
        dir.join("terraform.tfstate")
            .metadata()
            .is_ok_and(|file| file.len() > 0)
    })
}
