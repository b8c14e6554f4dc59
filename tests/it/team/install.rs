//! The installer and the other ways to get the program, as people use them.

use std::path::PathBuf;

use crate::sandbox::projects::PET;
use crate::sandbox::running::Running;
use crate::sandbox::{REPOSITORY, Run, Sandbox, TFGUARD, installed};

const PREFIX: &str = "my 'own' tools";

fn install(sandbox: &Sandbox, arguments: &str) -> Run {
    let prefix = sandbox.root.join("home").join(PREFIX);
    sandbox.run(
        "dash",
        &format!("{REPOSITORY}/install.sh --prefix {prefix:?} {arguments}"),
    )
}

fn installed_program(sandbox: &Sandbox) -> PathBuf {
    sandbox.root.join("home").join(PREFIX).join("bin/tfguard")
}

fn home(sandbox: &Sandbox) -> String {
    sandbox
        .shell("cd && find . | sort && find . -type f | sort | xargs -r -d '\\n' sha256sum")
        .passes()
        .stdout
}

#[track_caller]
fn plays_the_helm_story(program: PathBuf) {
    let demo =
        Run::of(std::process::Command::new(format!("{REPOSITORY}/scripts/demo")).arg(program))
            .passes();
    demo.prints("Unsupported block type")
        .says("pinned hashicorp/helm to \"~> 2.12\"")
        .prints("Plan: 2 to add");
}

#[test]
fn it_can_run_twice_and_uninstall_removes_exactly_what_it_added() {
    let sandbox = Sandbox::default();
    sandbox
        .write("../home/.bashrc", "export A=1")
        .write(&format!("../home/{PREFIX}/bin/other"), "");
    let before = home(&sandbox);
    let all = || {
        ["bash", "zsh", "fish"].map(|shell| {
            install(
                &sandbox,
                &format!("--from {TFGUARD} --link --alias={shell}"),
            )
            .passes()
        })
    };
    all();
    let once = home(&sandbox);
    assert!(
        [
            "man1/tfguard.1",
            "completions/tfguard",
            "_tfguard",
            "tfguard.fish"
        ]
        .iter()
        .all(|name| once.contains(name))
    );
    all();
    assert_eq!(
        (
            home(&sandbox),
            sandbox.read("../home/.bashrc").lines().count()
        ),
        (once, 2)
    );
    install(&sandbox, "--uninstall").passes();
    assert_eq!(home(&sandbox), before);
}

#[test]
fn the_default_prefix_and_shell() {
    let mut sandbox = Sandbox::default();
    sandbox
        .set("SHELL", "/bin/zsh")
        .run(
            format!("{REPOSITORY}/install.sh"),
            &format!("--from {TFGUARD} --alias"),
        )
        .passes();
    assert!(sandbox.has("../home/.local/bin/tfguard") && sandbox.has("../home/.zshrc"));
    assert!(
        sandbox
            .read("../home/.local/share/man/man1/tfguard.1")
            .contains("TFGUARD HEAL")
    );
}

#[test]
fn the_link_reaches_scripts_and_never_replaces_a_real_binary() {
    let mut sandbox = Sandbox::default();
    let (arguments, bin) = (
        format!("--from {TFGUARD} --link"),
        installed_program(&sandbox).with_file_name(""),
    );
    let path = sandbox.env["PATH"].display().to_string();
    install(&sandbox, &arguments)
        .passes()
        .prints("is not on PATH");
    install(
        sandbox.set("PATH", format!("{path}:{}", bin.display())),
        &arguments,
    )
    .passes()
    .prints("comes before");
    install(
        sandbox.set("PATH", format!("{}:{path}", bin.display())),
        &arguments,
    )
    .passes()
    .never_prints("PATH");
    sandbox
        .write("main.tf", PET)
        .shell("terraform init")
        .passes()
        .says("pinned");

    let real = format!("../home/{PREFIX}/bin/terraform");
    install(sandbox.remove(&real).write(&real, "real"), &arguments)
        .fails()
        .prints("is not tfguard's, so it stays");
    install(&sandbox, "--uninstall").passes();
    assert_eq!(sandbox.read(&real), "real");
}

