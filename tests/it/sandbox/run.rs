//! What a command did, and assertions about it.

use std::fmt;
use std::process::{Command, ExitStatus, Output};

pub struct Run {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status,
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "--- {}\n--- stdout\n{}--- stderr\n{}",
            self.status, self.stdout, self.stderr
        )
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command
            .output()
            .unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()))
            .into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.status.code(), Some(code), "\n{self}");
        self
    }

    #[track_caller]
    pub fn passes(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn fails(self) -> Self {
        self.exits(1)
    }

    /// tfguard's own paragraphs, without Terraform's text.
    pub fn own(&self) -> String {
        let mut own = String::new();
        let mut is_own = false;
        for line in self.stdout.lines().chain(self.stderr.lines()) {
            let line = line.trim_start_matches("\x1b[0m");
            is_own = line.starts_with("tfguard: ") || is_own && line.starts_with("  ");
            if is_own {
                own += line;
                own.push('\n');
            }
        }
        own
    }

    /// The commands of each diagnosis's first way out.
    pub fn commands(&self) -> Vec<String> {
        let own = self.own();
        let ways = own
            .split("tfguard: ")
            .map(|paragraph| paragraph.split("\n  or: ").next().unwrap());
        ways.flat_map(str::lines)
            .filter_map(|line| line.strip_prefix("  run: "))
            .map(String::from)
            .collect()
    }

    /// tfguard itself says this.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.own().contains(text),
            "tfguard does not say {text:?}\n{self}"
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.own().contains(text), "tfguard says {text:?}\n{self}");
        self
    }

    #[track_caller]
    pub fn says_nothing(self) -> Self {
        self.never_says("tfguard: ")
    }

    /// Either stream holds this, whoever wrote it.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "nothing prints {text:?}\n{self}"
        );
        self
    }

    #[track_caller]
    pub fn never_prints(self, text: &str) -> Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "something prints {text:?}\n{self}"
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("stdout is not JSON: {error}\n{self}"))
    }
}
