//! Getting a release onto a machine that has no checkout and no Rust.

use super::install::home;
use crate::sandbox::projects::PET;
use crate::sandbox::{REPOSITORY, Sandbox, installed};

#[track_caller]
fn assert_guards(sandbox: &Sandbox, program: &str) {
    sandbox.shell("rm -rf .terraform* *.tf").passes();
    sandbox.write("main.tf", PET);
    let run = sandbox.shell(&format!("{program} init"));
    run.passes().says("pinned hashicorp/random");
}

#[test]
fn the_installer_works_piped_to_a_shell() {
    let sandbox = Sandbox::default();
    let release = sandbox.release();
    let url = &release.url;
    let before = home(&sandbox);
    // What lies in the working folder is neither a checkout nor an unpacked archive.
    sandbox.write("Cargo.toml", "").write("LICENSE", "");
    sandbox.write_script("tfguard", "echo tfguard 0.0.1");

    let piped = format!("curl -fsSL {url}/install.sh | sh");
    sandbox.shell(&piped).passes();
    assert_guards(&sandbox, "~/.local/bin/tfguard");
    sandbox
        .shell(&format!("{piped} -s -- --uninstall"))
        .passes();
    assert_eq!(home(&sandbox), before);

    let checkouts_copy = format!("cat {REPOSITORY}/install.sh | sh -s --");
    sandbox.shell(&checkouts_copy).fails().prints("--url");
    let run = sandbox.shell(&format!("{checkouts_copy} --url {url}/ --prefix ../other"));
    run.passes().prints("installed");
    sandbox.shell("../other/bin/tfguard rules").passes();

    // Alpine has wget, and neither curl nor bash.
    let tools = "sh cat chmod cp dirname grep gzip head mkdir mktemp mv rm sed sha256sum tar uname";
    let without_curl = format!(
        "mkdir ../few && ln -s {:?} $(type -P {tools}) ../few && PATH=$PWD/../few && \
         wget -qO- {url}/install.sh | sh",
        installed("bin/wget")
    );
    sandbox.shell(&without_curl).passes();
    sandbox.shell("~/.local/bin/tfguard rules").passes();
}

#[test]
fn a_bad_download_leaves_nothing_behind() {
    let sandbox = Sandbox::default();
    let release = sandbox.release();
    let before = home(&sandbox);
    let piped = format!(
        "curl -fsSL {}/install.sh | sh -s -- --alias=bash",
        release.url
    );
    let refuses = |script: &str, cause: &str| {
        let run = sandbox.shell(script);
        assert!(!run.status.success(), "{run}");
        assert_eq!(home(&sandbox), before);
        assert_eq!(sandbox.shell("ls -A ../tmp").stdout, "");
        run.prints(cause)
    };

    refuses(&piped.replace("| sh", "| head -c -8 | sh"), "yntax error");
    let with_password = release.server_url.replace("://", "://user:secret@");
    refuses(&format!("{piped} --url {with_password}"), "cannot download").never_prints("secret");

    sandbox.write_script("../bin/uname", "[ $1 = -m ] && echo riscv64 || echo Linux");
    refuses(&piped, "lists no archive for Linux on riscv64");
    sandbox.write_script("../bin/uname", "echo MINGW64_NT");
    refuses(&piped, "use WSL");
    sandbox.remove("../bin/uname");

    release.corrupt(".tar.gz");
    refuses(&piped, "does not match its checksum");
    let archive = release.file(".tar.gz");
    let from_disk = format!("{REPOSITORY}/install.sh --from {archive:?}");
    refuses(&from_disk, "does not match its checksum");
    std::fs::remove_file(release.file(".sha256")).unwrap();
    refuses(&from_disk, "cannot be verified");
    std::fs::remove_file(archive).unwrap();
    refuses(&piped, "cannot download");
}

#[test]
fn the_archive_and_the_wheel_install_from_disk() {
    let sandbox = Sandbox::default();
    let release = sandbox.release();
    let folder = release.folder.clone();
    let archive = release.file(".tar.gz");
    let wheel = release.file(".whl");
    drop(release);
    let verify = format!("cd {folder:?} && sha256sum -c SHA256SUMS *.sha256");
    sandbox.shell(&verify).passes();

    let unpacked = format!("tar -xzf {archive:?} -C .. && ../tfguard-*/install.sh");
    sandbox.shell(&unpacked).passes();
    sandbox.shell("~/.local/bin/tfguard rules").passes();

    let pip = installed("venv/bin/pip");
    let install =
        format!("install --no-index --disable-pip-version-check --prefix ../wheel {wheel:?}");
    sandbox.run(pip, &install).passes();
    assert_guards(&sandbox, "../wheel/bin/tfguard");
}

#[test]
fn pipx_and_uvx_take_the_wheel_from_its_address() {
    let mut sandbox = Sandbox::default();
    let release = sandbox.release();
    let wheel = release.file(".whl");
    let address = format!("{}/{}", release.url, wheel.file_name().unwrap().display());
    let python = installed("venv/bin/python");
    sandbox.remove("../bin/tfguard");
    // Neither may ask an index, or download a Python.
    sandbox.set("PIP_NO_INDEX", "1");
    sandbox.set("UV_PYTHON", python);
    sandbox.set("UV_PYTHON_DOWNLOADS", "never");

    let install = format!("install --skip-maintenance --backend pip {address}");
    sandbox.run(installed("venv/bin/pipx"), &install).passes();
    assert_guards(&sandbox, "~/.local/bin/tfguard");

    let uvx = installed("venv/bin/uvx");
    assert_guards(
        &sandbox,
        &format!("{uvx:?} --no-index --from {address} tfguard"),
    );
}
