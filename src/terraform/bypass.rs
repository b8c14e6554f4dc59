//! Notices when a link to tfguard is on `PATH`, and a shell finds another program first.

use std::path::PathBuf;

use crate::config::Tool;
use crate::sys::is_this_program;

pub struct Bypass {
    /// The link to tfguard.
    pub link: PathBuf,
    /// The program that a shell runs in its place.
    pub ahead: PathBuf,
}

impl Bypass {
    pub fn find(tool: Tool) -> Option<Self> {
        let mut programs = which::which_all(tool.command()).ok()?;
        let ahead = programs.next()?;
        if is_this_program(&ahead) {
            return None;
        }
        let link = programs.find(|program| is_this_program(program))?;
        Some(Self { link, ahead })
    }
}