#[test]
fn the_alias_guards_and_tab_completion_still_works() {
    for (shell, program) in [
        ("bash", "bash".into()),
        ("zsh", installed("bin/zsh")),
        ("fish", installed("bin/fish")),
    ] {
        let mut sandbox = Sandbox::default();
        install(&sandbox, &format!("--from {TFGUARD} --alias={shell}")).passes();
        sandbox.set("TERM", "dumb").write("main.tf", PET);
        let mut terminal = Running::on_terminal(sandbox.command_line(program, "-i"), 200);
        terminal.press("terraform init\r").shows("tfguard: pinned");
        terminal
            .press("terraform workspace sh\t")
            .shows("show")
            .press("\r")
            .shows("default")
            .press("exit\r");
        assert!(terminal.finish().success(), "{}", terminal.output());
    }
}

#[test]
fn bad_input_installs_nothing() {
    let sandbox = Sandbox::default();
    let before = home(sandbox.write("notes.txt", "text"));
    install(&sandbox, "--from notes.txt")
        .fails()
        .prints("not a tfguard");
    install(&sandbox, "--from gone")
        .fails()
        .prints("gone is not a file");
    install(&sandbox, &format!("--from {TFGUARD} --alias=csh"))
        .fails()
        .prints("knows bash, zsh and fish");
    install(&sandbox, "--lnik")
        .fails()
        .prints("unknown option --lnik");
    install(&sandbox, "--uninstall")
        .fails()
        .prints("has installed nothing");
    assert_eq!(home(&sandbox), before);
}

#[test]
fn it_builds_the_checkout() {
    let sandbox = Sandbox::with_cargo();
    install(&sandbox, "").passes();
    plays_the_helm_story(installed_program(&sandbox));
}

#[test]
fn a_release_archive_is_verified() {
    let sandbox = Sandbox::with_cargo();
    let archive = sandbox
        .run(format!("{REPOSITORY}/scripts/release"), "'my dist'")
        .passes()
        .stdout
        .trim()
        .to_owned();
    install(&sandbox, &format!("--from {archive:?}")).passes();
    plays_the_helm_story(installed_program(&sandbox));
    sandbox
        .shell(&format!("tar -xzf {archive:?} && tfguard-*/install.sh"))
        .passes()
        .never_prints("Compiling");
    sandbox.shell(&format!("echo >>{archive:?}")).passes();
    install(&sandbox, &format!("--from {archive:?}"))
        .fails()
        .prints("does not match its checksum");
    install(
        sandbox.remove(&format!("{archive}.sha256")),
        &format!("--from {archive:?}"),
    )
    .fails()
    .prints("cannot be verified");
}

#[test]
fn cargo_installs_the_packaged_crate() {
    let sandbox = Sandbox::with_cargo();
    sandbox
        .run(
            "cargo",
            &format!(
                "package --locked --no-verify --allow-dirty --manifest-path {REPOSITORY}/Cargo.toml"
            ),
        )
        .passes();
    sandbox.shell("tar -xzf \"$CARGO_TARGET_DIR\"/package/tfguard-*.crate && cargo install --locked --path tfguard-* --root .").passes();
    plays_the_helm_story(sandbox.path("bin/tfguard"));
}

#[test]
fn cargo_installs_from_a_git_url() {
    let sandbox = Sandbox::with_cargo();
    let repository = sandbox.commit_tfguards_source();
    // Offline, cargo refuses even a repository on this disk. With every crate fetched, it asks nobody.
    let install = format!(
        "CARGO_NET_OFFLINE=false cargo install --locked --git file://{} tfguard --root .",
        repository.display()
    );
    sandbox.shell(&install).passes();
    plays_the_helm_story(sandbox.path("bin/tfguard"));
}
