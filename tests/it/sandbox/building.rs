//! For tests that build tfguard again, as an installer does.

use std::path::PathBuf;

use super::{REPOSITORY, Sandbox};

impl Sandbox {
    /// cargo builds without optimising and without a network, in one folder for all of these tests.
    pub fn with_cargo() -> Self {
        let mut sandbox = Self::default();
        let toolchain = PathBuf::from(env!("CARGO")).with_file_name("");
        let cargo_home = std::env::var_os("CARGO_HOME").map_or_else(
            || std::env::home_dir().unwrap().join(".cargo"),
            PathBuf::from,
        );
        sandbox.set(
            "PATH",
            format!("{}:{}", toolchain.display(), sandbox.env["PATH"].display()),
        );
        sandbox
            .set("CARGO_HOME", cargo_home)
            .set("CARGO_NET_OFFLINE", "true");
        sandbox.set(
            "CARGO_TARGET_DIR",
            format!("{}/installs", env!("CARGO_TARGET_TMPDIR")),
        );
        sandbox
            .set("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
            .set("CARGO_PROFILE_RELEASE_LTO", "false");
        sandbox
    }

    /// A git repository of the project as it is on disk now.
    pub fn commit_tfguards_source(&self) -> PathBuf {
        let files = "Cargo.toml Cargo.lock README.md src policies .pre-commit-hooks.yaml";
        self.shell(&format!(
            "mkdir ../source && tar -cC {REPOSITORY} {files} | tar -xC ../source"
        ))
        .passes();
        self.publish("../source");
        self.root.join("source")
    }
}
