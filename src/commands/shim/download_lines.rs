//! Terraform's lines about module downloads. tfguard fetches modules before `init`, which then has
//! nothing to say of them, so the lines are put back where `init` would have printed them.

use std::io::{IsTerminal, Read, Result, Write};
use std::process::Command;

use serde_json::{Map, Value};

use crate::config::{Manifest, Tool};
use crate::terraform::locked_modules::Installed;
use crate::terraform::{Outcome, Output, supervise};
use crate::text::{self, pattern};

const HEADING: &str = "Initializing modules...";

#[derive(Default)]
pub struct DownloadLines(Vec<String>);

/// On one screen the lines can be shown as they come, and nobody can tell the streams apart.
pub fn is_on_one_screen() -> bool {
    std::io::stdout().is_terminal() && std::io::stderr().is_terminal()
}

pub fn describe(installed: &[Installed], tool: Tool) -> String {
    let mut lines = String::new();
    for module in installed {
        let Installed { key, dir, .. } = module;
        let package = module.source.whole_package(tool);
        let package = text::without_secrets(&package);
        let version = module.version.iter().map(|version| format!(" {version}"));
        let version: String = version.collect();
        lines += &format!("Downloading {package}{version} for {key}...\n");
        lines += &format!("- {key} in {}\n", dir.display());
    }
    lines
}

impl DownloadLines {
    /// `init` fetches again, and tells of, each module that is not in the record.
    pub fn add(&mut self, printed: &str, recorded: &Manifest) {
        let about_a_module = pattern!(r"^Downloading .* for (\S+)\.\.\.$|^- (\S+)");
        for line in printed.lines() {
            let found = about_a_module.captures(line);
            let key = found.and_then(|found| found.get(1).or(found.get(2)));
            if key.is_some_and(|key| recorded.get(key.as_str()).is_some()) {
                self.0.push(line.into());
            }
        }
    }

    /// For an `init` whose output cannot pass through tfguard.
    pub fn print_now(&mut self) {
        for line in self.0.drain(..) {
            let _ = writeln!(std::io::stdout(), "{line}");
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Runs `init`, and adds the lines to its output.
    pub fn run(self, mut init: Command) -> Result<Outcome> {
        let (reader, writer) = std::io::pipe()?;
        init.stdout(writer);
        let relay = std::thread::spawn(move || self.relay(reader));
        let relays_stdout = false;
        let outcome = supervise(init, Output::Shown { relays_stdout })?;
        Ok(Outcome {
            stdout: relay.join().unwrap_or_default(),
            ..outcome
        })
    }

    /// Returns what was read. A prompt has no line end, so nothing waits for one.
    fn relay(mut self, mut reader: impl Read) -> Vec<u8> {
        let mut stdout = std::io::stdout();
        let mut all = Vec::new();
        let mut line_start = 0;
        let mut buffer = [0; 8192];
        while let Ok(length @ 1..) = reader.read(&mut buffer) {
            for piece in buffer[..length].split_inclusive(|&byte| byte == b'\n') {
                all.extend_from_slice(piece);
                let mut shown = piece.to_vec();
                if piece.ends_with(b"\n") {
                    let line = String::from_utf8_lossy(&all[line_start..]);
                    if line.contains(HEADING) {
                        shown.extend(self.take_in_the_form_of(&line).into_bytes());
                    }
                    line_start = all.len();
                }
                // Terraform then meets a closed stream, as it would have without tfguard.
                if stdout
                    .write_all(&shown)
                    .and_then(|()| stdout.flush())
                    .is_err()
                {
                    return all;
                }
            }
        }
        all
    }

    fn take_in_the_form_of(&mut self, heading: &str) -> String {
        let lines = self.0.drain(..);
        let Ok(mut message) = serde_json::from_str::<Map<String, Value>>(heading) else {
            return lines.map(|line| line + "\n").collect();
        };
        // Terraform calls such a line a log, and OpenTofu gives it no type.
        message.shift_remove("type");
        if message.shift_remove("message_code").is_some() {
            message.insert("type".into(), "log".into());
        }
        let mut message = Value::from(message);
        let as_json = |line: String| {
            message["@message"] = line.into();
            format!("{message}\n")
        };
        lines.map(as_json).collect()
    }
}
