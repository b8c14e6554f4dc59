//! The pattern that a policy names modules by.

use globset::GlobSet;

use super::patterns::glob_set;
use crate::config::{Getter, RemoteSource, Tool};
use crate::text;

/// A source, or the start of one. It matches however a module is reached, and in any subfolder.
pub struct ModulePattern {
    /// Without secrets.
    pub written: String,
    /// The host and the path, with their wildcards.
    pub path: String,
    set: GlobSet,
    /// It may start with a namespace, and then means that namespace in every registry.
    may_lack_host: bool,
    may_have_host: bool,
}

impl ModulePattern {
    pub fn new(written: &str) -> Result<Self, String> {
        let source = RemoteSource::parse(written);
        let written = text::without_secrets(written).into_owned();
        if written.contains('?') {
            return Err(format!(
                "{written:?} has a query; leave out the `?` and what follows it"
            ));
        }
        let path = path_of(&source.name(), &source.subdir);
        let (first, rest) = path.split_once('/').unwrap_or((&path, ""));
        let is_local = first == "." || first == "..";
        if is_local || rest.is_empty() && path != "*" {
            return Err(format!(
                "{written:?} is not a remote module; write it like \"acme/network/aws\" or \"github.com/acme/*\""
            ));
        }
        // A path on this machine starts with a slash.
        let has_host = first.is_empty() || first.contains('.') || written.contains(':');
        let may_have_host = has_host || first == "*";
        let parts: Vec<String> = path.split('*').map(globset::escape).collect();
        let glob = parts.join("*");
        Ok(Self {
            set: glob_set(&[format!("{glob}/**"), glob])?,
            written,
            path,
            may_lack_host: !has_host,
            may_have_host,
        })
    }

    /// The pattern that means a source's package. It holds no secret.
    pub fn label_for(source: &RemoteSource) -> String {
        let name = source.name();
        let (host, _) = name.split_once('/').unwrap_or_default();
        // Without a scheme, a host that has no dot would be read as a namespace.
        if source.getter == Getter::Registry || host.contains('.') {
            return name;
        }
        if host.is_empty() {
            return format!("file://{name}");
        }
        format!("https://{name}")
    }

    pub fn matches(&self, source: &RemoteSource, tool: Tool) -> bool {
        let path = path_of(&source.identity(tool), &source.subdir);
        if self.may_have_host && self.set.is_match(&path) {
            return true;
        }
        let (_, below_host) = path.split_once('/').unwrap_or_default();
        self.may_lack_host && source.getter == Getter::Registry && self.set.is_match(below_host)
    }
}

/// The port is left out, as SSH and HTTPS reach one repository through different ones.
fn path_of(package: &str, subdir: &str) -> String {
    let mut parts: Vec<&str> = package.split('/').collect();
    if let Some((host, _port)) = parts[0].rsplit_once(':') {
        parts[0] = host;
    }
    if !subdir.is_empty() {
        parts.push(subdir);
    }
    parts.join("/").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::{ModulePattern, RemoteSource, Tool};

    fn matches(pattern: &str, source: &str) -> bool {
        let pattern = ModulePattern::new(pattern).unwrap();
        pattern.matches(&RemoteSource::parse(source), Tool::Terraform)
    }

    #[test]
    fn every_spelling_of_a_repository_matches_every_other() {
        let spellings = [
            "github.com/acme/vpc",
            "github.com/Acme/VPC.git",
            "git@github.com:acme/vpc.git",
            "git::https://token@github.com/acme/vpc.git",
            "git::ssh://git@github.com:22/acme/vpc",
        ];
        for pattern in spellings.into_iter().chain(["github.com/*", "*"]) {
            for source in spellings {
                let source = format!("{source}//modules/a?ref=v1");
                assert!(matches(pattern, &source), "{pattern} {source}");
            }
        }
    }

    #[test]
    fn a_source_matches_its_own_label() {
        for source in [
            "acme/vpc/aws//modules/a",
            "git::https://token@git.example.com:8443/a/b.git?ref=v1",
            "git@forge:infra/vpc.git",
            "git::file:///srv/vpc.git",
            "s3::https://s3.amazonaws.com/bucket/vpc.zip",
        ] {
            let label = ModulePattern::label_for(&RemoteSource::parse(source));
            assert!(matches(&label, source), "{label} {source}");
        }
    }

    #[test]
    fn a_pattern_matches_whole_parts_from_the_start() {
        for (pattern, source, is_match) in [
            ("acme/vpc/aws", "acme/vpc/aws//modules/endpoints", true),
            ("acme/vpc/aws", "app.example.com/acme/vpc/aws", true),
            ("acme/vpc/aws", "tfr:///acme/vpc/aws?version=1.0.0", true),
            ("registry.terraform.io/acme/*", "acme/vpc/aws", true),
            ("app.example.com/acme/*", "acme/vpc/aws", false),
            ("acme/*", "acme/vpc/aws", true),
            ("*/vpc/aws", "acme/vpc/aws", true),
            ("acme/*", "github.com/acme/vpc", false),
            ("github.com/acme/vpc", "github.com/acme/vpc-next", false),
            ("github.com/acme/all//a", "github.com/acme/all//a/b", true),
            ("github.com/acme/all//a", "github.com/acme/all//b", false),
            ("git::file:///srv/*", "git::file:///srv/vpc?ref=v1", true),
            ("*", "git::file:///srv/vpc", true),
        ] {
            assert_eq!(matches(pattern, source), is_match, "{pattern} {source}");
        }
    }
}
