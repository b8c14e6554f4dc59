//! What Terragrunt would hand to Terraform for a unit. `render` tells it, and runs none of its hooks.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};

use super::Root;
use crate::hcl::File;
use crate::sys::environment;
use crate::terraform::{Output, Runner, ScratchCopy, scratch_dir, supervise};
use crate::terragrunt::Overlay;
use crate::text::pattern;

/// It may read the outputs of many other units.
const PATIENCE: Duration = Duration::from_secs(180);

pub(super) struct GeneratedFile {
    pub path: PathBuf,
    pub contents: String,
    /// Whether it takes the place of a file of the source.
    pub overwrites: bool,
}

/// The default is right for a root that Terragrunt does not run.
#[derive(Default)]
pub(super) struct Rendered {
    pub environment: BTreeMap<String, String>,
    pub plan_arguments: Vec<OsString>,
    pub init_arguments: Vec<OsString>,
    pub generated: Vec<GeneratedFile>,
    /// The file of the inputs that are null, which no variable of the environment can say.
    pub null_inputs: Option<GeneratedFile>,
    /// The `remote_state`, as a configuration file in JSON.
    pub backend: Option<Value>,
}

impl Rendered {
    /// A unit that is not set up gets no cache in the user's folders.
    pub fn of(root: &Root, is_set_up: bool) -> Result<Self> {
        let downloads = scratch_dir()?;
        let mut render = terragrunt(root, &root.dir, &["render", "--format", "json"])?;
        if !is_set_up {
            render.env("TG_DOWNLOAD_DIR", downloads.path());
        }
        let config = config_in(&stdout_of(render)?)?;

        let mut rendered = Self::default();
        if gets_credentials(&config) {
            let mut exec = terragrunt(root, &root.dir, &["exec", "--", "env", "-0"])?;
            exec.env("TG_DOWNLOAD_DIR", downloads.path());
            rendered.read_credentials(&stdout_of(exec)?);
        }
        rendered.read_extra_arguments(&config["terraform"]["extra_arguments"]);
        rendered.read_inputs(&config["inputs"]);
        rendered.read_generated(&config["generate"]);
        rendered.backend = backend_of(&config["remote_state"]);
        Ok(rendered)
    }

    /// Only the variables, as edited files give them. `None` if no edit bears on the inputs.
    pub fn of_edited_inputs(root: &Root, copy: &ScratchCopy) -> Result<Option<Self>> {
        let edited = copy.unit.as_ref().map_or(&[][..], |it| &it.edited_files);
        if !edited.iter().any(changes_inputs) {
            return Ok(None);
        }
        let overlay = Overlay::new(&root.dir, edited)?;
        let downloads = scratch_dir()?;
        let dir = overlay.place_of(&root.dir);
        let mut render = terragrunt(root, &dir, &["render", "--format", "json"])?;
        render.env("TG_DOWNLOAD_DIR", downloads.path());
        let json = overlay.with_real_paths(&String::from_utf8_lossy(&stdout_of(render)?));
        let config = config_in(json.as_bytes())?;

        let mut rendered = Self::default();
        rendered.read_extra_arguments(&config["terraform"]["extra_arguments"]);
        rendered.read_inputs(&config["inputs"]);
        Ok(Some(rendered))
    }

    fn read_credentials(&mut self, listing: &[u8]) {
        let own = pattern!(r"^(TF_|TG_|TERRAGRUNT_|GITHUB_(ENV|OUTPUT|PATH|ST)|PWD$)");
        for entry in String::from_utf8_lossy(listing).split('\0') {
            if let Some((name, value)) = entry.split_once('=')
                && !own.is_match(name)
                && std::env::var_os(name).is_none_or(|inherited| inherited != value)
            {
                self.environment.insert(name.into(), value.into());
            }
        }
    }

    fn read_extra_arguments(&mut self, blocks: &Value) {
        for block in blocks.as_object().into_iter().flat_map(|it| it.values()) {
            let mut words: Vec<OsString> =
                strings(&block["arguments"]).map(OsString::from).collect();
            let optional =
                strings(&block["optional_var_files"]).filter(|it| Path::new(it).exists());
            for file in strings(&block["required_var_files"]).chain(optional) {
                words.push(format!("-var-file={file}").into());
            }
            if strings(&block["commands"]).any(|command| command == "init") {
                self.init_arguments.extend_from_slice(&words);
            }
            if strings(&block["commands"]).any(|command| command == "plan") {
                self.plan_arguments.extend(words);
                for (name, value) in block["env_vars"].as_object().into_iter().flatten() {
                    // These would undo what keeps a plan private and inside its copy.
                    if !pattern!(r"^TF_(LOG|CLI_ARGS|DATA_DIR|TEMP_LOG)").is_match(name) {
                        let value = value.as_str().unwrap_or_default();
                        self.environment.insert(name.clone(), value.into());
                    }
                }
            }
        }
    }

