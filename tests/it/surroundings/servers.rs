//! Real state backends on loopback. Each holds a `prod` and a `stage` state.

use std::net::TcpListener;
use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, getuid, kill_process};
use tempfile::TempDir;

use crate::sandbox::backend::HttpBackend;
use crate::sandbox::running::wait_until;
use crate::sandbox::{Run, Sandbox, installed};

pub const ENVIRONMENTS: [&str; 2] = ["prod", "stage"];
/// It is part of each backend's settings, and must never be printed.
pub const PASSWORD: &str = "backend-password";

const NOBODY: u32 = 65534;

/// A server's process, which ends with the test.
pub struct Daemon {
    child: Child,
    port: u16,
}

impl Daemon {
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Another test may take the port first. Then the server exits, and gets a new one.
    fn start(command: impl Fn(u16) -> Command, is_ready: impl Fn(u16) -> bool) -> Self {
        for _ in 0..3 {
            let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr();
            let port = address.unwrap().port();
            let mut command = command(port);
            command.stdout(Stdio::null()).stderr(Stdio::null());
            let child = command.spawn().unwrap();
            let mut daemon = Self { child, port };
            let mut has_exited = false;
            wait_until(
                || format!("{command:?}"),
                || {
                    has_exited = daemon.child.try_wait().unwrap().is_some();
                    has_exited || is_ready(port)
                },
            );
            if !has_exited {
                return daemon;
            }
        }
        panic!("{:?} does not start", command(0));
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            // Both servers take this as a request to stop at once.
            kill_process(Pid::from_child(&self.child), Signal::INT).unwrap();
            self.child.wait().unwrap();
        }
    }
}

fn postgres_program(name: &str) -> std::path::PathBuf {
    installed("postgresql-18.6/bin").join(name)
}

fn can_drop_privileges() -> bool {
    let mut probe = Command::new(postgres_program("postgres"));
    probe.arg("--version").uid(NOBODY).gid(NOBODY);
    probe.output().is_ok_and(|output| output.status.success())
}

/// PostgreSQL refuses to run as root. It runs as `nobody` then, or where that user cannot reach the
/// checkout, in a user namespace.
fn postgres_command(name: &str, data: &Path) -> Command {
    let mut command = Command::new(postgres_program(name));
    if getuid().is_root() && can_drop_privileges() {
        chown(data, Some(NOBODY), Some(NOBODY)).unwrap();
        command.uid(NOBODY).gid(NOBODY);
    } else if getuid().is_root() {
        command = Command::new("unshare");
        command.args(["--user", "--map-user=1000", "--map-group=1000"]);
        command.arg(postgres_program(name));
    }
    command.current_dir(data).arg("-D").arg(data);
    command
}

fn make_bucket(port: u16) -> bool {
    use std::io::{Read, Write};
    let Ok(mut stream) = std::net::TcpStream::connect(("127.0.0.1", port)) else {
        return false;
    };
    let request = "PUT /states HTTP/1.0\r\nHost: 127.0.0.1\r\nContent-Length: 0\r\n\r\n";
    stream.write_all(request.as_bytes()).unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    assert!(reply.contains(" 200 "), "{reply}");
    true
}

pub enum Server {
    Http([HttpBackend; 2]),
    S3(Daemon),
    Pg(
        Daemon,
        #[expect(dead_code, reason = "it holds the data")] TempDir,
    ),
}

impl Server {
    pub fn http() -> Self {
        Self::Http([HttpBackend::start(), HttpBackend::start()])
    }

    pub fn s3() -> Self {
        let moto = |port: u16| {
            let mut command = Command::new(installed("venv/bin/python"));
            command.args(["-m", "moto.server", "-H", "127.0.0.1", "-p"]);
            command.arg(port.to_string());
            command
        };
        Self::S3(Daemon::start(moto, make_bucket))
    }

