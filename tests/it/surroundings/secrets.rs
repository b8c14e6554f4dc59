//! A secret in the state reaches no output, report, CI file or leftover file of any command.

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

const BACKUPS: &str = "home/.local/state/tfguard/backups";

/// A job with every log and report switched on.
struct Job {
    sandbox: Sandbox,
    _backend: HttpBackend,
}

impl Job {
    fn new(tool: Tool) -> Self {
        let mut sandbox = Sandbox::with(tool);
        let backend = HttpBackend::start();
        sandbox.write("backend.tf", backend.block());
        sandbox.write("key.tf", [KEY, &requiring(&[(TLS, "~> 4.1")])].concat());
        sandbox.write_template_user().apply();
        assert!(backend.state().contains(SECRET));

        let program = format!("../bin/{}", tool.name());
        sandbox.remove(&program).write_script(&program, WRAPPER);
        sandbox
            .set("REAL", tool.path())
            .set("GITHUB_ACTIONS", "true");
        sandbox.set("TFGUARD_LOG", "trace");
        for name in ["GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "TFGUARD_REPORT"] {
            sandbox.set(name, sandbox.root.join(name));
        }
        Self {
            sandbox,
            _backend: backend,
        }
    }

    #[track_caller]
    fn run(&self, arguments: &str) -> Run {
        let run = self.sandbox.tfguard(arguments);
        let mut holders = self.sandbox.files_holding(SECRET);
        holders.retain(|path| !path.starts_with(BACKUPS));
        assert!(holders.is_empty(), "after {arguments}: {holders:?}");
        let leftovers = self.sandbox.root.join("tmp").read_dir().unwrap();
        assert_eq!(leftovers.count(), 0, "after {arguments}");
        run.never_prints(SECRET).never_prints("PRIVATE KEY")
    }
}

#[test]
fn no_command_lets_a_secret_out() {
    for tool in BOTH_TOOLS {
        let job = Job::new(tool);
        let sandbox = &job.sandbox;

        // Each of these reads the state, as its words show.
        let read = "cannot read the state of tls_private_key.this";
        job.run("upgrade tls --to 3 --diff").prints(read);
        job.run("upgrade tls --to 3").prints(read);
        sandbox.write("site.tf", TLS_3_CODE);
        let plan = job.run("plan").fails().says(read);
        let outputs = sandbox.read("../GITHUB_OUTPUT");
        assert_eq!(outputs.matches("exitcode=").count(), 1, "{outputs}");
        assert!(outputs.ends_with("exitcode=1\n"));
        sandbox.write("../saved.log", plan.stderr);
        job.run("explain ../saved.log").prints(read);
        job.run("explain --format json ../saved.log").prints(read);
        job.run("plan -json").says(read);
        job.run("validate").says(read);
        job.run("heal --yes -- plan").says(read);

        for format in ["text", "json", "sarif", "github", "gitlab", "markdown"] {
            job.run(&format!("check --format {format}"))
                .prints("site.tf");
        }
        for command in [
            "fix --diff",
            "fix --resolve",
            "lock",
            "policy show",
            "about",
        ] {
            job.run(command).never_prints("Usage:");
        }

        sandbox.remove("site.tf").write("motd.tf", TEMPLATE);
        sandbox.lose_template().remove(".terraform");
        job.run("init").fails().says("data.template_file.motd");
        job.run("heal").fails();
        job.run("heal --yes").passes();
        job.run("apply -auto-approve").passes();
        assert_eq!(sandbox.files_holding(SECRET).len(), 1);
    }
}

#[test]
fn terraforms_own_log_gets_nothing_from_tfguards_runs() {
    let mut job = Job::new(Tool::Terraform1_15);
    let log = job.sandbox.root.join("terraform.log");
    job.sandbox.set("TF_LOG", "trace").set("TF_LOG_PATH", &log);
    job.run("upgrade tls --to 3")
        .fails()
        .prints("cannot read the state");
    assert!(!log.exists());
}
