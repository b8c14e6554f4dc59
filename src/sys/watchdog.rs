//! An idle shell beside each relay, in Terraform's process group.
//!
//! If tfguard is killed, it asks Terraform to stop and takes over the copying. Linux's parent-death signal
//! would not do, as it can come once for each of tfguard's threads. And as the shell gets whatever is sent
//! to the group, it tells such a signal from one that was sent to tfguard alone.

use std::io::Result;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::process::{Child, ChildStdin, Command};
use tokio::time::timeout;

use super::relay::Relay;

/// A line asks it to exit. The end of its input means that tfguard is gone.
const SCRIPT: &str =
    r#"read -r _ && exit; [ -z "$1" ] || kill "$1" 2>/dev/null; exec cat <&1 >&2 2>/dev/null"#;
/// Some supervisors signal a process first and its group just after.
const GROUP_SIGNAL_DELAY: Duration = Duration::from_millis(250);
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Watchdog {
    shell: Child,
    lifeline: ChildStdin,
}

impl Watchdog {
    fn start(relay: &Relay, pid_to_stop: Option<u32>) -> Result<Self> {
        let (source, destination) = relay.ends()?;
        let mut shell = Command::new("/bin/sh")
            .args(["-c", SCRIPT, "tfguard-watchdog"])
            .args(pid_to_stop.map(|pid| pid.to_string()))
            .stdin(Stdio::piped())
            .stdout(source)
            .stderr(destination)
            .spawn()?;
        Ok(Self {
            lifeline: shell.stdin.take().expect("stdin is piped"),
            shell,
        })
    }

    /// Only the first would stop the process.
    pub fn for_each(relays: &[&Relay], mut pid_to_stop: Option<u32>) -> Vec<Self> {
        relays
            .iter()
            .filter_map(|relay| Self::start(relay, pid_to_stop.take()).ok())
            .collect()
    }

    /// This uses the watchdog up. However busy the machine, a shell with a signal pending cannot exit cleanly.
    pub async fn was_signalled(&mut self) -> bool {
        let _ = timeout(GROUP_SIGNAL_DELAY, self.shell.wait()).await;
        let _ = self.lifeline.write_all(b"\n").await;
        match timeout(PATIENCE, self.shell.wait()).await {
            Ok(Ok(status)) => !status.success(),
            _ => false,
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.shell.start_kill();
    }
}
