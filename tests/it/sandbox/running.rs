//! A command that is still running, on a terminal or on pipes.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};

/// Only a test that has hung comes near this.
const PATIENCE: Duration = Duration::from_secs(90);

#[track_caller]
pub fn wait_until(what: impl Fn() -> String, mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < PATIENCE, "waited in vain for {}", what());
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub struct Running {
    child: Child,
    keyboard: Option<File>,
    output: Arc<Mutex<Vec<u8>>>,
    reader: Option<std::thread::JoinHandle<()>>,
}

impl Running {
    fn start(mut command: Command, mut stream: File, keyboard: Option<File>) -> Self {
        let child = command.spawn().unwrap();
        let output = Arc::<Mutex<Vec<u8>>>::default();
        let shared = output.clone();
        let reader = std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = stream.read(&mut buffer) {
                shared.lock().unwrap().extend(&buffer[..length]);
            }
        });
        Self {
            child,
            keyboard,
            output,
            reader: Some(reader),
        }
    }

    /// In a session of its own, with a new terminal as its controlling one.
    pub fn on_terminal(mut command: Command, columns: u16) -> Self {
        let ours = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        grantpt(&ours).unwrap();
        unlockpt(&ours).unwrap();
        let size = Winsize {
            ws_row: 40,
            ws_col: columns,
            ws_xpixel: 0,
            ws_ypixel: 0,
        };
        tcsetwinsize(&ours, size).unwrap();
        let name = ptsname(&ours, Vec::new()).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let theirs = || rustix::fs::open(name.as_c_str(), flags, Mode::empty()).unwrap();
        command.stdin(theirs()).stdout(theirs()).stderr(theirs());
        let take_terminal = || {
            rustix::process::setsid()?;
            Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
        };
        // SAFETY: the closure makes two system calls and touches no memory.
        unsafe { command.pre_exec(take_terminal) };
        Self::start(command, ours.try_clone().unwrap().into(), Some(ours.into()))
    }

    /// In a process group of its own and without a terminal, as a CI runner starts it.
    pub fn on_pipes(mut command: Command) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        command
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .process_group(0);
        Self::start(command, OwnedFd::from(reader).into(), None)
    }

    pub fn output(&self) -> String {
        String::from_utf8_lossy(&self.output.lock().unwrap()).into()
    }

    #[track_caller]
    pub fn shows(&self, text: &str) -> &Self {
        wait_until(
            || format!("{text:?} in\n{}", self.output()),
            || self.output().contains(text),
        );
        self
    }

    pub fn press(&self, keys: &str) -> &Self {
        self.keyboard
            .as_ref()
            .unwrap()
            .write_all(keys.as_bytes())
            .unwrap();
        self
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub fn signal(&self, signal: Signal) -> &Self {
        kill_process(self.pid(), signal).unwrap();
        self
    }

    pub fn signal_group(&self, signal: Signal) -> &Self {
        kill_process_group(self.pid(), signal).unwrap();
        self
    }

    /// Waits for the command, and for every process that still holds its output.
    #[track_caller]
    pub fn finish(&mut self) -> ExitStatus {
        let reader = self.reader.take().unwrap();
        wait_until(
            || format!("the end of\n{}", self.output()),
            || reader.is_finished(),
        );
        self.child.wait().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            let _ = kill_process_group(self.pid(), Signal::KILL);
            let _ = self.child.wait();
        }
    }
}
