//! A file that a child process opens by its path, and that no kill leaves behind.

use std::fs::File;
use std::io::{Result, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::files::scratch::scratch_dir;

/// It waits for the end of its input, which also comes when tfguard is killed.
const REMOVER: &str = r#"read -r _; rm -rf -- "$1""#;

pub struct MemoryFile {
    file: File,
    path: PathBuf,
    /// Only where the system gives no path to a file in memory.
    remover: Option<Child>,
}

impl MemoryFile {
    pub fn holding(bytes: &[u8]) -> Result<Self> {
        let mut memory = Self::in_memory().or_else(|_| Self::on_disk())?;
        memory.file.write_all(bytes)?;
        Ok(memory)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The path leads through tfguard's own process, so a wrapper need not pass any descriptor on.
    #[cfg(target_os = "linux")]
    fn in_memory() -> Result<Self> {
        use std::os::fd::AsRawFd;

        let file = File::from(rustix::fs::memfd_create(
            "tfguard",
            rustix::fs::MemfdFlags::CLOEXEC,
        )?);
        let this_process = Path::new("/proc/self").canonicalize()?;
        let path = this_process.join(format!("fd/{}", file.as_raw_fd()));
        File::open(&path)?;
        Ok(Self {
            file,
            path,
            remover: None,
        })
    }

    #[cfg(not(target_os = "linux"))]
    fn in_memory() -> Result<Self> {
        Err(std::io::ErrorKind::Unsupported.into())
    }

    fn on_disk() -> Result<Self> {
        let dir = scratch_dir()?;
        let remover = Command::new("/bin/sh")
            .args(["-c", REMOVER, "tfguard-remover"])
            .arg(dir.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // A signal to tfguard's group must not reach it.
            .process_group(0)
            .spawn()?;
        let path = dir.keep().join("file");
        Ok(Self {
            file: File::create(&path)?,
            path,
            remover: Some(remover),
        })
    }
}

impl Drop for MemoryFile {
    fn drop(&mut self) {
        if let Some(remover) = &mut self.remover {
            // This closes its input first.
            let _ = remover.wait();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_child_reads_either_kind_and_none_stays() {
        let mut on_disk = MemoryFile::on_disk().unwrap();
        on_disk.file.write_all(b"secret").unwrap();
        let path = on_disk.path.clone();
        for file in [on_disk, MemoryFile::holding(b"secret").unwrap()] {
            let output = Command::new("cat").arg(file.path()).output().unwrap();
            assert_eq!(output.stdout, b"secret");
        }
        assert!(!path.exists());
    }
}
