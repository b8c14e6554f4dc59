//! The sandbox's provider mirror: links to real builds, under any address.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use super::{Sandbox, Tool, installed};

const HOSTS: [Tool; 2] = [Tool::Terraform1_15, Tool::Tofu];
pub const PLATFORM: &str = if cfg!(target_arch = "x86_64") {
    "linux_amd64"
} else {
    "linux_arm64"
};

fn names_in(dir: PathBuf) -> impl Iterator<Item = String> {
    dir.read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
}

impl Sandbox {
    pub(super) fn fill_mirror(&self) {
        let real = installed("mirror/registry.terraform.io/hashicorp");
        for name in names_in(real.clone()) {
            for version in names_in(real.join(&name)) {
                self.offer(&format!("hashicorp/{name}"), &version, (&name, &version));
            }
        }
        let mirror = self.root.join("mirror");
        self.write(
            "../terraformrc",
            format!("provider_installation {{\n  filesystem_mirror {{ path = {mirror:?} }}\n}}\n"),
        );
    }

    fn releases(&self, provider: &str, version: &str) -> [PathBuf; 2] {
        HOSTS.map(|tool| {
            self.root
                .join("mirror")
                .join(tool.host())
                .join(provider)
                .join(version)
        })
    }

    /// The folder of a real HashiCorp build. No sandbox has those of the large mirror until a test
    /// calls `offer`.
    pub fn build_of((name, version): (&str, &str)) -> PathBuf {
        let build = format!("registry.terraform.io/hashicorp/{name}/{version}/{PLATFORM}");
        let usual = installed("mirror").join(&build);
        if usual.exists() {
            return usual;
        }
        installed(&format!("large-mirror/{build}"))
    }

    /// Offers a real HashiCorp build, given by name and version, as a release of `namespace/name`.
    pub fn offer(&self, provider: &str, version: &str, build: (&str, &str)) -> &Self {
        self.offer_for(PLATFORM, provider, version, build)
    }

    pub fn offer_for(
        &self,
        platform: &str,
        provider: &str,
        version: &str,
        build: (&str, &str),
    ) -> &Self {
        let program =
            Self::build_of(build).join(format!("terraform-provider-{}_v{}", build.0, build.1));
        for release in self.releases(provider, version) {
            fs::create_dir_all(release.join(platform)).unwrap();
            let name = format!(
                "terraform-provider-{}_v{version}",
                provider.rsplit('/').next().unwrap()
            );
            symlink(&program, release.join(platform).join(name)).unwrap();
        }
        self
    }

    /// An empty version withdraws the whole provider.
    pub fn withdraw(&self, provider: &str, version: &str) -> &Self {
        for release in self.releases(provider, version) {
            fs::remove_dir_all(release).unwrap();
        }
        self
    }

    /// Makes this machine the platform that a HashiCorp release has no build for.
    pub fn drop_build(&self, name: &str, version: &str) -> &Self {
        let provider = format!("hashicorp/{name}");
        self.withdraw(&provider, version).offer_for(
            "darwin_amd64",
            &provider,
            version,
            (name, version),
        )
    }
}
