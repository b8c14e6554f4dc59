//! Tells Terraform from OpenTofu behind any name, link or script.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use super::runner::internal_command;
use super::{Binary, Output, supervise};
use crate::config::Tool;

/// A Go program names its own module near its end: in its build record, or else in its symbols.
const SEARCHED_BYTES: u64 = 4 << 20;
/// The build record lies about this far from the end, so the search starts there.
const USUAL_DISTANCE: u64 = 2200 << 10;
const CHUNK_BYTES: u64 = 128 << 10;
const SIGNATURES: [(&str, Tool); 4] = [
    ("path\tgithub.com/opentofu/opentofu/", Tool::Tofu),
    ("github.com/opentofu/opentofu/internal/", Tool::Tofu),
    ("path\tgithub.com/hashicorp/terraform\n", Tool::Terraform),
    ("github.com/hashicorp/terraform/internal/", Tool::Terraform),
];
/// A version manager may first have to download the binary.
const PATIENCE: Duration = Duration::from_secs(120);

/// Costs a fraction of a millisecond, where starting the binary costs fifty.
fn tool_by_signature(program: &Path) -> Option<Tool> {
    let mut file = File::open(program).ok()?;
    let length = file.metadata().ok()?.len();
    if length < SEARCHED_BYTES {
        return None;
    }
    let mut distances: Vec<u64> = (CHUNK_BYTES..=SEARCHED_BYTES)
        .step_by(CHUNK_BYTES as usize)
        .collect();
    distances.sort_by_key(|distance| distance.abs_diff(USUAL_DISTANCE));
    let mut chunk = vec![0; CHUNK_BYTES as usize];
    // A signature that a chunk's end cuts in two is missed, and then the program is asked.
    for distance in distances {
        file.seek(SeekFrom::Start(length - distance)).ok()?;
        file.read_exact(&mut chunk).ok()?;
        for (signature, tool) in SIGNATURES {
            if memchr::memmem::find(&chunk, signature.as_bytes()).is_some() {
                return Some(tool);
            }
        }
    }
    None
}

fn tool_by_answer(binary: &Binary, dir: &Path) -> Option<Tool> {
    let command = internal_command(binary, dir, &["version"]);
    let outcome = supervise(command, Output::CapturedWithin(PATIENCE)).ok()?;
    for line in String::from_utf8_lossy(&outcome.stdout).lines() {
        if line.starts_with("OpenTofu v") {
            return Some(Tool::Tofu);
        }
        if line.starts_with("Terraform v") {
            return Some(Tool::Terraform);
        }
    }
    None
}

/// The tool that the program runs when it is started in `dir`.
pub(super) fn tool_behind(binary: &Binary, dir: &Path) -> Tool {
    if let Some(tool) = tool_by_signature(&binary.path) {
        tracing::debug!(?tool, "known by its build record");
        return tool;
    }
    if let Some(tool) = tool_by_answer(binary, dir) {
        tracing::debug!(?tool, "known by its answer to version");
        return tool;
    }
    tracing::debug!(tool = ?binary.tool, "known only by its name");
    binary.tool
}
