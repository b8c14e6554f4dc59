//! The platforms that providers are built for, named as Terraform does: `linux_amd64`.

/// Where nearly everybody runs Terraform.
pub const COMMON_PLATFORMS: [&str; 5] = [
    "linux_amd64",
    "darwin_arm64",
    "linux_arm64",
    "darwin_amd64",
    "windows_amd64",
];

pub fn host_platform() -> String {
    let system = std::env::consts::OS.replace("macos", "darwin");
    let architecture = std::env::consts::ARCH
        .replace("x86_64", "amd64")
        .replace("aarch64", "arm64");
    format!("{system}_{architecture}")
}
