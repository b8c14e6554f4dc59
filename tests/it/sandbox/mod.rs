//! A temporary project with real binaries, a mirror of its own and no network.

pub mod backend;
pub mod git_module;
mod mirror;
pub mod projects;
pub mod registry;
pub mod release;
mod run;
pub mod running;
mod signing;
mod snapshots;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub use run::Run;
use tempfile::TempDir;

pub const TFGUARD: &str = env!("CARGO_BIN_EXE_tfguard");
pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
pub const LOCK: &str = ".terraform.lock.hcl";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Terraform1_15,
    Terraform1_5,
    Terraform0_13,
    Terraform0_12,
    Tofu,
}

/// Something that `scripts/setup` installs. Its absence fails the test.
pub fn installed(relative: &str) -> PathBuf {
    let path = Path::new(REPOSITORY).join(".tools").join(relative);
    assert!(
        path.exists(),
        "{} is missing; scripts/test installs it, with --heavy for the second tier",
        path.display()
    );
    path
}

impl Tool {
    pub fn path(self) -> PathBuf {
        installed(match self {
            Self::Terraform1_15 => "terraform-1.15.5/bin/terraform",
            Self::Terraform1_5 => "terraform-1.5.7/bin/terraform",
            Self::Terraform0_13 => "terraform-0.13.7/bin/terraform",
            Self::Terraform0_12 => "terraform-0.12.31/bin/terraform",
            Self::Tofu => "opentofu-1.11.5/bin/tofu",
        })
    }

    pub fn name(self) -> &'static str {
        if self == Self::Tofu {
            "tofu"
        } else {
            "terraform"
        }
    }

    pub fn host(self) -> &'static str {
        if self == Self::Tofu {
            "registry.opentofu.org"
        } else {
            "registry.terraform.io"
        }
    }
}

/// Plays a test on Terraform 1.15, Terraform 1.5 and OpenTofu. The quick tier has only the first.
pub fn on_each_tool(test: impl Fn(Sandbox)) {
    let is_quick = std::env::var_os("TFGUARD_QUICK_TESTS").is_some();
    let tools = [Tool::Terraform1_15, Tool::Terraform1_5, Tool::Tofu];
    for &tool in &tools[..if is_quick { 1 } else { tools.len() }] {
        println!("on {tool:?}");
        test(Sandbox::with(tool));
    }
}

/// The root holds `project`, where commands run and relative paths start, `bin`, `home` and `mirror`.
pub struct Sandbox {
    pub tool: Tool,
    pub root: PathBuf,
    pub env: BTreeMap<String, OsString>,
    _folder: TempDir,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::with(Tool::Terraform1_15)
    }
}

