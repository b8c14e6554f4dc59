//! Where Terraform keeps the modules that it downloads.

use std::path::{Path, PathBuf};

use super::{Announced, TEST_DIR};
use crate::sys::environment;

/// Where a project's downloaded modules are.
#[derive(Clone)]
pub struct Downloads {
    /// The folder that Terraform ran in, where the paths in its record start.
    pub working_dir: PathBuf,
    pub data_dir: PathBuf,
    /// Terraform has this moment brought every download up to date.
    pub just_fetched: bool,
    /// What the last run downloaded, whether or not it recorded that.
    pub announced: Vec<Announced>,
    /// `init` also installs the modules that the tests in this folder run.
    pub test_dir: PathBuf,
}

impl Downloads {
    /// Those of the user's own `init` in a folder.
    pub fn in_dir(dir: &Path) -> Self {
        let data_dir = environment::variable("TF_DATA_DIR").unwrap_or(".terraform".into());
        Self {
            working_dir: dir.into(),
            data_dir: dir.join(data_dir),
            just_fetched: false,
            announced: Vec::new(),
            test_dir: TEST_DIR.into(),
        }
    }
}