    pub fn pg() -> Self {
        let data = tempfile::tempdir().unwrap();
        let mut initdb = postgres_command("initdb", data.path());
        initdb.args([
            "--auth=trust",
            "--username=tests",
            "--no-sync",
            "--no-locale",
        ]);
        Run::of(&mut initdb).passes();
        let postgres = |port: u16| {
            let mut command = postgres_command("postgres", data.path());
            command.args(["-F", "-h", "127.0.0.1", "-k", "", "-p", &port.to_string()]);
            command
        };
        let is_ready = |port: u16| {
            let mut probe = Command::new(postgres_program("pg_isready"));
            probe.args(["-h", "127.0.0.1", "-U", "tests", "-p", &port.to_string()]);
            probe.output().unwrap().status.success()
        };
        Self::Pg(Daemon::start(postgres, is_ready), data)
    }

    pub fn has_workspaces(&self) -> bool {
        !matches!(self, Self::Http(_))
    }

    fn kind(&self) -> &'static str {
        match self {
            Self::Http(_) => "http",
            Self::S3(_) => "s3",
            Self::Pg(..) => "pg",
        }
    }

    /// What tfguard must show of the `stage` state.
    pub fn name_of_stage(&self) -> String {
        match self {
            Self::Http([_, stage]) => format!("the http backend (address {})", stage.address),
            Self::S3(_) => "the s3 backend (bucket states, key stage)".into(),
            Self::Pg(..) => "schema_name stage)".into(),
        }
    }

    fn settings(&self, index: usize) -> String {
        let name = ENVIRONMENTS[index];
        match self {
            Self::Http(backends) => format!(
                r#"address        = "{0}"
lock_address   = "{0}"
unlock_address = "{0}"
username       = "tests"
password       = "{PASSWORD}"
"#,
                backends[index].address
            ),
            Self::S3(Daemon { port, .. }) => format!(
                r#"bucket                      = "states"
key                         = "{name}"
region                      = "us-east-1"
endpoints                   = {{ s3 = "http://127.0.0.1:{port}" }}
access_key                  = "tests"
secret_key                  = "{PASSWORD}"
use_path_style              = true
use_lockfile                = true
skip_credentials_validation = true
skip_requesting_account_id  = true
skip_metadata_api_check     = true
skip_s3_checksum            = true
"#
            ),
            // All schemas share the workspaces' numbers, but not their names.
            Self::Pg(Daemon { port, .. }, _) => format!(
                r#"conn_str    = "postgres://tests:{PASSWORD}@127.0.0.1:{port}/postgres?sslmode=disable"
schema_name = "{name}"
"#
            ),
        }
    }

    /// Gives the project a partial backend block, and `prod.tfbackend` and `stage.tfbackend`.
    pub fn attach(&self, sandbox: &Sandbox) {
        let block = format!("terraform {{\n  backend \"{}\" {{}}\n}}\n", self.kind());
        sandbox.write("backend.tf", &block);
        sandbox.write("../reader/backend.tf", &block);
        for (index, name) in ENVIRONMENTS.iter().enumerate() {
            sandbox.write(&format!("{name}.tfbackend"), self.settings(index));
        }
    }
}

impl Sandbox {
    /// Sets the project up for one environment.
    pub fn switch_to(&self, environment: &str) -> &Self {
        let flags = format!("-reconfigure -backend-config={environment}.tfbackend");
        self.terraform(&format!("init {flags}")).passes();
        self
    }

    /// Reads a state with the real binary, in a folder of its own.
    pub fn remote_state(&self, environment: &str, workspace: &str) -> String {
        let tool = self.tool.name();
        // `init` may fail for want of the state's providers, after it has set up the backend.
        let script = format!(
            "cd ../reader && rm -rf .terraform* && export TF_WORKSPACE={workspace}
             {tool} init -plugin-dir=. -backend-config=../project/{environment}.tfbackend >&2
             {tool} state pull"
        );
        self.shell(&script).passes().stdout
    }
}
