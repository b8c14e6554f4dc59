//! A secret in the state reaches no output, report, CI file or leftover file of any command.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;

use super::{BOTH_TOOLS, SECRET, TEMPLATE};
use crate::sandbox::backend::HttpBackend;
use crate::sandbox::projects::{KEY, TLS, TLS_3_CODE, requiring};
use crate::sandbox::{Run, Sandbox, Tool};

/// Like the wrapper of hashicorp/setup-terraform, it adds each call's output to the step's.
const WRAPPER: &str = r#"text=$("$REAL" "$@")
code=$?
echo "[command]$REAL"
printf '%s\n' "$text"
echo "::debug::exitcode: $code"
printf 'stdout<<END\n%s\nEND\nexitcode=%s\n' "$text" "$code" >>"$GITHUB_OUTPUT"
exit "$code""#;

/// The places where a state belongs.
const STATES: [&str; 3] = [
    "home/.local/state/tfguard/backups",
    "project/terraform.tfstate",
    "project/terraform.tfstate.backup",
];

/// What tfguard says only once it has read the state.
const PROOF_OF_READING: &str = "cannot read the state of tls_private_key.this";

/// A job with every log and report switched on.
struct Job {
    sandbox: Sandbox,
    commands_run: RefCell<BTreeSet<String>>,
}

fn is_state(path: &Path) -> bool {
    STATES.iter().any(|place| path.starts_with(place))
}

impl Job {
    /// Without a backend, the state is a local file.
    fn new(tool: Tool, backend: Option<&HttpBackend>) -> Self {
        let mut sandbox = Sandbox::with(tool);
        if let Some(backend) = backend {
            sandbox.write("backend.tf", backend.block());
        }
        sandbox.write(".tfguard.hcl", "platforms = [\"linux_amd64\"]\n");
        sandbox.write("key.tf", KEY);
        sandbox.write("versions.tf", requiring(&[(TLS, "~> 4.1")]));
        sandbox.write_template_user().apply();
        sandbox.terraform("state pull").prints(SECRET);
        // Only git can tell that the user set the backend up, and no stranger.
        sandbox.write(".gitignore", ".terraform/\n*.tfstate*\n");
        let commit = "git -c user.name=test -c user.email=test@example.invalid commit -qm start";
        sandbox
            .shell(&format!("git init -q && git add -A && {commit}"))
            .passes();

        let program = format!("../bin/{}", tool.name());
        sandbox.remove(&program).write_script(&program, WRAPPER);
        sandbox.set("REAL", tool.path());
        sandbox.set("GITHUB_ACTIONS", "true");
        sandbox.set("TFGUARD_LOG", "trace");
        for name in ["GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "TFGUARD_REPORT"] {
            sandbox.set(name, sandbox.root.join(name));
        }
        Self {
            sandbox,
            commands_run: RefCell::default(),
        }
    }

    #[track_caller]
    fn run(&self, arguments: &str) -> Run {
        let run = self.sandbox.tfguard(arguments);
        let command = arguments.split(' ').next().unwrap();
        self.commands_run.borrow_mut().insert(command.into());

        let mut holders = self.sandbox.files_holding(SECRET);
        holders.retain(|path| !is_state(path));
        assert!(holders.is_empty(), "after {arguments}: {holders:?}");
        let leftovers = self.sandbox.root.join("tmp").read_dir().unwrap();
        assert_eq!(leftovers.count(), 0, "after {arguments}");
        run.never_prints(SECRET).never_prints("PRIVATE KEY")
    }

    fn run_what_reads_the_state(&self) {
        let sandbox = &self.sandbox;
        // The lock file would follow the pin down.
        sandbox.replace("versions.tf", "~> 4.1", "~> 3.1");
        for command in ["upgrade tls --diff", "upgrade tls --yes --format json"] {
            self.run(command).fails().prints(PROOF_OF_READING);
        }
        sandbox.replace("versions.tf", "~> 3.1", "~> 4.1");

        sandbox.write("site.tf", TLS_3_CODE);
        let plan = self.run("plan").fails().says(PROOF_OF_READING);
        let outputs = sandbox.read("../GITHUB_OUTPUT");
        assert_eq!(outputs.matches("exitcode=").count(), 1, "{outputs}");
        assert!(outputs.ends_with("exitcode=1\n"));
        sandbox.write("../saved.log", plan.stderr);
        for command in [
            "explain ../saved.log",
            "explain --format json ../saved.log",
            "plan -json",
            "validate",
            "heal --yes -- plan",
        ] {
            self.run(command).prints(PROOF_OF_READING);
        }
    }