    /// A variable that the environment sets already wins, as it does under Terragrunt.
    fn read_inputs(&mut self, inputs: &Value) {
        let mut nulls = serde_json::Map::new();
        for (name, value) in inputs.as_object().into_iter().flatten() {
            let variable = format!("TF_VAR_{name}");
            if std::env::var_os(&variable).is_some() {
                continue;
            }
            let text = match value {
                Value::Null => {
                    nulls.insert(name.clone(), Value::Null);
                    continue;
                }
                Value::String(text) => text.clone(),
                other => other.to_string().replace("${", "$${"),
            };
            self.environment.entry(variable).or_insert(text);
        }
        if !nulls.is_empty() {
            self.null_inputs = Some(GeneratedFile {
                path: ".terragrunt-null-vars.auto.tfvars.json".into(),
                contents: Value::from(nulls).to_string(),
                overwrites: true,
            });
        }
    }

    fn read_generated(&mut self, blocks: &Value) {
        for block in blocks.as_object().into_iter().flat_map(|it| it.values()) {
            let path = block["path"].as_str().unwrap_or_default();
            let path = PathBuf::from(path.trim_start_matches("./"));
            let stays_inside = path.is_relative() && path.iter().all(|part| part != "..");
            if block["disable"] != true && stays_inside {
                self.generated.push(GeneratedFile {
                    path,
                    contents: block["contents"].as_str().unwrap_or_default().into(),
                    overwrites: block["if_exists"] != "skip",
                });
            }
        }
    }
}

fn config_in(stdout: &[u8]) -> Result<Value> {
    serde_json::from_slice(stdout).map_err(|_| anyhow!("`terragrunt render` printed no JSON"))
}

/// A move of nothing but a version needs no second run of Terragrunt.
fn changes_inputs(edited: &Arc<File>) -> bool {
    let inputs_in = |file: &Arc<File>| -> Vec<Vec<u8>> {
        let items = file.items().filter(|it| it.is("inputs") || it.is("locals"));
        items.map(|it| file.slice(it.whole().span).into()).collect()
    };
    File::read(&edited.path).is_ok_and(|on_disk| inputs_in(&on_disk) != inputs_in(edited))
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

fn gets_credentials(config: &Value) -> bool {
    let variables = ["TG_IAM_ASSUME_ROLE", "TG_AUTH_PROVIDER_CMD"];
    config["iam_role"]
        .as_str()
        .is_some_and(|role| !role.is_empty())
        || variables
            .iter()
            .any(|name| environment::variable(name).is_some())
}

fn backend_of(remote_state: &Value) -> Option<Value> {
    let kind = remote_state["backend"].as_str()?;
    // These say how Terragrunt creates the storage, and no backend knows them.
    let for_terragrunt = match kind {
        "s3" => pattern!(
            r"^(skip_(bucket|accesslogging)_|accesslogging_|bucket_sse_|enable_lock_table_|disable_(aws|bucket)_)|_tags$"
        ),
        "gcs" => {
            pattern!(r"^(project|location|gcs_bucket_labels|skip_bucket_.*|enable_bucket_.*)$")
        }
        _ => pattern!(r"^$"),
    };
    let mut settings = remote_state["config"]
        .as_object()
        .cloned()
        .unwrap_or_default();
    settings.retain(|name, _| !for_terragrunt.is_match(name));
    Some(json!({ "terraform": { "backend": { kind: settings } } }))
}

fn terragrunt(root: &Root, dir: &Path, arguments: &[&str]) -> Result<Command> {
    let program = which::which("terragrunt")
        .ok()
        .context("no terragrunt is on PATH")?;
    ensure!(
        root.dir.is_dir(),
        "Terragrunt has not generated the unit's folder"
    );
    let mut command = Command::new(program);
    Runner::keep_output_private(&mut command);
    command
        .args(arguments)
        .current_dir(dir)
        .env("PWD", dir)
        .env("TG_TF_PATH", &root.runner.binary.path)
        .env("TG_NON_INTERACTIVE", "true")
        .env("TG_NO_COLOR", "true")
        .env("CHECKPOINT_DISABLE", "1")
        .stdin(Stdio::null());
    for writes in [
        "TG_BACKEND_BOOTSTRAP",
        "TG_INPUTS_DEBUG",
        "TG_RENDER_WRITE",
        "TG_ALL",
    ] {
        command.env_remove(writes);
    }
    Ok(command)
}

/// Terragrunt's own complaint may quote an input, so it is not passed on.
fn stdout_of(command: Command) -> Result<Vec<u8>> {
    let name = command
        .get_args()
        .next()
        .unwrap_or_default()
        .display()
        .to_string();
    let outcome = supervise(command, Output::CapturedWithin(PATIENCE))?;
    ensure!(
        outcome.status.success(),
        "`terragrunt {name}` fails in the unit"
    );
    Ok(outcome.stdout)
}