impl Sandbox {
    pub fn with(tool: Tool) -> Self {
        let folder = tempfile::Builder::new()
            .prefix("sandbox-")
            .tempdir()
            .unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["project", "bin", "home", "tmp"] {
            fs::create_dir(root.join(name)).unwrap();
        }
        symlink(tool.path(), root.join("bin").join(tool.name())).unwrap();
        symlink(TFGUARD, root.join("bin/tfguard")).unwrap();
        let mut sandbox = Self {
            tool,
            env: BTreeMap::new(),
            root: root.clone(),
            _folder: folder,
        };
        sandbox.set(
            "PATH",
            format!("{}:/usr/bin:/bin", root.join("bin").display()),
        );
        sandbox
            .set("HOME", root.join("home"))
            .set("TMPDIR", root.join("tmp"));
        sandbox.set("TF_CLI_CONFIG_FILE", root.join("terraformrc"));
        sandbox
            .set("CHECKPOINT_DISABLE", "1")
            .set("AWS_EC2_METADATA_DISABLED", "true");
        sandbox.fill_mirror();
        sandbox
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) -> &mut Self {
        self.env.insert(name.into(), value.into());
        self
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join("project").join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn write_script(&self, relative: &str, body: &str) -> PathBuf {
        self.write(relative, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(relative), fs::Permissions::from_mode(0o755)).unwrap();
        self.path(relative)
    }

    #[track_caller]
    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative))
            .unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    #[track_caller]
    pub fn replace(&self, relative: &str, from: &str, to: &str) -> &Self {
        let text = self.read(relative);
        assert!(text.contains(from), "{relative} lacks {from:?}:\n{text}");
        self.write(relative, text.replace(from, to))
    }

    pub fn has(&self, relative: &str) -> bool {
        self.path(relative).exists()
    }

    pub fn remove(&self, relative: &str) -> &Self {
        let path = self.path(relative);
        if path.is_dir() {
            fs::remove_dir_all(path).unwrap();
        } else {
            fs::remove_file(path).unwrap();
        }
        self
    }

    /// Every file of the project outside `.terraform`, to compare before and after.
    pub fn files(&self) -> BTreeMap<PathBuf, String> {
        let mut walk = ignore::WalkBuilder::new(self.path(""));
        let walk = walk
            .standard_filters(false)
            .filter_entry(|entry| entry.file_name() != ".terraform")
            .build();
        let mut files = BTreeMap::new();
        for entry in walk {
            let path = entry.unwrap().into_path();
            if path.is_file() {
                let bytes = fs::read(&path).unwrap();
                files.insert(path, String::from_utf8_lossy(&bytes).into());
            }
        }
        files
    }

    /// The version of a provider, given as `namespace/name`, in a folder's lock file.
    pub fn locked_in(&self, dir: &str, provider: &str) -> Option<String> {
        let lock = fs::read_to_string(self.path(dir).join(LOCK)).ok()?;
        let block = lock.split_once(&format!("/{provider}\" {{"))?.1;
        Some(block.split('"').nth(1)?.into())
    }

    #[track_caller]
    pub fn locked(&self, provider: &str) -> String {
        self.locked_in("", provider)
            .unwrap_or_else(|| panic!("{provider} is not locked"))
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(&self.env)
            .current_dir(self.path(""))
            .stdin(Stdio::null());
        command
    }

    /// The arguments are split as a shell would split them.
    pub fn command_line(&self, program: impl AsRef<OsStr>, arguments: &str) -> Command {
        let mut command = self.command(program);
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub fn run(&self, program: impl AsRef<OsStr>, arguments: &str) -> Run {
        Run::of(&mut self.command_line(program, arguments))
    }

    pub fn terraform(&self, arguments: &str) -> Run {
        self.run(self.tool.path(), arguments)
    }

    pub fn tfguard(&self, arguments: &str) -> Run {
        self.run(TFGUARD, arguments)
    }

    /// The findings of `check`, in order.
    #[track_caller]
    pub fn findings(&self) -> Vec<serde_json::Value> {
        self.tfguard("check --format json").json()["findings"]
            .as_array()
            .unwrap()
            .clone()
    }

    #[track_caller]
    pub fn rules_found(&self) -> Vec<String> {
        self.findings()
            .iter()
            .map(|finding| finding["rule"].as_str().unwrap().into())
            .collect()
    }

    pub fn shell(&self, script: &str) -> Run {
        Run::of(self.command("bash").args(["-c", script]))
    }

    /// Pastes the commands of the first way out into a shell, and says yes to prompts. The last must pass.
    #[track_caller]
    pub fn follow(&self, advice: &Run) {
        let commands = advice.commands();
        assert!(
            !commands.is_empty(),
            "there is no command to run in\n{advice}"
        );
        let runs: Vec<Run> = commands
            .iter()
            .map(|command| self.shell(&format!("echo yes | {command}")))
            .collect();
        assert!(
            runs.last().unwrap().status.success(),
            "{}",
            runs.iter().map(Run::to_string).collect::<String>()
        );
    }

    /// Runs the `heal` that the advice suggests, with more flags.
    #[track_caller]
    pub fn follow_with(&self, flags: &str, advice: &Run) {
        self.shell(&advice.commands()[0].replacen(" heal", &format!(" heal {flags}"), 1))
            .passes();
    }

    /// Saves the log of a command that fails, and has it explained.
    #[track_caller]
    pub fn explained(&self, arguments: &str) -> Run {
        let run = self.terraform(arguments).fails();
        self.write("../saved.log", run.stdout + &run.stderr)
            .tfguard("explain ../saved.log")
            .fails()
    }

    /// The same, where the project is not at hand.
    #[track_caller]
    pub fn explained_elsewhere(&self, arguments: &str) -> Run {
        self.explained(arguments);
        self.shell("cd ../home && tfguard explain ../saved.log")
            .fails()
    }

    /// Commits a folder as the tag `v1.0.0` of a repository, and returns its module source.
    pub fn publish(&self, relative: &str) -> String {
        let git = "git -c user.name=test -c user.email=test@example.invalid";
        self.shell(&format!(
            "cd {relative} && git init -q && git add . && {git} commit -qm module && git tag -f v1.0.0"
        ))
        .passes();
        format!(
            "git::file://{}?ref=v1.0.0",
            self.path(relative).canonicalize().unwrap().display()
        )
    }
}