    fn run_the_rest(&self) {
        for format in ["text", "json", "sarif", "github", "gitlab", "markdown"] {
            let run = self.run(&format!("check --format {format}"));
            run.prints("site.tf");
        }
        for format in ["text", "json", "csv", "markdown"] {
            self.run(&format!("list --format {format}")).prints("tls");
        }
        for command in [
            "list --outdated",
            "upgrade tls --to 4 --yes --format json",
            "fix --diff",
            "fix --resolve --unsafe",
            "review",
            "lock",
            "policy show",
            "policy init --print",
            "policy waive --until 2999-01-01",
            "rules",
            "about",
            "completions bash",
        ] {
            let run = self.run(command);
            assert_ne!(run.status.code(), Some(2), "{command}\n{run}");
        }
    }

    fn change_the_state(&self) {
        self.sandbox.remove("site.tf").write("motd.tf", TEMPLATE);
        self.sandbox.lose_template().remove(".terraform");
        self.run("init").fails().says("data.template_file.motd");
        self.run("heal").fails();
        let backup = self.run("heal --yes").passes().backup();
        assert!(std::fs::read_to_string(backup).unwrap().contains(SECRET));
        self.run("apply -auto-approve").passes();
    }

    /// So that a new command cannot be left out.
    fn assert_has_run_every_command(&self) {
        let help = self.run("help").stdout;
        let listing = help
            .split("\n\n")
            .find(|part| part.starts_with("Commands:"));
        for line in listing.unwrap().lines().skip(1) {
            let command = line.split_whitespace().next().unwrap();
            assert!(self.commands_run.borrow().contains(command), "{command}");
        }
    }

    fn run_every_command(&self) {
        self.run_what_reads_the_state();
        self.run_the_rest();
        self.change_the_state();
        self.assert_has_run_every_command();
    }
}

#[test]
fn no_command_lets_a_secret_out_of_a_remote_state() {
    for tool in BOTH_TOOLS {
        let backend = HttpBackend::start();
        Job::new(tool, Some(&backend)).run_every_command();
    }
}

#[test]
fn no_command_lets_a_secret_out_of_a_local_state() {
    Job::new(Tool::Terraform1_15, None).run_every_command();
}

#[test]
fn a_damaged_state_is_not_quoted() {
    let backend = HttpBackend::start();
    let job = Job::new(Tool::Terraform1_15, Some(&backend));
    job.sandbox.write("site.tf", TLS_3_CODE);
    let whole = backend.state();
    let cut_short = &whole[..whole.find(SECRET).unwrap() + SECRET.len()];
    let misplaced = whole.replacen(
        "\"serial\": ",
        &format!("\"serial\": \"{SECRET}\", \"was\": "),
        1,
    );
    for damaged in [cut_short, &misplaced] {
        backend.stored.lock().unwrap().state = damaged.into();
        job.run("validate").says("did not read the state");
    }
}

#[test]
fn terraforms_own_log_gets_nothing_from_tfguards_runs() {
    let backend = HttpBackend::start();
    let mut job = Job::new(Tool::Terraform1_15, Some(&backend));
    job.sandbox.write("site.tf", TLS_3_CODE);
    let failure = job.sandbox.terraform("validate").fails();
    job.sandbox.write("../saved.log", failure.stderr);
    let log = job.sandbox.root.join("terraform.log");
    job.sandbox.set("TF_LOG", "trace").set("TF_LOG_PATH", &log);
    job.run("explain ../saved.log").prints(PROOF_OF_READING);
    assert!(!log.exists());
}
