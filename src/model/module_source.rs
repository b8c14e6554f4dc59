//! Where a module comes from.

use std::collections::BTreeMap;

use super::Tool;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ModuleSource {
    Local(String),
    Registry(String),
    Git(String),
    /// An archive, a bucket or an absolute path.
    Other(String),
    /// An expression.
    Computed,
}

fn query(source: &str) -> BTreeMap<String, String> {
    form_urlencoded::parse(source.split_once('?').unwrap_or_default().1.as_bytes())
        .into_owned()
        .collect()
}

/// What is left of an address when the parts that Terraform adds in normalising it are gone.
fn essence(source: &str) -> (Vec<String>, BTreeMap<String, String>) {
    const ADDED: [&str; 9] = ["", ".", "git", "ssh", "https", "file", "s3", "gcs", "hg"];
    let words = source
        .split('?')
        .next()
        .unwrap_or_default()
        .split(['/', ':', '@'])
        .map(|word| word.trim_end_matches(".git"));
    let is_added = |word: &str| {
        ADDED.contains(&word) || word == Tool::Terraform.host() || word == Tool::Tofu.host()
    };
    (
        words
            .filter(|word| !is_added(word))
            .map(str::to_lowercase)
            .collect(),
        query(source),
    )
}

impl ModuleSource {
    pub fn parse(source: String) -> Self {
        let starts_with_any =
            |prefixes: &[&str]| prefixes.iter().any(|prefix| source.starts_with(prefix));
        let package = source.split("//").next().unwrap_or_default();
        let is_registry_part =
            |part: &str| !part.is_empty() && !part.contains(['?', '@']) && !part.contains("::");
        let parts: Vec<&str> = package.split('/').collect();
        if starts_with_any(&["./", "../", ".\\", "..\\"]) {
            Self::Local(source.replace('\\', "/"))
        } else if starts_with_any(&["git::", "git@", "github.com/", "bitbucket.org/"]) {
            Self::Git(source)
        } else if matches!(parts.len(), 3 | 4)
            && parts.iter().all(|part| is_registry_part(part))
            && !parts[parts.len() - 3..]
                .iter()
                .any(|part| part.contains('.'))
        {
            Self::Registry(source)
        } else {
            Self::Other(source)
        }
    }

    pub fn git_ref(&self) -> Option<String> {
        let Self::Git(source) = self else { return None };
        query(source).remove("ref")
    }

    /// Whether a source recorded by `terraform get` is this one.
    pub fn is_recorded_as(&self, recorded: &str) -> bool {
        match self {
            Self::Local(source)
            | Self::Registry(source)
            | Self::Git(source)
            | Self::Other(source) => essence(source) == essence(recorded),
            Self::Computed => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::ModuleSource;

    #[test]
    fn knows_a_source_in_its_normalised_form() {
        let same =
            |written: &str, recorded| ModuleSource::parse(written.into()).is_recorded_as(recorded);
        assert!(same(
            "acme/vpc/aws//modules/x",
            "registry.terraform.io/acme/vpc/aws//modules/x"
        ));
        assert!(same(
            "github.com/acme/vpc//x?ref=a/b&depth=1",
            "git::https://github.com/acme/vpc.git//x?depth=1&ref=a%2Fb"
        ));
        assert!(same(
            "git@github.com:acme/vpc.git?ref=v1",
            "git::ssh://git@github.com/acme/vpc.git?ref=v1"
        ));
        assert!(!same(
            "github.com/acme/vpc?ref=v1.2.0",
            "git::https://github.com/acme/vpc.git?ref=v1.0.2"
        ));
    }
}
