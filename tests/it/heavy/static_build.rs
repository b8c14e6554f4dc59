//! The one test that builds tfguard again: the release for this machine needs no C library.

use super::image::as_root;
use crate::sandbox::projects::{PET, requiring};
use crate::sandbox::{REPOSITORY, Run, Sandbox};

#[test]
fn the_release_runs_in_a_root_folder_without_libc() {
    let mut sandbox = Sandbox::with_cargo();
    // Only the linking is in question.
    sandbox
        .set("CARGO_TARGET_DIR", env!("CARGO_TARGET_TMPDIR"))
        .set("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
        .set("CARGO_PROFILE_RELEASE_LTO", "false")
        .set("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "16");
    let script = format!(
        "{REPOSITORY}/scripts/release ../dist --target \"$(rustc --print host-tuple)\" && \
         ../dist/install.sh --prefix .. --url \"file://$PWD/../dist\""
    );
    sandbox.shell(&script).passes();

    let tfguard = |arguments: [&str; 2]| {
        let mut command = as_root("chroot");
        command
            .arg(&sandbox.root)
            .arg("/bin/tfguard")
            .args(arguments);
        Run::of(&mut command)
    };
    sandbox.write("main.tf", PET);
    tfguard(["check", "/project"])
        .fails()
        .prints("is not pinned");
    sandbox.write("versions.tf", requiring(&[("hashicorp/random", "~> 3.6")]));
    tfguard(["check", "/project"]).passes();
}
