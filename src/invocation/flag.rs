//! One flag of a Terraform command line.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::Path;

use crate::sys::environment;

/// Flags that take the next argument as their value, whatever it looks like.
const WITH_VALUE: [&str; 24] = [
    "backend-config",
    "backup",
    "deprecation",
    "exclude",
    "exclude-file",
    "from-module",
    "generate-config-out",
    "invoke",
    "json-into",
    "lock-timeout",
    "lockfile",
    "out",
    "parallelism",
    "plugin-dir",
    "policies",
    "replace",
    "state",
    "state-out",
    "state-provider-lock-file",
    "target",
    "target-file",
    "test-directory",
    "var",
    "var-file",
];

/// Flags that never take the next argument.
const SWITCHES: [&str; 27] = [
    "allow-deferral",
    "auto-approve",
    "backend",
    "cloud",
    "compact-warnings",
    "concise",
    "consolidate-errors",
    "consolidate-warnings",
    "destroy",
    "detailed-exitcode",
    "force-copy",
    "get",
    "get-plugins",
    "ignore-remote-version",
    "input",
    "json",
    "lock",
    "migrate-state",
    "no-color",
    "no-tests",
    "query",
    "reconfigure",
    "refresh",
    "refresh-only",
    "show-sensitive",
    "upgrade",
    "verify-plugins",
];

pub(super) fn is_flag(argument: &OsStr) -> bool {
    argument.as_encoded_bytes().starts_with(b"-")
}

/// A saved plan is a zip file.
fn is_saved_plan(path: &Path) -> bool {
    if !path.is_file() {
        return false;
    }
    let mut start = [0; 2];
    let read = std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && &start == b"PK"
}

#[derive(Clone, Debug)]
pub(super) struct Flag {
    pub name: String,
    pub value: Option<OsString>,
}

impl Flag {
    pub fn parse(argument: &OsStr) -> Self {
        let (name, value) = environment::split_at_equals(argument);
        Self {
            name: name.to_string_lossy().trim_start_matches('-').into(),
            value,
        }
    }

    /// Whether the argument after this flag is its value. The command works in `dir`.
    pub fn takes(&self, next: &OsStr, dir: &Path) -> bool {
        if self.value.is_some() || SWITCHES.contains(&self.name.as_str()) {
            return false;
        }
        if WITH_VALUE.contains(&self.name.as_str()) {
            return true;
        }
        // A later release's flag. Mistaking its value for a saved plan would switch the guard off.
        !is_flag(next) && !is_saved_plan(&dir.join(next))
    }

    pub fn argument(&self) -> OsString {
        let mut argument = OsString::from(format!("-{}", self.name));
        if let Some(value) = &self.value {
            argument.push("=");
            argument.push(value);
        }
        argument
    }

    /// `-backend-config` takes a setting like `key=value`, or else a file.
    fn is_backend_setting(&self) -> bool {
        let value = self.value.as_deref().unwrap_or_default();
        self.name == "backend-config" && value.as_encoded_bytes().contains(&b'=')
    }

    /// The file that Terraform reads on its say.
    pub fn input_file(&self) -> Option<&Path> {
        let flags = ["backend-config", "exclude-file", "target-file", "var-file"];
        let names_a_file = flags.contains(&&*self.name) && !self.is_backend_setting();
        self.value.as_ref().filter(|_| names_a_file).map(Path::new)
    }

    pub fn may_be_secret(&self) -> bool {
        self.name == "var" || self.name == "from-module" || self.is_backend_setting()
    }

    /// With the file or folder that it names, which starts at `dir`, as an absolute path.
    pub fn anchored_at(&self, dir: &Path) -> Self {
        let names_a_path = ["backend-config", "plugin-dir", "var-file"].contains(&&*self.name)
            && !self.is_backend_setting();
        let mut flag = self.clone();
        if let Some(value) = &mut flag.value
            && names_a_path
            && !value.is_empty()
        {
            *value = dir.join(&*value).into();
        }
        flag
    }
}
