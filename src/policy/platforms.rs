//! The platforms that a team's lock files must have checksums for.

use super::Policy;
use super::body::strings;
use crate::config::COMMON_PLATFORMS;
use crate::hcl::Value;
use crate::text;

const SYSTEMS: [&str; 7] = [
    "darwin", "freebsd", "linux", "netbsd", "openbsd", "solaris", "windows",
];
const ARCHITECTURES: [&str; 8] = [
    "386", "amd64", "arm", "arm64", "loong64", "ppc64le", "riscv64", "s390x",
];

pub(super) fn read(list: Value) -> Result<Vec<String>, String> {
    let platforms = strings(list)?;
    for platform in &platforms {
        let (system, architecture) = platform.split_once('_').unwrap_or_default();
        if !SYSTEMS.contains(&system) || !ARCHITECTURES.contains(&architecture) {
            return Err(text::unknown("platform", platform, COMMON_PLATFORMS));
        }
    }
    Ok(platforms)
}

impl Policy {
    /// After a `final` layer, later ones can only add platforms.
    pub fn platforms(&self) -> Vec<String> {
        let mut platforms = Vec::new();
        for setting in self.binding(|layer| layer.platforms.as_ref()) {
            for platform in &setting.value {
                if !platforms.contains(platform) {
                    platforms.push(platform.clone());
                }
            }
        }
        platforms
    }
}
