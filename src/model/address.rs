//! Provider addresses, which depend on the tool that reads them.

use std::fmt;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tool {
    Terraform,
    Tofu,
}

impl Tool {
    pub fn of_program(program: &Path) -> Self {
        let is_tofu = program
            .file_name()
            .is_some_and(|name| name.to_string_lossy().contains("tofu"));
        if is_tofu { Self::Tofu } else { Self::Terraform }
    }

    pub fn host(self) -> &'static str {
        match self {
            Self::Terraform => "registry.terraform.io",
            Self::Tofu => "registry.opentofu.org",
        }
    }

    pub fn command(self) -> &'static str {
        match self {
            Self::Terraform => "terraform",
            Self::Tofu => "tofu",
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Terraform => Self::Tofu,
            Self::Tofu => Self::Terraform,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProviderAddress {
    pub name: String,
    pub namespace: String,
    /// `None` is the running tool's own registry.
    pub host: Option<String>,
}

impl ProviderAddress {
    pub fn parse(source: &str, tool: Tool) -> Option<Self> {
        let source = source.to_lowercase();
        let (host, namespace, name) = match source.split('/').collect::<Vec<_>>()[..] {
            [name] => (tool.host(), "hashicorp", name),
            [namespace, name] => (tool.host(), namespace, name),
            [host, namespace, name] => (host.trim_end_matches(":443"), namespace, name),
            _ => return None,
        };
        let is_made_of = |part: &str, marks: &str| {
            !part.is_empty()
                && part
                    .chars()
                    .all(|c| c.is_alphanumeric() || marks.contains(c))
        };
        (is_made_of(host, "-.:") && is_made_of(namespace, "-_") && is_made_of(name, "-")).then(
            || Self {
                name: name.into(),
                namespace: namespace.into(),
                host: (host != tool.host()).then(|| host.into()),
            },
        )
    }

    /// The provider that a local name means when no entry declares it.
    pub fn implied(local_name: &str) -> Self {
        let (host, namespace) = match local_name {
            "terraform" => (Some("terraform.io".into()), "builtin"),
            _ => (None, "hashicorp"),
        };
        Self {
            name: local_name.into(),
            namespace: namespace.into(),
            host,
        }
    }

    pub fn is_builtin(&self) -> bool {
        self.namespace == "builtin" && self.host.as_deref() == Some("terraform.io")
    }

    /// Whether it comes from one of the two public registries, which serve the same providers.
    pub fn is_public(&self) -> bool {
        self.host
            .as_deref()
            .is_none_or(|host| host == Tool::Terraform.host() || host == Tool::Tofu.host())
    }

    pub fn host(&self, tool: Tool) -> &str {
        self.host.as_deref().unwrap_or(tool.host())
    }

    pub fn in_full(&self, tool: Tool) -> String {
        format!("{}/{}/{}", self.host(tool), self.namespace, self.name)
    }
}

impl fmt::Display for ProviderAddress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(host) = &self.host {
            write!(f, "{host}/")?;
        }
        write!(f, "{}/{}", self.namespace, self.name)
    }
}
