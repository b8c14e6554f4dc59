//! The installer and the other ways to get the program, as people use them.

use std::path::{Path, PathBuf};

use regex::Regex;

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

pub fn home(sandbox: &Sandbox) -> String {
    sandbox
        .shell("cd && find . | sort && find . -type f | sort | xargs -r -d '\\n' sha256sum")
        .passes()
        .stdout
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
    let arguments = format!("--from {TFGUARD} --link");
    let bin = installed_program(&sandbox).with_file_name("");
    let path = sandbox.env["PATH"].display().to_string();
    let first = install(&sandbox, &arguments).passes();
    let (_, export) = first
        .stderr
        .split_once("is not on PATH; add it with: ")
        .unwrap();
    let found = sandbox.shell(&format!("{export} type -P tfguard")).stdout;
    assert_eq!(Path::new(found.trim_end()), installed_program(&sandbox));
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
fn the_alias_reaches_login_shells() {
    for existing in [".bash_profile", ".bash_login", ".profile", ".unrelated"] {
        let sandbox = Sandbox::default();
        sandbox.write(&format!("../home/{existing}"), "export MINE=kept\n");
        let before = home(&sandbox);
        install(&sandbox, &format!("--from {TFGUARD} --alias=bash")).passes();
        let login = sandbox.run("bash", "-lic 'terraform about; complete -p terraform'");
        login.passes().prints("tfguard 0.").prints("complete -C");
        // .profile is not bash's alone.
        sandbox
            .run("dash", "-lc true")
            .passes()
            .never_prints("complete");
        install(&sandbox, "--uninstall").passes();
        assert_eq!(home(&sandbox), before, "with {existing}");
    }
}

#[test]
fn a_failure_halfway_puts_everything_back() {
    let sandbox = Sandbox::default();
    // The last file that the installer writes cannot be written.
    sandbox.write("../home/.bash_profile/in-the-way", "");
    sandbox.write("../home/.bashrc", "export A=1");
    let arguments = format!("--from {TFGUARD} --link --alias=bash");
    let untouched = home(&sandbox);
    install(&sandbox, &arguments).exits(2).prints("is put back");
    assert_eq!(home(&sandbox), untouched);

    let older = sandbox.write_script("older", "echo tfguard 0.0.1");
    install(&sandbox, &format!("--from {older:?}")).passes();
    let with_older = home(&sandbox);
    install(&sandbox, &arguments).exits(2);
    assert_eq!(home(&sandbox), with_older);
    assert_eq!(sandbox.shell("ls -A ../tmp").stdout, "");
}

/// The checkout is a crate of three lines, as building the real one again would take minutes.
#[test]
fn a_checkouts_copy_builds_the_checkout() {
    let sandbox = Sandbox::with_cargo();
    let manifest = "[package]\nname = \"tfguard\"\nversion = \"9.9.9\"\nedition = \"2024\"\n";
    sandbox
        .write("Cargo.toml", manifest)
        .write("src/main.rs", "fn main() { println!(\"tfguard 9.9.9\"); }");
    let script = format!("cargo generate-lockfile && cp {REPOSITORY}/install.sh . && ./install.sh");
    sandbox.shell(&script).passes();
    sandbox.shell("~/.local/bin/tfguard").prints("9.9.9");
}

#[test]
fn the_packaged_crate_has_every_file_that_the_build_reads() {
    let sandbox = Sandbox::with_cargo();
    let list = format!("cd {REPOSITORY} && cargo package --locked --list --allow-dirty");
    let packaged = sandbox.shell(&list).passes().stdout;
    let packaged: Vec<PathBuf> = packaged
        .lines()
        .map(|line| Path::new(REPOSITORY).join(line))
        .collect();
    let include = Regex::new(r#"include_(?:str|bytes|dir)!\(\s*"([^"]+)""#).unwrap();
    let mut included = Vec::new();
    for source in &packaged {
        if source.extension().is_some_and(|ending| ending == "rs") {
            for found in include.captures_iter(&std::fs::read_to_string(source).unwrap()) {
                let named = found[1].replace("$CARGO_MANIFEST_DIR", REPOSITORY);
                included.push(
                    source
                        .with_file_name("")
                        .join(named)
                        .canonicalize()
                        .unwrap(),
                );
            }
        }
    }
    assert!(!included.is_empty());
    for path in included {
        let is_packaged = packaged.iter().any(|file| file.starts_with(&path));
        assert!(is_packaged, "Cargo.toml leaves out {path:?}");
    }
}
