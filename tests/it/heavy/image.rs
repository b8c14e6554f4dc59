//! The real Dockerfile, built on local bases without a network and entered by chroot.

use std::process::Command;

use crate::sandbox::projects::PET;
use crate::sandbox::running::Running;
use crate::sandbox::{REPOSITORY, Run, Sandbox, installed};

/// Any uid must do, also one that the image does not know.
const STRANGER: &str = "43210:43210";

pub fn as_root(program: &str) -> Command {
    if rustix::process::geteuid().is_root() {
        return Command::new(program);
    }
    let mut command = Command::new("sudo");
    command.arg(program);
    command
}

#[track_caller]
fn buildah(arguments: &str) -> String {
    let images = installed("images/recipe").with_file_name("");
    let mut command = as_root("unshare");
    command
        .args(["--net", "buildah", "--storage-driver=vfs", "--root"])
        .arg(images.join("storage"));
    command
        .arg("--runroot")
        .arg(images.join("run"))
        .args(arguments.split(' '));
    Run::of(&mut command).passes().stdout.trim().into()
}

struct Container {
    name: String,
    image: String,
    top: String,
    config: serde_json::Value,
    sandbox: Sandbox,
}

impl Container {
    fn build(tool: &str) -> Self {
        let sandbox = Sandbox::default();
        let release = sandbox.release();
        let context = sandbox.root.join("context").display().to_string();
        let copy = format!(
            "mkdir {context} && cd {context} && cp {REPOSITORY}/{{Dockerfile,.dockerignore}} . && cp -r {:?} dist",
            release.folder
        );
        sandbox.shell(&copy).passes();
        let bases = "BASE_IMAGE=localhost/debian TERRAFORM_IMAGE=localhost/terraform TOFU_IMAGE=localhost/tofu";
        let arguments =
            format!(" TFGUARD=release TOOL={tool} {bases}").replace(' ', " --build-arg=");
        buildah(&format!(
            "bud --quiet --isolation=chroot --pull-never --tag=tfguard-{tool}{arguments} {context}"
        ));
        let name = buildah(&format!("from --pull-never localhost/tfguard-{tool}"));
        let image: serde_json::Value =
            serde_json::from_str(&buildah(&format!("inspect --type=image tfguard-{tool}")))
                .unwrap();
        let top = buildah(&format!("mount {name}"));
        Self {
            name,
            image: format!("tfguard-{tool}"),
            top,
            config: image["OCIv1"]["config"].clone(),
            sandbox,
        }
    }

    /// As process 1 with the image's variables. The sandbox and the providers keep their paths inside.
    fn command(&self, user: &str, project_access: &str, line: &str) -> Command {
        let root = self.sandbox.root.display();
        let top = &self.top;
        let mirror = installed("mirror").display().to_string();
        let variables: Vec<String> = serde_json::from_value(self.config["Env"].clone()).unwrap();
        let variables = variables.join(" ");
        let script = format!(
            "set -e; chown -hR {user} {root}; chmod -R go+rwX {root}
             mount --rbind /dev {top}/dev; mount -t proc proc {top}/proc
             for shared in {root} {mirror}; do mkdir -p {top}$shared; mount --bind $shared {top}$shared; done
             mount --bind -o {project_access} {root}/project {top}/workspace
             exec chroot --userspec={user} {top} /usr/bin/env -iC /workspace {variables} CHECKPOINT_DISABLE=1 \
               AWS_EC2_METADATA_DISABLED=true TF_CLI_CONFIG_FILE={root}/terraformrc {line}"
        );
        let mut command = as_root("unshare");
        command.args([
            "--net",
            "--mount",
            "--pid",
            "--fork",
            "--kill-child",
            "bash",
            "-c",
            &script,
        ]);
        command
    }

    fn run(&self, line: &str) -> Run {
        let run = Run::of(&mut self.command(STRANGER, "rw", line));
        self.take_the_sandbox_back();
        run
    }

    fn take_the_sandbox_back(&self) {
        let owner = rustix::process::geteuid().as_raw().to_string();
        let mut chown = as_root("chown");
        chown.args(["-hR", &owner]).arg(&self.sandbox.root);
        Run::of(&mut chown).passes();
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        self.take_the_sandbox_back();
        buildah(&format!("rm {}", self.name));
        buildah(&format!("rmi {}", self.image));
    }
}

fn plays_the_helm_story(container: &Container, tool: &str) {
    container.sandbox.write_helm_story();
    container
        .run("terraform init")
        .fails()
        .says("hashicorp/helm, which module.addon uses, is not pinned")
        .says("mode is enforce");
    container
        .run(&format!("TFGUARD_MODE=fix {tool} init"))
        .passes()
        .says("\"~> 2.12\"");
    container
        .run("tfguard plan")
        .passes()
        .says_nothing()
        .prints("2 to add");
}

fn passes_on_the_stop_signal(container: &Container) {
    container.sandbox.write_held_plan();
    container.run("TFGUARD_MODE=fix tfguard init").passes();
    container.sandbox.replace(
        "gate.tf",
        "../gate",
        &container.sandbox.root.join("gate").to_string_lossy(),
    );
    let mut plan = Running::on_pipes(container.command(STRANGER, "rw", "tfguard plan"));
    let gate = container.sandbox.hold_gate();
    let parent = plan.pid().as_raw_nonzero();
    let first = std::fs::read_to_string(format!("/proc/{parent}/task/{parent}/children")).unwrap();
    Run::of(as_root("bash").args(["-c", &format!("kill -TERM {first}")])).passes();
    plan.shows("Interrupt received");
    drop(gate);
    assert_eq!(plan.finish().code(), Some(1));
    assert!(!container.sandbox.has(".terraform.tfstate.lock.info"));
}

#[test]
fn with_terraform() {
    let container = Container::build("terraform");
    assert_eq!(
        [
            &container.config["User"],
            &container.config["Entrypoint"][0]
        ],
        ["1000:1000", "tfguard"]
    );
    plays_the_helm_story(&container, "terraform");
    container.run("ssh -G example.com").passes();
    container
        .run("test -s /etc/ssl/certs/ca-certificates.crt -a -w /home/tfguard")
        .passes();
    passes_on_the_stop_signal(&container);

    let policy = container
        .sandbox
        .write("../policy.hcl", "provider \"*/random\" { deny = true }")
        .path("../policy.hcl");
    Run::of(
        as_root("cp")
            .arg(policy)
            .arg(format!("{}/etc/tfguard/policy.hcl", container.top)),
    )
    .passes();
    container.sandbox.write("pet.tf", PET);
    Run::of(&mut container.command("1000:1000", "ro", "tfguard check"))
        .fails()
        .prints("the policy denies hashicorp/random");
}

#[test]
fn with_opentofu() {
    let container = Container::build("tofu");
    container
        .run("terraform version")
        .passes()
        .prints("OpenTofu v1.11.5");
    plays_the_helm_story(&container, "tofu");
}
